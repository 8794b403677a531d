"""Saves the gradients of one joint step and one CPC step. Run alone, or as several processes by torchrun."""

import sys

import torch
from safetensors.torch import save_file

from htc_core import Settings
from htc_core.datasets.sentences import split_sentences
from htc_core.encoders.encoder import load_encoder
from htc_core.model import generator
from htc_core.training.building import build_model
from htc_core.training.checkpoints import Checkpoint
from htc_core.training.cpc.steps import Briefing, CpcStepper, build_cpc
from htc_core.training.examples import Examples
from htc_core.training.fine_tuning import FineTuner
from htc_core.training.process_group import assemble
from tests.support import dataset, planted_documents, stories


def joint_stepper(encoder_folder, group):
    data = dataset(planted_documents(8))
    settings = Settings(encoder=encoder_folder, batch_size=8 // group.size, contrastive_weight=1, gamma=1e-3)
    encoder = load_encoder(settings)
    examples = Examples(data.documents, data.taxonomy, encoder.tokenizer)
    model = build_model(encoder, data.taxonomy, examples, settings).eval()
    return FineTuner(model, examples, group, Checkpoint("joint", 0))


def cpc_stepper(encoder_folder, group):
    documents = [split_sentences(document.text) for document in stories(8)]
    settings = Settings(encoder=encoder_folder, batch_size=8 // group.size)
    model = build_cpc(settings, group.device)
    for layer in model.encoder.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.p = 0
    return CpcStepper(model, Briefing(settings, documents, Checkpoint("pretraining", 0)), group)


def save_both(encoder_folder, out):
    gradients = {}
    with assemble("cpu") as group:
        for kind, build in (("joint", joint_stepper), ("cpc", cpc_stepper)):
            stepper = build(encoder_folder, group)
            stepper.accumulate_gradients(stepper.own_batch())
            weights = stepper.model.named_parameters()
            gradients |= {f"{kind}.{name}": weight.grad for name, weight in weights if weight.requires_grad}
        if group.rank == 0:
            save_file(gradients, out)


if __name__ == "__main__":
    generator.gumbel_noise = lambda like, _: torch.zeros_like(like)  # each process would draw its own
    save_both(*sys.argv[1:])
