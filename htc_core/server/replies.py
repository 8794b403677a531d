"""Answers and errors, each in the form that its route's clients expect."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from htc_core.domain.errors import UserError, clipped, some
from htc_core.domain.messages import for_terminal
from htc_core.services.serving.followed_run import NoSuchRun, Unavailable
from htc_core.services.serving.serve import ServedRun

ANNIF, HUGGING_FACE = "/v1", "/models"
MODEL_HEADER = "X-HTC-Model"
_RETRY_SECONDS = "1"


async def _served(run: str, request: Request) -> ServedRun:
    return request.app.state.runs[run]


Served = Annotated[ServedRun, Depends(_served)]  # the run that the route's path names


def _json(
    content: Any, status: int, headers: Mapping[str, str] | None, kind: str = "application/json"
) -> Response:
    return Response(json.dumps(content, separators=(",", ":")), status, headers, kind)


def reply(content: Any, version: str | None = None, status: int = 200) -> Response:
    """`version` names the model that gave the answer."""
    return _json(content, status, {MODEL_HEADER: quote(version, "@")} if version else None)


def refusal(path: str, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    if path.startswith(f"{ANNIF}/"):
        status = 400 if status == 422 else status
        title = HTTPStatus(status).phrase
        problem = {"type": "about:blank", "title": title, "status": status, "detail": message}
        return _json(problem, status, headers, "application/problem+json")
    return _json({"error" if path.startswith(f"{HUGGING_FACE}/") else "detail": message}, status, headers)


def _faults(error: RequestValidationError) -> str:
    """Without the values, which pydantic would repeat whole."""
    if isinstance(error.body, bytes):
        return "The body must be JSON, sent with the header Content-Type: application/json."
    faults = error.errors()
    if faults[0]["type"] == "json_invalid":
        return f"The body is not valid JSON, at character {faults[0]['loc'][-1]}."
    places = (clipped(".".join(map(str, fault["loc"][1:] or fault["loc"])), 40) for fault in faults)
    return some([f"{place}: {fault['msg']}" for place, fault in zip(places, faults, strict=True)]) + "."


REFUSED = (UserError, RequestValidationError, HTTPException)


async def refuse(request: Request, error: UserError | RequestValidationError | HTTPException) -> Response:
    """For each kind in `REFUSED`."""
    path = request.scope["path"]
    if isinstance(error, HTTPException):
        return refusal(path, error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        return refusal(path, 422, _faults(error))
    message = for_terminal(error.message)
    if isinstance(error, Unavailable):
        return refusal(path, 503, message, {"Retry-After": _RETRY_SECONDS})
    return refusal(path, 404 if isinstance(error, NoSuchRun) else 422, message)
