import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from htc_core.datasets.splits import make_splits
from htc_core.domain.settings import Settings
from htc_core.evaluation import baseline
from htc_core.evaluation.ngram_features import ngram_features
from htc_core.scoring.metrics import f1_scores
from tests.support import dataset, planted_documents

TRAIN, UNSEEN = planted_documents(150), [d.text for d in planted_documents(20, 1)]


def test_the_features_are_those_of_scikit_learn():
    train, unseen = ["senior welder", "Welders welders wanted", "night baker"], ["wleder at night"]
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit(train)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True).fit(train)
    for ours, texts in zip(ngram_features(train, unseen), (train, unseen), strict=True):
        theirs = [0.6 * words.transform(texts).toarray(), 0.8 * characters.transform(texts).toarray()]
        assert ours.toarray() == pytest.approx(np.hstack(theirs), abs=1e-6)


def test_the_margins_are_those_of_one_balanced_svm():
    (features, unseen), (_, gold) = ngram_features([d.text for d in TRAIN], UNSEEN), baseline.endings(TRAIN)
    whole = LinearSVC(class_weight="balanced", dual=True).fit(features, gold.argmax(1))
    assert baseline.svm_margins(features, gold, unseen) == pytest.approx(
        whole.decision_function(unseen), abs=0.03
    )


def test_it_learns_from_the_nearest_texts_of_a_large_set_and_reads_only_the_message(monkeypatch):
    monkeypatch.setattr(baseline, "_MOST_WORK", 1)
    monkeypatch.setattr(baseline, "_FEWEST_OTHERS", 150)
    splits = make_splits(dataset(planted_documents(500)), None, None, Settings())
    mails = [f"Hi,\n{d.text}\nRegards,\nAnn\nBilling Refund" for d in splits.test]
    answers = baseline.baseline_answers(splits, mails, Settings())
    assert answers == baseline.baseline_answers(splits, [d.text for d in splits.test], Settings())
    assert f1_scores((document.labels for document in splits.test), answers).micro > 0.9
