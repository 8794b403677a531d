import numpy as np

from htc_core import Document, Prediction, Taxonomy
from htc_core.domain.prediction import ScoredPath
from htc_core.evaluation import label_health as health
from htc_core.evaluation.predicted_documents import PredictedDocuments
from htc_core.runs.records import Keyword, LabelKeywords

AX, AY, BZ = ("A", "x"), ("A", "y"), ("B", "z")


def test_a_mix_up_counts_both_directions_and_is_no_accident():
    rows = [(AX, AY), (AY, AX), (AX, AX), (AX, BZ), (BZ, ("B",)), (BZ, ("B",))]
    gold, predicted = ([(row[side],) for row in rows] for side in (0, 1))
    assert health.mix_ups(gold, predicted) == [(AX, AY, [0, 1], 4)]
    assert health.mix_ups(gold + [(AX,)] * 20, predicted + [(AX,)] * 20) == []


def test_weak_labels_come_by_their_mistakes_with_what_they_were_taken_for():
    rows = [(AX, AY), (AX, AY), (AX, BZ), (AX, AX), (BZ, AX), (BZ, ("B",)), (BZ, ("B",)), (AY, AY)]
    mistakes = health.Mistakes(*([(row[side],) for row in rows] for side in (0, 1)))
    first, second = mistakes.weak(Taxonomy([AX, AY, BZ]), {("A",): 0.1, AX: 0.3, AY: 0.9, BZ: 0.4})
    assert first == (AX, [0, 1, 2, 4], 3, 4, [(AY, 2), (BZ, 1)], [(BZ, 1)]) and first.rival == AY
    assert second == (BZ, [4, 5, 6, 2], 3, 3, [(("B",), 2), (AX, 1)], [(AX, 1)]) and second.rival is None
    assert mistakes.between(("A",), ("B",)) == [2, 4]


def misplaced(topics):
    """Each label's documents lie around its topic's axis."""
    labels = [label for label in topics for _ in range(8)]
    vectors = np.eye(16)[[topics[label] for label in labels]] + np.random.default_rng(0).normal(
        0, 0.1, (len(labels), 16)
    )
    members = health.members_of(Document("", (label,)) for label in labels)
    return [
        (one.label, one.other, len(one.documents))
        for one in health.misplaced(Taxonomy(topics), members, vectors)
    ]


def test_a_label_whose_texts_are_like_another_parents_is_found():
    tidy = {(parent, parent + child): topic for topic, parent in enumerate("ABC") for child in "wxyz"}
    assert misplaced(tidy) == []
    assert misplaced(tidy | {("A", "stray"): 2}) == [(("A", "stray"), ("C",), 8)]
    assert misplaced(tidy | {("A", "Other"): 2, ("C", "Other"): 2}) == []


def test_leaves_with_few_examples_come_in_the_order_of_their_cost():
    members = health.members_of([Document("", (AX,))] * 5 + [Document("", (BZ,))])
    assert health.sparse(Taxonomy([AX, AY, BZ]), members, {BZ: [0, 1]}) == [(BZ, [5]), (AY, [])]


def shortcuts(rows, description="", sibling=()):
    """Each row is a text and its gold label. All are answered AX, which keeps "tuesday" and "money"."""

    def entry(path, words):
        keywords = [Keyword(word=word, documents=3, score=0.6) for word in words]
        return LabelKeywords(path=path, keywords=keywords, shortcuts=[])

    sample = PredictedDocuments(
        [Document(text, (gold,)) for text, gold in rows],
        [Prediction(text, [ScoredPath(AX, (1, 1))], False) for text, _ in rows],
    )
    keywords = {
        ("A",): entry(("A",), ["tuesday"]),
        AX: entry(AX, ["tuesday", "money"]),
        AY: entry(AY, sibling),
    }
    return health.shortcuts(Taxonomy([AX, AY, BZ], {AX: description}), keywords, sample)


def test_a_shortcut_is_a_keyword_with_which_the_label_is_mostly_given_wrongly():
    rows = [
        ("Tuesday", BZ),
        ("money on tuesday", BZ),
        ("tuesday", AX),
        ("tuesdays", BZ),
        *[("money", AX)] * 3,
    ]
    assert shortcuts(rows) == [(AX, "tuesday", [0, 1], 3)]
    assert shortcuts(rows[1:]) == shortcuts([*rows, ("tuesday", AX)]) == []
    assert shortcuts(rows + [("so often wrong anyway", BZ)] * 3) == []


def test_a_word_of_the_labels_description_or_of_a_sibling_is_no_shortcut():
    rows = [("tuesday", AY)] * 2
    assert len(shortcuts(rows)) == 1
    assert shortcuts(rows, description="Paid on Tuesdays") == shortcuts(rows, sibling=["tuesday"]) == []
