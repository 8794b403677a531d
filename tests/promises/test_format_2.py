import io

import pytest

import htc_core
from htc_core.runs import archive
from tests.promises.stored import assert_holds, files, unpack

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def expected(workspace, tmp_path):
    """Runs of format 2, with a tiny random encoder on the planted corpus, under a tree with codes.

    `coded` has three splits and a pool, and `stopped` is the same, stopped in its second epoch. `tree` has no
    examples. `few` has several paths, and was judged by cross-validation.
    """
    return unpack("format_2.zip", tmp_path)


@pytest.mark.parametrize("name", ["coded", "stopped", "tree", "few"])
def test_a_run_answers_as_it_did_and_is_not_rewritten(expected, workspace, name):
    then, before = expected[name], files(workspace.home)
    model, texts = htc_core.load(name, dtype="fp32"), [row["text"] for row in then["predictions"]]
    assert_holds(model.taxonomy.to_json(), then["taxonomy"])
    assert_holds([one.to_json() for one in model.predict(texts, keywords=True, top=3)], then["predictions"])
    assert_holds(model.explain(texts[0], effects=True)[0].to_json(), then["explanation"])
    assert name == "tree" or model.evaluate().micro_f1 == then["micro_f1"]
    assert files(workspace.home) == before


def test_a_stopped_run_goes_on_without_the_encoder_that_it_began_with(expected, workspace):
    run = workspace.find("stopped")
    assert (run.job.status().state, run.job.status().joint_epochs) == ("interrupted", 1)
    htc_core.resume("stopped")
    assert (run.job.status().state, run.job.status().joint_epochs, len(run.splits().pool)) == (
        "finished",
        2,
        30,
    )


def test_it_can_be_sent_as_a_zip_and_started_from(expected, workspace, data_file):
    archive.export_run(workspace.find("coded"), content := io.BytesIO())
    copy = archive.import_run(content, "copy.zip", workspace)
    child = htc_core.train(data_file, htc_core.Settings(preset="quick"), from_run=copy.folder)
    used = [label for label in expected["coded"]["taxonomy"]["labels"] if "Unseen" not in label["path"]]
    assert_holds(child.taxonomy.to_json()["labels"], used)
