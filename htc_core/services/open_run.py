"""A trained run as a use case sees it: one model's files, even while training saves another."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel

from htc_core.domain.devices import Dtype
from htc_core.domain.errors import WriteError, some
from htc_core.domain.progress import SILENT, Listener
from htc_core.domain.settings import Settings
from htc_core.explain import trust
from htc_core.runs.records import ModelCard
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace
from htc_core.scoring.precision import CurvePoint

if TYPE_CHECKING:
    from htc_core.inference.predictor import Predictor

Result = TypeVar("Result")


class OpenRun:
    """The weights are loaded only once they are needed, which takes seconds."""

    def __init__(
        self, run: Run, device: str = "auto", listener: Listener = SILENT, dtype: Dtype | None = None
    ) -> None:
        """Without a `dtype`, it computes as the run's settings say."""
        self.run, self.device = run, device
        self.dtype = dtype and Settings(dtype=dtype).dtype  # which refuses any other
        self._predictor: Predictor | None = None
        self._open(weights=False)
        if unknown := self.run.manifest.unknown_settings:
            listener.warn(
                f"The run {run.name!r} has settings that this release does not know, and passes over: "
                f"{some(unknown)}. Upgrade HTC Lens to apply them."
            )

    @classmethod
    def named(
        cls, run: str | Path, device: str = "auto", listener: Listener = SILENT, dtype: Dtype | None = None
    ) -> "OpenRun":
        return cls(Workspace().find(run), device, listener, dtype)

    def _open(self, weights: bool) -> None:
        def read(run: Run) -> tuple[Run, ModelCard, trust.KeywordTrust, "Predictor | None"]:
            card, judged, predictor = run.model_card(), trust.of_run(run), None
            if weights:
                from htc_core.inference.predictor import Predictor

                predictor = Predictor.open(run, self.device)
                predictor.model.encoder.dtype = self.dtype or run.settings.dtype
                len(run.index)  # read now, so that it is this very model's
            return run, card, judged, predictor

        self.depth_curves: dict[str, list[CurvePoint]] | None = None  # once they have been asked for
        (self.run, self.card, self.trust, self._predictor), _ = self.run.steadily(read)

    def predictor(self) -> "Predictor":
        """Ask for it before `card` or `verdict`, which follow the model that was loaded."""
        if self._predictor is None:
            self.run.require_unreplaced()
            self._open(weights=True)
        assert self._predictor
        return self._predictor

    def stored(self, read: Callable[[Run], Result]) -> Result | None:
        """What the folder holds about this very model; None if it has moved on to another."""
        if self.run.model_id != self.card.id:
            return None
        result, model_id = self.run.steadily(read)
        return result if model_id == self.card.id else None

    def store(self, file: Path, record: BaseModel, listener: Listener) -> None:
        """A result is worth having even where the run cannot keep it."""
        try:
            self.stored(lambda run: run.write_record(file, record))
        except WriteError as error:
            listener.warn(f"The result is not kept in the run. {error}")

    def warn_unless_trusted(self, listener: Listener) -> None:
        if not self.trust.trusted:
            listener.warn(str(self.trust))
