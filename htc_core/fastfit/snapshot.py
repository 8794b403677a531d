"""What the fast fit goes by: a tree with its wordings, examples and a pool, all as tokens."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from htc_core.datasets.splits import Splits
from htc_core.domain.recipe import GENERATOR_TOKENS
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.encoders.tokens import Tokenizer, Tokens
from htc_core.fastfit.prototypes import LabelledVectors, unit

_MOST_SYNONYMS = 20
_SHORT_TEXT = 8  # tokens
_UNKNOWN_LENGTH = 16
_MOST_VOTE, _VOTE_LINE = 0.85, (-0.9, 0.95)  # the vote's share is a logistic curve in the log of the length


class Wordings(NamedTuple):
    """The different strings that stand for the labels, and which are whose."""

    tokens: list[Tokens]
    names: list[list[int]]  # for each label: its name, then its synonyms
    descriptions: list[int | None]  # its name with its description

    @classmethod
    def of(cls, taxonomy: Taxonomy, tokenizer: Callable[[Sequence[str]], list[Tokens]]) -> "Wordings":
        strings: dict[str, int] = {}

        def place(text: str) -> int:
            return strings.setdefault(text, len(strings))

        names = [
            [*map(place, (taxonomy.plain_name(path), *taxonomy.synonyms.get(path, ())[:_MOST_SYNONYMS]))]
            for path in taxonomy
        ]
        for verdict in taxonomy.verdicts:
            if verdict.kind == "for":  # such a keyword counts as a synonym
                names[taxonomy.index(verdict.label)].append(place(verdict.phrase))
        described = [
            place(f"{taxonomy.plain_name(path)}. {text}")
            if (text := taxonomy.descriptions.get(path))
            else None
            for path in taxonomy
        ]
        return cls(tokenizer(list(strings)), names, described)

    def combined(self, vectors: Tensor, description_weight: float) -> Tensor:
        """From a unit vector for each string to one for each label. All synonyms weigh as the name."""
        others = [(label, row) for label, (_, *rest) in enumerate(self.names) for row in rest]
        labels, rows = torch.tensor(others, dtype=torch.long).reshape(-1, 2).T
        names = vectors[[name for name, *_ in self.names]]
        names = unit(names + unit(torch.zeros_like(names).index_add(0, labels, vectors[rows])))
        has = torch.tensor([row is not None for row in self.descriptions])
        described = vectors[[row or 0 for row in self.descriptions]].where(has[:, None], names)
        return unit(names + description_weight * described)


@dataclass(frozen=True)
class Snapshot:
    """All that a fit goes by. Its texts are the examples, then the pool, then the wordings."""

    taxonomy: Taxonomy
    wordings: Wordings
    examples: Sequence[Tokens]
    labels: Sequence[tuple[LabelPath, ...]]  # of each example
    pool: Sequence[Tokens] = ()
    several_paths: bool = False

    @classmethod
    def of(cls, splits: Splits, tokenizer: Tokenizer, examples: Sequence[Tokens]) -> "Snapshot":
        """`examples` are the tokens of `splits.examples`."""
        wordings, labels = Wordings.of(splits.taxonomy, tokenizer), [d.labels for d in splits.examples]
        return cls(splits.taxonomy, wordings, examples, labels, tokenizer(splits.pool), splits.several_paths)

    @property
    def texts(self) -> list[Tokens]:
        return [*self.examples, *self.pool, *self.wordings.tokens]

    def parts(self, vectors: Tensor) -> tuple[Tensor, ...]:
        """The rows of the examples, the pool and the wordings."""
        return vectors.split([len(self.examples), len(self.pool), len(self.wordings.tokens)])

    def with_examples(self, chosen: Sequence[int]) -> tuple["Snapshot", list[int]]:
        """Only those, in that order, and the places that its texts have among this one's."""
        examples, labels = [self.examples[i] for i in chosen], [self.labels[i] for i in chosen]
        rows = [*chosen, *range(len(self.examples), len(self.texts))]
        return replace(self, examples=examples, labels=labels), rows

    def pairs(self) -> np.ndarray:
        """(2, paths): each path's example, and the label at which it ends."""
        pairs = [(row, self.taxonomy.index(path)) for row, paths in enumerate(self.labels) for path in paths]
        return np.array(pairs, np.int64).reshape(-1, 2).T

    def labelled(self, vectors: Tensor) -> LabelledVectors:
        """From a row for each example."""
        rows, labels = torch.from_numpy(self.pairs())
        return LabelledVectors(vectors[rows], labels)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array([min(len(text), GENERATOR_TOKENS) for text in (*self.examples, *self.pool)])

    @property
    def length(self) -> float:
        """Of the usual text, as a multiple of a short one's."""
        return max(1.0, (float(self.lengths.mean()) if len(self.lengths) else _UNKNOWN_LENGTH) / _SHORT_TEXT)

    @property
    def vote_weight(self) -> float:
        """A long text is more likely to name its label, and its vector is more of a blur."""
        return round(_MOST_VOTE / (1 + math.exp(-_VOTE_LINE[0] - _VOTE_LINE[1] * math.log(self.length))), 2)
