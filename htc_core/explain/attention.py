"""The Graphormer's attention among labels. It is the same for every document."""

import numpy as np
import torch

from htc_core.inference.predictor import Predictor


@torch.no_grad()
def label_attention(predictor: Predictor) -> np.ndarray:
    """(heads, from label, to label), labels in tree order."""
    graphormer = predictor.model.graphormer
    return graphormer.attention(graphormer.features(predictor.model.name_vectors())).cpu().numpy()
