"""What a user would try first, each tuned on dev. All return the paths for the test documents."""

import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from htc_core.datasets.splits import Splits
from htc_core.domain.taxonomy import LabelPath
from htc_core.encoders.batches import encode
from htc_core.evaluation.baseline import LOGIT_PER_MARGIN, tfidf
from htc_core.inference.predictor import Predictor
from htc_core.inference.vectors import load_vectors
from htc_core.runs.run import Run
from htc_core.scoring.calibration import label_matrix
from htc_core.scoring.decoding import Logits, decode
from htc_core.scoring.metrics import f1_scores
from htc_core.scoring.tuning import fit_rule, initial_rule

Answers = list[list[LabelPath]]
_WEIGHTINGS = (None, "balanced")


class Attempt(NamedTuple):
    dev: Answers
    test: Answers


def tfidf_svm(run: Run) -> Answers:
    splits = run.splits()
    features = _terms(splits)
    svms = [_svm(c, weighting) for c in (0.5, 3) for weighting in _WEIGHTINGS]
    return _best(splits, (_flat(svm, splits, features, LOGIT_PER_MARGIN) for svm in svms))


def frozen_logistic(run: Run) -> Answers:
    """On the vectors of a `quick` run, whose encoder is as it was published."""
    splits, model = run.splits(), Predictor.open(run).model
    unseen = (model.encoder.tokenizer([d.text for d in part]) for part in (splits.dev, splits.test))
    vectors = [load_vectors(run), *(encode(model.encoder, texts).numpy() for texts in unseen)]
    features = list(map(normalize, vectors))
    lines = [LogisticRegression(C=c, class_weight=w, tol=1e-4) for c in (3, 30) for w in _WEIGHTINGS]
    return _best(splits, (_flat(line, splits, features, 1.0) for line in lines))


def hiclass_parents(run: Run) -> Answers:
    """HiClass's local classifier for each parent: a linear SVM on TF-IDF."""
    from hiclass import LocalClassifierPerParentNode

    splits = run.splits()
    (train, *unseen), taxonomy = _terms(splits), splits.taxonomy
    # Labels go by number, since HiClass joins names into one string.
    paths = [
        [str(taxonomy.index(p[:n])) for n in range(1, len(p) + 1)] for d in splits.train for p in d.labels
    ]
    levels = np.array([path + [""] * (taxonomy.depth - len(path)) for path in paths])

    def attempt(c: float) -> Attempt:
        fitted = LocalClassifierPerParentNode(_svm(c, None)).fit(train, levels)
        rows = (fitted.predict(part).reshape(part.shape[0], -1) for part in unseen)
        return Attempt(*([[taxonomy.paths[int(row[row != ""][-1])]] for row in part] for part in rows))

    return _best(splits, map(attempt, (0.5, 3)))


def _svm(c: float, weighting: str | None) -> LinearSVC:
    return LinearSVC(C=c, class_weight=weighting, dual=True, tol=0.01, random_state=0)


def _terms(splits: Splits) -> list[Any]:
    return tfidf(*([d.text for d in part] for part in (splits.train, splits.dev, splits.test)))


def _flat(classifier: Any, splits: Splits, features: list[Any], logit_per_score: float) -> Attempt:
    """One class for each path; or with several paths, a classifier for each label and our own decoding."""
    (train, *unseen), taxonomy = features, splits.taxonomy
    if not splits.several_paths:
        classifier.fit(train, [taxonomy.index(document.labels[0]) for document in splits.train])
        return Attempt(*([[taxonomy.paths[i]] for i in classifier.predict(part)] for part in unseen))
    gold = label_matrix([document.labels for document in splits.train], taxonomy)
    fitted = OneVsRestClassifier(classifier).fit(train, gold)
    dev, test = (Logits(*[logit_per_score * fitted.decision_function(part)] * 2) for part in unseen)
    rule, _ = fit_rule(
        initial_rule(splits.train, taxonomy, several_paths=True, vote=False), dev, splits.dev, taxonomy
    )
    return Attempt(decode(dev, taxonomy, rule).paths, decode(test, taxonomy, rule).paths)


def _best(splits: Splits, attempts: Iterable[Attempt]) -> Answers:
    def merit(attempt: Attempt) -> float:
        scores = f1_scores((document.labels for document in splits.dev), attempt.dev)
        return scores.micro + scores.macro

    with warnings.catch_warnings(action="ignore"):  # of rare labels, and of solvers that stop at their limit
        return max(attempts, key=merit).test
