"""The Graphormer's label vectors on a plane."""

from collections.abc import Sequence

import numpy as np

from htc_core.domain.taxonomy import LabelPath
from htc_core.encoders.devices import one_thread_on_mps
from htc_core.inference.predictor import Predictor

_FEWEST_FOR_TSNE = 12


@one_thread_on_mps()
def label_map(predictor: Predictor, labels: Sequence[LabelPath]) -> np.ndarray:
    """(labels, 2), by t-SNE on cosine distance, or by principal components for a handful."""
    from sklearn.manifold import TSNE

    vectors = predictor.label_vectors[[predictor.taxonomy.index(label) for label in labels]].cpu().numpy()
    if len(labels) >= _FEWEST_FOR_TSNE:
        tsne = TSNE(perplexity=min(20, len(labels) / 4), metric="cosine", max_iter=500, random_state=0)
        return tsne.fit_transform(vectors)
    directions, lengths, _ = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    return np.pad(directions * lengths, ((0, 0), (0, 1)))[:, :2]
