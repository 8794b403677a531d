"""The gate, before the routes that Streamlit really has."""

import re
from unittest.mock import MagicMock

import pytest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect
from streamlit.web.server.starlette.starlette_app import create_streamlit_routes

from htc_core.ui.auth import visitors
from htc_core.ui.auth.gate import DashboardGate

FOR_SIGN_IN = {"/_stcore/health", "/_stcore/host-config", "/auth/login", "/auth/logout", "/oauth2callback"}


@pytest.fixture
def dashboard(option):
    """A client and the routes. Each route only says "reached", but for the front end and the WebSocket."""
    option("server.allowedHosts", ["127.0.0.1"])
    for name in ("server.enableStaticServing", "server.scriptHealthCheckEnabled"):
        option(name, True)

    def build(base=""):
        option("server.baseUrlPath", base)
        routes = [Route(f"{base}/added-later", print), *create_streamlit_routes(MagicMock())]
        plain = [route for route in routes if isinstance(route, Route)]
        for route in plain:
            route.app = PlainTextResponse("reached")
        app = Starlette(routes=routes, middleware=[Middleware(DashboardGate)])
        return TestClient(app, "http://127.0.0.1"), plain

    return build


def reached(client, routes):
    return {
        route.path
        for route in routes
        for method in route.methods or ["GET"]
        if client.request(method, re.sub("{.*?}", "static", route.path)).text == "reached"
    }


@pytest.mark.parametrize("base", ["", "/lens"])
def test_only_what_sign_in_needs_is_open(dashboard, monkeypatch, base):
    client, routes = dashboard(base)
    every, needed = {route.path for route in routes}, {base + path for path in FOR_SIGN_IN}
    assert {f"{base}/media/{{file_id:path}}", f"{base}/_stcore/metrics"} < every
    assert reached(client, routes) == every and not client.cookies
    monkeypatch.setenv("HTC_PASSWORD", "sesame")
    assert reached(client, routes) == needed
    assert client.get(f"{base}/media/static/media/a.csv").status_code == 403
    script = re.search(r'src="\.(/static/[^"]+)"', client.get(f"{base}/teach").text)[1]
    assert "javascript" in client.get(base + script).headers["content-type"]
    visitors.let_in(visitor := client.cookies[visitors.COOKIE])
    assert reached(client, routes) == every
    visitors.sign_out(visitor)
    assert reached(client, routes) == needed


def test_secrets_that_break_after_the_start_open_nothing(dashboard, secrets):
    client, routes = dashboard()
    secrets("[auth")
    assert reached(client, routes) == FOR_SIGN_IN


def test_an_unknown_name_is_told_the_remedy(dashboard):
    client, _ = dashboard()
    answer = client.get("/", headers={"Host": "lens.example.org"})
    assert answer.status_code == 403 and "--allow-host" in answer.text
    assert client.get("/_stcore/health", headers={"Host": "lens.example.org"}).text == "reached"


@pytest.mark.parametrize(
    "origin", ["https://example.org", "null", "", "http://[", "127.0.0.1", "http://127.0.0.1@example.org"]
)
def test_a_foreign_origin_is_refused_without_a_look_up(dashboard, look_ups, origin):
    client, _ = dashboard()
    handshake = client.websocket_connect("ws://127.0.0.1/_stcore/stream", headers={"Origin": origin})
    with pytest.raises(WebSocketDisconnect), handshake:
        pass
    assert look_ups == []
