"""The choice of encoder, with what the stronger one gains and costs."""

import streamlit as st

from htc_core.domain.options import declarations
from htc_core.domain.settings import (
    DEFAULT_ENCODER,
    MULTILINGUAL_ENCODER,
    PAPER_ENCODER,
    STRONG_ENCODER,
    Settings,
)
from htc_core.ui.pages.train import devices
from htc_core.ui.uploads.draft import Draft

_OTHER = "other"
_ENCODERS = {
    DEFAULT_ENCODER: "English, fast: all-MiniLM-L6-v2",
    STRONG_ENCODER: "English, stronger: all-mpnet-base-v2",
    "sentence-transformers/all-MiniLM-L12-v2": "English, in between: all-MiniLM-L12-v2",
    MULTILINGUAL_ENCODER: "50 languages: paraphrase-multilingual-MiniLM-L12-v2",
    "FacebookAI/xlm-roberta-base": "100 languages, for a GPU: xlm-roberta-base",
    PAPER_ENCODER: "English, the paper's: bert-base-uncased",
    _OTHER: "Another name, or a local folder",
}
# From "Encoders" in docs/measurements.md.
_TRADE = (
    "With the quick preset on three data sets, the stronger encoder gained about 1 point of micro-F1 and 3 "
    "of macro-F1 over the fast one. On a CPU it took 5 times as long, and its download is 440 MB."
)


def choose(draft: Draft, default: str) -> str:
    encoder = draft.option(
        st.selectbox,
        declarations(Settings)["encoder"],
        default,
        options=list(_ENCODERS),
        format_func=_ENCODERS.get,
    )
    if encoder in (DEFAULT_ENCODER, STRONG_ENCODER):
        st.caption(_TRADE)
    if encoder == DEFAULT_ENCODER and _trains_on_a_gpu(draft):
        st.button(
            "You have a GPU: use the stronger encoder",
            key="stronger",
            icon=":material/bolt:",
            on_click=draft.setter(encoder=STRONG_ENCODER),
        )
    if encoder == _OTHER:
        encoder = draft.field(st.text_input, "Hugging Face name or folder", "other_encoder", "").strip()
        if not encoder:
            st.info("Enter the encoder's name or folder to go on.")
            st.stop()
    return encoder


def _trains_on_a_gpu(draft: Draft) -> bool:
    machine = devices.found(draft.workspace)
    return bool(machine and machine.devices and machine.device(draft.get("device", "auto")).name != "cpu")
