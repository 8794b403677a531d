"""Training labels that are likely wrong, by what models that never saw the document make of it."""

import zlib

import numpy as np
import torch

from htc_core.datasets.checks import FEWEST_EXAMPLES
from htc_core.domain.documents import Document, label_counts, text_key
from htc_core.domain.progress import Tick, no_tick, part
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import Taxonomy, with_ancestors
from htc_core.encoders.batches import encode
from htc_core.encoders.encoder import load_encoder
from htc_core.evaluation.baseline import svm_logits, tfidf
from htc_core.evaluation.review import Suspect, Suspects
from htc_core.explain.keywords import TOP_KEYWORDS, score_words
from htc_core.fastfit.logistic import fit_logistic
from htc_core.inference.predictor import Predictor
from htc_core.inference.vectors import has_vectors, load_vectors
from htc_core.model.hgclr import HGCLR
from htc_core.runs.run import Run
from htc_core.scoring.calibration import label_matrix
from htc_core.scoring.decoding import Logits, decode
from htc_core.scoring.tuning import fit_rule, initial_rule

FOLDS = 5
MOST_SUSPECTS = 1000


def find_suspects(run: Run, predictor: Predictor, tick: Tick = no_tick) -> Suspects:
    documents, taxonomy = run.documents("train"), run.taxonomy
    vectors = _frozen_vectors(run, predictor, documents, part(tick, 0, 0.45))
    logits = _out_of_sample(documents, taxonomy, vectors, part(tick, 0.45, 0.98))
    rule, _ = fit_rule(
        initial_rule(documents, taxonomy, run.manifest.data.several_paths), logits, documents, taxonomy
    )
    probabilities, answers = decode(logits, taxonomy, rule)
    sizes, doubts = label_counts(documents), {}
    for index, (document, row, paths) in enumerate(zip(documents, probabilities, answers, strict=True)):
        given, suggested = with_ancestors(document.labels), with_ancestors(paths)
        # The other folds cannot teach a label with hardly any examples, so missing it says nothing.
        if given != suggested and all(sizes[label] >= FEWEST_EXAMPLES for label in given):
            extra = [row[taxonomy.index(label)] for label in suggested - given]
            missed = [1 - row[taxonomy.index(label)] for label in given - suggested]
            doubts[index] = float(max(extra, default=0.5) + max(missed, default=0.5)) / 2
    suspects = []
    for index in sorted(doubts, key=doubts.__getitem__, reverse=True)[:MOST_SUSPECTS]:
        found = score_words(predictor, documents[index].text, answers[index])
        keywords = (
            found.top_words(predictor.settings.gamma, TOP_KEYWORDS) if predictor.settings.aligned else []
        )
        suspects.append(
            Suspect(
                document=index + 1,
                suggestion=tuple(answers[index]),
                doubt=round(doubts[index], 4),
                keywords=keywords,
            )
        )
    return Suspects(suspects=suspects)


def _frozen_vectors(run: Run, predictor: Predictor, documents: list[Document], tick: Tick) -> torch.Tensor:
    """From the encoder as it was published. A fine-tuned one has learned the wrong labels by heart."""
    settings = run.manifest.settings
    untouched = (settings.preset == "quick" or run.model_card().epoch == 0) and not run.manifest.started_from
    if untouched and has_vectors(run):
        return torch.from_numpy(load_vectors(run))
    fresh = Settings(encoder=settings.encoder, max_length=settings.max_length)
    model = HGCLR(load_encoder(fresh), run.taxonomy, fresh).to(predictor.model.device).eval()
    return encode(model.encoder, model.encoder.tokenizer([document.text for document in documents]), tick)


def _out_of_sample(
    documents: list[Document], taxonomy: Taxonomy, vectors: torch.Tensor, tick: Tick
) -> Logits:
    """Logistic regression on the vectors, and the TF-IDF baseline. Duplicate texts share a fold."""
    gold = label_matrix([document.labels for document in documents], taxonomy)
    (terms,) = tfidf([document.text for document in documents])
    folds = np.array([zlib.crc32(text_key(document.text).encode()) % FOLDS for document in documents])
    logits = Logits(np.zeros(gold.shape, dtype=np.float32), np.zeros(gold.shape, dtype=np.float32))
    for fold in range(FOLDS):
        unseen = folds == fold
        if unseen.all() or not unseen.any():
            continue
        weight, bias = fit_logistic(vectors[~unseen], torch.from_numpy(gold[~unseen]))
        logits.encoder[unseen] = (vectors[unseen] @ weight.T + bias).numpy()
        stage = part(tick, fold / FOLDS, (fold + 1) / FOLDS)
        logits.keywords[unseen] = svm_logits(terms[~unseen], gold[~unseen], terms[unseen], stage)
    return logits
