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
    pooling: Literal["sentence", "first_token"]  # how the encoder's states become one vector for a text
    attention_dropout: bool
    normalised_names: bool
    tree_prior: float  # where the Graphormer's spatial term starts, for each step of distance
    kept_text: Literal["shortened", "zeroed"]  # what becomes of the tokens that the generator drops
    steps: Literal["scheduled", "plain"]  # scheduled: batches of like length, clipping, and a rate that moves
    decoding: Literal["paths", "each_label"]


OURS = Recipe(
    warm_start=True,
    pooling="sentence",
    attention_dropout=False,
    normalised_names=True,
    tree_prior=-1.5,
    kept_text="shortened",
    steps="scheduled",
    decoding="paths",
)
PUBLISHED = Recipe(
    warm_start=False,
    pooling="first_token",
    attention_dropout=True,
    normalised_names=False,
    tree_prior=0.0,
    kept_text="zeroed",
    steps="plain",
    decoding="each_label",
)
