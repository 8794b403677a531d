import pytest

import htc_core
from htc_core.evaluation.predicted_documents import saved_predictions
from htc_core.runs.tasks import file_tasks
from tests.promises.stored import assert_holds, files, unpack, without_word_scores

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def expected(workspace, tmp_path, monkeypatch):
    """A workspace as release ff80c11 wrote it, with a tiny random encoder, which lies beside it.

    `tickets` is fine-tuned, and has review decisions and two tasks. `raw` starts from it, with `raw_scores`.
    `from-desk` was trained from the collection `desk`, and has four decisions. The collection has taken
    over the first, and has since given the text of the last another label.
    """
    monkeypatch.chdir(tmp_path)
    return unpack("release_ff80c11.zip", tmp_path)


@pytest.mark.parametrize("name", ["tickets", "raw", "from-desk"])
def test_a_run_answers_as_it_did_and_is_not_rewritten(expected, workspace, name):
    then, before = expected[name], files(workspace.home)
    then = without_word_scores(then) if name == "raw" else then
    model, texts = htc_core.load(name, dtype="fp32"), [row["text"] for row in then["predictions"]]
    assert_holds(model.taxonomy.to_json(), then["taxonomy"])
    assert_holds([one.to_json() for one in model.predict(texts, keywords=True, top=3)], then["predictions"])
    assert_holds(model.explain(texts[0], effects=True)[0].to_json(), then["explanation"])
    assert model.evaluate().micro_f1 == then["micro_f1"]
    assert workspace.find(name).model_id == then["id"] and files(workspace.home) == before


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_its_results_for_other_files_are_there(expected, workspace, command):
    (task,) = file_tasks(run := workspace.find("tickets"), command)
    assert task.finished and len(saved_predictions(run, task.folder).predictions) == 12


def test_its_collection_opens_whole(expected):
    collection, then = htc_core.Collection("desk"), expected["desk"]
    assert_holds(collection.rows(), then["rows"])
    assert_holds(collection.taxonomy.to_json(), then["taxonomy"])
    assert_holds([entry._asdict() for entry in collection.history()], then["history"])


def test_its_review_decisions_are_there(expected):
    review, then = htc_core.load("tickets").review(), expected["tickets"]
    assert_holds({str(n): one.model_dump() for n, one in review.decisions.items()}, then["decisions"])
    assert_holds([document.to_json() for document in review.corrected()], then["corrected"])
    rows = htc_core.Collection("tickets").rows()
    assert [row["labels"] for row in rows[: len(then["corrected"])]] == [
        d["labels"] for d in then["corrected"]
    ]


def test_decisions_join_a_collection_once_and_never_replace_a_later_answer(expected, workspace):
    desk, then = htc_core.Collection("desk"), expected["from-desk"]
    before = files(workspace.home / "from-desk")
    review = htc_core.load("from-desk").review()
    wanted = [document["labels"] for document in then["corrected"]]
    wanted[110 - 1] = expected["desk"]["rows"][expected["desk"]["relabelled"] - 1]["labels"]
    assert wanted[110 - 1] != then["corrected"][110 - 1]["labels"]
    assert [document.to_json()["labels"] for document in review.corrected()] == wanted
    assert {n: one.action for n, one in review.decisions.items()} == {37: "correct", 61: "accept", 83: "skip"}
    review.undo(61)
    revision = desk.history(1)[0].revision
    assert sorted(htc_core.load("from-desk").review().decisions) == [37, 83]
    assert desk.history(1)[0].revision == revision and files(workspace.home / "from-desk") == before


def test_a_decision_for_a_label_that_has_been_renamed_is_named_and_adds_no_label(expected):
    (desk := htc_core.Collection("desk")).rename("Customs", "Border")
    with pytest.warns(UserWarning, match="gave document 61 a label that has since been renamed"):
        htc_core.load("from-desk").review()
    assert ("Shipping", "Late", "Customs") not in desk.taxonomy
