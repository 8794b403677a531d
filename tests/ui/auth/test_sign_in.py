import pytest
import streamlit as st

from htc_core.collection.store import Store
from htc_core.ui.auth import visitors


@pytest.fixture(autouse=True)
def visitor(monkeypatch):
    """The cookie that the gate would have given."""
    monkeypatch.setattr(type(st.context), "cookies", {visitors.COOKIE: "someone"})
    yield "someone"
    visitors.sign_out("someone")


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
def test_with_oidc_only_listed_accounts_get_in(run, visit, secrets, oidc, monkeypatch, user, admitted):
    secrets(f'HTC_ALLOWED_EMAILS = "owner@example.org"\n{oidc}')
    monkeypatch.setattr("streamlit.user", user)
    assert bool(visit().selectbox) == admitted


def test_with_oidc_an_open_tab_does_not_undo_a_sign_out(run, visit, visitor, secrets, oidc, monkeypatch):
    secrets(oidc)
    monkeypatch.setattr("streamlit.user", user := {"is_logged_in": True, "email": "owner@example.org"})
    monkeypatch.setattr("streamlit.logout", user.clear)
    app = visit("train", job=run.name)
    assert app.selectbox
    visitors.sign_out(visitor)
    assert not app.run().selectbox and not app.run().selectbox and not visitors.is_signed_in(visitor)


@pytest.mark.parametrize("signed_out", [False, True])
def test_an_open_tab_writes_only_while_it_is_signed_in(
    tickets, workspace, visit, visitor, monkeypatch, signed_out
):
    monkeypatch.setenv("HTC_PASSWORD", "sesame")
    tickets.add_label(("Gifts",))
    store, app = Store.find("tickets", workspace), visit("teach", panel="files")
    visitors.let_in(visitor)
    undo = app.run().button(key=f"undo_{store.revision()}")
    if signed_out:
        visitors.sign_out(visitor)
    undo.click().run()
    assert (("Gifts",) in store.tree().taxonomy) == signed_out
    assert any("signed out" in toast.value for toast in app.toast) == signed_out
