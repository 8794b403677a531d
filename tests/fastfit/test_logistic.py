import torch

from htc_core.fastfit.logistic import Head, fit_logistic


def accuracy(examples, start_of):
    """Each of 30 labels has so many noisy examples around its own direction."""
    torch.manual_seed(0)
    directions, labels = torch.randn(30, 32), torch.arange(30).repeat(examples + 20)
    vectors, size = directions[labels] + 1.5 * torch.randn(len(labels), 32), 30 * examples
    start = start_of and Head(start_of(directions) / 4, torch.full((30,), -5.0))
    weight, bias = fit_logistic(vectors[:size], torch.eye(30, dtype=torch.bool)[labels[:size]], start)
    return ((vectors[size:] @ weight.T + bias).argmax(1) == labels[size:]).float().mean().item()


def test_a_good_start_helps_few_examples_and_many_overcome_a_bad_one():
    assert accuracy(2, lambda directions: directions) > accuracy(2, None) + 0.15
    assert abs(accuracy(60, torch.randn_like) - accuracy(60, None)) < 0.03
