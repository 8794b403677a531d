"""Who may use the dashboard, and for what. The `htc app` command and every page ask the same questions."""

import os
from importlib.util import find_spec

from htc_core.domain.addresses import is_loopback
from htc_core.domain.errors import UserError
from htc_core.runs.workspace import Workspace

PASSWORD = "HTC_PASSWORD"
ALLOWED_EMAILS = "HTC_ALLOWED_EMAILS"
READ_ONLY = "HTC_READ_ONLY"


def read_only() -> bool:
    return os.environ.get(READ_ONLY, "").lower() not in ("", "0", "false", "no")


def workspace() -> Workspace:
    """Pages take it from here, so that the services refuse what a read-only dashboard may not do."""
    return Workspace(read_only=read_only())


def has_oidc() -> bool:
    import streamlit as st

    try:
        return "auth" in st.secrets
    except FileNotFoundError:
        return False


def has_sign_in() -> bool:
    return bool(os.environ.get(PASSWORD)) or has_oidc()


def require_sign_in(host: str | None) -> None:
    """Refuse to serve beyond this machine unless some sign-in is set up."""
    if os.environ.get(PASSWORD):
        return
    if has_oidc():
        if find_spec("authlib") is None:
            raise UserError('Signing in with OIDC needs another package. Run: pip install "streamlit[auth]"')
    elif not is_loopback(host):
        raise UserError(
            f"Listening on {host or 'every interface'} needs a sign-in. Set {PASSWORD}, or set up OIDC under "
            "[auth] in .streamlit/secrets.toml, or listen on 127.0.0.1."
        )


def run_streamlit(arguments: list[str]) -> None:
    from streamlit.web import cli

    cli.main(arguments, prog_name="streamlit")
