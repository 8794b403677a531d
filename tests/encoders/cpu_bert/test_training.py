import pytest
import torch
from transformers import BertConfig, BertModel

from htc_core.encoders.cpu_bert.training import TrainableBert
from htc_core.encoders.tokens import Window


def bert(dropout=0.0, hidden_dropout=0.0):
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=9,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=4,
        intermediate_size=48,
        initializer_range=0.2,
        hidden_dropout_prob=hidden_dropout,
        attention_probs_dropout_prob=dropout,
    )
    return BertModel(config, add_pooling_layer=False)


def window(*lengths):
    lengths = torch.tensor(lengths)[:, None]
    position = torch.arange(lengths.max())
    mask = position < lengths
    return Window(torch.randint(9, mask.shape), mask, (position == 0) | (position == lengths - 1))


def ours(model, texts, half):
    backend, positions = TrainableBert(model, model.config.to_dict()), torch.arange(texts.ids.shape[1])
    with torch.autocast("cpu", enabled=half):
        states = backend.lower(backend.word_embeddings(texts.ids), texts.mask, positions)
        return backend.upper(states, texts.mask, positions)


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


def test_dropout_falls_where_it_does_in_transformers():
    model, texts = bert(hidden_dropout=0.3).train(), window(9, 9)
    torch.manual_seed(1)
    expected = model(texts.ids)[0]
    torch.manual_seed(1)
    torch.testing.assert_close(ours(model, texts, half=False), expected, atol=1e-4, rtol=0)
