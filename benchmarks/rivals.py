"""What a user would try first. Each returns the paths for the test documents, and chooses only on dev."""

import re
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from htc_core.datasets.splits import Splits
from htc_core.domain.settings import Settings
from htc_core.encoders.batches import encode
from htc_core.encoders.encoder import load_encoder
from htc_core.encoders.message.phrases import UNSPACED
from htc_core.evaluation.baseline import baseline_answers, choose_paths, endings
from htc_core.evaluation.ngram_features import word_features
from htc_core.evaluation.predicted_documents import PredictedPaths
from htc_core.scoring.metrics import f1_scores

_FASTTEXT_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+|\S")
_PROBABILITIES = (0.5, 0.4, 0.3, 0.2, 0.1, 0.05)  # that a further path must pass
_LONG_WORDS = 50  # in the mean text


def ngram_svm(splits: Splits, settings: Settings) -> PredictedPaths:
    """The baseline that Evaluate shows."""
    return baseline_answers(splits, [document.text for document in splits.test], settings)


def fasttext_softmax(splits: Splits, settings: Settings) -> PredictedPaths:
    """With word pairs and character 3- to 5-grams. Long texts get more epochs, on words alone."""
    import fasttext

    train, unseen = ([" ".join(_FASTTEXT_WORD.findall(t.lower())) for t in part] for part in _texts(splits))
    paths, gold = endings(splits.train)
    lines = [
        " ".join([*(f"__label__{i}" for i in np.flatnonzero(row)), text])
        for row, text in zip(gold, train, strict=True)
    ]
    np.random.default_rng(settings.seed).shuffle(lines)
    options = {"epoch": 50, "wordNgrams": 2, "minn": 3, "maxn": 5, "bucket": 500_000}
    if np.mean([text.count(" ") for text in train]) > _LONG_WORDS:
        spaced = np.mean([document.text.count(" ") for document in splits.train]) > _LONG_WORDS
        options |= {"epoch": 200, "dim": 50, "maxn": 0, "wordNgrams": 1 if spaced else 2}
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "train.txt").write_text("\n".join(lines), encoding="utf-8")
        model = fasttext.train_supervised(
            str(file), lr=1.0, thread=1, verbose=0, seed=settings.seed, **options
        )
    scores = np.zeros((len(unseen), len(paths)))
    for row, text in enumerate(unseen):
        # Its own `predict` fails under numpy 2, or for a list gives every label the first one's probability.
        for probability, label in model.f.predict(f"{text}\n", 10, 0.0, "strict"):
            scores[row, int(label.removeprefix("__label__"))] = probability
    return choose_paths(scores, paths, splits, _PROBABILITIES)[len(splits.dev) :]


def frozen_logistic(splits: Splits, settings: Settings) -> PredictedPaths:
    """On the vectors of the encoder as it was published."""
    encoder, (paths, gold) = load_encoder(settings).eval(), endings(splits.train)
    train, unseen = (normalize(encode(encoder, encoder.tokenizer(part)).numpy()) for part in _texts(splits))

    def attempt(c: float, weighting: str | None) -> PredictedPaths:
        line = LogisticRegression(C=c, class_weight=weighting, tol=1e-4)
        if splits.several_paths:
            scores = OneVsRestClassifier(line).fit(train, gold).predict_proba(unseen)
            return choose_paths(scores, paths, splits, (0.9, 0.7, *_PROBABILITIES))
        return [(paths[column],) for column in line.fit(train, gold.argmax(1)).predict(unseen)]

    return _best(splits, (attempt(c, weighting) for c in (3, 30) for weighting in (None, "balanced")))


def hiclass_parents(splits: Splits, settings: Settings) -> PredictedPaths:
    """HiClass's local classifier for each parent: a linear SVM on TF-IDF of words and word pairs."""
    from hiclass import LocalClassifierPerParentNode

    (train, unseen), taxonomy = word_features(*_texts(splits)), splits.taxonomy
    # Labels go by number, since HiClass joins names into one string.
    paths = [
        [str(taxonomy.index(p[:n])) for n in range(1, len(p) + 1)] for d in splits.train for p in d.labels
    ]
    levels = np.array([path + [""] * (taxonomy.depth - len(path)) for path in paths])

    def attempt(c: float) -> PredictedPaths:
        svm = LinearSVC(C=c, dual=True, tol=0.01, random_state=0)
        rows = LocalClassifierPerParentNode(svm).fit(train, levels).predict(unseen)
        return [(taxonomy.paths[int(row[row != ""][-1])],) for row in rows.reshape(unseen.shape[0], -1)]

    return _best(splits, map(attempt, (0.5, 3)))


def _texts(splits: Splits) -> tuple[list[str], list[str]]:
    """Those to learn from, and then those of dev and test together."""
    return [d.text for d in splits.train], [d.text for d in (*splits.dev, *splits.test)]


def _best(splits: Splits, attempts: Iterable[PredictedPaths]) -> PredictedPaths:
    def merit(answers: PredictedPaths) -> float:
        scores = f1_scores((document.labels for document in splits.dev), answers[: len(splits.dev)])
        return scores.micro + scores.macro

    with warnings.catch_warnings(action="ignore"):  # of rare labels, and of solvers that stop at their limit
        return max(attempts, key=merit)[len(splits.dev) :]
