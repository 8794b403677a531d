import json
import os
import shutil

import pytest

import htc_core
from htc_core.inference.predictor import Predictor
from htc_core.runs import layout
from htc_core.runs.model_id import write_card
from htc_core.runs.run import Run
from htc_core.services.open_run import OpenRun


def save_another_epoch(run):
    with run.replacing_model() as new:
        shutil.copytree(run.model_folder, new, dirs_exist_ok=True)
        write_card(run, new, run.model_card().model_copy(update={"epoch": 99}))


def test_a_model_that_is_saved_during_loading_is_not_mixed_with_the_one_before(run, monkeypatch):
    load, loaded = Predictor.open, []

    def load_while_training_saves(steady, device):
        loaded.append(steady.model_card().epoch)
        if len(loaded) == 1:
            save_another_epoch(run)
        return load(steady, device)

    monkeypatch.setattr(Predictor, "open", load_while_training_saves)
    model = OpenRun(run)
    model.predictor()
    assert loaded[1:] == [99] == [model.card.epoch]


def test_a_loaded_model_neither_reads_nor_writes_the_results_of_a_later_one(run):
    model, rows = htc_core.load(run.folder), run.predictions_file.read_text()
    before = model.evaluate().micro_f1
    save_another_epoch(run)
    run.predictions_file.write_text(rows.replace('"Billing"', '"Shipping"'))
    assert model.evaluate().micro_f1 == before
    model.faithfulness(10)
    assert not (run.model_folder / layout.FAITHFULNESS).exists()


def test_a_setting_from_a_later_release_is_named_and_passed_over(run):
    stored = json.loads((run.folder / layout.MANIFEST).read_text())
    stored["settings"]["telepathy"] = True
    (run.folder / layout.MANIFEST).write_text(json.dumps(stored))
    with pytest.warns(UserWarning, match="does not know.*telepathy"):
        assert htc_core.load(run.folder).settings == run.settings


@pytest.mark.parametrize("kept", [0.5, 0])
def test_a_cut_baseline_is_trained_again(call, run, kept):
    whole = call("evaluate", "planted", "--json")[1]
    content = (run.folder / layout.BASELINE).read_bytes()
    (run.folder / layout.BASELINE).write_bytes(content[: int(kept * len(content))])
    assert call("evaluate", "planted", "--json")[:2] == (0, whole)
    assert (run.folder / layout.BASELINE).read_bytes() == content


@pytest.fixture
def read_only(run, monkeypatch):
    """As the system would refuse anyone but root."""

    def refusing(opener, writes):
        def guarded(path, mode="r", *rest, **options):
            if str(path).startswith(str(run.folder)) and writes(mode):
                raise PermissionError(13, "Permission denied", str(path))
            return opener(path, mode, *rest, **options)

        return guarded

    monkeypatch.setattr("pathlib.Path.open", refusing(type(run.folder).open, lambda mode: mode[0] != "r"))
    monkeypatch.setattr(os, "open", refusing(os.open, lambda flags: flags & (os.O_WRONLY | os.O_RDWR)))
    return Run(run.folder)


def test_a_read_only_run_gives_its_results_and_can_be_reviewed(call, read_only):
    assert call("evaluate", "planted")[0] == 0
    status, out, err = call("faithfulness", "planted", "--documents=10")
    assert status == 0 and "Comprehensiveness" in out and "The result is not kept in the run" in err
    assert call("review", "planted", "--skip=1")[0] == 0
    assert list(htc_core.load("planted").review().decisions) == [1]
