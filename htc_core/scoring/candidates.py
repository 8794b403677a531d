"""The likeliest whole paths, whether they are predicted or not."""

from collections.abc import Sequence

import numpy as np

from htc_core.domain.prediction import Candidate
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.scoring.decoding import Decoded, Rule


def candidates(decoded: Decoded, taxonomy: Taxonomy, rule: Rule, top: int) -> list[list[Candidate]]:
    """For each text, best first. A predicted path has the probability that its prediction shows."""
    endings = np.array(rule.endings)
    return [
        _best(ends.copy(), given, paths, endings, taxonomy, top) if paths else []
        for given, paths, ends in zip(decoded.probabilities, decoded.paths, decoded.ends, strict=True)
    ]


def _best(
    ends: np.ndarray,
    given: np.ndarray,
    paths: Sequence[LabelPath],
    endings: np.ndarray,
    taxonomy: Taxonomy,
    top: int,
) -> list[Candidate]:
    predicted = [*map(taxonomy.index, paths)]
    ends[predicted] = given[predicted]
    labels = np.concatenate([predicted, endings[~np.isin(endings, predicted)]])
    best: dict[LabelPath, Candidate] = {}
    for label in labels[np.argsort(-ends[labels], kind="stable")]:
        path = taxonomy.paths[label]
        found = Candidate(path, taxonomy.codes.get(path), round(float(ends[label]), 4))
        best.setdefault(taxonomy.concepts.get(path, path), found)  # once, under its likelier parent
        if len(best) == top:
            break
    return list(best.values())
