import pytest
import torch
from transformers import BertConfig, BertModel

from htc_core.model import bert_training, lower_states
from htc_core.model.tokens import Window


def bert(dropout=0.0):
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=9,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=4,
        intermediate_size=48,
        initializer_range=0.2,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=dropout,
    )
    return BertModel(config, add_pooling_layer=False)


def window(*lengths):
    lengths = torch.tensor(lengths)[:, None]
    position = torch.arange(lengths.max())
    mask = position < lengths
    return Window(torch.randint(9, mask.shape), mask, (position == 0) | (position == lengths - 1))


def ours(model, texts, half):
    with torch.autocast("cpu", enabled=half):
        return bert_training.through(model.encoder.layer, model.embeddings(texts.ids), texts.mask)


@pytest.mark.parametrize("lengths", [(9, 9), (12, 2, 7), (300, 280, 40)])
@pytest.mark.parametrize(("half", "error"), [(False, 1e-4), (True, 0.05)])
def test_states_and_gradients_are_those_of_transformers(lengths, half, error):
    model, texts = bert(), window(*lengths)

    def measured(states):
        states = states[texts.mask].float()
        gradients = torch.autograd.grad(states[:, :5].square().sum(), list(model.parameters()))
        return states, torch.cat([gradient.flatten() for gradient in gradients])

    expected = measured(model(texts.ids, texts.mask.long())[0])
    for found, right in zip(measured(ours(model, texts, half)), expected, strict=True):
        assert (found - right).norm() < error * right.norm()


@pytest.mark.parametrize("half", [False, True])
def test_attention_has_dropout_only_in_training(half):
    model, texts = bert(dropout=0.5), window(9, 4)
    assert not torch.equal(ours(model.train(), texts, half), ours(model, texts, half))
    assert torch.equal(ours(model.eval(), texts, half), ours(model, texts, half))


def test_a_short_text_goes_on_whole():
    assert lower_states.drawn(window(64, 3)).tolist() == [list(range(64))] * 2


def test_a_third_of_a_long_text_goes_on_with_its_ends_and_before_any_padding():
    torch.manual_seed(0)
    texts = window(240, 100, 30)
    long, middling, short = (drawn := lower_states.drawn(texts)).tolist()
    assert drawn.shape == (3, 80) and (drawn.diff() > 0).all()
    assert (long[0], long[-1], middling[0], middling[-1], short[:30]) == (0, 239, 0, 99, list(range(30)))
    assert len({place for _ in range(40) for place in lower_states.drawn(texts)[0].tolist()}) == 240
