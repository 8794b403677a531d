import errno
import json
import os
import signal

import pandas as pd
import pytest

import htc_core
from htc_core import Document, ReadOptions, UserError
from htc_core.runs import layout, replacement
from htc_core.runs.run import Run
from htc_core.storage import atomic
from htc_core.training.progress import Progress
from tests.support import dataset, planted_documents


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in paths}


def at_first_step(monkeypatch, action):
    log, done = Progress.log, []

    def act(self, *given, **values):
        log(self, *given, **values)
        if not done:
            done.append(action())

    monkeypatch.setattr(Progress, "log", act)


@pytest.mark.parametrize("fault", [{"device": "cuda:99"}, {"encoder": "no/such"}])
def test_an_overwrite_that_fails_leaves_the_old_run_as_it_was(run, data_file, quick, fault):
    before = contents(run.folder)
    with pytest.raises(UserError, match=next(iter(fault.values()))):
        htc_core.train(data_file, quick.replacing(**fault), out=run.folder, overwrite=True)
    assert contents(run.folder) == before


def test_an_overwrite_takes_effect_only_once_it_has_finished(run, data_file, quick, monkeypatch):
    (run.folder / "notes.txt").write_text("mine")
    (run.folder / layout.DECISIONS).write_text("{}")
    old = run.manifest.id
    at_first_step(monkeypatch, lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt, match="The earlier model stays"):
        htc_core.train(data_file, quick, out=run.folder, overwrite=True)
    assert (Run(run.folder).manifest.id, run.job.status().state) == (old, "finished")
    assert htc_core.resume(run.folder).settings == quick
    assert (run.folder / "notes.txt").read_text() == "mine"
    assert {layout.DECISIONS, layout.REPLACEMENT}.isdisjoint(entry.name for entry in run.folder.iterdir())


def test_a_crash_in_the_middle_of_the_exchange_is_completed_by_the_next_reader(
    run, data_file, quick, monkeypatch
):
    remove = atomic.remove

    def die_at_the_model(path):
        remove(path)
        if path == run.folder / layout.MODEL:
            raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(replacement.atomic, "remove", die_at_the_model)
        htc_core.train(data_file, quick, out=run.folder, overwrite=True)
    model = htc_core.load(run.folder)
    assert model.settings == quick and model.evaluate().documents == 18


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_folder_that_is_no_run_is_never_replaced(tmp_path, data_file, quick, overwrite):
    with pytest.raises(UserError, match="is not empty"):
        htc_core.train(data_file, quick, out=tmp_path, overwrite=overwrite)
    assert list(tmp_path.iterdir()) == [data_file]


def test_ctrl_c_raises_and_says_how_to_go_on(data_file, quick, tmp_path, monkeypatch):
    at_first_step(monkeypatch, lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt, match=r"htc_core\.resume\("):
        htc_core.train(data_file, quick, out=tmp_path / "run")
    assert Run(tmp_path / "run").job.status().state == "interrupted"


@pytest.mark.parametrize("name", ["train.jsonl", layout.TAXONOMY, layout.STATUS, layout.MANIFEST])
def test_a_disk_that_fills_while_the_run_is_made_does_not_block_its_folder(
    data_file, quick, tmp_path, monkeypatch, name
):
    sync = atomic.sync

    def full(path):
        if name in path.name:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(path)

    with monkeypatch.context() as patch, pytest.raises(UserError, match="disk is full"):
        patch.setattr(atomic, "sync", full)
        htc_core.train(data_file, quick, out=tmp_path / "run")
    with pytest.raises(UserError, match="no device"):  # which is asked for once the run is made
        htc_core.train(data_file, quick.replacing(device="cuda:99"), out=tmp_path / "run")
    assert Run(tmp_path / "run").splits().train


def test_a_run_reads_later_tables_by_the_columns_that_it_was_given(call, quick, workspace, tmp_path):
    documents = planted_documents(90)
    frame = pd.DataFrame(
        {
            "text": [f"ticket {number} of the many that they had" for number in range(90)],
            "note": [document.text for document in documents],
            "label": [" > ".join(document.labels[0]) for document in documents],
        }
    )
    model = htc_core.train(frame, quick, options=ReadOptions(text_columns=("note",)))
    assert [prediction.text for prediction in model.predict(frame)] == list(frame["note"])
    assert [explanation.text for explanation in model.explain(frame[:2])] == list(frame["note"][:2])
    frame.to_csv(tmp_path / "later.csv", index=False)
    with pytest.warns(UserWarning, match="has learned from"):
        right = model.evaluate(dataset(documents)).micro_f1
        assert model.evaluate(frame).micro_f1 == right
    others = dataset([Document(text, d.labels) for text, d in zip(frame["text"], documents, strict=True)])
    wrong = model.evaluate(frame, options=ReadOptions(text_columns=("text",))).micro_f1
    assert wrong == model.evaluate(others).micro_f1 < right
    assert (
        json.loads(call("evaluate", model.folder, tmp_path / "later.csv", "--json")[1])["micro_f1"] == right
    )
    chosen = call("predict", model.folder, tmp_path / "later.csv", "--text-column=text")[1]
    assert json.loads(chosen.splitlines()[0])["text"] == frame["text"][0]


@pytest.mark.parametrize(
    ("odd", "paths", "mode"),
    [
        (1, "auto", "best_path"),
        (1, "several", "threshold"),
        (30, "auto", "threshold"),
        (30, "one", "best_path"),
    ],
)
def test_a_stray_row_does_not_decide_between_one_path_and_several(quick, tmp_path, recwarn, odd, paths, mode):
    documents = planted_documents(60)
    documents += [Document(f"walrus meteor {n}", (("Billing", "Other"), ("Account",))) for n in range(odd)]
    model = htc_core.train(dataset(documents), quick.replacing(paths=paths), out=tmp_path / "run")
    assert Run(model.folder).model_card().rule.mode == mode
    assert any("Settings(paths='several')" in str(w.message) for w in recwarn) == (mode == "best_path")


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_document_without_a_label_is_refused_in_any_split(quick, place):
    parts = [planted_documents(12, seed=seed) for seed in range(3)]
    parts[place].insert(4, Document("no label"))
    data, dev, test = map(dataset, parts)
    with pytest.raises(UserError, match="document 5 has no label"):
        htc_core.train(data, quick, dev=dev, test=test)
