"""The form's settings: preset, encoder and device, with the rest under "Advanced"."""

from typing import Any

import streamlit as st

from htc_core.datasets.splits import HELD_OUT_SHARE
from htc_core.domain.settings import Settings
from htc_core.runs.run import Run
from htc_core.ui.pages.train import devices, encoder_choice
from htc_core.ui.shell import run_picker
from htc_core.ui.uploads.draft import Draft

_PRESETS = {
    "standard": "Fine-tunes the encoder. The most accurate.",
    "quick": "Leaves the encoder frozen. Several times faster.",
    "paper": "HGCLR as published. Needs a GPU; its keywords explain nothing.",
}
_PATHS = {"auto": "Automatic", "one": "One", "several": "Several"}
_ADVANCED = {
    "epochs": ("Joint epochs", "At most; training stops early once dev F1 stops rising."),
    "patience": ("Patience", "Epochs without a better dev F1 before stopping."),
    "max_length": ("Maximum length", "Tokens that the encoder reads of each text."),
    "batch_size": ("Batch size", "Documents in a step, for each GPU."),
    "seed": ("Seed", "Decides the splits and the training."),
    "learning_rate": (
        "Encoder's learning rate",
        "Leave it empty for one that suits the encoder's size and the preset.",
    ),
    "frozen_share": ("Share of layers frozen", "The encoder's lowest ones. 0 fine-tunes all, more slowly."),
    "head_learning_rate": ("Other learning rate", "For the head, the Graphormer and the generator."),
    "gamma": ("Gamma", "A token is kept when its score for the gold labels is above this."),
    "contrastive_weight": ("Contrastive weight", "The paper's lambda."),
    "contrastive_temperature": ("Contrastive temperature", None),
    "gumbel_temperature": ("Gumbel temperature", None),
    "pretrain_epochs": ("Pre-training epochs", "Over the unlabelled text, if you add any."),
    "dev_share": ("Dev share", "Of the documents, to tune on. Leave it empty to go by their number."),
}
_CHOICES = {
    "graph_encoder": (
        "Graph encoder",
        {
            "graphormer": "Graphormer",
            "gcn": "GCN",
            "gat": "GAT",
            "ancestors": "Average of ancestors",
            "none": "None",
        },
    ),
    "generator": (
        "Generator",
        {"aligned": "Aligned", "paper": "As in the paper", "authors": "As in the authors' code"},
    ),
    "positives": (
        "Positives",
        {
            "generator": "From the generator",
            "dropout": "By dropout",
            "random": "By random masking",
            "none": "None",
        },
    ),
}
_SWITCHES = {
    "name_encoding": "Name encoding",
    "spatial_encoding": "Spatial encoding",
    "edge_encoding": "Edge encoding",
    "keyword_vote": "Keyword vote",
    "flat": "Plain flat classifier",
}


def _starting_points(draft: Draft) -> dict[str, Run]:
    return {run.name: run for run in draft.workspace.runs() if run.has_model and run_picker.is_sound(run)}


def parent(draft: Draft) -> Run | None:
    """The run to start from."""
    return _starting_points(draft).get(draft.get("from_run"))


def draw(draft: Draft, defaults: dict[str, Any], earlier: Run | None) -> tuple[Settings, int]:
    """The settings, and the number of processes."""
    if not earlier and (gone := draft.get("from_run")):
        run_picker.say_gone(gone)
        st.button("Start from the encoder alone", key="forget_parent", on_click=draft.setter(from_run=None))
        st.stop()
    left, right = st.columns(2, gap="large")
    resets = tuple(name for name in (*_ADVANCED, *_CHOICES, *_SWITCHES) if name != "seed")
    preset = draft.field(
        left.radio,
        "Preset",
        "preset",
        "standard",
        resets,
        options=list(_PRESETS),
        captions=list(_PRESETS.values()),
    )
    paths = draft.field(
        left.radio,
        "Paths for each text",
        "paths",
        "auto",
        options=list(_PATHS),
        format_func=_PATHS.get,
        horizontal=True,
        help="One gives the likeliest path. Several gives every path that passes a threshold. "
        "Automatic goes by your training documents.",
    )
    seen_only = draft.field(
        left.checkbox,
        "Keep to labels that have examples",
        "seen_labels_only",
        False,
        help="Otherwise every leaf of the taxonomy can be predicted, from its name and description.",
    )
    base = Settings(preset=preset, **(defaults if preset != "quick" else {}))
    with right:
        encoder = _encoder(draft, base, earlier)
        device, processes = devices.choose(draft)
    with st.expander("Advanced"):
        values = {"seen_labels_only": seen_only}
        columns = st.columns(4)
        for position, (name, (label, about)) in enumerate(_ADVANCED.items()):
            default = HELD_OUT_SHARE if name == "dev_share" else getattr(base, name)
            style: dict[str, Any] = (
                {"step": 1} if isinstance(default, int) else {"step": default / 2 or 0.25, "format": "%g"}
            )
            if name in ("learning_rate", "dev_share"):
                default, style = None, style | {"value": None, "placeholder": "Automatic"}
            values[name] = draft.field(
                columns[position % 4].number_input, label, name, default, help=about, **style
            )
        draft.field(
            columns[len(_ADVANCED) % 4].selectbox,
            "Start from a run",
            "from_run",
            None,
            options=list(_starting_points(draft)),
            index=None,
            placeholder="None",
            help="Labels that both runs have begin with the weights they had there.",
        )
        values |= _ablations(draft, base)
    return Settings(preset=preset, encoder=encoder, device=device, paths=paths, **values), processes


def _ablations(draft: Draft, base: Settings) -> dict[str, Any]:
    st.markdown(
        "**Ablations**", help="Leave parts of the model out. For no contrastive loss, set its weight to 0."
    )
    values = {}
    for column, (name, (label, choices)) in zip(st.columns(3), _CHOICES.items(), strict=True):
        values[name] = draft.field(
            column.selectbox, label, name, getattr(base, name), options=list(choices), format_func=choices.get
        )
    row = st.container(horizontal=True, gap="medium")
    return values | {
        name: draft.field(row.checkbox, label, name, getattr(base, name)) for name, label in _SWITCHES.items()
    }


def _encoder(draft: Draft, base: Settings, earlier: Run | None) -> str:
    if earlier:
        st.text_input("Encoder", f"That of {earlier.name}", disabled=True)
        return earlier.manifest.settings.encoder
    return encoder_choice.choose(draft, base.encoder)
