import io
import json

import pytest

import htc_core
from htc_core.evaluation.predicted_documents import held_out_predictions, saved_predictions
from htc_core.runs import archive
from htc_core.runs.lineage import find_parent, learned_texts
from htc_core.runs.tasks import file_tasks
from htc_core.services.inspect.evaluate import EvaluateRequest
from tests.promises.stored import assert_holds, files, without_word_scores


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["tickets", "paper"])
def test_a_run_answers_as_it_did_and_is_not_rewritten(released, tmp_path, name):
    expected, before = json.loads((tmp_path / "expected.json").read_text())[name], files(released.home)
    expected = without_word_scores(expected) if name == "tickets" else expected
    model, texts = htc_core.load(name), [row["text"] for row in expected["predictions"]]
    assert_holds([found.to_json() for found in model.predict(texts, keywords=True)], expected["predictions"])
    assert_holds(model.explain(texts[0])[0].to_json(), expected["explanation"])
    assert model.evaluate().micro_f1 == expected["micro_f1"]
    assert files(released.home) == before


def test_its_decisions_and_results_for_other_files_are_there(released):
    run, review = released.find("tickets"), htc_core.load("tickets").review()
    assert sorted(review.decisions) == [2, 3] and review.corrected()[1].labels == (("Billing", "New"),)
    assert held_out_predictions(run).baseline is None  # the stored one is of a weaker rival
    for command in ("predict", "evaluate"):
        (task,) = file_tasks(run, command)
        assert task.finished and len(saved_predictions(run, task.folder).predictions) == 12
        assert EvaluateRequest.model_validate(task.order.request).options.text_columns == ("note",)


def test_it_reads_a_later_file_by_its_own_text_column(call, released, tmp_path):
    first = json.loads(call("predict", "tickets", tmp_path / "monday.csv")[1].splitlines()[0])
    assert first["text"] == first["columns"]["note"] != first["columns"]["text"]


def test_a_stopped_run_goes_on_with_the_paths_that_it_began_with(released):
    manifest = released.home / "more" / "manifest.json"  # which names the place where its parent lay
    manifest.write_text(
        json.dumps(json.loads(manifest.read_text()) | {"started_from": str(released.home / "tickets")})
    )
    more, parent = released.find("more"), released.find("tickets")
    assert more.job.status().state == "interrupted" and find_parent(more).name == "tickets"
    assert learned_texts(more, cross_validated=True).to_stored() == learned_texts(parent).to_stored()
    htc_core.resume("more")
    run = released.find("more")
    assert (run.job.status().state, run.model_card().rule.mode) == ("finished", "threshold")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_can_be_started_from_and_sent_as_a_zip(released, tmp_path, quick):
    child = htc_core.train(tmp_path / "monday.csv", htc_core.Settings(preset="quick"), from_run="tickets")
    assert released.find(child.folder).manifest.data.options.text_columns == ("note",)
    archive.export_run(released.find("tickets"), content := io.BytesIO())
    assert archive.import_run(content, "tickets.zip", released).has_results
