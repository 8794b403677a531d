"""Each ablation trains, and changes what it names."""

import math

import pytest
import torch
from torch.testing import assert_close

from htc_core import Settings, Taxonomy, UserError
from htc_core.domain.settings import ABLATIONS
from htc_core.encoders.encoder import load_encoder
from htc_core.inference.predictor import Predictor
from htc_core.model.generator import Generator
from htc_core.model.graph_networks import GAT, GCN
from htc_core.model.hgclr import HGCLR
from htc_core.model.label_tree import ALL

TREE = Taxonomy([("A", "x"), ("A", "y"), ("B",)])


def joint_points(run):
    return [point for point in run.job.metrics() if "text_loss" in point]


def network(run):
    return Predictor.open(run, "cpu").model


@pytest.mark.parametrize("name", [name for name in ABLATIONS if name != "aligned-generator"])
def test_it_trains_to_another_model(ablated, name):
    run, full = ablated(name), ablated(None)
    assert (run.job.status().state, run.job.status().joint_epochs) == ("finished", 1)
    if name == "no-vote":  # it trains alike, and decides otherwise
        assert run.model_card().rule.vote_weight == 0 < full.model_card().rule.vote_weight
        assert not Predictor.open(run, "cpu").score(["the walrus"]).logits.keywords.any()
    elif name == "no-spelling":
        assert run.model_card().rule.spelling_weight == 0 < full.model_card().rule.spelling_weight
        assert not Predictor.open(run, "cpu").score(["the walrus"]).logits.spelling.any()
    else:
        assert joint_points(run) != joint_points(full)


@pytest.mark.parametrize(
    ("name", "heard"), [(None, [0, 1, 2, 3]), ("gcn", [0, 1]), ("gat", [0, 1]), ("no-graph", [1])]
)
def test_whom_a_label_hears(ablated, name, heard):
    """Label 1 is A > x, whose only neighbour is A."""
    torch.manual_seed(0)
    settings = ablated(name).manifest.settings
    graph, names = (
        HGCLR(load_encoder(settings), TREE, settings).graphormer,
        torch.randn(4, 64, requires_grad=True),
    )
    graph(names)[1, :9].sum().backward()
    assert names.grad.any(1).nonzero().flatten().tolist() == heard


def test_gcn_and_gat_by_hand():
    gcn, gat, features = GCN(TREE, 1), GAT(TREE, 1), torch.tensor([[3.0], [1], [-9], [5]])
    with torch.no_grad():
        (
            gcn.value.weight.fill_(1),
            gat.value.weight.fill_(1),
            gat.scorer.copy_(torch.tensor([0.0, 1]).view(2, 1, 1, 1)),
        )
    assert_close(gcn.mix(features, ALL)[:, 0], torch.tensor([0, 3 / math.sqrt(6) + 1 / 2, 0, 5]))
    assert gat.mix(features, ALL)[1].item() == pytest.approx(
        (3 * math.exp(3) + math.e) / (math.exp(3) + math.e)
    )


def test_an_encoding_that_is_left_out_stays_at_zero(ablated):
    def parts(name):
        model = network(ablated(name))
        return [
            bool(part.any())
            for part in (model.name_vectors(), model.graphormer.spatial, model.graphormer.edge)
        ]

    assert parts(None) == [True, True, True]
    assert [parts(f"no-{name}") for name in ("name", "spatial", "edge")] == [
        [False, True, True],
        [True, False, True],
        [True, True, False],
    ]


def test_without_contrast_the_loss_is_its_other_terms(ablated):
    def rest(name):
        point = joint_points(ablated(name))[0]
        return point["loss"] - point["text_loss"] - point["kept_loss"] - point["keyword_loss"]

    assert rest("no-contrast") == pytest.approx(0, abs=1e-5) and rest(None) > 1e-3


def test_dropout_keeps_every_word_and_random_masking_as_many_as_the_generator(trained, ablated):
    assert {point["share_kept"] for point in joint_points(ablated("dropout"))} == {1}
    model = trained._open.predictor().model
    window = model.encoder.tokenizer.window(
        model.encoder.tokenizer(["the of and walrus to in is it"] * 100), model.device
    )
    gold = torch.zeros(100, len(trained.taxonomy)).index_fill(1, torch.tensor([1, 2]), 1)
    masks = {}
    for positives in ("generator", "random"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(model, "settings", model.settings.replacing(positives=positives))
            torch.manual_seed(0)
            masks[positives] = model.keep_mask(window, gold, model.keys())
    assert_close(masks["random"].sum(1), masks["generator"].sum(1))
    assert masks["generator"][:, 4].mean() > 0.9 and masks["random"][:, 4].mean() < 0.5


def test_the_authors_generator_takes_a_softmax_twice():
    shares = Generator(2, 2, aligned=False, double_softmax=True).probabilities(
        torch.tensor([[1.0, 3]]).log(), 1
    )
    assert shares[0, 1].item() == pytest.approx(1 / (1 + math.exp(0.25 - 0.75)))


@pytest.mark.parametrize("name", ["paper-generator", "authors-generator"])
def test_the_published_generators_have_no_keyword_loss_and_no_vote(ablated, name):
    run = ablated(name)
    assert (
        not any("keyword_loss" in point for point in run.job.metrics())
        and run.model_card().rule.vote_weight == 0
    )
    assert network(run).generator.double_softmax == (name == "authors-generator")


def test_the_paper_preset_can_take_the_aligned_generator(encoder, data_file, tmp_path):
    import htc_core
    from htc_core.runs.run import Run

    htc_core.train(
        data_file,
        Settings(preset="paper", encoder=encoder, epochs=1, generator="aligned"),
        out=tmp_path / "run",
    )
    assert all(point["keyword_loss"] > 0 for point in joint_points(Run(tmp_path / "run")))


def test_a_flat_classifier_has_one_loss_and_no_keywords(ablated):
    run = ablated("flat")
    assert all(
        point["loss"] == point["text_loss"] and "kept_loss" not in point for point in joint_points(run)
    )
    assert run.keywords() == {}


def test_an_ablation_that_could_not_act_is_refused():
    with pytest.raises(UserError, match="only in joint epochs"):
        Settings(preset="quick", positives="random")


def test_without_positives_the_loss_is_the_texts_and_the_keywords(ablated):
    points = joint_points(ablated("no-positives"))
    assert {*points[0]} == {"phase", "step", "epoch", "loss", "text_loss", "keyword_loss"}
    assert points[0]["loss"] == pytest.approx(points[0]["text_loss"] + points[0]["keyword_loss"], abs=1e-5)
    assert ablated("no-positives").model_card().rule.vote_weight > 0
