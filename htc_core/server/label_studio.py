"""A Label Studio ML backend for each run."""

from asyncio import to_thread, wrap_future
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from htc_core.domain.errors import clipped, count
from htc_core.domain.prediction import Prediction
from htc_core.files import limits
from htc_core.server.labelling_config import Control, controls, labelling_xml
from htc_core.server.replies import Served, reply
from htc_core.services.inspect.classify import Answering

router = APIRouter(prefix="/label-studio/{run}", tags=["Label Studio"])

_TRAINING_EVENTS = ("START_TRAINING", "ANNOTATION_CREATED", "ANNOTATION_UPDATED", "ANNOTATION_DELETED")
MOST_TASKS = 10_000
_MOST_ITEMS = 200_000
_XML_CHARACTERS = 10_000_000


class LabelStudioTasks(BaseModel):
    tasks: list[Any] = Field(max_length=MOST_TASKS, description="One with no text gets an empty prediction.")
    label_config: str = Field(max_length=_XML_CHARACTERS)


class LabelStudioEvent(BaseModel):
    action: str = ""


def _prediction(found: Prediction, tags: list[Control], version: str) -> dict[str, Any]:
    items = [item for tag in tags if (item := tag.item(found.paths))]
    return {"result": items, "score": found.paths[0].probability if items else 0.0, "model_version": version}


@router.get("/config.xml", response_class=Response)
def labelling_config(served: Served) -> Response:
    """The labelling XML for the run's tree."""
    run = served.current().run
    return Response(
        labelling_xml(run.taxonomy, run.manifest.data.several_paths), media_type="application/xml"
    )


@router.get("/health")
def backend_health(served: Served) -> Response:
    return reply({"status": "UP", "model_class": "HTC Lens"}, served.version(served.current(patient=False)))


@router.post("/setup")
def setup(served: Served) -> Response:
    """The body holds a secret, and nothing that a prediction needs. It is not read."""
    version = served.version(served.current())
    return reply({"model_version": version}, version)


@router.post("/predict")
async def predict_tasks(request: Request, served: Served, body: LabelStudioTasks) -> Response:
    """Each task is answered by itself, since after any refusal Label Studio shows no prediction at all."""
    tags = await to_thread(lambda: controls(body.label_config, served.current().run.taxonomy))
    items = len(body.tasks) * len(tags)
    limits.enforce("The request", items, _MOST_ITEMS, "tags to fill in", "Select fewer tasks at once.")
    source = tags[0].source
    texts = await to_thread(lambda: [source.text_of(task) for task in body.tasks])
    if missing := texts.count(None):
        request.app.state.listener.warn(
            f"Label Studio sent {count(missing, 'task')} with no text under {clipped(source.value)!r}."
        )
    answers = served.predict_each([text or "" for text in texts], Answering(keywords=False))
    model, predictions, _ = await wrap_future(answers)
    version = served.version(model)
    results = await to_thread(lambda: [_prediction(found, tags, version) for found in predictions])
    return reply({"results": results}, version)


@router.post("/webhook")
def webhook(served: Served, event: LabelStudioEvent) -> Response:
    """Acknowledges an event. Nothing is trained or stored."""
    served.current(patient=False)
    return reply({"status": "ok", "result": None}, status=201 if event.action in _TRAINING_EVENTS else 200)
