from unittest.mock import Mock

import pytest
import torch
from torch.testing import assert_close

from htc_core import Settings
from htc_core.domain.recipe import merged_length
from htc_core.encoders.cpu_bert.training import TrainableBert
from htc_core.encoders.encoder import load_encoder
from htc_core.encoders.merging import like_tokens, through_merged
from tests.encoders.cpu_bert.test_training import bert
from tests.support import FILLER, build_encoder


def ends(tokens):
    return torch.isin(torch.arange(tokens), torch.tensor([0, tokens - 1]))


def test_a_long_text_makes_a_third_as_many_groups_and_never_under_64():
    assert [merged_length(tokens) for tokens in (2, 64, 65, 192, 256, 512)] == [2, 64, 64, 64, 85, 170]


def test_a_short_text_stays_as_it_is_even_where_it_repeats():
    assert like_tokens(torch.ones(64, 3), ends(64)).tolist() == list(range(64))


def test_the_nearest_tokens_are_joined_and_special_ones_never():
    states = 10 * torch.arange(66.0)[:, None]
    states[40], states[9], states[1], states[65] = states[3] + 1, states[50] - 1, states[0], states[64]
    groups = like_tokens(states, ends(66))
    assert {tuple((groups == group).nonzero().flatten().tolist()) for group in groups} == {
        (3, 40),
        (9, 50),
        *((token,) for token in range(66) if token not in (3, 40, 9, 50)),
    }


def test_a_prompt_longer_than_the_groups_leaves_one_for_the_text():
    groups = like_tokens(torch.randn(100, 3), torch.arange(100) < 70)
    assert groups.tolist() == [*range(70), *[70] * 30]


def test_a_group_goes_on_as_its_mean_and_padding_counts_for_nothing():
    states, mask = torch.tensor([[[1.0], [10], [3], [99]]]), torch.tensor([[True, True, True, False]])
    found = through_merged(
        lambda means, sizes: means + 100 * sizes[..., None], states, mask, torch.tensor([[0, 1, 0, 0]])
    )
    assert found.flatten().tolist() == [202, 110, 202, 0]


@pytest.mark.parametrize(("half", "error"), [(False, 1e-4), (True, 0.05)])
def test_merging_equal_states_changes_neither_the_result_nor_the_gradients(half, error):
    backend = TrainableBert(model := bert(), model.config.to_dict())
    layers, groups = model.encoder.layer, torch.tensor([[0, 1, 1, 2, 1, 1, 1], [0, 1, 0, 0, 0, 0, 0]])
    states = torch.randn(2, 3, 32).take_along_dim(groups[..., None], 1)
    mask = torch.arange(7) < torch.tensor([[7], [4]])

    def measured(found):
        gradients = torch.autograd.grad(found[mask][:, :5].square().sum(), list(layers.parameters()))
        return found[mask], torch.cat([gradient.flatten() for gradient in gradients])

    def upper(means, sizes):
        with torch.autocast("cpu", enabled=half):
            return backend.upper(means, sizes, None)

    expected = measured(backend.upper(states, mask, None))
    for found, right in zip(measured(through_merged(upper, states, mask, groups)), expected, strict=True):
        assert (found - right).norm() < error * right.norm()


@pytest.mark.parametrize(("merge", "trained_on"), [(True, 80), (False, 240)])
def test_an_encoder_merges_only_while_it_trains_and_if_it_may(tmp_path, monkeypatch, merge, trained_on):
    build_encoder(tmp_path, num_hidden_layers=2, max_position_embeddings=256, hidden_dropout_prob=0)
    encoder = load_encoder(Settings(encoder=str(tmp_path), dtype="fp32", merge_tokens=merge))
    encoder.freeze_lowest(0.5)
    texts = encoder.tokenizer([" ".join((FILLER * 238)[:238]), "the walrus"])
    encoder.remember(texts)
    monkeypatch.setattr(encoder.backend, "upper", upper := Mock(wraps=encoder.backend.upper))
    whole, merged = (encoder.train(mode).read(encoder.window(texts)) for mode in (False, True))
    assert [call.args[0].shape[1] for call in upper.call_args_list] == [240, trained_on]
    assert_close(merged[1], whole[1])
    assert torch.cosine_similarity(merged, whole).min() > 0.99
