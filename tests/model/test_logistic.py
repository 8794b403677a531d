import torch

from htc_core.model.logistic import fit_logistic


def accuracy(names_of):
    """Each of 30 labels has two noisy examples around its own direction."""
    torch.manual_seed(0)
    directions, labels = torch.randn(30, 32), torch.arange(30).repeat(22)
    vectors = directions[labels] + 1.5 * torch.randn(len(labels), 32)
    gold, zeros = torch.eye(30, dtype=torch.bool)[labels[:60]], torch.zeros(30, 32)
    weight, bias = fit_logistic(vectors[:60], gold, zeros, names_of(directions), lambda *_: None)
    return ((vectors[60:] @ weight.T + bias).argmax(1) == labels[60:]).float().mean().item()


def test_telling_names_help_and_meaningless_ones_do_no_harm():
    without = accuracy(torch.zeros_like)
    assert accuracy(lambda directions: directions) > without + 0.15
    assert abs(accuracy(torch.randn_like) - without) < 0.03
