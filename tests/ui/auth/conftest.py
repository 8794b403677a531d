import os
from unittest import mock

import pytest
from streamlit import config, net_util
from streamlit.runtime.secrets import Secrets


@pytest.fixture(autouse=True)
def look_ups(monkeypatch):
    """Stands in for Streamlit's look-ups of this machine's address, so that no request can leave it."""
    asked = []
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, lambda name=name: asked.append(name))
    return asked


@pytest.fixture
def option():
    """Sets one of Streamlit's options for this test."""
    before = {}

    def change(name, value):
        before.setdefault(name, config.get_option(name))
        config.set_option(name, value)

    yield change
    for name, value in before.items():
        config.set_option(name, value)


@pytest.fixture
def secrets(tmp_path, monkeypatch, option):
    """Writes secrets.toml, and has Streamlit read it anew."""
    file = tmp_path / "secrets.toml"
    option("secrets.files", [str(file)])
    monkeypatch.setattr(Secrets, "_maybe_install_file_watchers", lambda _: None)

    def write(text, encoding="utf-8"):
        file.write_text(text, encoding)
        monkeypatch.setattr("streamlit.secrets", fresh := Secrets())
        monkeypatch.setattr("streamlit.auth_util.secrets_singleton", fresh)

    with mock.patch.dict(os.environ):
        yield write


@pytest.fixture
def oidc(monkeypatch):
    """A whole section, with a stand-in for the package that it needs."""
    monkeypatch.setattr("htc_core.ui.auth.policy.find_spec", lambda _: object())
    keys = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
    return "[auth]\n" + "".join(f'{key} = "http://127.0.0.1/private"\n' for key in keys)
