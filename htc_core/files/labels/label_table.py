"""What the layouts share: a file's label cells, and a way to read them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from htc_core.domain.errors import clipped
from htc_core.domain.read_options import LayoutKind, ReadOptions
from htc_core.domain.taxonomy import LabelPath
from htc_core.files.choices import Grade, Guess
from htc_core.files.labels.cells import LabelCell, LabelError
from htc_core.files.labels.name_index import NameIndex
from htc_core.files.labels.separators import Separators, guess_marks, split_list

LabelRow = tuple[LabelCell, ...]


@dataclass(frozen=True)
class Layout:
    kind: LayoutKind
    path_separator: str = ""
    list_separator: str = ""

    @property
    def options(self) -> dict[str, Any]:
        return {
            "layout": self.kind,
            "path_separator": self.path_separator,
            "list_separator": self.list_separator,
        }

    def candidate(self, grade: Grade, reason: str, rank: int = 0) -> Guess["Layout"]:
        """Its words are filled in where it is chosen among others."""
        return Guess(self, grade, "", reason, self.options, rank)

    def items(self, cell: LabelCell) -> list[str | LabelPath]:
        """A cell's labels."""
        items: Sequence[str | LabelPath] = [cell] if isinstance(cell, str) else cell
        if isinstance(cell, str) and self.list_separator:
            items = [piece.strip() for piece in split_list(cell, self.list_separator, self.path_separator)]
        return [item for item in items if not isinstance(item, str) or item.strip()]

    def split(self, text: str) -> LabelPath:
        if not self.path_separator:
            return (text,)
        text = text.replace("\xa0", " ").removeprefix(self.path_separator)
        # A cell such as "Billing >" lost the separator's last space when it was trimmed.
        padded = f"{text} " if self.path_separator.endswith(" ") else text
        return tuple(name.strip() for name in padded.split(self.path_separator))


@dataclass(frozen=True)
class LabelTable:
    rows: Counter[LabelRow]  # each distinct row of label cells, with how often it occurs
    columns: tuple[str, ...]
    options: ReadOptions
    index: NameIndex | None  # the labels to expect, if any
    are_sets: bool = False  # whether the format shows that no list is a path

    @cached_property
    def lists(self) -> list[list[str]]:
        """The names in each cell that is a list."""
        cells = (cell for row in self.rows for cell in row if not isinstance(cell, str))
        return [[item for item in cell if isinstance(item, str)] for cell in cells]

    @cached_property
    def text_rows(self) -> list[list[str]]:
        return [[cell for cell in row if isinstance(cell, str)] for row in self.rows]

    @cached_property
    def marks(self) -> list[Separators]:
        """The likeliest separators, and then any close rivals."""
        texts: Counter[str] = Counter()
        for row, times in self.rows.items():
            for item in (item for cell in row for item in ([cell] if isinstance(cell, str) else cell)):
                if isinstance(item, str) and item.strip():
                    texts[item.replace("\xa0", " ")] += times
        return guess_marks(texts, self.text_rows, self.columns, self.options, listed=bool(self.lists))


def without_empty_end(names: Iterable[str]) -> list[str]:
    path = list(names)
    while path and not path[-1].strip():
        path.pop()
    return path


def whole_path(names: Iterable[str], columns: tuple[str, ...] = ()) -> LabelPath:
    """An empty name before a filled one is a gap."""
    path = without_empty_end(names)
    for level, name in enumerate(path):
        if not name.strip():
            where = clipped(columns[level]) if columns else f"level {level + 1} of the path"
            raise LabelError(
                f"{where} is empty, but a deeper level is filled. Fill it in, or clear the rest."
            )
    return tuple(path)
