import pytest
import torch
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

from htc_core import Settings, Taxonomy
from htc_core.encoders.encoder import load_encoder
from htc_core.encoders.tokens import in_context, make_stream
from htc_core.model.generator import with_neighbours
from htc_core.model.hgclr import HGCLR, Targets
from htc_core.model.losses import classification_loss, nt_xent
from tests.support import build_encoder

TREE = Taxonomy([("Billing", "Refund late"), ("Shipping",)])
GOLD = torch.tensor([[1.0, 1, 0], [0, 0, 1]])


def build(encoder, **values):
    settings = Settings(encoder=encoder, **values)
    torch.manual_seed(0)
    model = HGCLR(load_encoder(settings), TREE, settings).eval()
    tokens = model.encoder.tokenizer(["the refund of billing is late", "a shipping"])
    stream = make_stream([in_context(text.ids) for text in tokens], model.device)
    return model, model.encoder.tokenizer.window(tokens, model.device), stream


def test_a_name_vector_is_the_mean_of_its_token_embeddings(encoder):
    model, _, _ = build(encoder, preset="paper")
    refund, late = model.encoder.tokenizer(["refund late"])[0].ids.tolist()
    table = model.encoder.word_embeddings.weight
    assert_close(model.name_vectors()[1], (table[refund] + table[late]) / 2)


@pytest.mark.parametrize("preset", ["standard", "paper"])
@pytest.mark.parametrize("term", ["kept_loss", "contrastive_loss"])
def test_gradients_reach_the_generator_and_the_graphormer_through_the_mask(encoder, preset, term):
    model, window, stream = build(encoder, preset=preset, gamma=1e-4)
    getattr(model(window, stream, Targets(GOLD)), term).backward()
    for name, weight in [*model.generator.named_parameters(), *model.graphormer.named_parameters()]:
        assert weight.grad is not None and weight.grad.any(), name


@pytest.mark.parametrize("preset", ["standard", "paper"])
def test_the_loss_is_the_sum_of_its_parts(encoder, preset):
    model, window, stream = build(encoder, preset=preset, contrastive_weight=0.3, contrastive_temperature=0.7)
    torch.manual_seed(1)
    losses = model(window, stream, Targets(GOLD))
    torch.manual_seed(1)
    keep = model.keep_mask(window, GOLD, model.keys())
    text = model.encoder.read(window)
    kept = model.read_kept(model.encoder.word_embeddings(window.ids), window.mask, keep)
    expected = classification_loss(model.head(text), GOLD) + classification_loss(model.head(kept), GOLD)
    expected += 0.3 * nt_xent(model.projection(text), model.projection(kept), 0.7)
    if preset == "standard":
        expected += model.keyword_loss(stream, Targets(GOLD), model.keys())
    assert_close(losses.loss, expected)


def test_the_aligned_mask_always_keeps_special_tokens_and_never_padding(encoder):
    model, window, _ = build(encoder)
    keep = model.keep_mask(window, torch.zeros(2, 3), model.keys())
    assert keep.tolist() == [[1, 0, 0, 0, 0, 0, 0, 1], [1, 0, 0, 1, 0, 0, 0, 0]]


def test_the_keyword_loss_reads_each_text_apart_from_the_next(encoder):
    model, window, stream = build(encoder)
    keys, expected = model.keys(), 0
    for ids, words, gold in zip(window.ids, window.mask & ~window.special, GOLD, strict=True):
        own = model.encoder.word_embeddings(ids[words])
        logits = model.generator.score_in_context(own, with_neighbours(own), keys)
        expected += classification_loss(logits.logsumexp(0), gold) / 2
        expected += 0.3 * (gold * (1 + logits.exp() / 0.02).log().mean(0)).sum() / 6
    assert_close(model.keyword_loss(stream, Targets(GOLD), keys), expected)


def test_a_kept_only_text_holds_the_strongest_tokens_up_to_its_limit(encoder):
    model, _, _ = build(encoder, gamma=1e-30, gumbel_temperature=1.0)
    tokenizer = model.encoder.tokenizer
    window = tokenizer.window(tokenizer(["the " * 29 + "shipping " * 3]), model.device)
    keys = model.keys()
    keep = model.keep_mask(window, GOLD[1:], keys._replace(vectors=5 * keys.vectors, bias=keys.bias - 30))[0]
    assert keep.sum().round() == 6 + 34 // 8 and keep[[0, 30, 31, 32, 33]].all()


@pytest.mark.parametrize("family", ["bert", "distilbert", "modernbert"])
def test_the_lower_layers_are_frozen_with_the_embeddings(tmp_path, family):
    depth = {"n_layers" if family == "distilbert" else "num_hidden_layers": 4}
    model, _, _ = build(str(build_encoder(tmp_path, family, **depth)))
    names = [name for name, weight in model.encoder.named_parameters() if weight.requires_grad]
    assert {part for name in names for part in name.split(".") if part.isdigit()} == {"2", "3"}
    assert not any("embeddings" in name for name in names)


class Operations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        self.names.add(operation.overloadpacket.__name__)
        return operation(*arguments, **options or {})


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "xlm-roberta"])
def test_for_a_gpu_a_step_reads_no_value_back_and_gives_the_same_loss(tmp_path, monkeypatch, family):
    model, window, stream = build(str(build_encoder(tmp_path, family)))
    losses, reads = [], []
    for ahead in (False, True):
        monkeypatch.setattr("htc_core.encoders.devices.runs_ahead", lambda _, ahead=ahead: ahead)
        torch.manual_seed(1)
        with Operations() as seen:
            losses.append(model(window, stream, Targets(GOLD)).loss)
            losses[-1].backward()
        reads.append(bool(seen.names & {"_local_scalar_dense", "nonzero", "is_nonzero", "item"}))
    assert reads == [True, False]
    assert_close(*losses)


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
    model, window, stream = build(encoder)
    torch.manual_seed(1)
    full = model(window, stream, Targets(GOLD))
    torch.manual_seed(1)
    with torch.autocast("cpu", dtype=torch.bfloat16):
        mixed = model(window, stream, Targets(GOLD))
    assert mixed.keyword_loss == full.keyword_loss
    assert mixed.loss.item() == pytest.approx(full.loss.item(), rel=0.02)
