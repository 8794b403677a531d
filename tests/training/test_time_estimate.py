import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from htc_core import Settings
from htc_core.datasets.splits import Splits
from htc_core.domain.devices import Device
from htc_core.domain.documents import Document
from htc_core.domain.taxonomy import Taxonomy
from htc_core.encoders.token_coverage import EncoderShape
from htc_core.training import time_estimate

SHAPE = EncoderShape(layers=2, width=10, feed_forward=30, positions=512)
BERT = replace(SHAPE, plain_bert=True)


def one_text(encoder_speed, other_speed):
    device = Device(
        name="cuda:0",
        description="A card",
        precision="bf16",
        flops_per_second=encoder_speed / time_estimate._EFFICIENCY,
        fp32_flops_per_second=other_speed / time_estimate._EFFICIENCY,
    )
    return time_estimate.text_seconds(Settings(max_length=50), SHAPE, np.array([100]), 5000, device)


def test_a_large_tree_makes_ranking_keywords_the_longest_closing_step():
    one = one_text(1e6, 1e6)
    assert one == pytest.approx((0.4, 20))  # 2 x 50 x 40 x (20 + 30 + 50), and 4 x 100 x 10 x 5000
    assert one.results(1000, 100, reread=False) == pytest.approx([0, 20_001, 3061, 2040])


def test_half_precision_speeds_up_the_encoder_alone():
    assert one_text(8e6, 1e6) == pytest.approx((0.05, 20))


def joint_seconds(shape, device="cpu", documents=10, **settings):
    speed, texts = 1e6 / time_estimate._EFFICIENCY, [Document("a", (("A",),))]
    machine = Device(
        name=device, description="", precision="fp32", flops_per_second=speed, fp32_flops_per_second=speed
    )
    splits = Splits(texts * documents, texts, [], Taxonomy([("A",)]), several_paths=False)
    return time_estimate.plan_seconds(Settings(**settings), shape, np.array([300]), splits, machine)["joint"]


@pytest.mark.parametrize(
    ("device", "documents", "saved"),
    [("cpu", 10, 3 * 10 * 0.4 / 2), ("cuda:0", 10, 0), ("cpu", 2_000_000, 0)],
)
def test_frozen_layers_cost_nothing_in_an_epoch_where_their_output_is_kept(device, documents, saved):
    other, bert = (joint_seconds(shape, device, documents, max_length=50) for shape in (SHAPE, BERT))
    assert other - bert == pytest.approx(saved)


@pytest.mark.parametrize(("frozen", "saved"), [(0.5, 3 * 10 * 5.568 * 1.5 * 2 / 3), (0.0, 0), (0.4, 0)])
def test_merging_saves_two_thirds_of_the_trained_layers_work_above_frozen_ones(frozen, saved):
    whole, merged = (
        joint_seconds(BERT, max_length=240, frozen_share=frozen, merge_tokens=merge)
        for merge in (False, True)
    )
    assert whole - merged == pytest.approx(saved)  # a text takes 2 x 240 x (2,000 + 40 x 240) operations


def test_estimating_needs_no_torch():
    program = "import sys, htc_core.training.time_estimate; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
