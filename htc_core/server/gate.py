"""What every request passes before its route, and what becomes of a fault in one."""

import asyncio
import re
import traceback

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from htc_core.domain.progress import Listener
from htc_core.files.limits import MEGABYTE
from htc_core.server.access import Access
from htc_core.server.replies import refusal

BODY_BYTES = 4 * MEGABYTE
SELECTION_BYTES = 64 * MEGABYTE
BODY_VALUES = 2_000_000  # parsed, each takes up to 200 bytes
BODY_SECONDS = 30.0  # a caller that stalls would otherwise hold up the server's shutdown for ever
DOCS_FILES = "/docs/files"
_OPEN = ("/health", "/docs", "/openapi.json")  # they name no run
# Their clients send whatever a person has selected, and cannot be told to send less.
_SELECTIONS = re.compile(r"/label-studio/[^/]+/predict|/v1/projects/[^/]+/suggest-batch")


def _require_small(path: str, size: int, values: int = 0) -> None:
    most = SELECTION_BYTES if _SELECTIONS.fullmatch(path) else BODY_BYTES
    if size > most:
        raise HTTPException(413, f"The body is over the limit of {most // MEGABYTE} MB. Send less at once.")
    if values > BODY_VALUES:
        raise HTTPException(413, f"The body has over {BODY_VALUES:,} commas and brackets. Send less at once.")


async def _whole_body(path: str, receive: Receive) -> Message:
    """Or the message that the caller has gone."""
    body, values = bytearray(), 0
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while (message := await receive())["type"] == "http.request":
                body += (part := message.get("body", b""))
                values += sum(map(part.count, b",[{"))  # JSON has one of these before each value
                _require_small(path, len(body), values)
                if not message.get("more_body"):
                    return {"type": "http.request", "body": bytes(body)}
    except TimeoutError:
        late = f"The body did not arrive within {BODY_SECONDS:g} seconds."
        raise HTTPException(408, late, {"Connection": "close"}) from None
    return message


class RequestGate:
    def __init__(self, app: ASGIApp, access: Access, listener: Listener) -> None:
        self.app, self._access, self._listener = app, access, listener

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            self._check(scope["path"], Headers(scope=scope))
            unread = [await _whole_body(scope["path"], receive)]

            async def receive_again() -> Message:
                return unread.pop() if unread else await receive()

            await self.app(scope, receive_again, send)
        except HTTPException as error:
            await refusal(scope["path"], error.status_code, error.detail, error.headers)(scope, receive, send)
        except Exception as error:
            frames = reversed(traceback.extract_tb(error.__traceback__)[-5:])
            places = ", from ".join(f"{frame.filename}:{frame.lineno}" for frame in frames)
            # Not its message, which may quote a caller's text.
            self._listener.warn(f"A request failed with {type(error).__name__} at {places}")
            await refusal(scope["path"], 500, "The server failed. Its log says where.")(scope, receive, send)

    def _check(self, path: str, headers: Headers) -> None:
        if not self._access.knows_host(headers.get("host", "")):
            raise HTTPException(
                400, "The Host header is not allowed. Start the server with --allow-host NAME."
            )
        is_open = path in _OPEN or path.startswith(f"{DOCS_FILES}/")
        if not (is_open or self._access.admits(headers.get("authorization", ""))):
            wanted = "Send the server's token, in the header Authorization: Bearer TOKEN."
            raise HTTPException(401, wanted, {"WWW-Authenticate": "Bearer"})
        if (length := headers.get("content-length", "")).isdecimal():
            _require_small(path, int(length))
