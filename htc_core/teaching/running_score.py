"""A collection's score on its held-out texts, as plain data, so that showing it needs no torch."""

from typing import NamedTuple

from htc_core.datasets.splits import FEWEST_SCORED
from htc_core.domain.errors import count
from htc_core.scoring.intervals import Estimate


class RunningScore(NamedTuple):
    held_out: int  # texts that were scored
    micro_f1: Estimate | None = None
    left_out: int = 0  # held-out texts with a near-copy among those that the model learns from
    exact_path_accuracy: Estimate | None = None

    def __str__(self) -> str:
        said = f"A score takes {FEWEST_SCORED} held-out texts: {self.held_out:,} so far."
        if (score := self.micro_f1) and (exact := self.exact_path_accuracy):
            interval = f"{score.low:.2f} to {score.high:.2f}"
            said = (
                f"Micro-F1 {score.value:.2f} ({interval}) on {count(self.held_out, 'held-out text')}, "
                f"with {exact.value:.0%} exactly right."
            )
        if self.left_out:
            said += (
                f" It leaves out {self.left_out:,} with a near-copy among the texts that are not held out."
            )
        return said
