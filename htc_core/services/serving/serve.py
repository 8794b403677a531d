"""Keeping runs loaded, and answering many callers at once."""

import os
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from htc_core.domain.devices import Dtype
from htc_core.domain.documents import Document, whole_characters
from htc_core.domain.errors import UserError, clipped, some
from htc_core.domain.prediction import Prediction
from htc_core.domain.progress import Listener
from htc_core.explain.results import Explanation
from htc_core.files import limits
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace
from htc_core.services.inspect.classify import Answering, classify_texts
from htc_core.services.inspect.explain import explain_documents
from htc_core.services.open_run import OpenRun
from htc_core.services.requests import Request
from htc_core.services.serving.batching import Batcher, BatchResults
from htc_core.services.serving.followed_run import FollowedRun, NoSuchRun

USUAL_PORT = 8000
QUEUE = 4000
MOST_TEXTS = 1000
TEXT_CHARACTERS = 100_000
EXPLAINED_CHARACTERS = 200_000  # in all; the answer has an entry for each word under each label
EFFECTS_CHARACTERS = 10_000  # in all; a text is predicted again for each kept word


class ServeRequest(Request):
    runs: tuple[str, ...]
    device: str = "auto"
    dtype: Dtype | None = None
    queue: int = QUEUE  # texts that may wait, for each run


class Explaining(Request):
    effects: bool = False


def served_name(folder: Path) -> str:
    """A link keeps its own name, since it may be pointed at another run."""
    return Path(os.path.normpath(folder.absolute())).name


def _checked(texts: Sequence[str]) -> list[str]:
    """Half of a character becomes U+FFFD, as it does in a file."""
    limits.enforce("The request", len(texts), MOST_TEXTS, "texts", "Send them in several.")
    for number, text in enumerate(texts, 1):
        limits.enforce(f"Text {number}", len(text), TEXT_CHARACTERS, "characters", "Shorten it.")
    return [whole_characters(text) for text in texts]


def _work(model: OpenRun, texts: list[str], task: Answering | Explaining, listener: Listener) -> list[Any]:
    if isinstance(task, Answering):
        return list(classify_texts(model, texts, task, listener))
    return list(explain_documents(model, [Document(text) for text in texts], listener, task.effects))


class ServedRun(FollowedRun):
    def __init__(self, run: Run, request: ServeRequest, listener: Listener) -> None:
        super().__init__(run, served_name(run.folder), request.device, request.dtype, listener)
        self._batcher = Batcher[Answering | Explaining](self.current, _work, request.queue)

    def version(self, model: OpenRun) -> str:
        """How an answer names the model that gave it."""
        return f"{self.name}@{model.card.id}"

    def predict(self, texts: Sequence[str], answering: Answering) -> Future[BatchResults[Prediction]]:
        answering.target()  # refused at once, and not after a wait in the queue
        return self._batcher.submit(_checked(texts), answering)

    def predict_each(self, texts: Sequence[str], answering: Answering) -> Future[BatchResults[Prediction]]:
        """No text is refused. One that is too long is answered by its beginning."""
        return self._batcher.submit([whole_characters(text[:TEXT_CHARACTERS]) for text in texts], answering)

    def explain(self, texts: Sequence[str], explaining: Explaining) -> Future[BatchResults[Explanation]]:
        texts, most, what = _checked(texts), EXPLAINED_CHARACTERS, "characters to explain"
        if explaining.effects:
            most, what = EFFECTS_CHARACTERS, f"{what} with effects"
        limits.enforce("The request", sum(map(len, texts)), most, what, "Send fewer at once.")
        return self._batcher.submit(texts, explaining)


class ServedRuns:
    """A caller's name for a run is only ever looked up here, and never taken for a path."""

    def __init__(self, request: ServeRequest, listener: Listener) -> None:
        runs = [Workspace().find(run) for run in request.runs]
        names = [served_name(run.folder) for run in runs]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise UserError(f"Two runs are named {twice!r}, and would share their routes. Rename one.")
        self._runs = {name: ServedRun(run, request, listener) for name, run in zip(names, runs, strict=True)}

    def __getitem__(self, name: str) -> ServedRun:
        if name not in self._runs:
            raise NoSuchRun(f"There is no run {clipped(name)!r} here. Use one of: {some([*self._runs], 10)}.")
        return self._runs[name]

    def ready(self) -> dict[ServedRun, OpenRun]:
        """The runs that can answer now, with their models."""
        found = {}
        for run in self._runs.values():
            with suppress(UserError):
                found[run] = run.current(patient=False)
        return found
