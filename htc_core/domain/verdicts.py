"""What a person has said about a word or phrase."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import regex

VerdictKind = Literal["for", "against", "ignore"]

# In scripts without spaces a word may begin and end anywhere.
_LETTER = r"[\w--[_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"


class Verdict(NamedTuple):
    phrase: str
    kind: VerdictKind
    label: tuple[str, ...] = ()  # holds for its descendants too; none for a phrase that all labels ignore

    def __str__(self) -> str:
        return self.sentence(" › ".join)

    def sentence(self, name: Callable[[tuple[str, ...]], str]) -> str:
        """With its label as `name` writes it, such as a tree's `names.short`."""
        said = {"for": "speaks for", "against": "speaks against", "ignore": "is ignored for"}[self.kind]
        return f"{self.phrase!r} {said} {name(self.label) if self.label else 'all labels'}"

    def to_json(self) -> dict[str, Any]:
        return {"phrase": self.phrase, "verdict": self.kind, "label": list(self.label)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Verdict":
        return cls(stored["phrase"], stored["verdict"], tuple(stored["label"]))


@lru_cache(maxsize=4096)
def finder(*phrases: str) -> "regex.Pattern[str]":
    """Finds any of them as whole words, whatever the case and spacing."""
    spelled = (r"\s+".join(map(regex.escape, p.split())) for p in sorted(phrases, key=len, reverse=True))
    return regex.compile(rf"(?<!{_LETTER})(?:{'|'.join(spelled)})(?!{_LETTER})", regex.V1 | regex.IGNORECASE)


def as_example(text: str, labels: Iterable[tuple[str, ...]], verdicts: Iterable[Verdict]) -> str:
    """Without the phrases that its labels must not learn."""
    barred = [
        verdict.phrase
        for verdict in verdicts
        if verdict.kind != "for" and any(path[: len(verdict.label)] == verdict.label for path in labels)
    ]
    return " ".join(filter(None, map(str.strip, finder(*barred).split(text)))) if barred else text
