import math
import subprocess
import sys

import pytest
import torch

from htc_core import Settings
from htc_core.encoders import devices
from htc_core.encoders.cpu_bert.bert import attend
from htc_core.encoders.cpu_bert.reading import FrozenBert
from htc_core.encoders.encoder import load_encoder, load_reader
from htc_core.encoders.transformers_backend import TransformersBackend
from tests.support import AWKWARD_TEXTS, build_encoder

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    build_encoder(folder, num_hidden_layers=2, intermediate_size=96, max_position_embeddings=100)
    encoder = load_encoder(Settings(encoder=str(folder))).requires_grad_(False)
    for weight in encoder.parameters():
        weight += 0.05 * torch.randn_like(weight)  # or the biases and norms would be all alike
    encoder.save(folder / "saved")
    return folder / "saved"


def through_transformers(saved):
    encoder = load_encoder(Settings(dtype="fp32"), saved).eval()
    encoder.backend = TransformersBackend(encoder.transformer)
    return encoder


@pytest.mark.parametrize(("dtype", "tolerance"), [("fp32", 2e-5), ("bf16", 0.05)])
@pytest.mark.parametrize("texts", [AWKWARD_TEXTS, AWKWARD_TEXTS[:-1]], ids=["long", "short"])
@pytest.mark.parametrize("onednn", [True, False])
def test_it_reads_as_transformers_does(saved, monkeypatch, dtype, tolerance, texts, onednn):
    if not onednn:
        monkeypatch.setattr(devices, "has_onednn", lambda *_: False)
    elif not devices.has_onednn(CPU, half=dtype == "bf16"):
        pytest.skip(f"this CPU has no oneDNN kernels for {dtype}")
    ours, theirs = load_reader(Settings(dtype=dtype), saved), through_transformers(saved)
    assert isinstance(ours.backend, FrozenBert) and ours.shape == theirs.shape
    with torch.no_grad():
        found, expected = (
            one.read(one.tokenizer.window(one.tokenizer(texts), CPU)) for one in (ours, theirs)
        )
    torch.testing.assert_close(found, expected, atol=tolerance, rtol=0)
    shares = [
        [one.tokenizer.unreadable_share(text) for text in one.tokenizer(texts)] for one in (ours, theirs)
    ]
    assert shares[0] == shares[1] and max(shares[0]) > 0


@pytest.mark.parametrize("tokens", [3, 40, 600])
def test_attention_in_bf16_is_the_same_at_any_length(tokens):
    key, value, hidden = torch.zeros(1, 1, tokens, 4), torch.zeros(1, 1, tokens, 4), torch.zeros(tokens)
    key[..., 0, :], value[..., 0, :], value[..., 2:, :], hidden[2:] = math.log(3) / 2, 1, 9, -1e4
    parts = (part.bfloat16() for part in (torch.ones_like(key), key, value, hidden[None, None, None]))
    # Logits of 4 x ln(3) / 2 / sqrt(4) and 0 share the attention 3 to 1.
    torch.testing.assert_close(attend(*parts).float(), torch.full_like(key, 0.75), atol=0.005, rtol=0)


def test_gradients_reach_the_words_as_in_transformers(saved):
    words, gradients = torch.randn(1, 5, 64, requires_grad=True), []
    for encoder in (load_reader(Settings(), saved), through_transformers(saved)):
        vector = encoder(words, torch.ones(1, 5, dtype=torch.bool))
        gradients += torch.autograd.grad(vector[0, 3], words)
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)


def test_predicting_imports_no_transformers(trained):
    script = f"import sys, htc_core; htc_core.load({str(trained.folder)!r}).predict('a', keywords=True)\n"
    script += "slow = {'transformers', 'sklearn', 'scipy.optimize', 'pandas', 'torch._dynamo'}\n"
    script += "print(slow & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_a_new_reader_has_the_present_weights(saved):
    encoder = load_encoder(Settings(dtype="fp32"), saved).eval().requires_grad_(False)
    window, reader = encoder.window(encoder.tokenizer(AWKWARD_TEXTS)), encoder.reader()
    assert isinstance(reader.backend, FrozenBert) and not isinstance(encoder.backend, FrozenBert)
    before = reader.read(window)
    encoder.transformer.encoder.layer[1].output.dense.weight *= 3
    torch.testing.assert_close(encoder.reader().read(window), encoder.read(window), atol=2e-5, rtol=0)
    assert (encoder.read(window) - before).abs().max() > 0.01


def test_remembered_texts_skip_the_frozen_layers_and_train_alike(saved):
    encoder = load_encoder(Settings(dtype="fp32"), saved).eval()
    encoder.freeze_lowest(0.5)
    texts, weight = encoder.tokenizer(AWKWARD_TEXTS), encoder.transformer.encoder.layer[1].output.dense.weight

    def step(some):
        vectors = encoder.read(encoder.window(some))
        return vectors, torch.autograd.grad(vectors[:, 3].sum(), weight)[0]

    expected = step(texts[1:4])
    encoder.remember(texts)
    encoder.window(texts)
    encoder.word_embeddings.weight.data.zero_()
    torch.testing.assert_close(step(texts[1:4]), expected, atol=5e-3, rtol=0)
    assert encoder.window(encoder.tokenizer(["another"])).lower is None


def test_states_that_would_not_fit_are_not_remembered(saved, monkeypatch):
    encoder = load_encoder(Settings(), saved)
    encoder.freeze_lowest(0.5)
    monkeypatch.setattr("htc_core.encoders.token_coverage._MOST_REMEMBERED_BYTES", 2 * 64 * 3)
    encoder.remember(encoder.tokenizer(["a a"]))
    assert encoder.remembered is None


def test_frozen_layers_have_no_dropout(saved):
    encoder = load_encoder(Settings(), saved)
    encoder.freeze_lowest(0.5)
    bert = encoder.train().transformer
    assert [part.training for part in (bert.embeddings, *bert.encoder.layer)] == [False, False, True]
