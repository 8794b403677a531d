import pytest

from htc_core import Collection
from htc_core.collection.store import Store
from htc_core.runs.run import Run
from tests.promises.stored import assert_holds, unpack


@pytest.fixture
def expected(workspace, tmp_path):
    """What the collection `desk`, of format 1, held when it was stored. Its texts are model-written.

    It has every kind of answer and verdict, a workbook's columns, edits of the tree, and an undone change.
    """
    return unpack("collection_1.zip", tmp_path)


def assert_has(collection, expected):
    assert_holds(collection.rows(), expected["rows"])
    assert_holds(collection.taxonomy.to_json(), expected["taxonomy"])


def test_it_opens_whole_in_place_and_as_a_download(expected, workspace):
    store = Store.find("desk", workspace)
    for collection in (Collection("desk"), Collection.import_file("copy", store.file)):
        assert_has(collection, expected)
        assert_holds([entry._asdict() for entry in collection.history()], expected["history"])
    state = store.state()
    assert state.reviewed == {1} and [text.id for text in state.waiting if text.sent] == [32]


def test_its_changes_can_still_be_undone(expected):
    for entry in (collection := Collection("desk")).history()[:-2]:
        if entry.undoable:
            collection.undo(entry.revision)
    assert_has(collection, expected["before_edits"])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_run_from_it_keeps_its_held_out_texts_and_verdicts(expected, quick):
    run = Run(Collection("desk").train(quick).folder)
    held_out = [row["text"] for row in expected["rows"] if row["held_out"] and row["labels"]]
    assert [document.text for document in run.documents("test")] == held_out != []
    assert_holds(run.taxonomy.to_json(), expected["taxonomy"])
