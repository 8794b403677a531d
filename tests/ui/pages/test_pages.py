import shutil

from htc_core.runs.layout import MANIFEST
from htc_core.services import background
from htc_core.services.inspect.classify import ClassifyRequest
from tests.support import wait_until
from tests.ui.reading import columns


def test_filters_narrow_the_documents(run, visit):
    app = visit()
    app.text_input(key="search").set_value("WALRUS").run()
    wanted = sum("walrus" in document.text for document in run.documents("test"))
    assert len(app.selectbox(key="document").options) == wanted > 0
    assert "No document fits" in visit(**app.query_params, gold="Shipping").info[0].value


def test_a_paper_run_warns_that_its_words_explain_nothing(paper_trained, workspace, visit):
    shutil.copytree(paper_trained.folder, workspace.home / "paper")
    for page in ("document", "hierarchy"):
        assert "as well as chance" in visit(page, label="Billing").warning[0].value


def test_a_damaged_run_says_so_and_breaks_no_other(run, workspace, visit):
    broken = shutil.copytree(run.folder, workspace.home / "broken")
    (broken / MANIFEST).write_text("{")
    assert visit().selectbox(key="model").options == ["planted"]
    assert "is damaged" in visit("train", job="broken").error[0].value


def test_read_only_offers_no_change_and_starts_no_demo(run, workspace, visit, monkeypatch):
    monkeypatch.setenv("HTC_READ_ONLY", "1")
    app = visit("train")
    assert [button.key for button in app.button] == ["inspect"] and not app.file_uploader
    for page, panel in (("evaluate", "scores"), ("classify", "")):
        app = visit(page, panel=panel, task="new")
        assert not app.button and not app.file_uploader
    assert not (run.folder / "tasks").exists()
    shutil.rmtree(run.folder)
    assert "no trained model" in visit().info[0].value and not workspace.runs()


def test_read_only_visitors_can_download_no_table(run, tickets, workspace, visit, tmp_path, monkeypatch):
    (file := tmp_path / "mail.csv").write_text("text,customer\nthe walrus was there,Ada\n")
    task = background.task_for(run, ClassifyRequest(source=file))
    background.start(task, workspace)
    wait_until(lambda: task.finished)
    places = [("classify", {"task": task.key}), ("teach", {"panel": "files"}), ("train", {"job": run.name})]
    assert [len(visit(page, **query).get("download_button")) for page, query in places] == [3, 6, 2]
    monkeypatch.setenv("HTC_READ_ONLY", "1")
    shown = [visit(page, **query) for page, query in places]
    assert [len(app.get("download_button")) for app in shown] == [0, 0, 0]
    rows = str(columns(shown[0]))
    assert "the walrus was there" in rows and "Ada" not in rows
