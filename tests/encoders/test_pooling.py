import shutil

import pytest
import torch
from torch.testing import assert_close

from htc_core import Settings, Taxonomy, UserError
from htc_core.encoders.encoder import load_encoder
from htc_core.encoders.pooling import normalised, pool
from htc_core.encoders.published import Pooling
from htc_core.model.hgclr import HGCLR
from tests.support import as_sentence_transformer, build_encoder

CPU = torch.device("cpu")
TEXTS = ["the walrus was in there", "the violin"]


def read(encoder, texts=TEXTS):
    return encoder.eval().read(encoder.tokenizer.window(encoder.tokenizer(texts), CPU))


def library_states(encoder, text):
    return encoder.transformer(torch.tensor([encoder.tokenizer.pretrained(text)["input_ids"]]))[0]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("cls", -1), ("lasttoken", -3), ("max", -1), ("mean", -1 - 3), ("weightedmean", 2 * -1 + 3 * -3)],
)
def test_each_mode_by_hand(mode, expected):
    states = torch.tensor([7.0, -1, -3, 9]).view(1, 4, 1).repeat(2, 1, 1)
    mask = torch.tensor([[False, True, True, False], [False] * 4])
    assert pool(states, mask, mode).tolist() == [[expected], [0]]


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda states: [states[:, 0]]),
        ({"pooling_mode": "mean"}, lambda states: [states.sum(1)]),
        ({"pooling_mode": "mean", "include_prompt": False}, lambda states: [states[:, 3:].sum(1)]),
        ({"pooling_mode": ["lasttoken", "max"]}, lambda states: [states[:, -1], states.amax(1)]),
    ],
)
def test_a_models_own_pooling_and_prompt_are_used_and_saved(encoder, tmp_path, config, expected):
    folder = as_sentence_transformer(encoder, tmp_path, "about this ", **config)
    settings = Settings(encoder=str(folder))
    vectors = read(loaded := load_encoder(settings))
    for text, vector in zip(TEXTS, vectors, strict=True):
        parts = expected(library_states(loaded, f"about this {text}"))
        assert_close(vector, torch.cat([normalised(part)[0] for part in parts]))
    assert loaded.width == vectors.shape[1]
    loaded.save(tmp_path / "saved")
    shutil.rmtree(folder)
    assert torch.equal(read(load_encoder(settings, tmp_path / "saved")), vectors)
    assert torch.equal(read(load_encoder(Settings(encoder=str(tmp_path / "saved")))), vectors)


def test_an_encoder_saved_in_format_1_keeps_the_plain_mean(encoder, tmp_path):
    settings = Settings(encoder=str(as_sentence_transformer(encoder, tmp_path, "about ", pooling_mode="cls")))
    stored = load_encoder(settings, saved=encoder)
    assert_close(read(stored)[:1], normalised(library_states(stored, TEXTS[0]).sum(1)))


def test_a_prompt_takes_no_room_from_the_text_or_its_kept_words(encoder, tmp_path):
    folder = as_sentence_transformer(encoder, tmp_path, "about " * 10)
    plain, prompted = (
        HGCLR(load_encoder(settings), Taxonomy([("A",)]), settings)
        for settings in (Settings(encoder=str(source), max_length=16) for source in (encoder, folder))
    )
    assert plain.encoder.tokenizer.capacity == prompted.encoder.tokenizer.capacity == 14
    assert prompted.most_kept(16 + 10) == plain.most_kept(16) + 10
    assert load_encoder(Settings(encoder=str(folder))).tokenizer.capacity == 66 - 12


def test_an_unknown_pooling_is_refused(encoder, tmp_path):
    with pytest.raises(UserError, match="pools its tokens by 'median'"):
        load_encoder(Settings(encoder=str(as_sentence_transformer(encoder, tmp_path, pooling_mode="median"))))


def test_the_paper_preset_reads_a_decoders_last_token(encoder, tmp_path):
    settings = Settings(preset="paper", encoder=str(build_encoder(tmp_path / "gpt2", "gpt2")))
    vectors = read(decoder := load_encoder(settings))
    assert_close(vectors, torch.cat([library_states(decoder, text)[:, -1] for text in TEXTS]))
    assert not torch.allclose(*vectors, atol=0.01)
    decoder.save(tmp_path / "saved")
    assert torch.equal(read(load_encoder(settings, tmp_path / "saved")), vectors)
    assert load_encoder(settings.replacing(encoder=encoder)).pooling == Pooling(modes=("cls",))
