import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from htc_core.jobs.status import Score
from htc_core.scoring.metrics import f1_scores


def test_a_case_worked_by_hand():
    scores = f1_scores([[("A", "x")], [("B",)]], [[("A", "y")], [("B",), ("A",)]])
    assert scores.micro == pytest.approx(2 * 2 / (3 + 4))
    assert scores.by_label == {("A",): 2 / 3, ("A", "x"): 0, ("A", "y"): 0, ("B",): 1}
    assert scores.macro == pytest.approx((2 / 3 + 1) / 4)


def test_a_text_is_exactly_right_with_all_its_paths_and_no_others():
    gold = [[("A", "x")], [("A", "x"), ("B",)], [("A", "x")], [("A",)], [("A", "x"), ("B",)]]
    answers = [[("A", "x")], [("B",), ("A", "x")], [("A",)], [("A", "x")], [("B",)]]
    score = Score.of(f1_scores(gold, answers))
    assert score.exact_path_accuracy == 2 / 5 and str(score).endswith(" and 40.0% of texts exactly right")


def test_a_stored_score_without_the_exact_share_is_shown_without_it():
    assert str(Score(micro_f1=0.5, macro_f1=0.25)) == "Micro-F1 0.500 and macro-F1 0.250"


path_sets = st.lists(st.text("abc", min_size=1, max_size=3), min_size=1, max_size=3)


@given(st.lists(st.tuples(path_sets, path_sets), max_size=10))
def test_it_agrees_with_scikit_learn(pairs):
    gold, predicted = zip(*pairs, (["a"], ["b"]), strict=True)
    closed = [[{path[:n] for path in row for n in (1, 2, 3)} for row in side] for side in (gold, predicted)]
    binarizer = MultiLabelBinarizer().fit(closed[0] + closed[1])
    matrices = [binarizer.transform(side) for side in closed]
    scores = f1_scores(gold, predicted)
    assert scores.micro == pytest.approx(f1_score(*matrices, average="micro"))
    assert scores.macro == pytest.approx(f1_score(*matrices, average="macro"))
