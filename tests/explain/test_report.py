import json

import numpy as np
import pytest
import torch

from htc_core import Document
from htc_core.encoders.tokens import in_context
from htc_core.explain.function_words import is_function_word
from htc_core.explain.keywords import read_words, spelling_lifts
from htc_core.explain.report import DocumentReport
from htc_core.inference.predictor import Predictor
from htc_core.runs.run import Run
from tests.support import AWKWARD_TEXTS, FILLER

TEXT = "the walrus was in there with an apricot and the Walrus said it"
OTHER, REFUND = ("Billing", "Other"), ("Billing", "Refund")


def open_predictor(model):
    return Predictor.open(Run(model.folder), "cpu")


def probability(predictor, text, label):
    return pytest.approx(predictor.score([text]).probabilities[0, predictor.taxonomy.index(label)], abs=2e-3)


def test_the_command_and_the_report_give_the_probability_of_the_shortened_text(trained, call, tmp_path):
    predictor, file = open_predictor(trained), tmp_path / "one.jsonl"
    file.write_text(json.dumps(Document(TEXT, (OTHER,)).to_json()))
    label = json.loads(call("explain", trained.folder, file, "--effects")[1])["labels"][-1]
    assert label["probability"] == probability(predictor, TEXT, OTHER)
    assert all(("without" in word) == word["kept"] for word in label["words"])
    neither = probability(predictor, "the was in there with an apricot and the said it", OTHER)
    assert label["words"][1]["without"] == probability(predictor, TEXT.replace("walrus ", ""), OTHER)
    assert label["words"][1]["without_all"] == neither
    effects = {e.word: e for e in DocumentReport(predictor, Document(TEXT)).effects([OTHER])}
    assert effects["walrus"].positions == (1, 10) and effects["walrus"].without.probability(OTHER) == neither
    assert effects["walrus"].without.probability(OTHER) < label["probability"] - 0.2
    assert effects["apricot"].without.probability(OTHER) > label["probability"]


def test_effects_take_any_text_and_are_left_out_unless_asked_for(trained):
    found = trained.explain(AWKWARD_TEXTS, effects=True)
    assert [one.text for one in found] == AWKWARD_TEXTS
    assert found[-1].labels[-1].words[-1].without is not None
    assert "without" not in json.dumps(trained.explain(AWKWARD_TEXTS[-1])[0].to_json())


def test_in_a_long_text_the_words_for_and_against_are_among_the_few_that_are_tried(trained):
    text = " ".join([*FILLER * 9, "walrus", "them", "apricot"])
    tried = [
        effect.word for effect in DocumentReport(open_predictor(trained), Document(text)).effects([OTHER])
    ]
    assert len(tried) == 12 and {"walrus", "apricot"} <= set(tried)


def test_a_function_word_is_a_reason_only_where_it_decides_the_answer(trained):
    report = DocumentReport(open_predictor(trained), Document("the walrus was in there with them"))
    effects = report.effects([OTHER])
    assert len(effects) == 7 and [effect.word for effect in report.telling(effects, OTHER)] == ["walrus"]
    deciding = effects[0]._replace(without=effects[1].without)  # as if "the" did what "walrus" does
    assert report.telling([deciding], OTHER) == [deciding]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The van is not at MIT", {"The", "is", "at"}),
        ("HEAD OF IT", {"OF"}),
        ("JUS DE POMME AU RIZ", {"DE", "AU"}),
    ],
)
def test_function_words_are_told_from_negations_and_abbreviations(text, expected):
    assert {word for word in text.split() if is_function_word(word, text)} == expected


@pytest.mark.parametrize("name", ["trained", "paper_trained"])
def test_what_labels_lend_a_word_adds_up_to_its_logit(request, name):
    predictor = open_predictor(request.getfixturevalue(name))
    text = "walrus the apricot unrefundable"  # beside a keyword, the cap on neighbours binds
    report, (tokens,) = DocumentReport(predictor, Document(text)), predictor.tokenizer([text])
    spelled = spelling_lifts(predictor, [read_words(predictor, text)]).toarray()
    all_logits = predictor.token_logits(in_context(tokens.ids)).numpy() + spelled
    logits = all_logits[:, predictor.taxonomy.index(REFUND)].tolist()
    found = [report.lending(position, REFUND) for position in range(4)]
    assert [one.logit for one in found] == pytest.approx([*logits[:3], max(logits[3:])], abs=1e-3)
    assert (found[2].spelling > 0) == (name == "trained")


def test_an_entity_for_a_punctuation_mark_is_neither_a_reason_nor_a_keyword(trained):
    report = DocumentReport(open_predictor(trained), Document("<p>walrus &amp; apricot</p>"))
    assert [effect.word for effect in report.effects([REFUND])] == ["walrus", "apricot"]
    found = report.words([REFUND])
    assert found.word(1) == "&" and found.total[1] == 0


def test_a_label_that_is_not_attended_to_lends_nothing(trained):
    predictor = open_predictor(trained)
    spatial = predictor.model.graphormer.spatial
    spatial.copy_(torch.where(torch.arange(len(spatial)) == 1, 0.0, -1e4))
    parts = DocumentReport(predictor, Document("apricot")).lending(0, REFUND).parts
    assert [predictor.taxonomy.paths[i] for i in np.flatnonzero(parts)] == [("Billing",), REFUND]
