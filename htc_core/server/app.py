"""The routes as one application, and the server that runs it."""

import asyncio
import socket
from importlib import metadata

import uvicorn
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from htc_core.domain.progress import Listener
from htc_core.server import annif, hugging_face, label_studio, own_routes, replies
from htc_core.server.access import Access
from htc_core.server.gate import DOCS_FILES, RequestGate
from htc_core.services.serving.serve import ServedRuns

_REFUSAL = {"description": "One message with the cause and the remedy. A 503 has a Retry-After header."}
STALLED_SECONDS = 5.0


def make_app(runs: ServedRuns, access: Access, language: str, listener: Listener) -> FastAPI:
    app = FastAPIOffline(
        title="HTC Lens",
        version=next((package.version for package in metadata.distributions(name="htc-lens")), "unknown"),
        description="`GET /runs` lists the names for `{run}`.",
        responses={"default": _REFUSAL},
        exception_handlers=dict.fromkeys(replies.REFUSED, replies.refuse),
        redoc_url=None,
        static_url=DOCS_FILES,
        swagger_ui_parameters={"validatorUrl": None},
        # Its records would hold the callers' texts.
        telemetry=dict.fromkeys(("tracing", "metrics", "logs", "operation_spans", "auto_configure"), False),
    )
    app.state.runs, app.state.language, app.state.listener = runs, language, listener
    app.add_middleware(RequestGate, access, listener)
    for routes in (own_routes, annif, hugging_face, label_studio):
        app.include_router(routes.router)
    if access.token:  # gives the page its Authorize button
        schema = app.openapi()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"token": []}]
    return app


class Server(uvicorn.Server):
    """On SIGTERM or Ctrl-C it takes no more requests, and answers those that it has."""

    def __init__(self, app: FastAPI) -> None:
        # An access log would hold each query string, and whatever a caller has put there.
        options = uvicorn.Config(
            app, log_level="warning", access_log=False, lifespan="off", ws="none", proxy_headers=False
        )
        super().__init__(options)

    def run_on(self, listening: socket.socket) -> None:
        # Each connection inherits it. Without it, an answer's body waits 40 ms behind its headers.
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.run([listening])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        dropping = asyncio.create_task(self._drop_stalled_callers())
        await super().shutdown(sockets)
        dropping.cancel()

    async def _drop_stalled_callers(self) -> None:
        """Those that have stopped reading. A deadline for all would also cut off work in hand."""
        while True:
            transports = [connection.transport for connection in self.server_state.connections]
            unsent = {transport: transport.get_write_buffer_size() for transport in transports}
            await asyncio.sleep(STALLED_SECONDS)
            for transport, size in unsent.items():
                if size and size == transport.get_write_buffer_size():
                    transport.abort()
