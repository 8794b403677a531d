"""The routes that give what `htc predict` and `htc explain` give."""

from asyncio import wrap_future
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StrictInt, model_validator

from htc_core.domain.messages import for_terminal
from htc_core.files.write.result_tables import ResultRow
from htc_core.server.replies import Served, reply
from htc_core.services.inspect.classify import MOST_CANDIDATES, Answering
from htc_core.services.serving.serve import MOST_TEXTS, TEXT_CHARACTERS, Explaining

router = APIRouter(tags=["HTC Lens"])

_MOST_KEYS = 100


class Question(BaseModel):
    # A misspelled option must not pass for one that was left out.
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"texts": ["I was charged twice"]}]}
    )

    texts: list[str] = Field(
        max_length=MOST_TEXTS, description=f"Each of up to {TEXT_CHARACTERS:,} characters."
    )
    precision: float | None = Field(
        None, ge=0.5, lt=1, description="Answer only as deep as each answer is that likely."
    )
    overall_precision: float | None = Field(
        None, ge=0.5, lt=1, description="Answer as much as possible while that share of answers is right."
    )
    min_depth: Annotated[StrictInt, Field(ge=1)] | Literal["leaf"] | None = Field(
        None, description="An answer above this level, or above a leaf, needs review."
    )
    top: int | None = Field(
        None, ge=1, le=MOST_CANDIDATES, description="Add this many candidates: the likeliest whole paths."
    )
    keywords: bool = Field(True, description="Add each text's top keywords.")

    @model_validator(mode="before")
    @classmethod
    def _first_keys(cls, body: Any) -> Any:
        """Each unknown key is a fault of its own, and listing a million would hold up the server."""
        return dict(islice(body.items(), _MOST_KEYS)) if isinstance(body, dict) else body


class ExplainQuestion(Question):
    effects: bool = Field(False, description="Add each label's probability without each kept word.")


class Results(BaseModel):
    model: str = Field(description="The run's name, and after an @ the id of the model that answered.")
    results: list[dict[str, Any]] = Field(
        description="For each text in order, the line that the command writes."
    )
    warnings: list[str]


def _results(version: str, results: list[dict[str, Any]], warnings: list[str]) -> Response:
    warnings = [for_terminal(warning) for warning in warnings]
    return reply({"model": version, "results": results, "warnings": warnings}, version)


@router.get("/health")
def health(request: Request) -> Response:
    """Answers once every model is loaded, with the number of runs that are still there."""
    return reply({"status": "ok", "runs": len(request.app.state.runs.ready())})


@router.get("/runs")
def list_runs(request: Request) -> Response:
    """The runs that can answer, each with its present model."""
    ready = request.app.state.runs.ready()
    return reply({"runs": [{"name": run.name, "model": run.version(model)} for run, model in ready.items()]})


@router.post("/runs/{run}/predict", response_model=Results)
async def predict(served: Served, question: Question) -> Response:
    """Each text's paths, as `htc predict` writes them."""
    answering = Answering(**question.model_dump(exclude={"texts"}))
    model, predictions, warnings = await wrap_future(served.predict(question.texts, answering))
    rows = [ResultRow({"text": prediction.text}, prediction).to_json() for prediction in predictions]
    return _results(served.version(model), rows, warnings)


@router.post("/runs/{run}/explain", response_model=Results)
async def explain(served: Served, question: ExplainQuestion) -> Response:
    """Each word's score for the predicted labels, as `htc explain` writes them."""
    explaining = Explaining(effects=question.effects)
    model, explanations, warnings = await wrap_future(served.explain(question.texts, explaining))
    if idle := question.model_dump(exclude={"texts", "effects"}, exclude_defaults=True):
        warnings = [*warnings, f"An explanation is for the whole answer, whatever its {' or '.join(idle)}."]
    return _results(served.version(model), [found.to_json() for found in explanations], warnings)
