"""A run that stays loaded for days, while its folder is trained on, replaced or deleted."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress

from htc_core.domain.devices import Dtype
from htc_core.domain.errors import UserError, first_line
from htc_core.domain.progress import SILENT, Listener
from htc_core.runs import layout
from htc_core.runs.run import Run
from htc_core.services.inspect.classify import Answering, classify_texts
from htc_core.services.open_run import OpenRun
from htc_core.services.serving.shared_models import model_id

_RETURN_SECONDS = 0.5  # a folder that is swapped by two renames is missing for a moment
_LOAD_SECONDS = 2.0  # that callers wait for a new model; after that the old one answers until it is ready
_LOADER = ThreadPoolExecutor(1, "htc-load")  # transformers cannot load two models at once

Files = tuple[tuple[int, int, int], ...]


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
        self._seen = self._files()
        self._model: OpenRun | None = self._load()
        self._loading: Future[None] | None = None
        self._deadline = 0.0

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

    def _files(self) -> Files | None:
        """Changes with any file that a model is loaded from, so a copy under way is looked at again."""
        try:
            if not self._run.exists:
                return None
        except (OSError, UserError):  # it is there, and loading will say what is wrong with it
            return ()
        marks = []
        files = [self._run.folder / layout.MANIFEST, self._run.folder / layout.TAXONOMY]
        with suppress(OSError):
            model = self._run.model_folder
            files += [*model.iterdir(), *(model / layout.ENCODER).iterdir()]
        for file in files:
            with suppress(OSError):
                found = file.stat()
                marks.append((found.st_ino, found.st_size, found.st_mtime_ns))
        return tuple(sorted(marks))

    def _look(self) -> None:
        files, deadline = self._files(), time.monotonic() + _RETURN_SECONDS
        while files is None and self._seen is not None and time.monotonic() < deadline:
            time.sleep(0.02)
            files = self._files()
        if files == self._seen:
            return
        self._seen = files
        if files is None:
            self._model = None
            self._listener.warn(f"The run {self.name!r} has been deleted or renamed.")
        else:
            self._deadline = time.monotonic() + _LOAD_SECONDS
            self._loading = _LOADER.submit(self._reload, files)

    def _load(self) -> OpenRun:
        model = OpenRun(self._run, self._device, self._listener, self._dtype)
        model.predictor().leave_files()
        list(classify_texts(model, ["The first text is slow."], Answering(), SILENT))
        return model

    def _reload(self, files: Files) -> None:
        try:
            model = self._load()
        except Exception as error:  # whatever is wrong with the new model, the old one is still good
            if self._files() == files:
                kept = " Its last model goes on answering." if self._model else ""
                self._listener.warn(f"{self.name} cannot be loaded again. {first_line(error)}.{kept}")
            return
        if self._files() == files:  # or it may hold parts of two models, and the next look loads it again
            self._model = model
            self._listener.note(f"Loaded {self.name}@{model_id(model)}")
