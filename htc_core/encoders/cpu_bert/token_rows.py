"""A batch without its padding, for the parts of a layer that take each token alone."""

from torch import Tensor

from htc_core.encoders import devices

_FULL = 0.95  # the share of real tokens above which a batch is read with its padding


class TokenRows:
    """A batch's tokens in one list. On a CPU the padding is left out, where there is enough to gain by it."""

    def __init__(self, visible: Tensor) -> None:
        self._shape, self._real = visible.shape, None
        if not devices.runs_ahead(visible.device) and visible.float().mean() < _FULL:
            self._real = visible.flatten().nonzero()[:, 0]
            self._sources = (visible.flatten().cumsum(0) - 1).clamp_(min=0)

    def listed(self, batch: Tensor) -> Tensor:
        """(batch, tokens, width) to (rows, width)."""
        rows = batch.flatten(0, 1)
        return rows if self._real is None else rows.index_select(0, self._real)

    def padded(self, rows: Tensor) -> Tensor:
        """And back. Padding repeats the token before it, and nothing attends to it."""
        return (rows if self._real is None else rows.index_select(0, self._sources)).unflatten(0, self._shape)
