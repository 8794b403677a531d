import shutil

import pytest

from htc_core.runs.layout import MANIFEST


def test_filters_narrow_the_documents(run, visit):
    app = visit()
    app.text_input(key="search").set_value("WALRUS").run()
    wanted = sum("walrus" in document.text for document in run.documents("test"))
    assert len(app.selectbox(key="document").options) == wanted > 0
    app.selectbox(key="label_filter_planted_Held-out").set_value(("Shipping",)).run()
    assert "No document fits" in app.info[0].value


def test_a_paper_run_warns_that_its_words_explain_nothing(paper_trained, workspace, visit):
    shutil.copytree(paper_trained.folder, workspace.home / "paper")
    for page in ("document", "hierarchy"):
        assert "as well as chance" in visit(page, label="Billing").warning[0].value


def test_a_damaged_run_says_so_and_breaks_no_other(run, workspace, visit):
    broken = shutil.copytree(run.folder, workspace.home / "broken")
    (broken / MANIFEST).write_text("{")
    assert visit().selectbox(key="model").options == ["planted"]
    assert "is damaged" in visit("train", job="broken").error[0].value


@pytest.mark.parametrize("page", ["document", "hierarchy", "train", "evaluate", "classify"])
def test_beyond_loopback_every_page_needs_the_password(run, visit, listen_on, monkeypatch, page):
    listen_on("0.0.0.0")
    app = visit(page)
    assert "needs a sign" in app.error[0].value and not app.selectbox
    monkeypatch.setenv("HTC_PASSWORD", "sésame")
    monkeypatch.setattr("htc_core.ui.auth.sign_in._WRONG_PASSWORD_SECONDS", 0)
    app = visit(page)
    for attempt, admitted in (("wrong", False), ("sésame", True)):
        app.text_input(key="password").set_value(attempt)
        app.button(key="sign_in_button").click().run()
        assert bool(app.selectbox) == admitted
    assert not app.button(key="sign_out").click().run().selectbox


@pytest.mark.parametrize(
    ("user", "admitted"),
    [
        ({}, False),
        ({"is_logged_in": True, "email": "other@example.org"}, False),
        ({"is_logged_in": True, "email": "Owner@example.org"}, True),
    ],
)
def test_with_oidc_only_listed_accounts_get_in(run, visit, monkeypatch, user, admitted):
    monkeypatch.setattr("htc_core.ui.auth.policy.has_oidc", lambda: True)
    monkeypatch.setattr("htc_core.ui.auth.policy.find_spec", lambda _: object())
    monkeypatch.setattr("streamlit.user", user)
    monkeypatch.setenv("HTC_ALLOWED_EMAILS", "owner@example.org")
    assert bool(visit().selectbox) == admitted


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
