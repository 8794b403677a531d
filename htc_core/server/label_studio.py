"""A Label Studio ML backend for each run."""

from asyncio import to_thread, wrap_future
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from htc_core.domain.prediction import Prediction
from htc_core.server.labelling_config import Control, controls, labelling_xml
from htc_core.server.replies import Served, reply
from htc_core.services.inspect.classify import Answering
from htc_core.services.serving.serve import MOST_TEXTS

router = APIRouter(prefix="/label-studio/{run}", tags=["Label Studio"])

_TRAINING_EVENTS = ("START_TRAINING", "ANNOTATION_CREATED", "ANNOTATION_UPDATED", "ANNOTATION_DELETED")


class LabelStudioTask(BaseModel):
    data: dict[str, Any]


class LabelStudioTasks(BaseModel):
    tasks: list[LabelStudioTask] = Field(max_length=MOST_TEXTS)
    label_config: str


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
async def predict_tasks(served: Served, body: LabelStudioTasks) -> Response:
    tags = await to_thread(lambda: controls(body.label_config, served.current().run.taxonomy))
    texts = [tags[0].text_of(task.data, number) for number, task in enumerate(body.tasks, 1)]
    model, predictions, _ = await wrap_future(served.predict(texts, Answering(keywords=False)))
    version = served.version(model)
    return reply({"results": [_prediction(found, tags, version) for found in predictions]}, version)


@router.post("/webhook")
def webhook(served: Served, event: LabelStudioEvent) -> Response:
    """Acknowledges an event. Nothing is trained or stored."""
    served.current(patient=False)
    return reply({"status": "ok", "result": None}, status=201 if event.action in _TRAINING_EVENTS else 200)
