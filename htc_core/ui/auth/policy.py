"""Who may use the dashboard, and for what. The `htc app` command and every page ask the same questions."""

import os
from collections.abc import Mapping
from importlib.util import find_spec

from streamlit.auth_util import validate_auth_credentials
from streamlit.errors import StreamlitAuthError

from htc_core.domain.addresses import is_loopback
from htc_core.domain.errors import UserError
from htc_core.runs.workspace import Workspace
from htc_core.ui.auth import secrets_file, visitors

PASSWORD = "HTC_PASSWORD"
ALLOWED_EMAILS = "HTC_ALLOWED_EMAILS"
READ_ONLY = "HTC_READ_ONLY"


def read_only() -> bool:
    return os.environ.get(READ_ONLY, "").lower() not in ("", "0", "false", "no")


class _VisitorsWorkspace(Workspace):
    """Callbacks and fragments run without the page's sign-in, and keep this. So each write asks anew."""

    def __init__(self) -> None:
        super().__init__(read_only=read_only())
        self._visitor = visitors.current() if has_sign_in() else ""

    def require_writable(self) -> None:
        super().require_writable()
        if has_sign_in() and not visitors.is_signed_in(self._visitor):
            raise UserError("You are signed out, so nothing was changed. Sign in again.")


def workspace() -> Workspace:
    """Pages take it from here, so that the services refuse what this visitor may not do."""
    return _VisitorsWorkspace()


def has_oidc() -> bool:
    return secrets_file.OIDC_SECTION in secrets_file.read()


def has_sign_in() -> bool:
    return has_oidc() or bool(os.environ.get(PASSWORD))  # in this order, as the file may set the variable


def require_sound_sign_in() -> None:
    """Refuse a sign-in that was meant, but would not work as it is written."""
    secrets = secrets_file.read()
    secrets_file.require_in_effect(secrets, (PASSWORD, ALLOWED_EMAILS, READ_ONLY))
    if os.environ.get(PASSWORD):
        return
    if not has_oidc():
        secrets_file.require_no_stray_oidc(secrets)
        return
    if not isinstance(secrets[secrets_file.OIDC_SECTION], Mapping):
        raise UserError("In secrets.toml, auth must be a section. Put OIDC's keys under a line [auth].")
    try:
        validate_auth_credentials("default")
    except StreamlitAuthError as error:
        raise UserError(" ".join(str(error).split())) from error
    if find_spec("authlib") is None:
        raise UserError('Signing in with OIDC needs another package. Run: pip install "streamlit[auth]"')


def require_sign_in(host: str | None) -> None:
    """Refuse to serve beyond this machine unless some sign-in is set up."""
    require_sound_sign_in()
    if not has_sign_in() and not is_loopback(host):
        raise UserError(
            f"Listening on {host or 'every interface'} needs a sign-in. Set {PASSWORD}, or set up OIDC under "
            "[auth] in .streamlit/secrets.toml, or listen on 127.0.0.1."
        )
