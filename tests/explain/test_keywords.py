import numpy as np
import pytest

from htc_core import Document
from htc_core.encoders.tokens import in_context
from htc_core.explain.keywords import predict_with_keywords, score_documents, score_words
from htc_core.explain.results import Draw
from htc_core.explain.spelled import lifts
from htc_core.inference.predictor import Predictor
from htc_core.runs.run import Run
from tests.support import AWKWARD_TEXTS, PLANTED, planted_documents

REFUND = ("Billing", "Refund")


@pytest.fixture(scope="module")
def predictor(trained):
    return Predictor.open(Run(trained.folder), "cpu")


def test_the_planted_word_ranks_first_and_few_words_are_kept(trained):
    documents = planted_documents(200, seed=1)
    first, kept = [], []
    for document, explanation in zip(documents, trained.explain(documents), strict=True):
        best = max(explanation.labels[-1].words, key=lambda word: word.score)
        first.append(document.text[best.start : best.end] == PLANTED[document.labels[0]])
        kept += [word.kept for word in explanation.labels[0].words]
    assert np.mean(first) >= 0.95
    assert 0 < np.mean(kept) < 0.3


def test_a_parents_score_adds_only_its_descendants_on_the_explained_paths(predictor):
    (read,) = predictor.tokenizer(["apricot"])
    spelled = lifts(predictor.spelling, predictor.rule.spelling_weight, [read]).toarray()
    weights = np.exp(predictor.token_logits(in_context(read.ids)).double().numpy() + spelled)[0]
    p = dict(zip(predictor.taxonomy, (weights / (1 + weights.sum())).tolist(), strict=True))
    found = score_words(predictor, "apricot", [REFUND, ("Account",)], lift=False)
    assert found.labels == [("Account",), ("Billing",), REFUND]
    claim = p[REFUND] ** 0.5 / (p[REFUND] ** 0.5 + p["Billing", "Other"] ** 0.5)
    expected = [p["Account",], p["Billing",] + p[REFUND], p[REFUND] + 0.3 * claim * p["Billing",]]
    assert found.scores[0] == pytest.approx(expected, abs=2e-6)
    assert found.total[0] == pytest.approx(expected[0] + expected[1], abs=2e-6)


def test_skipping_faint_tokens_loses_no_kept_word(predictor, monkeypatch):
    monkeypatch.setattr("htc_core.explain.keywords._FEW_SCORES", 0)
    documents = [*planted_documents(70, seed=3), *(Document(text, (REFUND,)) for text in AWKWARD_TEXTS)]
    skipped = 0
    for document, found in zip(documents, score_documents(predictor, documents, lift=False), strict=True):
        whole = score_words(predictor, document.text, document.labels, lift=False).scores
        kept = whole > predictor.settings.gamma
        assert found.scores[kept] == pytest.approx(whole[kept], abs=1e-5)
        skipped += (found.scores < whole - 1e-5).sum()
    assert skipped


def test_keywords_for_many_texts_are_those_of_each_alone(predictor, monkeypatch):
    monkeypatch.setattr("htc_core.explain.keywords.tokens_at_once", lambda _: 7)
    texts = AWKWARD_TEXTS + [document.text for document in planted_documents(20, seed=2)]
    found = list(predict_with_keywords(predictor, texts))
    alone = [score_words(predictor, p.text, p.labels).top_words(0.02, 5) for p in found]
    assert [p.keywords for p in found] == alone and [p.text for p in found] == texts
    assert {keywords[0] for keywords in alone[-20:]} <= set(PLANTED.values())


def test_filler_beside_a_keyword_scores_far_below_it(predictor):
    before, keyword, after = score_words(predictor, "them apricot each", [REFUND]).total
    assert keyword > 0.9 and max(before, after) < 0.5


def test_marks_and_emoji_are_no_keywords_even_beside_one(predictor):
    found = score_words(predictor, "📦 apricot! 👍🏽", [REFUND])
    assert found.top_words(0, 5) == ["apricot"]


def test_only_a_draw_has_noise_and_its_seed_repeats_it(predictor):
    def scores(draw):
        return score_words(predictor, "the apricot was", [REFUND], draw).scores.tolist()

    assert scores(None) == scores(None) != scores(Draw(1.0, 3))
    assert scores(Draw(1.0, 3)) == scores(Draw(1.0, 3)) != scores(Draw(1.0, 4))
    assert scores(Draw(1.0, 3)) != scores(Draw(0.5, 3))


def test_a_gold_label_that_the_model_never_saw_scores_zero(trained):
    (explanation,) = trained.explain(Document("the apricot", (("Billing", "New"),)))
    billing, new = explanation.labels
    assert (explanation.source, billing.known, new.known) == ("gold", True, False)
    assert [word.score for word in new.words] == [0, 0]


def test_the_aligned_generator_reads_past_the_window_and_the_papers_does_not(trained, paper_trained):
    document = Document("the " * 100 + "apricot", (REFUND,))
    assert len(trained.explain(document)[0].labels[0].words) == 101
    assert len(paper_trained.explain(document)[0].labels[0].words) == 64


def test_corpus_keywords_begin_with_the_planted_words(trained):
    keywords = Run(trained.folder).keywords()
    assert keywords[REFUND].keywords[0].word == "apricot"
    assert {keyword.word for keyword in keywords["Billing",].keywords[:2]} == {"apricot", "walrus"}
