"""Which texts are most worth labelling."""

import numpy as np
import torch
from torch import Tensor

from htc_core.domain.taxonomy import with_ancestors
from htc_core.fastfit.prototypes import unit
from htc_core.teaching.fitted_model import FittedModel

_NEIGHBOURS = 64
_REACH = 0.35  # the fall in cosine over which a label's worth to a neighbour falls to 1 / e
_CHUNK = 1024


def doubts(fit: FittedModel, texts: list[str]) -> np.ndarray:
    """For each text, the share of its answer's labels, ancestors included, that is expected to be wrong."""
    found = []
    for some in fit.decoded(texts):
        for row, paths in zip(some.probabilities, some.paths, strict=True):
            steps = {fit.taxonomy.index(label) for label in with_ancestors(paths)}
            found.append(1 - row[list(steps)].mean())
    return np.array(found)


def most_useful(vectors: Tensor, doubt: np.ndarray, labelled: Tensor, count: int) -> list[int]:
    """Rows of `vectors`, best first. Each covers the most doubt that no labelled or earlier text covers.

    A text covers its neighbours, so a typical one beats an odd one, and no two picks are alike.
    """
    centre = vectors.mean(0)
    vectors, labelled = unit(vectors - centre), unit(labelled - centre)
    nearest = [(some @ vectors.T).topk(min(_NEIGHBOURS, len(vectors))) for some in vectors.split(_CHUNK)]
    cosines, neighbours = (torch.cat(part).numpy() for part in zip(*nearest, strict=True))
    closest = torch.full((len(vectors),), -1.0)
    for some in labelled.split(_CHUNK) if len(labelled) else ():
        closest = closest.maximum((vectors @ some.T).amax(1))
    cover, covered = np.exp((cosines - 1) / _REACH), np.exp((closest.numpy() - 1) / _REACH)
    weights, chosen = doubt[neighbours].astype(np.float32), list[int]()
    for _ in range(min(count, len(vectors))):
        gains = (weights * np.maximum(cover - covered[neighbours], 0)).sum(1)
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        covered[neighbours[best]] = np.maximum(covered[neighbours[best]], cover[best])
    return chosen
