import os
import shutil
from pathlib import Path

import pytest

import htc_core
from htc_core.domain.devices import Device
from htc_core.jobs.status import Status
from htc_core.runs import layout, lineage
from htc_core.services import manage, uploads
from htc_core.services.background import task_for
from htc_core.services.inspect.classify import ClassifyRequest
from tests.support import dataset, planted_documents
from tests.ui.reading import captions, columns, html, plain

ROWS = [f"a long text number {i},{'ab'[i % 2]},{'xy'[i // 5]}\n" for i in range(10)]
HEADER = "note,group,kind\n"


def upload(app, name, rows, header=HEADER):
    app.file_uploader(key="upload_data").set_value(
        (name, (header + "".join(rows)).encode(), "text/csv")
    ).run()


@pytest.fixture
def form(visit):
    app = visit("train")
    upload(app, "mine.csv", ROWS)
    assert "choose them with “Label columns”" in plain(app.error)
    return app.multiselect(key="form_label_columns").set_value(["group", "kind"]).run()


def test_the_form_takes_a_changed_guess_and_settings_and_survives_a_reload(form, visit):
    assert next(box for box in form.expander if "how the file is read" in box.label).proto.expanded
    form.number_input(key="form_seed").set_value(4).run()
    form.radio(key="form_paths").set_value("several").run()
    command = form.code[0].value
    assert "--label-column=group --label-column=kind --preset=standard --seed=4 --paths=several" in command
    assert "--learning-rate" not in command and form.number_input(key="form_learning_rate").value is None
    assert "Paths: several for each text" in plain(form.markdown)
    assert visit("train", draft=form.query_params["draft"]).code[0].value == command


def test_a_mended_copy_keeps_the_chosen_columns_and_the_name(form):
    form.text_input(key="form_name").set_value("my run").run()
    form.button(key="remove_data").click().run()
    upload(form, "mine-mended.csv", [*ROWS, "one more long text,a,x\n"])
    assert "--label-column=group --label-column=kind" in form.code[0].value
    assert form.text_input(key="form_name").value == "my run"


def test_start_under_a_new_name_makes_a_new_run_with_what_was_typed_last(form, workspace, monkeypatch):
    monkeypatch.setattr(
        "htc_core.services.train.training.launch", lambda run, workspace, prepare, _: prepare()
    )
    form.button(key="start").click().run()
    assert form.selectbox(key="job").value == "mine"
    form.segmented_control(key="section").set_value("New run").run()
    form.text_input(key="form_name").set_value("other")
    form.number_input(key="form_seed").set_value(7)
    form.button(key="start").click().run()
    assert form.selectbox(key="job").value == "other"
    assert {run.name: run.settings.seed for run in workspace.runs()} == {"mine": 0, "other": 7}
    form.segmented_control(key="section").set_value("New run").run()
    form.text_input(key="form_name").set_value("mine")
    assert "already a run named 'mine'" in plain(form.button(key="start").click().run().error)


def test_what_is_in_use_is_kept_from_being_cleared(form, workspace):
    files = [*workspace.home.glob(".uploads/*/*"), *workspace.home.glob(".drafts/*")]
    for file in files:
        os.utime(file, (0, 0))
    form.run()
    assert len(files) == 2 and all(file.stat().st_mtime > 0 for file in files)


def test_stale_uploads_are_cleared_at_the_start(workspace, visit):
    stale = uploads.store_upload("old.csv", b"text", workspace)
    os.utime(stale, (0, 0))
    visit("train")
    assert not stale.exists()


def test_the_doctors_findings_stand_beside_the_device_choice(machine, visit):
    assert "No GPU was found" in captions(visit("train"))
    speeds = {"flops_per_second": 1e13, "fp32_flops_per_second": 1e12}
    cards = [
        Device(name=f"cuda:{n}", description="Card", precision="bf16", works=True, **speeds) for n in (0, 1)
    ]
    machine(*cards, problems=["The driver is too old."], trial=True)
    app = visit("train")
    choices = ["Automatic: Card", "Card (cuda:0)", "Card (cuda:1)", "CPU", "All 2 GPUs"]
    assert app.selectbox(key="form_device").options == choices
    assert "GPU found: Card (bf16)" in captions(app) and "passed" in html(app)
    assert plain(app.warning) == "The driver is too old."


