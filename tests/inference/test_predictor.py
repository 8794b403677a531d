import shutil

import pytest
import torch

import htc_core
from htc_core import UserError
from htc_core.encoders.batches import encode
from htc_core.inference.model_files import load_label_vectors, load_model, load_spelling, save_model
from htc_core.inference.predictor import Predictor
from htc_core.runs.run import Run
from tests.support import AWKWARD_TEXTS, planted_documents


def test_a_text_gets_the_same_answer_alone_or_in_a_batch(trained):
    together = trained.predict(AWKWARD_TEXTS)
    assert [prediction.text for prediction in together] == AWKWARD_TEXTS
    for prediction in together:
        (alone,) = trained.predict(prediction.text)
        assert alone.labels == prediction.labels
        assert bool(prediction.paths) == bool(prediction.text.strip())
        for one, other in zip(alone.paths, prediction.paths, strict=True):
            assert one.probability == pytest.approx(other.probability, abs=2e-4)
    assert [prediction.truncated for prediction in together] == [False] * 8 + [True]


def test_repeating_a_long_text_leaves_its_answer_alone(trained):
    """A token is read with its neighbours, so the keyword stands clear of where the copies meet."""
    text = "in there the walrus was in there " * 20
    scores = Predictor.open(Run(trained.folder), "cpu").score([text, text * 30])
    once, often = scores.predictions
    assert once.labels == often.labels == (("Billing", "Other"),)
    assert scores.logits.encoder[0] == pytest.approx(scores.logits.encoder[1], abs=1e-5)
    assert scores.probabilities[0] == pytest.approx(scores.probabilities[1], abs=5e-5)


def test_saving_and_loading_give_equal_outputs(run):
    model = load_model(run).requires_grad_(False)
    torch.manual_seed(0)
    for weight in model.parameters():
        weight += torch.randn_like(weight) * 0.01  # so that weights left over from before would show
    rule, spelling = run.model_card().rule, load_spelling(run)
    before = Predictor(model, run.taxonomy, rule, model.label_vectors(), spelling)
    save_model(run, model, model.label_vectors(), spelling, run.model_card(), {})
    after = Predictor(load_model(run), run.taxonomy, rule, load_label_vectors(run), load_spelling(run))
    texts = [document.text for document in planted_documents(20)] + AWKWARD_TEXTS
    assert before.score(texts).probabilities.tolist() == after.score(texts).probabilities.tolist()
    assert torch.equal(before.label_vectors, after.label_vectors)


def test_a_moved_run_gives_its_stored_predictions(run, tmp_path):
    stored = [prediction.labels for prediction in run.predictions()]
    texts = [document.text for document in run.documents("test")]
    moved = shutil.move(run.folder, tmp_path / "elsewhere")
    assert [prediction.labels for prediction in htc_core.load(moved).predict(texts)] == stored


def test_pickled_weights_in_a_run_are_never_opened(run):
    folder = run.model_folder / "encoder"
    torch.save(
        Predictor.open(run, "cpu").model.encoder.transformer.state_dict(), folder / "pytorch_model.bin"
    )
    (folder / "model.safetensors").unlink()
    with pytest.raises(UserError, match="damaged"):
        htc_core.load(run.folder)


def test_a_batch_that_does_not_fit_is_halved(run, monkeypatch):
    model = Predictor.open(run, "cpu").model
    texts = model.encoder.tokenizer([document.text for document in planted_documents(9)])
    whole, read = encode(model.encoder, texts), model.encoder.read

    def small_memory(window):
        if len(window.ids) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return read(window)

    monkeypatch.setattr(model.encoder, "read", small_memory)
    torch.testing.assert_close(encode(model.encoder, texts), whole)


def test_the_vote_is_the_same_however_the_tokens_are_cut_up(run, monkeypatch):
    predictor = Predictor.open(run, "cpu")
    whole = predictor.score(AWKWARD_TEXTS).logits.keywords
    monkeypatch.setattr("htc_core.fastfit.logits.tokens_at_once", lambda _: 7)
    assert predictor.score(AWKWARD_TEXTS).logits.keywords == pytest.approx(whole, abs=1e-4)
    assert predictor.score(AWKWARD_TEXTS[1:2]).logits.keywords[0] == pytest.approx(whole[1], abs=1e-4)


@pytest.mark.parametrize(
    ("limit", "sizes"),
    [("_CHUNK_TEXTS", [4, 4, 2]), ("_CHUNK_CHARACTERS", [3, 3, 3, 1]), ("_CHUNK_SCORES", [5, 5])],
)
def test_texts_are_taken_only_a_chunk_ahead(trained, monkeypatch, limit, sizes):
    predictor = Predictor.open(Run(trained.folder))
    values = {"_CHUNK_TEXTS": 4, "_CHUNK_CHARACTERS": 15, "_CHUNK_SCORES": 5 * len(predictor.taxonomy)}
    monkeypatch.setattr(f"htc_core.inference.predictor.{limit}", values[limit])
    texts = [f"text {number}" for number in range(10)]
    chunks = [scores.predictions for scores in predictor.score_chunks(texts)]
    assert [len(chunk) for chunk in chunks] == sizes
    assert [prediction.text for chunk in chunks for prediction in chunk] == texts
    next(predictor.predict(source := iter(texts)))
    assert list(source) == texts[sizes[0] :]
