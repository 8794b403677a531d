"""The parts in which our model and its training differ from the paper's. docs/method.md gives the reasons."""

from typing import Literal, NamedTuple

GENERATOR_TOKENS = 1024  # of each text, in training; a trained generator reads all of it


def head_iterations(documents: int) -> int:
    """Of L-BFGS, in the warm start. Few documents leave the head near where it starts."""
    return min(60, 15 + documents // 100)


def merged_length(tokens: int) -> int:
    """How many groups a text's tokens make, where fine-tuning merges the like ones."""
    return min(tokens, max(64, tokens // 3))


class Recipe(NamedTuple):
    warm_start: bool  # the generator and the head are fitted first, on word embeddings that then stay fixed
    trains_encoder: bool  # in joint epochs
    pooling: Literal["sentence", "first_token"]  # how the encoder's states become one vector for a text
    attention_dropout: bool
    normalised_names: bool
    tree_prior: float  # where the Graphormer's spatial term starts, for each step of distance
    kept_text: Literal["shortened", "zeroed"]  # what becomes of the tokens that the generator drops
    steps: Literal["scheduled", "plain"]  # scheduled: batches of like length, clipping, and a rate that moves
    decoding: Literal["paths", "each_label"]

    def can_start_from(self, other: "Recipe") -> bool:
        """Whether weights that the other trained mean the same here."""
        return self == other._replace(trains_encoder=self.trains_encoder)


OURS = Recipe(
    warm_start=True,
    trains_encoder=True,
    pooling="sentence",
    attention_dropout=False,
    normalised_names=True,
    tree_prior=-1.5,
    kept_text="shortened",
    steps="scheduled",
    decoding="paths",
)
FROZEN = OURS._replace(trains_encoder=False)
PUBLISHED = Recipe(
    warm_start=False,
    trains_encoder=True,
    pooling="first_token",
    attention_dropout=True,
    normalised_names=False,
    tree_prior=0.0,
    kept_text="zeroed",
    steps="plain",
    decoding="each_label",
)
