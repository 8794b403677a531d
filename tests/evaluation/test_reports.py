import shutil

import pytest

import htc_core
from htc_core import Document, Prediction, Settings, Taxonomy
from htc_core.datasets.splits import make_splits
from htc_core.domain.prediction import Requirement, ScoredPath
from htc_core.evaluation import confusions
from htc_core.evaluation.baseline import baseline_answers
from htc_core.evaluation.comparison import LabelChange, compare
from htc_core.evaluation.confidence import AtPrecision, at_precision
from htc_core.evaluation.predicted_documents import PredictedDocuments
from htc_core.evaluation.report import label_scores
from htc_core.runs.run import Run
from htc_core.scoring.metrics import f1_scores
from htc_core.scoring.precision import CurvePoint, Target, cut_off
from htc_core.storage import atomic
from tests.support import dataset, planted_documents

AX, AY, BX = ("A", "x"), ("A", "y"), ("B", "x")
GOLD = [(AX,), (AX,), (AX,), (AX, BX), (BX,)]
PREDICTED = [(AX,), (AY,), (BX,), (AY, BX), (BX, AX)]


def test_the_matrix_starts_at_the_top_and_drills_in():
    a, b = ("A",), ("B",)
    assert confusions.matrix(GOLD, PREDICTED, ()) == {
        (a, a): [0, 1, 3],
        (a, b): [2],
        (b, b): [3, 4],
        (None, a): [4],
    }
    assert confusions.matrix(GOLD, PREDICTED, a) == {
        (AX, AX): [0],
        (AX, AY): [1, 3],
        (AX, None): [2],
        (None, AX): [4],
    }


def test_the_most_confused_pairs():
    assert confusions.most_confused(GOLD, PREDICTED) == [(AX, AY, [1, 3]), (AX, BX, [2])]


def test_a_concept_is_right_under_either_parent_and_keeps_its_code():
    tree = Taxonomy([AX, AY, BX], codes={AX: "07", BX: "07"}, concepts={AX: AX, BX: AX})
    predictions = [Prediction("t", [ScoredPath(path, (0.9, 0.9))], False) for path in (BX, AY)]
    sample = PredictedDocuments([Document("t", (AX, BX))] * 2, predictions, taxonomy=tree)
    assert [sample.is_right(0), sample.is_right(1)] == [True, False]
    assert f1_scores(sample.gold, sample.predicted).micro == 6 / 8
    assert label_scores(sample)[-1] == (BX, 1, 1, 1, "07")


def test_the_share_answered_at_each_depth():
    steps = [(AX, (0.99, 0.95)), (AY, (0.95, 0.5)), (BX, (0.92, 0.91)), (AX, (0.5, 0.4))]
    sample = PredictedDocuments(
        [Document("t", (AX,))] * 4, [Prediction("t", [ScoredPath(*entry)], False) for entry in steps]
    )
    curve = [CurvePoint(0.9, 100, 97, 97)]
    assert at_precision(sample, 0.9, Requirement(cut_off(curve, Target(0.9)).threshold), 2) == AtPrecision(
        0.9, 0.9, 2 / 3, [0.25, 0.5], 0.25
    )
    assert at_precision(sample, 0.99, Requirement(cut_off(curve, Target(0.99)).threshold), 2) == AtPrecision(
        0.99, None, None, [0, 0], 1
    )


@pytest.mark.parametrize("most_paths", [1, 2])
def test_the_baseline_learns_planted_words(most_paths):
    splits = make_splits(dataset(planted_documents(500, most_paths=most_paths)), None, None, Settings())
    answers = baseline_answers(splits, [document.text for document in splits.test], Settings())
    assert f1_scores((document.labels for document in splits.test), answers).micro > 0.9


def test_the_baseline_reads_chinese_and_texts_without_words():
    texts = {"退款": ("A",), "包裹": ("B",)}
    documents = [
        Document(f"我的{word}{'了' * n}", (path,)) for word, path in texts.items() for n in range(10)
    ]
    splits = make_splits(dataset(documents), None, None, Settings())
    assert baseline_answers(splits, ["请退款", "有包裹吗", "?"], Settings())[:2] == [(("A",),), (("B",),)]


def test_a_comparison_finds_the_one_changed_prediction(run, workspace):
    other = Run(shutil.copytree(run.folder, workspace.home / "other"))
    rows = atomic.read_lines(other.predictions_file)
    index = next(i for i, row in enumerate(rows) if row["paths"][0]["path"] == ["Account"])
    rows[index]["paths"][0]["path"] = ["Billing"]
    atomic.write_lines(other.predictions_file, rows)
    result = compare(run, other)
    assert [(case.document, case.other_predicted) for case in result.disagreements] == [
        (index, (("Billing",),))
    ]
    accounts = sum(document.labels == (("Account",),) for document in run.documents("test"))
    assert result.label_changes[0] == LabelChange(("Account",), 1, (2 * accounts - 2) / (2 * accounts - 1))
    assert result.settings == {}


def test_the_report_keeps_names_as_text_and_needs_no_other_file(run):
    model = htc_core.load(run.folder)
    page = model.report(model.evaluate(dataset([Document("the walrus", (("<script>x</script>",),))])))
    assert "&lt;script&gt;x&lt;/script&gt; in 1 document" in page
    assert not any(mark in page for mark in ("<script", "<link", "src=", "http:", "https:", "url("))


def test_a_comparison_is_the_same_either_way_round_once_a_label_is_renamed(run, workspace):
    other = Run(shutil.copytree(run.folder, workspace.home / "other"))
    for file in (other.predictions_file, other.folder / "taxonomy.json", *other.folder.glob("splits/*")):
        file.write_text(file.read_text().replace('"Billing"', '"Money"'))
    rows = atomic.read_lines(other.predictions_file)
    for row in rows[:20]:
        row["paths"][0]["path"] = ["Account"]
    atomic.write_lines(other.predictions_file, rows)
    there, back = compare(run, other), compare(other, run)
    assert there.labels_renamed == [(("Billing",), ("Money",))] and there.warnings == []
    assert [(s.micro, s.macro) for s in there.scores] == [
        pytest.approx((s.micro, s.macro)) for s in back.scores[::-1]
    ]
    lead, low, high = there.difference["micro_f1"]
    assert lead == pytest.approx(there.scores[0].micro - there.scores[1].micro) and 0 < low < lead < high
    assert back.difference["micro_f1"] == pytest.approx((-lead, -high, -low))
