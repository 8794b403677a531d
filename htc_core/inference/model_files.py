"""Saving a network into a run folder, and loading it again."""

from collections.abc import Mapping

import numpy as np
import safetensors.numpy
from safetensors.torch import load_file, save_file
from torch import Tensor

from htc_core.domain.errors import EncoderError
from htc_core.encoders.encoder import load_encoder, load_reader
from htc_core.encoders.lexicon import Lexicon
from htc_core.fastfit.spelling import Spelling
from htc_core.inference.vectors import VectorKind, save_vectors
from htc_core.model.hgclr import HGCLR
from htc_core.runs.layout import ENCODER, LABEL_VECTORS, LEXICON, SPELLING, WEIGHTS
from htc_core.runs.model_id import write_card
from htc_core.runs.records import ModelCard
from htc_core.runs.run import Run


def save_model(
    run: Run,
    model: HGCLR,
    label_vectors: Tensor,
    spelling: Spelling | None,
    card: ModelCard,
    vectors: Mapping[VectorKind, np.ndarray],
) -> None:
    with run.replacing_model() as folder:
        model.encoder.save(folder / ENCODER)
        save_file(
            {name: value.cpu().contiguous() for name, value in model.own_weights().items()}, folder / WEIGHTS
        )
        save_file({"vectors": label_vectors.cpu()}, folder / LABEL_VECTORS)
        if spelling:
            safetensors.numpy.save_file(spelling.to_arrays(), folder / SPELLING)
        if lexicon := model.encoder.tokenizer.lexicon:
            (folder / LEXICON).write_text(" ".join(lexicon.ranks), "utf-8")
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
        if (words := run.model_folder / LEXICON).exists():
            encoder.tokenizer = encoder.tokenizer.knowing(Lexicon(words.read_text("utf-8").split()))
        model = HGCLR(encoder, run.taxonomy, settings)
        weights = load_file(run.model_folder / WEIGHTS)
        if weights.keys() != model.own_weights().keys():
            raise ValueError("it holds other weights than its settings call for")
        model.load_state_dict(weights, strict=False)
    return model.eval()


def load_spelling(run: Run) -> Spelling | None:
    if not run.model_card().rule.spelling_weight:
        return None
    with run.reading(SPELLING):
        spelling = Spelling.from_arrays(safetensors.numpy.load_file(run.model_folder / SPELLING))
        if len(spelling.bias) != len(run.taxonomy):
            raise ValueError("it is for another tree")
    return spelling


def load_label_vectors(run: Run) -> Tensor:
    with run.reading(LABEL_VECTORS):
        vectors = load_file(run.model_folder / LABEL_VECTORS, backend="pread")["vectors"]
        if len(vectors) != len(run.taxonomy):
            raise ValueError("it is for another tree")
    return vectors
