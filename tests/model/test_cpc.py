import math

import pytest
import torch
from torch.testing import assert_close

from htc_core.model.cpc import Forecaster
from htc_core.model.losses import info_nce


def test_info_nce_by_hand():
    scores = torch.tensor([[1.0, 3, 4, 100]]).log()
    loss = info_nce(scores, torch.tensor([1]), torch.tensor([[True, True, True, False]]))
    assert loss.item() == pytest.approx(-math.log(3 / 8))


def test_the_loss_by_hand():
    """Before training, a context is the mean so far and each critic is the identity."""
    z = torch.tensor([[[1.0, 0], [2, 0], [0, 1]], [[0, 1], [1, 1], [9, 9]]])
    one, two, three = Forecaster(2)(z, torch.tensor([[True, True, True], [True, True, False]]))

    def pick(true, *others):
        return math.log(sum(math.exp(score) for score in (true, *others))) - true

    assert one.loss.tolist() == pytest.approx([pick(2, 0, 1), pick(0, 0, 1.5), pick(1, 0, 0, 1)])
    assert (one.rank.tolist(), one.candidates.tolist()) == ([1, 3, 2], [3, 3, 4])
    assert two.loss.tolist() == pytest.approx([pick(0, 0, 1)]) and len(three.loss) == 0
    assert two.bound.item() == pytest.approx(math.log(3) - pick(0, 0, 1))


def test_no_context_sees_its_future():
    torch.manual_seed(0)
    forecaster, z = Forecaster(4), torch.randn(3, 6, 4)
    torch.nn.init.normal_(forecaster.readout)
    changed = torch.cat([z[:, :3], torch.randn(3, 3, 4)], dim=1)
    before, after = forecaster.contexts(z), forecaster.contexts(changed)
    assert_close(before[:, :3], after[:, :3])
    assert not torch.isclose(before[:, 3:], after[:, 3:]).any()


@pytest.mark.parametrize("correlation", [0.4, 0.0])
def test_the_held_out_bound_comes_close_to_the_mutual_information_from_below(correlation):
    width = 10
    information = -width / 2 * math.log(1 - correlation**2)

    def guess(documents):
        first = torch.randn(documents, width)
        second = correlation * first.roll(1, 1) + math.sqrt(1 - correlation**2) * torch.randn_like(first)
        return forecaster(torch.stack([first, second], 1), torch.ones(documents, 2, dtype=torch.bool))[0]

    torch.manual_seed(0)
    forecaster = Forecaster(width)
    optimizer = torch.optim.Adam(forecaster.parameters(), lr=0.03)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, 300)
    for _ in range(300):
        optimizer.zero_grad()
        guess(128).loss.mean().backward()
        optimizer.step()
        schedule.step()
    with torch.no_grad():
        bound = sum(guess(500).bound.item() for _ in range(40)) / 40
    assert 0.85 * information - 0.03 < bound <= information + 0.002
