"""What every request passes before Streamlit sees it. Downloads and uploads pass through no page."""

from fnmatch import fnmatchcase
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from htc_core.domain.addresses import host_name
from htc_core.domain.errors import UserError
from htc_core.ui.auth import policy, visitors

_HEALTH = "_stcore/health"
# The first is Streamlit's own front end, which also answers at each page's address.
_SIGN_IN_ROUTES = (
    *("", _HEALTH, "_stcore/host-config", "_stcore/stream"),
    *("auth/login", "auth/logout", "oauth2callback"),
)


def _route(scope: Scope) -> str:
    """The one that would answer. Where there is none, the router only redirects or refuses."""
    path = next((route.path for route in scope["app"].routes if route.matches(scope)[0] is Match.FULL), "")
    return path.strip("/").removeprefix(st.get_option("server.baseUrlPath").strip("/")).strip("/")


def _knows_host(host: str) -> bool:
    patterns = st.get_option("server.allowedHosts") or ["*"]
    return any(fnmatchcase(host_name(host).rstrip("."), pattern.lower()) for pattern in patterns)


def _knows_origin(origin: str, host: str) -> bool:
    """For any other, Streamlit would ask an outside service whether it is this machine's address."""
    if not (name := host_name(origin)) or not origin.startswith(("http://", "https://")):
        return False
    named = [st.get_option("browser.serverAddress"), *st.get_option("server.corsAllowedOrigins")]
    return urlsplit(origin).netloc == host or name in ("localhost", "127.0.0.1", *map(host_name, named))


def _check(request: HTTPConnection) -> None:
    route, host = _route(request.scope), request.headers.get("host", "")
    origin = request.headers.get("origin")
    if (route != _HEALTH and not _knows_host(host)) or not (origin is None or _knows_origin(origin, host)):
        raise UserError("HTC Lens is not known by this name. Start it with htc app --allow-host NAME.")
    signed_in = visitors.is_signed_in(request.cookies.get(visitors.COOKIE, ""))
    if route not in _SIGN_IN_ROUTES and not signed_in and _is_locked():
        raise UserError("Sign in to HTC Lens first.")


def _is_locked() -> bool:
    """Also while the sign-in is out of order, as when secrets.toml is broken after the start."""
    try:
        policy.require_sign_in(st.get_option("server.address"))
        return policy.has_sign_in()
    except UserError:
        return True


class DashboardGate:
    """A page cannot set a cookie. So each browser gets a random one here, which signing in makes valid."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = f"{visitors.COOKIE}={visitors.new_visitor()}; Path=/; HttpOnly; SameSite=Lax"
                if scope["scheme"] == "https":
                    cookie += "; Secure"
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        try:
            _check(request := HTTPConnection(scope))
        except UserError as error:
            refusal = (
                PlainTextResponse(error.message, 403) if scope["type"] == "http" else WebSocketClose(1008)
            )
            await refusal(scope, receive, send)
            return
        needs_cookie = not request.cookies.get(visitors.COOKIE) and _is_locked()
        await self._app(scope, receive, send_with_cookie if needs_cookie else send)