def test_the_stronger_encoder_is_suggested_only_where_a_gpu_would_train_it(machine, visit):
    def suggested(app):
        return "stronger" in [button.key for button in app.button]

    app = visit("train")
    assert "5 times as long" in captions(app) and not suggested(app)
    machine(
        Device(name="mps", description="Card", precision="fp32", flops_per_second=1, fp32_flops_per_second=1)
    )
    app = visit("train")
    assert not suggested(app.selectbox(key="form_device").select("cpu").run())
    app.selectbox(key="form_device").select("auto").run().button(key="stronger").click().run()
    assert app.selectbox(key="form_encoder").value == "sentence-transformers/all-mpnet-base-v2"
    assert not suggested(app)


def test_the_monitor_shows_what_a_run_carried_over_from_a_parent_since_renamed(run, workspace, visit):
    descent = lineage.descent(run, run.taxonomy, lineage.learned_texts(run))
    descent = descent.model_copy(update={"parent": "earlier", "added": [("Returns",)]})
    child = Path(shutil.copytree(run.folder, workspace.home / "child"))
    run.write_record(child / layout.LINEAGE, descent)
    manifest = run.manifest.model_copy(update={"started_from": str(run.folder)})
    run.write_record(child / layout.MANIFEST, manifest)
    app = visit("train", job="child")
    assert "Starts from earlier. Carried over: 8 labels" in captions(app)
    assert "earlier is now named planted" in captions(app)
    assert app.dataframe[0].value.values[-1].tolist() == ["New", "Returns"]


def test_a_run_is_deleted_only_after_a_confirmation(run, visit):
    app = visit("train", job="planted")
    app.button(key="delete").click().run()
    assert run.folder.exists()
    app.button(key="delete").click()  # AppTest reruns the whole page, so the dialog has to open again
    app.button(key="confirm_delete").click().run()
    assert not run.folder.exists() and not app.warning


@pytest.mark.parametrize("action", ["delete", "rename"])
def test_a_tab_whose_run_was_deleted_elsewhere_says_so_and_offers_no_other(run, workspace, visit, action):
    other = shutil.copytree(run.folder, workspace.home / "other")
    os.utime(other / layout.MANIFEST, (0, 0))
    app = visit("train", job="-")
    assert app.selectbox(key="job").value == "planted"
    manage.delete(run, workspace)
    app.button(key=action).click().run()
    assert "no run named 'planted'" in plain(app.warning)
    assert app.selectbox(key="job").value is None and not app.button


def test_the_preview_of_a_file_to_classify_takes_the_column_that_the_run_was_trained_on(run, visit):
    data = run.manifest.data
    data = data.model_copy(update={"options": type(data.options)(text_columns=("note",))})
    run.write_record(run.folder / layout.MANIFEST, run.manifest.model_copy(update={"data": data}))
    app = visit("classify")
    upload(app, "new.csv", ["the walrus,another and much longer text\n"], "note,text\n")
    assert app.dataframe[-1].value.values.tolist() == [["the walrus"]]


def test_a_run_with_four_held_out_texts_shows_no_score(quick, workspace, visit):
    data, test = dataset(planted_documents(60)), dataset(planted_documents(4, seed=1))
    htc_core.train(data, quick, test=test, out=workspace.home / "few")
    app = visit("train", job="few")
    assert not app.metric and "no score from only 4 held-out texts" in captions(app)
    assert "this run has 4" in plain(app.success) and "A score takes 10 texts, and dev has" in captions(app)
    assert columns(app)["Micro-F1"] == columns(app)["Macro-F1"] == [""]
    app = visit("evaluate")
    assert not app.metric and "of 4 texts right" in plain(app.info)


def test_teach_shows_no_score_of_a_run(run, visit):
    assert len(visit("train").sidebar.metric) == 3
    assert not visit("teach").sidebar.metric


def test_the_download_and_the_deletion_name_the_classified_files(run, visit, tmp_path):
    task = task_for(run, ClassifyRequest(source=tmp_path / "in_*box*.csv"))
    task.folder.mkdir(parents=True)
    task.write_record(task.folder / layout.ORDER, task.order)
    task.write_status(Status(state="finished"))
    app = visit("train", job="planted")
    assert "The download leaves out" in captions(app) and "in_*box*.csv" in captions(app)
    app.button(key="delete").click().run()
    assert "go too" in plain(app.warning) and "in_*box*.csv" in plain(app.warning)
