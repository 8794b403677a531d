"""What is worked out from a run's best model once training ends."""

from itertools import accumulate, pairwise

import numpy as np
import torch

from htc_core.datasets.splits import Splits
from htc_core.domain.documents import Document, label_counts
from htc_core.domain.progress import Tick, part
from htc_core.encoders.batches import encode
from htc_core.encoders.devices import measure
from htc_core.encoders.lower_states import LowerStates
from htc_core.explain import faithfulness, first_look
from htc_core.explain.corpus import corpus_keywords
from htc_core.inference import vectors
from htc_core.inference.predictor import Predictor
from htc_core.runs import layout
from htc_core.runs.run import Run
from htc_core.scoring.decoding import decode
from htc_core.storage import atomic
from htc_core.training.progress import Progress
from htc_core.training.time_estimate import text_seconds

_MOST_GUESSED = 3000  # of the pool's texts, from which labels without examples get their keywords


def _ticks(tick: Tick, predictor: Predictor, splits: Splits, held_out: int, reread: float) -> list[Tick]:
    """One for each part of the work, as wide as its expected time."""
    sample, train = predictor.tokenizer(splits.sample_texts), splits.train
    lengths, model = np.array([len(text) for text in sample]), predictor.model
    one = text_seconds(
        model.settings, model.encoder.shape, lengths, len(predictor.taxonomy), measure(model.device)
    )
    ends = [0, *accumulate(one.results(len(train), held_out, reread))]
    return [part(tick, start / ends[-1], end / ends[-1]) for start, end in pairwise(ends)]


def _guessed(run: Run, predictor: Predictor, splits: Splits) -> list[Document]:
    """The pool's texts that the model gives a path that has no example, with that path."""
    if not (splits.pool and vectors.has_vectors(run, "pool")):
        return []
    known = vectors.load_vectors(run, "pool")[:_MOST_GUESSED]
    seen, texts = label_counts(splits.train), splits.pool[: len(known)]
    logits = predictor.logits(predictor.tokenizer(texts), torch.tensor(known))
    answers = decode(logits, predictor.taxonomy, predictor.rule).paths
    unseen = (tuple(path for path in paths if not seen[path]) for paths in answers)
    return [Document(text, paths) for text, paths in zip(texts, unseen, strict=True) if paths]


def _reread(predictor: Predictor, train: list[Document], lower: LowerStates | None, tick: Tick) -> np.ndarray:
    texts = lower.texts[: len(train)] if lower else predictor.tokenizer([document.text for document in train])
    predictor.model.encoder.remembered = lower
    return encode(predictor.model.encoder, texts, tick).numpy()


def write_results(
    run: Run, device: str, progress: Progress, final: bool, lower: LowerStates | None = None
) -> None:
    """Unless the model is `final`, the slowest part is left out, so that stopping is quick.

    `lower` is from fine-tuning. Its first texts are the training documents.
    """

    def tick(share: float) -> None:
        progress.advance("results", share)

    tick(0)
    splits = run.splits()
    train, held_out = splits.train, splits.by_name()[splits.held_out]
    predictor = Predictor.open(run, device)
    reread = final and not vectors.has_vectors(run)
    share = reread * (1 - predictor.settings.frozen_share if lower else 1)
    reading, ranking, checking, predicting = _ticks(tick, predictor, splits, len(held_out), share)
    if reread:
        read = _reread(predictor, train, lower, reading)
        run.predictions_file.unlink(missing_ok=True)  # those of a stopped run have no familiarity
        vectors.save_vectors(run.model_folder, {"train": read})
        predictor.known = vectors.open_known(run, predictor.model.encoder.width)
    if not run.has_results:
        if predictor.known and vectors.has_vectors(run):
            vectors.save_known(run, predictor.known)
        run.write_record(
            run.keywords_file, corpus_keywords(predictor, train + _guessed(run, predictor, splits), ranking)
        )
        if predictor.settings.has_generator and splits.trial_documents:
            check = faithfulness.quick_check(predictor, splits.trial_documents, checking)
            run.write_record(run.model_folder / layout.QUICK_CHECK, check)
        if splits.held_out != "train":
            first_look.store(run, predictor, held_out)
        rows = []
        if splits.held_out == "train":
            rows = atomic.read_lines(run.model_folder / layout.CROSS_VALIDATION)
        for prediction in predictor.predict(document.text for document in held_out[len(rows) :]):
            rows.append(prediction.to_json())
            predicting(len(rows) / len(held_out))
        atomic.write_lines(run.predictions_file, rows)
