"""The network that a job starts from."""

import torch

from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import Taxonomy
from htc_core.encoders.encoder import TextEncoder
from htc_core.inference.model_files import load_model
from htc_core.model.hgclr import HGCLR
from htc_core.runs.run import Run
from htc_core.training.examples import Examples
from htc_core.training.time_estimate import GENERATOR_TOKENS

# The weights that have a row for each label.
_BY_LABEL = ("head.weight", "head.bias", "graphormer.label_embedding", "graphormer.edge", "generator.bias")


def build_model(encoder: TextEncoder, taxonomy: Taxonomy, examples: Examples, settings: Settings) -> HGCLR:
    model = HGCLR(encoder, taxonomy, settings)
    model.expect_lengths(examples.lengths.clip(max=GENERATOR_TOKENS))
    return model


@torch.no_grad()
def inherit(model: HGCLR, taxonomy: Taxonomy, earlier: Run) -> None:
    """Take over an earlier run's weights. Labels are matched by path; new ones keep their fresh rows."""
    shared = [path for path in taxonomy if path in earlier.taxonomy]
    rows = [taxonomy.index(path) for path in shared]
    earlier_rows = [earlier.taxonomy.index(path) for path in shared]
    weights = model.own_weights()
    for name, value in load_model(earlier).own_weights().items():
        if name in _BY_LABEL:
            weights[name][rows] = value[earlier_rows].to(model.device)
        elif name == "graphormer.spatial":  # one for each distance, and the depths may differ
            weights[name][: len(value)] = value[: len(weights[name])].to(model.device)
        elif name != "usual_length":
            weights[name].copy_(value)
