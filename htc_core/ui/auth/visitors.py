"""Which browsers have signed in. Downloads and uploads pass through no page, so they are guarded here."""

import re
import secrets
import time

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from htc_core.ui.auth import policy

COOKIE = "htc_visitor"
IDLE_HOURS = 12
_GUARDED = re.compile(r"(?<!/static)/media/|/_stcore/upload_file/")  # /static/media/ has Streamlit's fonts
_last_seen: dict[str, float] = {}


def new_visitor() -> str:
    return secrets.token_hex(32)


def let_in(visitor: str) -> None:
    _last_seen[visitor] = time.time()


def sign_out(visitor: str) -> None:
    _last_seen.pop(visitor, None)


def is_signed_in(visitor: str) -> bool:
    return time.time() - _last_seen.get(visitor, 0) < IDLE_HOURS * 3600


class DownloadGate:
    """A page cannot set a cookie. So each browser gets a random one here, which signing in makes valid."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = f"{COOKIE}={new_visitor()}; Path=/; HttpOnly; SameSite=Lax"
                secure = "; Secure" * (scope["scheme"] == "https")
                MutableHeaders(scope=message).append("set-cookie", cookie + secure)
            await send(message)

        if scope["type"] != "http" or not policy.has_sign_in():
            await self._app(scope, receive, send)
            return
        visitor = HTTPConnection(scope).cookies.get(COOKIE, "")
        if _GUARDED.search(scope["path"]) and not is_signed_in(visitor):
            await PlainTextResponse("Sign in to HTC Lens first.", 403)(scope, receive, send)
        else:
            await self._app(scope, receive, send if visitor else send_with_cookie)
