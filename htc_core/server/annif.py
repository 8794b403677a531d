"""Annif's REST API, with a run as a project."""

from asyncio import wrap_future
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel, Field

from htc_core.domain.errors import UserError, clipped
from htc_core.domain.prediction import Candidate
from htc_core.domain.taxonomy import Taxonomy
from htc_core.server.replies import ANNIF, Served, reply
from htc_core.services.inspect.classify import MOST_CANDIDATES, Answering
from htc_core.services.open_run import OpenRun
from htc_core.services.serving.serve import ServedRun

router = APIRouter(prefix=ANNIF, tags=["Annif"])

_MOST_DOCUMENTS = 32


class Options(BaseModel):
    limit: int = Field(10, ge=0, description=f"There are never more than {MOST_CANDIDATES} results.")
    threshold: float = Field(0, ge=0, le=1)
    language: str | None = None


class SuggestForm(Options):
    text: str = ""  # FastAPI would take a blank one for a missing one


class AnnifDocument(BaseModel):
    text: str
    document_id: str | None = None


class Documents(BaseModel):
    documents: list[AnnifDocument] = Field(max_length=_MOST_DOCUMENTS)


def _project(run: ServedRun, model: OpenRun, language: str) -> dict[str, Any]:
    return {
        "project_id": run.name,
        "name": run.name,
        "language": language,
        "backend": {"backend_id": "htc-lens"},
        "is_trained": True,
        "modification_time": model.run.manifest.created.isoformat(),
        "vocab": None,
        "vocab_language": language,
    }


def subject(candidate: Candidate, taxonomy: Taxonomy) -> dict[str, Any]:
    """A label with no address of its own gets one that is made from its path."""
    path, code, probability = candidate
    if code and code.startswith(("http://", "https://", "urn:")):
        uri, code = code, None
    else:
        steps = (quote(name, safe="") for name in taxonomy.concepts.get(path, path))
        uri = taxonomy.uris.get(path) or f"urn:htc-lens:{'/'.join(steps)}"
    return {"uri": uri, "label": path[-1], "notation": code, "score": probability}


async def _suggestions(
    request: Request, run: ServedRun, texts: list[str], options: Options
) -> tuple[list[list[dict[str, Any]]], str]:
    if options.language not in (None, language := request.app.state.language):
        raise UserError(
            f"The labels are in the language {language!r}, not {clipped(options.language or '')!r}."
        )
    answering = Answering(keywords=False, top=min(max(options.limit, 1), MOST_CANDIDATES))
    model, predictions, _ = await wrap_future(run.predict_each(texts, answering))
    listed = ((prediction.candidates or [])[: options.limit] for prediction in predictions)
    return [
        [subject(found, model.run.taxonomy) for found in best if found.probability >= options.threshold]
        for best in listed
    ], run.version(model)


@router.get("/")
async def about(request: Request) -> Response:
    return reply({"title": request.app.title, "version": request.app.version})


@router.get("/projects")
def list_projects(request: Request) -> Response:
    ready, language = request.app.state.runs.ready(), request.app.state.language
    return reply({"projects": [_project(run, model, language) for run, model in ready.items()]})


@router.get("/projects/{run}")
def show_project(request: Request, served: Served) -> Response:
    model = served.current()
    return reply(_project(served, model, request.app.state.language), served.version(model))


@router.post("/projects/{run}/suggest")
async def suggest(request: Request, served: Served, form: Annotated[SuggestForm, Form()]) -> Response:
    """The likeliest whole paths, each under its last label's name."""
    if "text" not in await request.form():
        raise UserError("Send a URL-encoded form with the field text.")
    (results,), version = await _suggestions(request, served, [form.text], form)
    return reply({"results": results}, version)


@router.post("/projects/{run}/suggest-batch")
async def suggest_batch(
    request: Request, served: Served, batch: Documents, options: Annotated[Options, Query()]
) -> Response:
    found, version = await _suggestions(request, served, [item.text for item in batch.documents], options)
    pairs = zip(found, batch.documents, strict=True)
    return reply([{"results": results, "document_id": item.document_id} for results, item in pairs], version)
