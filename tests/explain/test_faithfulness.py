from types import SimpleNamespace

import numpy as np
import pytest

from htc_core import Document, Settings, Taxonomy
from htc_core.explain import trust
from htc_core.explain.faithfulness import FaithfulnessCase, deletion_trials, quick_check
from htc_core.inference.predictor import Predictor
from htc_core.runs.run import Run


class Counting:
    """Gives A a probability of a quarter for each "a" in the text."""

    taxonomy = Taxonomy([("A",)])

    def score(self, texts):
        shares = [text.split().count("a") / 4 for text in texts]
        answers = [SimpleNamespace(labels=[("A",) if share >= 0.5 else ("B",)]) for share in shares]
        return SimpleNamespace(probabilities=np.array(shares)[:, None], predictions=answers)


def test_the_three_measures_by_hand():
    ranked = np.array([(0, 1), (4, 5), (2, 3), (8, 9), (6, 7)])
    (found,) = deletion_trials(
        Counting(), [FaithfulnessCase("a b a c a", ranked, ("A",), 0.75)], (0.01, 0.4, 0.8)
    )
    assert found.tolist() == [[0.25, 0.5, 0.75], [0.5, 0.25, 0], [0, 1, 1]]


def test_training_ends_with_a_check_that_the_aligned_generator_passes(trained):
    run = Run(trained.folder)
    methods = trust.stored(run).methods
    assert methods["generator"].overturned[0] > 2 * methods["random"].overturned[0]
    assert trust.of_run(run).trusted


def test_a_generator_that_picks_the_wrong_words_gets_a_warning(run, monkeypatch):
    predictor = Predictor.open(run, "cpu")
    true = predictor.token_logits
    monkeypatch.setattr(predictor, "token_logits", lambda ids: -true(ids))
    monkeypatch.setattr("htc_core.explain.spelled._GAIN", -2.0)
    judged = trust.judge(quick_check(predictor, run.documents("test")), run.manifest.settings)
    assert not judged.trusted and judged.headline.startswith("Do not trust")


def test_one_word_texts_cannot_be_tested(run):
    result = quick_check(Predictor.open(run, "cpu"), [Document("walrus!")] * 20)
    assert "not been tested" in trust.judge(result, run.manifest.settings).headline


@pytest.mark.parametrize(
    ("lead", "error", "words", "interval"),
    [
        (0.3, 0.05, "clearly beat chance", "20 and 40"),
        (0.3, 0.15, "too few documents to know", "0 and 60"),
        (0.05, 0.01, "barely better than chance", "3 and 7"),
        (0.01, 0.02, "no better than chance", "-3 and 5"),
    ],
)
def test_a_lead_must_be_large_and_beyond_its_noise_and_is_the_figure_shown(lead, error, words, interval):
    methods = {
        name: trust.Curves(comprehensiveness=[fall], sufficiency=[0], overturned=[0.83], seconds=0)
        for name, fall in (("generator", 0.2 + lead), ("random", 0.2))
    }
    result = trust.Faithfulness(documents=50, shares=[0.2], methods=methods, lead=lead, lead_error=error)
    judged = trust.judge(result, Settings())
    assert result.beats_random == judged.trusted == (words == "clearly beat chance")
    assert words in judged.headline and f"lies between {interval} points" in judged.evidence
    assert "83" not in judged.evidence
