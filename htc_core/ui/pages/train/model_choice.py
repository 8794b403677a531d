"""The form's settings: preset, encoder and device, with the rest under "Advanced"."""

import itertools
from collections.abc import Callable
from typing import Any

import streamlit as st

from htc_core.datasets.splits import HELD_OUT_SHARE
from htc_core.domain.options import declarations
from htc_core.domain.settings import Settings
from htc_core.runs.run import Run
from htc_core.services.train.demo import demo_defaults
from htc_core.ui.pages.train import devices, encoder_choice
from htc_core.ui.shell import messages, run_picker
from htc_core.ui.shell.frame import Container
from htc_core.ui.uploads.draft import Draft

_PRESETS = {
    "standard": "Fine-tunes the encoder. The most accurate.",
    "quick": "Leaves the encoder frozen. Several times faster.",
    "paper": "HGCLR as published. Needs a GPU; its keywords explain nothing.",
}
_SETTINGS = declarations(Settings)
_NUMBERS = [name for name, declared in _SETTINGS.items() if declared.type in (int, float)]
_CHOICES = ("graph_encoder", "generator", "positives")
_SWITCHES = ("name_encoding", "spatial_encoding", "edge_encoding", "keyword_vote", "spelling", "flat")


def _starting_points(draft: Draft) -> dict[str, Run]:
    return {run.name: run for run in draft.workspace.runs() if run.has_model and run_picker.is_sound(run)}


def parent(draft: Draft) -> Run | None:
    """The run to start from."""
    return _starting_points(draft).get(draft.get("from_run"))


def draw(draft: Draft, demo: bool, earlier: Run | None) -> tuple[Settings, int]:
    """The settings, and the number of processes."""
    if not earlier and (gone := draft.get("from_run")):
        run_picker.say_gone(gone)
        st.button("Start from the encoder alone", key="forget_parent", on_click=draft.setter(from_run=None))
        st.stop()
    left, right = st.columns(2, gap="large")
    resets = tuple(name for name in (*_NUMBERS, *_CHOICES, *_SWITCHES) if name != "seed")
    preset = draft.option(
        left.radio,
        _SETTINGS["preset"],
        "standard",
        resets,
        options=list(_PRESETS),
        captions=[*_PRESETS.values()],
    )
    base = Settings(preset=preset, **(demo_defaults(preset) if demo else {}))

    def field(widget: Callable[..., Any], name: str, **options: Any) -> dict[str, Any]:
        return {name: draft.option(widget, _SETTINGS[name], getattr(base, name), **options)}

    values = field(left.radio, "paths", horizontal=True) | field(left.checkbox, "seen_labels_only")
    with right:
        encoder = _encoder(draft, base, earlier)
        device, processes = devices.choose(draft)
    with st.expander("Advanced"):
        cells = (cell for _ in itertools.count() for cell in st.columns(4, vertical_alignment="bottom"))
        values |= {name: _number(draft, next(cells), name, base) for name in _NUMBERS}
        prefix = draft.option(
            next(cells).text_input, _SETTINGS["prefix"], "", placeholder="The encoder's own"
        )
        draft.field(
            next(cells).selectbox,
            messages.TITLES["from_run"],
            "from_run",
            None,
            options=list(_starting_points(draft)),
            index=None,
            placeholder="None",
            help="Labels that both runs have begin with the weights they had there.",
        )
        values |= field(st.checkbox, "merge_tokens") | {"prefix": prefix or None}
        st.markdown(
            "**Ablations**",
            help="Leave parts of the model out. For no contrastive loss, set its weight to 0.",
        )
        for column, name in zip(st.columns(len(_CHOICES)), _CHOICES, strict=True):
            values |= field(column.selectbox, name)
        row = st.container(horizontal=True, gap="medium")
        for name in _SWITCHES:
            values |= field(row.checkbox, name)
    return Settings(preset=preset, encoder=encoder, device=device, **values), processes


def _number(draft: Draft, place: Container, name: str, base: Settings) -> float | None:
    default, declared = getattr(base, name), _SETTINGS[name]
    usual = HELD_OUT_SHARE if default is None else default
    style: dict[str, Any] = (
        {"step": 1} if declared.type is int else {"step": usual / 2 or 0.25, "format": "%g"}
    )
    if default is None or name in ("learning_rate", "max_length"):  # which go by the encoder
        default, style = None, style | {"value": None, "placeholder": "Automatic"}
    return draft.option(place.number_input, declared, default, **style)


def _encoder(draft: Draft, base: Settings, earlier: Run | None) -> str:
    if earlier:
        st.text_input(_SETTINGS["encoder"].about.title, f"That of {earlier.name}", disabled=True)
        return earlier.manifest.settings.encoder
    return encoder_choice.choose(draft, base.encoder)
