import math
import random
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import htc_core
from htc_core import Document
from htc_core.encoders.tokens import in_context
from htc_core.explain import attention, attribution, similar
from htc_core.explain.attention import label_attention, spatial_term
from htc_core.explain.corpus import shortcuts
from htc_core.explain.counterfactual import words_that_change
from htc_core.explain.keywords import read_words
from htc_core.explain.lending import lending
from htc_core.explain.report import DocumentReport
from htc_core.explain.words import delete_words
from htc_core.inference.predictor import Predictor
from htc_core.inference.vectors import load_vectors
from htc_core.runs.records import Keyword
from htc_core.runs.run import Run
from htc_core.scoring.decoding import Logits, decode
from tests.support import AWKWARD_TEXTS, FILLER, build_encoder, dataset, planted_documents

TEXT = "the walrus was in there with an apricot and the Walrus said it"
OTHER, REFUND = ("Billing", "Other"), ("Billing", "Refund")


@pytest.fixture(scope="module")
def predictor(trained):
    return Predictor.open(Run(trained.folder), "cpu")


def test_the_parts_add_up_to_the_logit_that_decides(predictor):
    answer = DocumentReport(predictor, Document(TEXT)).answer
    sums = np.array([[sum(answer.logit_parts(p).values()) for p in predictor.taxonomy]])
    again = decode(Logits(sums, sums, sums, answer.logits.stopping), predictor.taxonomy, predictor.rule)
    np.testing.assert_allclose(again.probabilities[0], answer.probabilities, atol=1e-5)


@pytest.mark.parametrize(
    ("text", "spans", "left"),
    [
        ("one two three", [(4, 7)], "one three"),
        ("one two three", [(8, 13), (0, 3)], "two"),
        ("well-known fact", [(4, 5)], "well known fact"),
        ("我的包裹没到", [(2, 4)], "我的没到"),
        ("one\ntwo three", [(4, 7)], "one\nthree"),
        (" as is ", [], " as is "),
    ],
)
def test_deleted_words_are_really_gone(text, spans, left):
    assert delete_words(text, np.array(spans, dtype=int).reshape(-1, 2)) == left


def test_the_words_found_change_the_answer_and_none_is_needless(predictor):
    def answer(words):
        return predictor.score([" ".join(words)]).predictions[0].labels

    found_any = 0
    for seed in range(6):
        words = [*random.Random(seed).choices(FILLER, k=12), "meteor", "meteor"]
        found = words_that_change(predictor, " ".join(words))
        if found:
            found_any += 1
            assert found["meteor"] == [12, 13] and answer(w for w in words if w not in found) != answer(words)
            for spared in found:
                assert answer(w for w in words if w not in found or w == spared) == answer(words)
    assert found_any >= 4


def baseline_logit(predictor, text, embeddings):
    """Without any word, spelling has only its biases. Billing has that of its best leaf for the text."""
    tree, (own,) = predictor.taxonomy, predictor.spelling.logits(predictor.tokenizer([text]))
    best = max(map(tree.index, (OTHER, REFUND)), key=own.__getitem__)
    bias = predictor.spelling.bias[[best, tree.index(OTHER)]].mean()
    embedded = attribution.embedded_logit(predictor, embeddings, OTHER).item()
    return embedded + predictor.rule.spelling_weight * bias


@pytest.mark.parametrize("text", [TEXT, AWKWARD_TEXTS[-1]])
def test_integrated_gradients_add_up_to_the_real_logit_less_the_baselines(predictor, text):
    table = predictor.model.encoder.word_embeddings.weight
    embeddings = table[read_words(predictor, text)[0].tolist()][None]
    (real,) = attribution.path_logits(predictor, [text], OTHER)
    empty = baseline_logit(predictor, text, table.mean(0).expand_as(embeddings))
    assert attribution.integrated_gradients(predictor, text, OTHER, steps=128).sum() == pytest.approx(
        real - empty, abs=0.02
    )


