"""What is worth knowing about a data set before training on it."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from htc_core.datasets.near_copies import has_copy
from htc_core.domain.documents import Dataset, label_counts, text_key
from htc_core.domain.errors import count, some
from htc_core.domain.messages import for_terminal, setting
from htc_core.domain.settings import MULTILINGUAL_ENCODER, Settings
from htc_core.domain.taxonomy import LabelPath, show_path
from htc_core.encoders.published import with_declared_length
from htc_core.encoders.token_coverage import Coverage, measure_coverage

FEWEST_EXAMPLES = 5  # under this, a label is seldom learned
UNREADABLE_SHARE = 0.05
CUT_OFF_SHARE = 0.25


@dataclass(frozen=True)
class Check:
    data: Dataset
    counts: Counter[LabelPath]
    warnings: list[str]
    notes: list[str]  # facts that call for no action
    coverage: Coverage | None  # None where the encoder's tokenizer could not be had

    @property
    def unreadable(self) -> bool:
        return self.coverage is not None and self.coverage.unknown_share > UNREADABLE_SHARE

    def to_json(self) -> dict[str, Any]:
        tree = self.data.taxonomy
        labels = [
            {
                "path": list(path),
                "documents": self.counts[path],
                "code": tree.codes.get(path),
                "description": tree.descriptions.get(path),
                "synonyms": list(tree.synonyms.get(path, ())),
            }
            for path in tree
        ]
        return {
            "documents": len(self.data.documents),
            "labels": labels,
            "warnings": [*map(for_terminal, self.warnings)],
            "reading": self.data.reading,
            "notes": self.notes,
            "choices": [choice._asdict() for choice in self.data.choices],
            "doubts": [doubt.to_json() for doubt in self.data.doubts],
        }


def check_data(data: Dataset, dev: Dataset | None, test: Dataset | None, settings: Settings) -> Check:
    counts = label_counts(data.documents)
    others = [other for other in (dev, test) if other]
    warnings = [warning for dataset in (data, *others) for warning in dataset.warnings]
    warnings += _rare_labels(data, counts) + _look_alikes(data) + _duplicates(data)
    for other in others:
        effect = f"so they are left out of {'dev' if other is dev else 'test'}"
        warnings += _leaks(other, data, effect) + _unreachable(other, data, counts, settings)
    if dev and test:
        warnings += _leaks(test, dev, "which flatters the scores unless dev has other texts")

    if not data.documents:
        return Check(data, counts, warnings, [], None)
    notes = []
    if unused := [path for path in data.taxonomy if not counts[path]]:
        fate = (
            "They are never predicted" if settings.keeps_to_seen else "They are known by their wording alone"
        )
        notes.append(f"No document has {count(len(unused), 'label')} of the taxonomy. {fate}.")
    coverage = measure_coverage([document.text for document in data.documents], settings)
    if coverage is None:
        notes.append(f"The tokenizer of {settings.encoder} is not at hand, so text lengths were not checked.")
        return Check(data, counts, warnings, notes, None)
    texts, tokens = coverage.cut_off(with_declared_length(settings, settings.encoder).max_length)
    cut = f"The encoder cuts off {texts:.0%} of the texts, and {tokens:.0%} of all tokens."
    if tokens > CUT_OFF_SHARE:
        rest = "The keywords still come from the whole text. " if settings.votes else ""
        warnings.append(f"{cut} {rest}A higher {setting('max_length')} reads more, and takes longer.")
    else:
        notes.append(cut if texts else "The encoder reads every text whole.")
    return Check(data, counts, warnings + _unreadable(coverage, settings), notes, coverage)


def with_coverage(check: Check, texts: list[str], settings: Settings) -> Check:
    """Where there are no documents, other `texts` must show what the encoder can read."""
    if check.data.documents or not (coverage := measure_coverage(texts, settings)):
        return check
    return replace(check, warnings=check.warnings + _unreadable(coverage, settings), coverage=coverage)


def _unreadable(coverage: Coverage, settings: Settings) -> list[str]:
    if coverage.unknown_share <= UNREADABLE_SHARE:
        return []
    other_one = "" if settings.encoder == MULTILINGUAL_ENCODER else f", such as {MULTILINGUAL_ENCODER}"
    return [
        f"{settings.encoder} cannot read {coverage.unknown_share:.0%} of the characters. "
        f"Set {setting('encoder')} to one for this language, or to a multilingual one{other_one}."
    ]


def _rare_labels(data: Dataset, counts: Counter[LabelPath]) -> list[str]:
    ends = sorted({path for document in data.documents for path in document.labels})
    name, warnings = data.taxonomy.names.short, []
    if len(ends) == 1:
        warnings.append(f"Every document has the label {name(ends[0])}, so there is nothing to tell apart.")
    if single := [name(path) for path in ends if counts[path] == 1]:
        warnings.append(
            f"{count(len(single), 'label')} with one example, which goes into training: {some(single)}."
        )
    if rare := [name(path) for path in ends if 1 < counts[path] < FEWEST_EXAMPLES]:
        warnings.append(
            f"{count(len(rare), 'label')} with under {FEWEST_EXAMPLES} examples, too few to learn well: "
            f"{some(rare)}."
        )
    return warnings


def _look_alikes(data: Dataset) -> list[str]:
    """Siblings that differ only in a closing mark or in the form of their letters. They may yet be two."""
    groups: dict[LabelPath, list[str]] = {}
    for path in data.taxonomy:
        name = text_key(unicodedata.normalize("NFKC", path[-1])).rstrip(".,;:!。")
        groups.setdefault((*path[:-1], name), []).append(show_path(path))
    alike = [" and ".join(map(repr, names)) for names in groups.values() if len(names) > 1]
    if not alike or data.options.keep_spellings:
        return []
    return [f"{data.name}: these labels look alike, and are kept apart: {some(alike)}. Mend any slip."]


def _duplicates(data: Dataset) -> list[str]:
    groups: dict[str, list[int]] = {}
    for index, document in enumerate(data.documents):
        groups.setdefault(text_key(document.text), []).append(index)
    same: list[str] = []
    conflicting: list[str] = []
    for group in groups.values():
        if len(group) > 1:
            agree = len({frozenset(data.documents[index].labels) for index in group}) == 1
            rows = [_row(data, index) for index in group[:3]]
            (same if agree else conflicting).append(" = ".join(map(str, rows)))
    found = (
        ("the same labels", same, "Each stays in one split"),
        ("different labels", conflicting, "Check them"),
    )
    return [
        f"{data.name}: {count(len(rows), 'duplicate text')} with {kind}: row {some(rows)}. {advice}."
        for kind, rows, advice in found
        if rows
    ]


def _leaks(held_out: Dataset, seen: Dataset, effect: str) -> list[str]:
    copied = has_copy([d.text for d in held_out.documents], [d.text for d in seen.documents])
    rows = [_row(held_out, index) for index, found in enumerate(copied) if found]
    if not rows:
        return []
    return [
        f"{held_out.name}: a leak of {count(len(rows), 'text')} from {seen.name}, {effect}: row {some(rows)}."
    ]


def _unreachable(
    held_out: Dataset, data: Dataset, counts: Counter[LabelPath], settings: Settings
) -> list[str]:
    reached = counts if settings.keeps_to_seen else data.taxonomy
    names = data.taxonomy.extended(held_out.taxonomy).names
    unseen = [names.short(path) for path in held_out.taxonomy if path not in reached]
    if not unseen:
        return []
    return [
        f"{held_out.name}: {count(len(unseen), 'label')} with no training example, always missed: "
        f"{some(unseen)}."
    ]


def _row(data: Dataset, index: int) -> int:
    return data.rows[index] if data.rows else index + 1
