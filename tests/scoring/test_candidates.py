import numpy as np

from htc_core import Taxonomy
from htc_core.scoring.candidates import candidates
from htc_core.scoring.decoding import Logits, Rule, decode

A, AX, AY, B, BX = ("A",), ("A", "x"), ("A", "y"), ("B",), ("B", "x")
TREE = Taxonomy([AX, AY, BX], codes={AX: "007"})


def listed(shares, top=4, tree=TREE):
    rule, logits = Rule(mode="best_path", endings=(0, 1, 2, 4)), np.log([shares])
    return candidates(decode(Logits(logits, logits), tree, rule), tree, rule, top)[0]


def test_an_inner_label_counts_only_as_far_as_paths_end_there():
    found = listed([0.25, 0.5, 0.05, 1, 0.2])
    assert found == [(AX, "007", 0.5), (A, None, 0.25), (BX, None, 0.2), (AY, None, 0.05)]


def test_a_concept_with_two_parents_is_listed_once():
    tree = Taxonomy(TREE, concepts={AX: AX, BX: AX})
    assert [entry.path for entry in listed([0.01, 0.3, 0.1, 1, 0.6], top=2, tree=tree)] == [BX, AY]
