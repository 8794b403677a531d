"""Saving a network into a run folder, and loading it again."""

from collections.abc import Mapping

import numpy as np
from safetensors.torch import load_file, save_file
from torch import Tensor

from htc_core.domain.errors import EncoderError
from htc_core.encoders.encoder import load_encoder, load_reader
from htc_core.inference.vectors import VectorKind, save_vectors
from htc_core.model.hgclr import HGCLR
from htc_core.runs.layout import ENCODER, LABEL_VECTORS, WEIGHTS
from htc_core.runs.model_id import write_card
from htc_core.runs.records import ModelCard
from htc_core.runs.run import Run


def save_model(
    run: Run, model: HGCLR, label_vectors: Tensor, card: ModelCard, vectors: Mapping[VectorKind, np.ndarray]
) -> None:
    with run.replacing_model() as folder:
        model.encoder.save(folder / ENCODER)
        save_file(
            {name: value.cpu().contiguous() for name, value in model.own_weights().items()}, folder / WEIGHTS
        )
        save_file({"vectors": label_vectors.cpu()}, folder / LABEL_VECTORS)
        save_vectors(folder, vectors)
        write_card(run, folder, card)


def load_model(run: Run, trainable: bool = True) -> HGCLR:
    settings = run.manifest.settings
    run.require_model()
    with run.reading("model"):
        try:
            encoder = (load_encoder if trainable else load_reader)(settings, run.model_folder / ENCODER)
        except EncoderError as error:
            raise ValueError(error.__cause__ or error) from error
        model = HGCLR(encoder, run.taxonomy, settings)
        weights = load_file(run.model_folder / WEIGHTS)
        if weights.keys() != model.own_weights().keys():
            raise ValueError("it holds other weights than its settings call for")
        model.load_state_dict(weights, strict=False)
    return model.eval()


def load_label_vectors(run: Run) -> Tensor:
    with run.reading(LABEL_VECTORS):
        vectors = load_file(run.model_folder / LABEL_VECTORS, backend="pread")["vectors"]
        if len(vectors) != len(run.taxonomy):
            raise ValueError("it is for another tree")
    return vectors
