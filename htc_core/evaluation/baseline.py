"""What takes seconds in scikit-learn: TF-IDF of words and word pairs, and a linear SVM for each label."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from htc_core.datasets.splits import Splits
from htc_core.domain.progress import Tick, no_tick
from htc_core.evaluation.predicted_documents import PredictedPaths
from htc_core.fastfit.cross_validation import out_of_fold
from htc_core.scoring.calibration import label_matrix
from htc_core.scoring.decoding import Logits, decode
from htc_core.scoring.tuning import fit_rule, initial_rule

NAME = "TF-IDF baseline"
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han: each character is a word
_WORD = f"[{_UNSPACED}]|[^\\W{_UNSPACED}]+|^\\W*$"
LOGIT_PER_MARGIN = 3.0  # which puts the thresholds that are tried on dev inside the SVM's margin
_MANY_DOCUMENTS = 20_000  # from here on, terms that occur once are dropped


def tfidf(train: Sequence[str], *others: Sequence[str]) -> list[Any]:
    """A sparse matrix for each list of texts, over the terms of the first."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    fewest = 1 if len(train) < _MANY_DOCUMENTS else 2
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=_WORD, min_df=fewest)
    return [vectorizer.fit_transform(train), *map(vectorizer.transform, others)]


def svm_logits(features: Any, gold: np.ndarray, unseen: Any, tick: Tick = no_tick) -> np.ndarray:
    """(unseen documents, labels), after fitting on `features` and boolean `gold`."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    margins = np.zeros((unseen.shape[0], gold.shape[1]), dtype=np.float32)
    for column, targets in enumerate(gold.T):
        tick(column / gold.shape[1])
        if targets.all() or not targets.any():
            margins[:, column] = 2 if targets[0] else -2
            continue
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            svm = LinearSVC(class_weight="balanced", dual=True, tol=0.05, random_state=0).fit(
                features, targets
            )
        margins[:, column] = svm.decision_function(unseen)
    return LOGIT_PER_MARGIN * margins


def baseline_answers(splits: Splits, texts: Sequence[str], tick: Tick = no_tick) -> PredictedPaths:
    """Trained on the run's own split, and decoded into paths as the model is, by a rule fitted on dev."""
    train, dev, taxonomy = splits.train, splits.dev, splits.taxonomy
    features, unseen = tfidf(
        [document.text for document in train], [*(document.text for document in dev), *texts]
    )
    logits = svm_logits(
        features, label_matrix([document.labels for document in train], taxonomy), unseen, tick
    )
    on_dev, on_texts = (Logits(rows, rows) for rows in np.split(logits, [len(dev)]))
    rule = initial_rule(train, taxonomy, splits.several_paths, vote=False)
    rule = rule.model_copy(update={"child_weight": 1.0})  # the best leaf
    if dev:
        rule, _ = fit_rule(rule, on_dev, dev, taxonomy)
    return [tuple(paths) for paths in decode(on_texts, taxonomy, rule).paths]


def cross_validated_answers(splits: Splits, seed: int, tick: Tick = no_tick) -> PredictedPaths:
    """For the training documents, in the model's own folds. A fold with no others has no answers."""
    train = splits.train

    def predict(seen: list[int], unseen: list[int], stage: Tick) -> PredictedPaths:
        fold, texts = replace(splits, train=[train[i] for i in seen]), [train[i].text for i in unseen]
        return baseline_answers(fold, texts, stage) if seen else [()] * len(unseen)

    return out_of_fold(train, predict, seed, tick)
