"""Sampled labels and blocks of rows give what the whole tables would."""

import pytest
import torch
from torch.testing import assert_close

from htc_core import Document, Settings, Taxonomy
from htc_core.encoders.encoder import load_encoder
from htc_core.model import label_tree
from htc_core.model.graph_networks import build_label_encoder
from htc_core.model.hgclr import HGCLR, Targets
from htc_core.training.examples import Examples

TREE = Taxonomy([("A", "x", "p"), ("A", "x", "q"), ("A", "y"), ("B", "x"), ("C",)])
KINDS = ["graphormer", "gcn", "gat", "ancestors", "none"]


def wide_tree(size):
    return Taxonomy((f"top {n % 20}", f"leaf {n}") for n in range(size))


@pytest.mark.parametrize("kind", KINDS)
def test_some_rows_or_small_blocks_give_the_same_label_vectors(kind, monkeypatch):
    torch.manual_seed(0)
    network, names = build_label_encoder(TREE, 16, Settings(graph_encoder=kind)), torch.randn(len(TREE), 16)
    whole = network(names)
    assert_close(network(names, torch.tensor([6, 0, 3])), whole[[6, 0, 3]])
    monkeypatch.setattr(label_tree, "_PAIRS_AT_ONCE", 3 * len(TREE))
    assert_close(network(names), whole)


@pytest.mark.parametrize("kind", KINDS)
def test_no_table_of_all_pairs_is_held(kind):
    network = build_label_encoder(wide_tree(2000), 16, Settings(graph_encoder=kind))
    assert max(tensor.numel() for tensor in (*network.buffers(), *network.parameters())) <= 2020 * 16


def test_a_sample_holds_every_gold_label_and_its_loss_is_unbiased(encoder):
    torch.manual_seed(0)
    tree, settings = wide_tree(600), Settings(encoder=encoder, graph_encoder="none")
    model = HGCLR(load_encoder(settings), tree, settings).requires_grad_(False)
    model.generator.bias += 6  # so that the other labels make up most of the loss
    documents = [Document("the walrus", (("top 1", "leaf 21"),)), Document("a violin", (("top 2",),))]
    examples = Examples(documents, tree, model.encoder.tokenizer)
    stream, losses = examples.stream([0, 1], model.device), []
    for _ in range(100):
        targets = examples.targets([0, 1], model.device)
        assert len(set(targets.sample.tolist())) == 3 + 256 and targets.gold[:, targets.sample].sum() == 3
        losses.append(model.keyword_loss(stream, targets, model.keys(targets.sample)))
    whole = model.keyword_loss(stream, Targets(targets.gold), model.keys())
    assert torch.stack(losses).mean().item() == pytest.approx(whole.item(), rel=0.02)
