import pytest
import torch
from torch.testing import assert_close

from htc_core import Settings, Taxonomy
from htc_core.model.encoder import load_encoder
from htc_core.model.hgclr import HGCLR
from htc_core.model.losses import classification_loss, nt_xent
from htc_core.model.tokens import make_bags

TREE = Taxonomy([("Billing", "Refund late"), ("Shipping",)])
GOLD = torch.tensor([[1.0, 1, 0], [0, 0, 1]])


def build(encoder, **values):
    settings = Settings(encoder=encoder, **values)
    torch.manual_seed(0)
    model = HGCLR(load_encoder(settings), TREE, settings).eval()
    tokens = model.encoder.tokenizer(["the refund of billing is late", "a shipping"])
    return model, model.encoder.tokenizer.window(tokens, model.device), make_bags(tokens, model.device)


def test_a_name_vector_is_the_mean_of_its_token_embeddings(encoder):
    model, _, _ = build(encoder, preset="paper")
    refund, late = model.encoder.tokenizer(["refund late"])[0].ids.tolist()
    table = model.encoder.word_embeddings.weight
    assert_close(model.name_vectors()[1], (table[refund] + table[late]) / 2)


@pytest.mark.parametrize("preset", ["standard", "paper"])
@pytest.mark.parametrize("term", ["kept_loss", "contrastive_loss"])
def test_gradients_reach_the_generator_and_the_graphormer_through_the_mask(encoder, preset, term):
    model, window, bags = build(encoder, preset=preset, gamma=1e-4)
    getattr(model(window, bags, GOLD), term).backward()
    for name, weight in [*model.generator.named_parameters(), *model.graphormer.named_parameters()]:
        assert weight.grad is not None and weight.grad.any(), name


@pytest.mark.parametrize("preset", ["standard", "paper"])
def test_the_loss_is_the_sum_of_its_parts(encoder, preset):
    model, window, bags = build(encoder, preset=preset, contrastive_weight=0.3, contrastive_temperature=0.7)
    torch.manual_seed(1)
    losses = model(window, bags, GOLD)
    torch.manual_seed(1)
    keep = model.keep_mask(window, GOLD, model.label_vectors())
    text = model.encoder.read(window)
    kept = model.read_kept(model.encoder.word_embeddings(window.ids), window.mask, keep)
    expected = classification_loss(model.head(text), GOLD) + classification_loss(model.head(kept), GOLD)
    expected += 0.3 * nt_xent(model.projection(text), model.projection(kept), 0.7)
    if preset == "standard":
        expected += classification_loss(model.keyword_logits(bags, model.label_vectors()), GOLD)
    assert_close(losses.loss, expected)


def test_the_aligned_mask_always_keeps_special_tokens_and_never_padding(encoder):
    model, window, _ = build(encoder)
    keep = model.keep_mask(window, torch.zeros(2, 3), model.label_vectors())
    assert keep.tolist() == [[1, 0, 0, 0, 0, 0, 0, 1], [1, 0, 0, 1, 0, 0, 0, 0]]


def test_the_paper_zeroes_unkept_tokens_and_pools_the_first_state(encoder):
    model, window, _ = build(encoder, preset="paper")
    embeddings = model.encoder.word_embeddings(window.ids)
    keep = window.mask.float()
    keep[:, 1] = 0
    zeroed = embeddings.clone()
    zeroed[:, 1] = 0
    states = model.encoder.transformer(inputs_embeds=zeroed, attention_mask=window.mask.long())[0]
    assert_close(model.read_kept(embeddings, window.mask, keep), states[:, 0])


def test_a_step_under_mixed_precision_stays_close_to_full_precision(encoder):
    model, window, bags = build(encoder)
    torch.manual_seed(1)
    full = model(window, bags, GOLD)
    torch.manual_seed(1)
    with torch.autocast("cpu", dtype=torch.bfloat16):
        mixed = model(window, bags, GOLD)
    assert mixed.keyword_loss == full.keyword_loss
    assert mixed.loss.item() == pytest.approx(full.loss.item(), rel=0.02)
