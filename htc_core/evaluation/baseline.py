"""The rival that a model has to beat: a linear SVM for each path, on word and character n-grams."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from htc_core.datasets.splits import Splits
from htc_core.domain.documents import Document
from htc_core.domain.progress import Tick, no_tick
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import LabelPath, deepest
from htc_core.encoders.message.reading import message_of
from htc_core.evaluation.ngram_features import Sparse, ngram_features
from htc_core.evaluation.predicted_documents import PredictedPaths
from htc_core.fastfit.cross_validation import out_of_fold
from htc_core.scoring.metrics import f1_scores

NAME = "SVM baseline"
_MARGINS = (0.0, -0.2, -0.4, -0.6, 0.2)  # that a further path must pass; the first, unless dev says otherwise
_MOST_WORK = 2e9  # non-zero features times paths; past it, each SVM learns from a part of the texts
_FEWEST_OTHERS = 600  # in such a part, beside the path's own texts
_PATHS_AT_ONCE = 32


def endings(documents: Sequence[Document]) -> tuple[list[LabelPath], np.ndarray]:
    """The paths that the documents have, and which has which, as (documents, paths)."""
    paths = sorted({path for document in documents for path in document.labels})
    columns, gold = {path: i for i, path in enumerate(paths)}, np.zeros((len(documents), len(paths)), bool)
    for row, document in enumerate(documents):
        gold[row, [columns[path] for path in document.labels]] = True
    return paths, gold


def svm_margins(features: Sparse, gold: np.ndarray, unseen: Sparse, tick: Tick = no_tick) -> np.ndarray:
    """(unseen texts, paths). As scikit-learn's balanced `LinearSVC`, without holding all weights at once."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    margins = np.ones((unseen.shape[0], gold.shape[1]), dtype=np.float32)
    others = max(_FEWEST_OTHERS, int(len(gold) * _MOST_WORK / (features.nnz * gold.shape[1])))
    balance = gold.sum() / gold.shape[1] / gold.sum(0)
    if gold.sum(1).max() > 1:  # a common path must pass a threshold too, and not only beat the others
        balance = np.maximum(balance, 1)
    for first in range(0, gold.shape[1], _PATHS_AT_ONCE):
        some = gold[:, first : first + _PATHS_AT_ONCE]
        parts = _nearest_texts(features, some, others) if others < len(gold) else None
        weights = np.zeros((features.shape[1], some.shape[1]), np.float32)
        for column, targets in enumerate(some.T):
            tick((first + column) / gold.shape[1])
            if targets.all():
                continue
            svm = LinearSVC(class_weight={True: balance[first + column]}, dual=True, tol=0.05, random_state=0)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                svm.fit(
                    *((features[parts[column]], targets[parts[column]]) if parts else (features, targets))
                )
            weights[:, column], margins[:, first + column] = svm.coef_[0], svm.intercept_[0]
        margins[:, first : first + _PATHS_AT_ONCE] += unseen @ weights
    return margins


def _nearest_texts(features: Sparse, gold: np.ndarray, others: int) -> list[np.ndarray]:
    """For each path, its own texts and the others most like them, among which the support vectors lie.

    A third of the others are drawn at random, to stand for the rest.
    """
    random, own = np.random.default_rng(0), [np.flatnonzero(targets) for targets in gold.T]
    centres = np.stack([np.asarray(features[rows].sum(0)).ravel() for rows in own], axis=1)
    likeness = np.where(gold, -1, features @ centres)
    return [
        np.unique([*rows, *np.argsort(-like)[: max(2 * others // 3, len(rows))], *drawn])
        for rows, like, drawn in zip(
            own, likeness.T, random.integers(len(gold), size=(len(own), others // 3)), strict=True
        )
    ]


def choose_paths(
    scores: np.ndarray, paths: list[LabelPath], splits: Splits, thresholds: Sequence[float] = _MARGINS
) -> PredictedPaths:
    """The best path for each row. With several, also any past the threshold that does best on dev.

    The first rows of `scores` are those of the dev split.
    """

    def answers(rows: np.ndarray, threshold: float) -> PredictedPaths:
        chosen = ({row.argmax(), *np.flatnonzero(row > threshold)} for row in rows)
        return [tuple(deepest(paths[column] for column in columns)) for columns in chosen]

    def merit(threshold: float) -> float:
        return f1_scores((d.labels for d in splits.dev), answers(scores[: len(splits.dev)], threshold)).micro

    return answers(scores, max(thresholds, key=merit) if splits.several_paths else np.inf)


def baseline_answers(
    splits: Splits, texts: Sequence[str], settings: Settings, tick: Tick = no_tick
) -> PredictedPaths:
    """Trained on the run's own split. It reads of each text what the model reads."""
    train, unseen = [d.text for d in splits.train], [*(d.text for d in splits.dev), *texts]
    if settings.message_only:
        train, unseen = [*map(message_of, train)], [*map(message_of, unseen)]
    (paths, gold), (features, unseen_features) = endings(splits.train), ngram_features(train, unseen)
    return choose_paths(svm_margins(features, gold, unseen_features, tick), paths, splits)[len(splits.dev) :]


def cross_validated_answers(splits: Splits, settings: Settings, tick: Tick = no_tick) -> PredictedPaths:
    """For the training documents, in the model's own folds. A fold with no others has no answers."""
    train = splits.train

    def predict(seen: list[int], unseen: list[int], stage: Tick) -> PredictedPaths:
        fold, texts = replace(splits, train=[train[i] for i in seen]), [train[i].text for i in unseen]
        return baseline_answers(fold, texts, settings, stage) if seen else [()] * len(unseen)

    return out_of_fold(train, predict, settings.seed, tick)
