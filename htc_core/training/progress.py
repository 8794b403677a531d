"""What a training job adds to its status: its time left, and its curves."""

import time
from typing import Any

from htc_core.domain.progress import SILENT, Listener
from htc_core.jobs.job import TrainingJob
from htc_core.jobs.live_status import WRITE_SECONDS, LiveStatus
from htc_core.jobs.status import Phase, Status

_TRUST_SECONDS = 4.0  # after about this long, a phase's measured pace outweighs the plan
_ENCODER_PHASES = ("pretraining", "reading", "joint")


class Progress(LiveStatus):
    def __init__(self, run: TrainingJob, listener: Listener = SILENT) -> None:
        super().__init__(run, listener)
        self.run = run
        self.records = run  # where the curves and checkpoints go: a run's pre-training has its own
        before = run.stored_status()
        self.status = Status(seconds=before.seconds, joint_epochs=before.joint_epochs, notices=before.notices)
        self.points = 0  # in metrics.jsonl
        self._plan: dict[Phase, float] = {}
        self._pace = 1.0  # the encoder's measured time over its planned time
        self._phase_start: tuple[float, float] | None = None  # when, and at which share
        self._clock: float | None = None

    def start_clock(self, plan: dict[Phase, float]) -> None:
        self._plan = plan
        self._clock = time.monotonic() - self.status.seconds

    def set(self, **changes: Any) -> None:
        if self._clock is not None:
            changes["seconds"] = round(time.monotonic() - self._clock, 1)
        super().set(**changes)

    def advance(self, phase: Phase, share: float, detail: str = "") -> None:
        """Report that `share` of the phase is done."""
        now = time.monotonic()
        if phase != self.status.phase or self._phase_start is None:
            self._phase_start = (now, share)
        elif now - self._written < WRITE_SECONDS:
            return
        spent, done = now - self._phase_start[0], share - self._phase_start[1]
        whole = self._plan[phase] * self._pace
        if done > 0:
            whole = (spent * spent / done + _TRUST_SECONDS * whole) / (spent + _TRUST_SECONDS)
        phases = list(self._plan)
        later = sum(self._plan[name] for name in phases[phases.index(phase) + 1 :])
        if phase in _ENCODER_PHASES and done > 0 and spent > _TRUST_SECONDS:
            self._pace = spent / done / self._plan[phase]
        left = whole * (1 - share) + later * self._pace
        progress = max(self.status.progress, self.status.seconds / max(self.status.seconds + left, 1e-9))
        self.set(
            phase=phase, detail=detail, progress=round(min(progress, 0.99), 4), seconds_left=round(left, 1)
        )

    def log(self, phase: Phase, step: int, **values: float) -> None:
        self.records.append_metrics(
            {"phase": phase, "step": step} | {k: round(v, 6) for k, v in values.items()}
        )
        self.points += 1
