import shutil

from htc_core.services.train import demo, training
from tests.ui.reading import plain

WAYS = ["way_labelled", "way_tree", "way_texts"]


def ways(app):
    return [button.key for button in app.button if button.key.startswith("way_")]


def test_the_ways_stay_above_the_trained_demo_until_there_is_other_work(visit, run, workspace, monkeypatch):
    assert ways(visit("classify")) == ways(visit("train")) == []
    shutil.move(run.folder, workspace.home / "demo")
    app = visit("classify")
    assert ways(app) == WAYS and "This is the demo" in plain(app.markdown)
    assert ways(visit("train")) == ways(visit("teach")) == [*WAYS, "way_demo"]
    monkeypatch.setenv("HTC_READ_ONLY", "1")
    assert ways(visit("classify")) == []


def test_a_run_does_not_wait_behind_the_demo(visit, run, encoder, monkeypatch):
    done = []
    monkeypatch.setattr(demo, "pause_demo", lambda workspace: done.append("paused"))
    monkeypatch.setattr(training, "start", lambda *request: done.append("started") or run)
    app = visit("train", have="labelled")
    assert not app.radio  # nothing is asked before the file
    app.button(key="use_data").click().run()
    app.selectbox(key="form_encoder").set_value("other").run()
    app.text_input(key="form_other_encoder").set_value(encoder).run()
    app.button(key="start").click().run()
    assert done == ["paused", "started"]
