"""The CUDA path, on a pretend card."""

import weakref

import pytest
import torch

import htc_core
from htc_core import Settings
from htc_core.domain.documents import Document
from htc_core.encoders import tokens
from htc_core.encoders.batches import encode
from htc_core.encoders.cpu_bert import bert
from htc_core.explain import attention, attribution, counterfactual, label_map
from htc_core.explain.report import DocumentReport
from htc_core.inference.predictor import Predictor
from htc_core.runs.run import Run
from htc_core.training import trainer
from htc_core.training.checkpoints import Checkpoint
from htc_core.training.cpc import pretraining, steps
from htc_core.training.process_group import assemble
from tests.pretend_gpu import CARD, pretend_gpu
from tests.support import dataset, planted_documents, stories, write_jsonl

TEXT, PATH = "it was the walrus of a violin", ("Billing", "Other")


@pytest.fixture
def precisions(monkeypatch):
    """For each pass of the encoder: whether it was in training, and the type of its matrix products."""
    seen, attend = set(), bert.attend

    def noted(query, *others):
        if query.device == CARD:
            seen.add((query.requires_grad, query.dtype))
        return attend(query, *others)

    monkeypatch.setattr(bert, "attend", noted)
    return seen


@pytest.mark.filterwarnings("ignore:.*these keywords")
@pytest.mark.parametrize(
    ("precision", "dtype", "changes"),
    [("fp16", torch.float16, {}), ("bf16", torch.bfloat16, {"preset": "paper", "graph_encoder": "gat"})],
)
def test_training_and_predicting_stay_on_the_card_in_half_precision(
    encoder, tmp_path, monkeypatch, precisions, precision, dtype, changes
):
    monkeypatch.setattr("htc_core.training.generator_training.generator_steps", lambda _: 20)
    monkeypatch.setattr("htc_core.training.examples.SAMPLED_LABELS", 1)
    build_cpc, build_model, built = pretraining.build_cpc, trainer.build_model, []

    def remembered(*arguments):
        built.append(weakref.ref(model := build_cpc(*arguments)))
        return model

    def once_freed(*arguments):
        assert [model() for model in built] == [None]
        return build_model(*arguments)

    monkeypatch.setattr(pretraining, "build_cpc", remembered)
    monkeypatch.setattr(trainer, "build_model", once_freed)
    settings = Settings(encoder=encoder, epochs=1, **changes)
    unlabelled = write_jsonl(tmp_path / "stories.jsonl", stories(30))
    with pretend_gpu(precision):
        model = htc_core.train(
            dataset(planted_documents(90)), settings, unlabelled=unlabelled, out=tmp_path / "run"
        )
        (on_card,) = model.predict(TEXT)
        (explanation,) = model.explain(TEXT)
    assert Run(model.folder).job.status().device == f"Pretend card (cuda:0, {precision})"
    assert precisions == {(True, dtype), (False, dtype)}
    assert len(explanation.labels[0].words) == len(TEXT.split())
    (on_cpu,) = htc_core.load(model.folder, "cpu").predict(TEXT)
    assert on_card.paths[0].probability == pytest.approx(on_cpu.paths[0].probability, abs=0.005)


def explanations(run, device):
    predictor = Predictor.open(run, device)
    opinions = attribution.second_opinions(predictor, TEXT, PATH)
    return {
        **opinions.scores,
        "attention": attention.label_attention(predictor, [PATH]).weights,
        "spatial": attention.spatial_term(predictor)[1],
        "map": abs(label_map.label_map(predictor, list(run.taxonomy))),
        "lent": DocumentReport(predictor, Document(TEXT)).lending(1, PATH).parts,
        "change": list(counterfactual.words_that_change(predictor, TEXT)),
    }


def test_explanations_on_the_card_are_the_cpus(trained):
    expected = explanations(Run(trained.folder), "cpu")
    with pretend_gpu("bf16"):
        found = explanations(Run(trained.folder), "cuda")
    for name, value in found.items():  # gradients are taken in full precision
        assert value == pytest.approx(expected[name], abs=0.05 if name == "occlusion" else 1e-5), name


def test_a_tensor_that_is_left_on_the_host_fails(trained, monkeypatch):
    with pretend_gpu("bf16"):
        predictor = Predictor.open(Run(trained.folder))
        with pytest.raises(TypeError, match="to numpy"):
            predictor.label_vectors.numpy()
        monkeypatch.setattr(tokens, "to_device", lambda array, _: torch.from_numpy(array))
        with pytest.raises(RuntimeError, match="same device"):
            predictor.score([TEXT])


def test_texts_that_overflow_in_fp16_are_read_in_full_precision(trained):
    model = Predictor.open(Run(trained.folder), "cpu").model
    model.encoder.transformer.encoder.layer[0].intermediate.dense.weight.mul_(1e7)
    texts = model.encoder.tokenizer([TEXT])
    expected = encode(model.encoder, texts)
    with pretend_gpu("fp16"):
        found = encode(model.to(CARD).encoder, texts)
    torch.testing.assert_close(found, expected)


def test_pretraining_loses_no_step_to_overflow_and_leaves_the_scale_as_it_was(encoder):
    settings = Settings(encoder=encoder)
    documents = [story.text.split(". ") for story in stories(16)]
    with pretend_gpu("fp16"), assemble("cuda") as group:
        model, first = steps.build_cpc(settings, group.device), group.loss_scale
        model.forecaster.sharpness = 1000
        briefing = steps.Briefing(settings, documents, Checkpoint("pretraining", 0))
        steps.CpcStepper(model, briefing, group).advance(1)
        assert group.loss_scale < first
        assert model.forecaster.readout.abs().max() > 0  # it starts at zero
        group.release()
        assert group.loss_scale == first
