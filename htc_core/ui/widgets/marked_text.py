"""A text as it was typed, with its kept words marked. assets/marked_text.js makes the words answer."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import groupby

import streamlit as st

from htc_core.explain.results import Mark
from htc_core.ui.shell import frame
from htc_core.ui.widgets.legend import Legend

_FRAME = (
    '<div class="htc-frame"><div class="htc-root"></div>'
    '<div class="htc-tip" role="tooltip" hidden></div></div>'
)
_HYPHENS = ("-", "‐", "/")


def _plain(text: str) -> str:
    return escape(text).replace("\r", "&#13;")  # a browser would turn a bare one into a line feed


@dataclass(frozen=True)
class MarkedText:
    text: str
    spans: Sequence[Sequence[int]]  # each word's start and end
    marks: Sequence[Mark]  # in text order; a word may have a second, weaker one
    legend: Legend
    window_end: int | None = None  # the character at which the encoder stops reading
    faint: Sequence[Mark] = ()  # the strongest words of labels that keep none
    dims_gaps: bool = False  # whether the model passes over what stands between the `spans`

    def _gap(self, start: int, end: int) -> str:
        gap = _plain(self.text[start:end])
        return f'<span class="htc-unread">{gap}</span>' if self.dims_gaps and gap.strip() else gap

    @cached_property
    def _keepers(self) -> dict[int, list[Mark]]:
        return {position: list(marks) for position, marks in groupby(self.marks, lambda mark: mark.position)}

    def _style(self, position: int) -> str:
        first, *others = self._keepers[position]
        second = "".join(f"; --second: {self.legend.colour(mark.label)}" for mark in others)
        return self.legend.style(first.label) + second

    def phrases(self) -> list[list[Mark]]:
        """Neighbours that look alike, with a space or a hyphen between them at most."""
        phrases: list[list[Mark]] = []
        for mark, *_ in self._keepers.values():
            if phrases and self._style((last := phrases[-1][-1]).position) == self._style(mark.position):
                gap = self.text[self.spans[last.position][1] : self.spans[mark.position][0]]
                if gap.strip(" ") in ("", *_HYPHENS):
                    phrases[-1].append(mark)
                    continue
            phrases.append([mark])
        return phrases

    def _attributes(self) -> dict[int, str]:
        """Of the words that have a tooltip."""

        def said(mark: Mark) -> str:
            return escape(f"for {self.legend.name(mark.label)}, score {mark.score:.2g}")

        faint = {
            mark.position: f' class="htc-faint" style="{self.legend.style(mark.label)}"'
            f' title="Too faint to be kept {said(mark)}"'
            for mark in self.faint
        }
        return faint | {
            position: f' title="Kept {", and ".join(map(said, marks))}"'
            for position, marks in self._keepers.items()
        }

    def html(self, pressed: Collection[int] = ()) -> str:
        attributes = self._attributes()
        opening, closing = {}, set()
        for phrase in self.phrases():
            shade = 16 + 34 * max(mark.score for mark in phrase) ** 0.5
            style = f"{self._style(phrase[0].position)}; --shade: {shade:.0f}%"
            opening[phrase[0].position] = f'<mark style="{style}">'
            closing.add(phrase[-1].position)
        limit = len(self.text) if self.window_end is None else self.window_end
        reads_on = self.spans and self.spans[-1][0] >= limit
        note = "The words below still count, as keywords." if reads_on else "The rest is unread."
        divider = f'<span class="htc-window-end" data-note="The encoder stops reading here. {note}"></span>'
        first: dict[str, int] = {}
        parts, done = [], 0
        for position, (start, end) in enumerate(self.spans):
            word = self.text[start:end]
            more = attributes.get(position, "")
            if position in pressed:
                more += ' aria-pressed="true"'
            same = first.setdefault(word.casefold(), position)
            parts += [
                self._gap(done, start),
                divider if done <= limit <= start else "",
                opening.get(position, ""),
                f'<span data-word="{position}" data-same="{same}" tabindex="-1"{more}>{_plain(word)}</span>',
                "</mark>" if position in closing else "",
            ]
            done = end
        rest = self._gap(done, len(self.text))
        if done <= limit < len(self.text):
            rest = f'{divider}<span class="htc-muted">{rest}</span>'
        return f'<div class="htc-passage" dir="auto">{"".join(parts)}{rest}</div>'

    def draw(
        self, key: str, pressed: Collection[int], changed: Callable[[tuple[int, ...], str], None]
    ) -> None:
        """A click switches a word wherever it stands.

        `changed` is given all that are then on, and the phrase just switched on or selected, if any.
        """

        def report() -> None:
            news = st.session_state[key]["pressed"]
            spans = [
                (a, b) for a, b in self.spans[slice(*news["phrase"])] if any(map(str.isalnum, self.text[a:b]))
            ]
            changed(tuple(sorted(news["words"])), self.text[spans[0][0] : spans[-1][1]] if spans else "")

        frame.component("marked_text", _FRAME)(
            data=frame.packed(html=self.html(), pressed=list(pressed)), key=key, on_pressed_change=report
        )
