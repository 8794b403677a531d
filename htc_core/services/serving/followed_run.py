"""A run that stays loaded for days, while its folder is trained on, replaced or deleted."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

from htc_core.domain.devices import Dtype
from htc_core.domain.errors import UserError, first_line
from htc_core.domain.progress import SILENT, Listener
from htc_core.runs.model_id import require_whole
from htc_core.runs.run import Run
from htc_core.services.inspect.classify import Answering, classify_texts
from htc_core.services.open_run import OpenRun

_RETURN_SECONDS = 0.5  # a folder that is swapped by two renames is missing for a moment
_LOAD_SECONDS = 2.0  # that callers wait for a new model; after that the old one answers until it is ready
_RETRY_SECONDS = 2.0  # between tries to load one, while the old one answers
_LOADER = ThreadPoolExecutor(1, "htc-load")  # transformers cannot load two models at once


class NoSuchRun(UserError):
    """It is not served, or has been deleted."""


class Unavailable(UserError):
    """The same request may succeed later."""


class FollowedRun:
    """Each model that it gives is whole: the files of one training, loaded and tried."""

    def __init__(self, run: Run, name: str, device: str, dtype: Dtype | None, listener: Listener) -> None:
        self.name, self._run, self._listener = name, run, listener
        self._device, self._dtype = device, dtype
        self._lock = threading.Lock()
        self._model: OpenRun | None = self._load()
        self._seen: str | None = self._model.card.id
        self._loading: Future[None] | None = None
        self._deadline = self._retry_time = 0.0

    def current(self, patient: bool = True) -> OpenRun:
        """The model to answer with now. Unless `patient`, it never waits for a new one to load."""
        with self._lock:
            if self._loading is None or self._loading.done():
                self._look()
            loading, seen = self._loading, self._seen
        if loading and patient and not loading.done():
            wait([loading], max(0, self._deadline - time.monotonic()) if self._model else None)
        if model := self._model:
            return model
        if seen is None:
            raise NoSuchRun(f"The run {self.name!r} has been deleted or renamed.")
        raise Unavailable(f"The run {self.name!r} has no model that can be loaded yet. Try again later.")

    def _stored_id(self) -> str | None:
        """None where the run is gone. Empty where it is there, and loading will say what is wrong with it."""
        try:
            run = Run.open(self._run.folder)
            return (run.model_id or "") if run.exists else None
        except (OSError, UserError):
            return ""

    def _look(self) -> None:
        stored, deadline = self._stored_id(), time.monotonic() + _RETURN_SECONDS
        while stored is None and self._seen is not None and time.monotonic() < deadline:
            time.sleep(0.02)
            stored = self._stored_id()
        changed, self._seen, now = stored != self._seen, stored, time.monotonic()
        if stored is None:
            self._model = None
            if changed:
                self._listener.warn(f"The run {self.name!r} has been deleted or renamed.")
        elif not self._model or (stored != self._model.card.id and (changed or now > self._retry_time)):
            self._deadline = now + _LOAD_SECONDS if changed else now
            self._loading = _LOADER.submit(self._reload, changed)

    def _load(self) -> OpenRun:
        model = OpenRun(self._run, self._device, self._listener, self._dtype)
        model.predictor()
        list(classify_texts(model, ["The first text is slow."], Answering(), SILENT))
        return model

    def _reload(self, first_try: bool) -> None:
        try:
            run = Run.open(self._run.folder, self._run.name)
            require_whole(run, card := run.model_card())  # first, as a copy may end during the loading
            if (model := self._load()).card.id == card.id:
                self._model = model
                self._listener.note(f"Loaded {self.name}@{card.id}")
        except Exception as error:  # whatever is wrong with the new model, the old one is still good
            self._retry_time = time.monotonic() + _RETRY_SECONDS
            if first_try and self._stored_id() == self._seen:
                kept = " Its last model goes on answering." if self._model else ""
                self._listener.warn(f"{self.name} cannot be loaded again. {first_line(error)}.{kept}")
