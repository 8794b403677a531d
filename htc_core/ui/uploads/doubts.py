"""Where a file can be read in several ways: a question, with a preview of each answer."""

from collections.abc import Sequence

import streamlit as st

from htc_core.domain.doubts import Doubt
from htc_core.ui.uploads.draft import Draft
from htc_core.ui.widgets.text import literal


def ask(draft: Draft, doubts: Sequence[Doubt]) -> None:
    for number, doubt in enumerate(doubts):
        with st.container(border=True):
            st.markdown(f":orange[:material/help:] **{literal(doubt.question)}**")
            way = "in the first way for now" if len(doubt.answers) > 1 else "like this"
            check = "" if len(doubt.answers) > 1 else " Confirm that, or change how the file is read."
            st.caption(literal(f"{doubt.file} is read {way}, as {doubt.reason}.{check}"))
            columns = st.columns(max(2, len(doubt.answers)), gap="medium")
            for place, (column, answer) in enumerate(zip(columns, doubt.answers, strict=False)):
                values = {k: list(v) if isinstance(v, tuple) else v for k, v in answer.options.items()}
                column.button(
                    literal(
                        answer.words[0].upper() + answer.words[1:] if " " in answer.words else answer.words
                    ),
                    key=f"answer_{number}_{place}",
                    type="secondary" if place else "primary",
                    on_click=draft.setter(**values),
                    width="stretch",
                )
                column.code("\n".join(answer.preview), language=None)


def unasked(warnings: Sequence[str], doubts: Sequence[Doubt]) -> list[str]:
    """The warnings that are not on the page as questions."""
    asked = set(map(str, doubts))
    return [warning for warning in warnings if warning not in asked]
