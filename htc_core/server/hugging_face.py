"""Hugging Face's text classification."""

import math
from asyncio import wrap_future
from typing import Annotated, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from htc_core.server.replies import HUGGING_FACE, Served, reply
from htc_core.services.inspect.classify import MOST_CANDIDATES, Answering
from htc_core.services.serving.serve import MOST_TEXTS

router = APIRouter(prefix=HUGGING_FACE, tags=["Hugging Face"])

_LEAST = 0.00005  # a probability has four decimals, and log-odds need one that is neither 0 nor 1


class Parameters(BaseModel):
    top_k: int | None = Field(None, ge=1, description=f"There are never more than {MOST_CANDIDATES} labels.")
    function_to_apply: Literal["sigmoid", "softmax", "none"] | None = Field(
        None, description="`none` gives log-odds. The others both give the model's own probabilities."
    )


class HuggingFaceInputs(BaseModel):
    # Without a length, each item of a long list could be a fault of its own.
    inputs: str | Annotated[list[str], Field(max_length=MOST_TEXTS)] = Field(examples=["I was charged twice"])
    parameters: Parameters | None = None


def _log_odds(probability: float) -> float:
    return round(math.log(max(probability, _LEAST) / max(1 - probability, _LEAST)), 4)


@router.post("/{run}")
async def text_classification(served: Served, body: HuggingFaceInputs) -> Response:
    """For each text, the likeliest whole paths, with their names joined by ` > `."""
    texts = [body.inputs] if isinstance(body.inputs, str) else body.inputs
    parameters = body.parameters or Parameters.model_validate({})
    answering = Answering(keywords=False, top=min(parameters.top_k or MOST_CANDIDATES, MOST_CANDIDATES))
    model, predictions, _ = await wrap_future(served.predict(texts, answering))
    score = _log_odds if parameters.function_to_apply == "none" else float
    labels = [
        [{"label": " > ".join(path), "score": score(share)} for path, _, share in found.candidates or ()]
        for found in predictions
    ]
    return reply(labels, served.version(model))
