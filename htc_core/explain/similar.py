"""The training documents that the encoder puts nearest to a text."""

import numpy as np

from htc_core.scoring.familiarity import unit


def nearest(vectors: np.ndarray, query: np.ndarray, most: int) -> list[tuple[int, float]]:
    """Positions and cosines, the nearest first."""
    cosines = unit(vectors) @ unit(query)
    return [(int(index), float(cosines[index])) for index in np.argsort(-cosines, kind="stable")[:most]]
