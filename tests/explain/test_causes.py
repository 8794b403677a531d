"""The cause of each mistake, on logits that are set by hand."""

import numpy as np
import pytest

from htc_core.domain.prediction import Prediction
from htc_core.domain.taxonomy import Taxonomy
from htc_core.explain.answer import ModelAnswer
from htc_core.explain.causes import reason
from htc_core.scoring.decoding import Logits, Rule, decode

A, AX, AY, B, BX, BY = ("A",), ("A", "x"), ("A", "y"), ("B",), ("B", "x"), ("B", "y")
TREE = Taxonomy([AX, AY, BX, BY])


def answer(marginals, gold, mode="best_path", endings=(AX, AY, BX), **rule):
    rule = Rule(mode=mode, endings=tuple(map(TREE.index, endings)), **rule)
    shares = np.array([marginals])
    logits = Logits(np.log(shares / (1 - shares)), 0 * shares)
    decoded = decode(logits, TREE, rule)
    prediction = Prediction("", decoded.scored_paths(TREE)[0], False)
    return ModelAnswer(TREE, rule, prediction, decoded.probabilities[0], logits, tuple(gold))


def said(found, label):
    return reason(found, label, "".join)


@pytest.mark.parametrize(
    ("label", "sentences"),
    [
        (AX, "Ax is the likeliest path, with 60%."),
        (AY, "Ay is the 3rd likeliest path, with 15%, while the answer has 60%."),
        (A, "A lies on the predicted path to Ax."),
        (
            B,
            "The likeliest path through B ends at Bx. Bx is the 2nd likeliest path, with 25%, while the "
            "answer has 60%. The two paths part at level 1, where B has 25% and A has 75%.",
        ),
        (BY, "This model cannot answer By, as it only gives paths that it was trained on."),
        (("A", "new"), "Anew is not in this model's tree."),
    ],
)
def test_with_one_path_a_label_has_its_rank_among_whole_paths(label, sentences):
    assert said(answer([0.75, 0.8, 0.2, 0.25, 0.1, 0.9], [AY]), label) == sentences


def test_a_branch_that_is_ahead_is_not_said_to_have_lost():
    assert said(answer([0.6, 0.55, 0.45, 0.4, 0.5, 0.1], [AX]), AX) == (
        "Ax is the 2nd likeliest path, with 33%, while the answer has 40%. At level 1, A leads B by 60% to "
        "40%, but that is spread over several paths, and the model gives the likeliest single one."
    )
