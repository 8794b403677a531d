import pytest

import htc_core
from tests.promises.stored import assert_holds, files, unpack

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def expected(workspace, tmp_path, monkeypatch):
    """A workspace as release 0.2.0 wrote it, with a tiny random encoder, which lies beside it.

    `tickets` is fine-tuned, and has a coding index. `several` is a fast fit with several paths. The
    collection `desk` has an index, a random sample, a verdict, an accepted proposal and an undone change.
    """
    monkeypatch.chdir(tmp_path)
    return unpack("release_0.2.0.zip", tmp_path)


@pytest.mark.parametrize("name", ["tickets", "several"])
def test_a_run_answers_as_it_did_and_is_not_rewritten(expected, workspace, name):
    then, before = expected[name], files(workspace.home)
    model, texts = htc_core.load(name, dtype="fp32"), [row["text"] for row in then["predictions"]]
    assert_holds(model.taxonomy.to_json(), then["taxonomy"])
    assert_holds([one.to_json() for one in model.predict(texts, keywords=True, top=3)], then["predictions"])
    assert_holds(model.explain(texts[0], effects=True)[0].to_json(), then["explanation"])
    assert model.evaluate().micro_f1 == then["micro_f1"]
    assert workspace.find(name).model_id == then["id"] and files(workspace.home) == before


def test_its_collection_opens_whole_and_its_undo_can_be_redone(expected):
    collection, then = htc_core.Collection("desk"), expected["desk"]
    assert_holds(collection.rows(), then["rows"])
    assert_holds(collection.taxonomy.to_json(), then["taxonomy"])
    assert_holds([entry._asdict() for entry in collection.history()], then["history"])
    collection.redo()
    assert_holds(collection.taxonomy.to_json(), then["redone"])
