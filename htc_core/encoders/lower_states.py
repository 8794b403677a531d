"""What an encoder's frozen layers make of a job's texts, which needs working out only once."""

from collections.abc import Callable, Sequence

from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from htc_core.encoders.merging import like_tokens
from htc_core.encoders.tokens import Tokens, Window


class LowerStates:
    """In fp16. A text goes by its identity, since its states vary a little with the batch that reads it."""

    def __init__(self, texts: Sequence[Tokens], read: Callable[[Window], Tensor]) -> None:
        self.texts = list(texts)
        self._ids = set(map(id, texts))
        self._states: dict[int, Tensor] = {}
        self._groups: dict[int, Tensor] = {}
        self._read = read

    def covers(self, texts: Sequence[Tokens]) -> bool:
        return all(id(text) in self._ids for text in texts)

    def has(self, texts: Sequence[Tokens]) -> bool:
        return all(id(text) in self._states for text in texts)

    def of(self, texts: Sequence[Tokens], window: Window) -> Tensor:
        """(batch, tokens, width), for the texts' `window`."""
        if not self.has(texts):
            rows = self._read(window)[window.mask].half().split(window.mask.sum(1).tolist())
            self._states.update(zip(map(id, texts), rows, strict=True))
        return pad_sequence([self._states[id(text)] for text in texts], batch_first=True).float()

    def groups(self, texts: Sequence[Tokens], window: Window) -> Tensor:
        """(batch, tokens): which of each text's states are alike. They must have been read."""
        for key, special in zip(map(id, texts), window.special, strict=True):
            if key not in self._groups:
                self._groups[key] = like_tokens(self._states[key], special[: len(self._states[key])]).short()
        return pad_sequence([self._groups[id(text)] for text in texts], batch_first=True).long()