@pytest.mark.filterwarnings("ignore:.*these keywords")
def test_explanations_are_of_the_real_logit_where_a_model_scales_its_embeddings(quick, tmp_path, monkeypatch):
    gemma = build_encoder(tmp_path / "gemma", "gemma3_text", num_key_value_heads=1, head_dim=32)
    data, settings = dataset(planted_documents(90)), quick.replacing(encoder=str(gemma))
    predictor = Predictor.open(Run(htc_core.train(data, settings, out=tmp_path / "run").folder), "cpu")
    ids, table = read_words(predictor, TEXT)[0], predictor.model.encoder.word_embeddings.weight
    empty = baseline_logit(predictor, TEXT, 8 * table.mean(0).expand(1, len(ids), -1))
    assert attribution.integrated_gradients(predictor, TEXT, OTHER, steps=256).sum() == pytest.approx(
        attribution.path_logits(predictor, [TEXT], OTHER)[0] - empty, abs=0.02
    )
    logits = predictor.token_logits(in_context(ids))
    lent = lending(predictor, read_words(predictor, TEXT), 1, OTHER)
    assert lent.logit - lent.spelling == pytest.approx(
        logits[1, predictor.taxonomy.index(OTHER)].item(), abs=1e-3
    )
    monkeypatch.setattr("htc_core.encoders.devices.runs_ahead", lambda _: True)  # as on a GPU
    torch.testing.assert_close(predictor.token_logits(in_context(ids)), logits, atol=1e-4, rtol=0)


def test_all_three_methods_find_the_planted_word(predictor):
    found = attribution.second_opinions(predictor, "they said the apricot was in there with them", REFUND)
    assert [found.words[scores.argmax()] for scores in found.scores.values()] == ["apricot"] * 3


def test_agreement_by_hand():
    found = attribution.Opinions(
        list("abcdef"), {"x": np.array([6, 5, 4, 3, 2, 1]), "y": np.array([6, 4, 5, 3, 2, 1])}
    )
    assert found.agreement("x", "y") == (1, 2, pytest.approx(1 - 6 * 2 / (6 * 35)))


def test_a_training_document_is_its_own_nearest_neighbour(predictor, run):
    vector = predictor.score([run.documents("train")[17].text]).vectors[0]
    assert similar.nearest(load_vectors(run), vector, 3)[0] == (17, pytest.approx(1, abs=1e-4))


def test_attention_is_the_softmax_of_its_three_terms(predictor):
    found = label_attention(predictor, [REFUND, ("Account",)], head=2)
    summed = np.exp(found.content + found.spatial + found.edge)
    np.testing.assert_allclose(found.weights, summed / summed.sum(1, keepdims=True), atol=1e-5)
    assert found.distance[0].tolist() == [3, 1, 2, 0, 3, 4, 5, 4]
    assert found.prior[0, 0] / found.prior[0, 2] == pytest.approx(math.exp(-1.5))
    assert found.prior[0, 3] < 1e-8  # a label borrows from others alone
    start, now = spatial_term(predictor)
    assert (
        start.tolist() == pytest.approx([-20, 0.75, 0, -1.5, -2.75, -3.15])
        and now[found.distance].tolist() == found.spatial.tolist()
    )


def test_the_strongest_pairs_cross_branches_and_gain_most_on_their_prior(predictor, monkeypatch):
    labels = [("Account",), ("Billing",), REFUND, ("Shipping",)]
    columns = [predictor.taxonomy.index(label) for label in labels]
    weights = np.zeros((4, len(predictor.taxonomy)))
    weights[:, columns] = [[0, 0.1, 0.5, 0.15], [0.1, 0, 0.9, 0.2], [0.1, 0.9, 0, 0], [0.15, 0.8, 0, 0]]

    def rows(_, some, head):
        found = weights[[labels.index(label) for label in some]]
        return SimpleNamespace(weights=found, prior=np.full_like(found, 0.1))

    monkeypatch.setattr(attention, "label_attention", rows)
    monkeypatch.setattr(attention, "_PAIRS_AT_ONCE", 3 * len(predictor.taxonomy))
    assert attention.strongest_pairs(predictor, labels, 0, None, 5) == [
        (("Billing",), ("Shipping",), 0.5, 0.1),
        (("Account",), REFUND, 0.3, 0.1),
    ]


def test_a_shortcut_is_strong_rare_and_unlike_the_labels_own_words():
    found = [
        ("money", 30, 0.9),
        ("tuesday", 2, 0.6),
        ("refunded", 1, 0.9),
        ("moneys", 1, 0.9),
        ("weak", 1, 0.1),
    ]
    keywords = [Keyword(word=word, documents=documents, score=score) for word, documents, score in found]
    assert [keyword.word for keyword in shortcuts(keywords, "Billing Refund", 40)] == ["tuesday"]
    assert shortcuts(keywords, "Billing Refund", 3) == []
