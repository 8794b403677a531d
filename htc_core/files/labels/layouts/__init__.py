"""The ways in which a row's label cells can spell its paths.

A layout's module is named as `--layout` names it, and has `WORDS`, `candidates(cells)` and
`parse(layout, row, cells)`.
"""

from dataclasses import astuple, replace

from htc_core.domain.read_options import LayoutKind, ReadOptions, word_for_separator
from htc_core.domain.taxonomy import LabelPath, deepest, show_path
from htc_core.files import limits
from htc_core.files.choices import SAMPLE_LINES, Choices, Grade, Guess
from htc_core.files.labels.cells import LabelError
from htc_core.files.labels.label_table import LabelRow, LabelTable, Layout
from htc_core.files.labels.name_index import NameIndex
from htc_core.files.labels.separators import ARROWS, LIST_SEPARATORS, OTHER_PATH_SEPARATORS
from htc_core.files.plugins import modules_of

_MATCHED_ROWS = 2000


def parse(layout: Layout, row: LabelRow, cells: LabelTable) -> list[LabelPath]:
    """One row's paths."""
    paths = [path for path in modules_of(__name__)[layout.kind].parse(layout, row, cells) if path]
    for path in paths:
        if len(path) > limits.DEPTH or max(map(len, path)) > limits.NAME_CHARACTERS:
            raise TooLarge(path)
    return deepest(paths) if len(paths) > 1 else paths


class TooLarge(LabelError):
    def __init__(self, path: LabelPath) -> None:
        self.path = path


def describe(layout: Layout) -> str:
    words = modules_of(__name__)[layout.kind].WORDS
    if layout.kind == "paths" and layout.path_separator:
        words = f"paths with {layout.path_separator!r} between the names"
    if layout.list_separator:
        words += f", several in a cell with {word_for_separator(layout.list_separator)!r} between them"
    return words


def choose_layout(cells: LabelTable, remembered: ReadOptions, choices: Choices) -> Layout:
    found = [one for module in modules_of(__name__).values() for one in module.candidates(cells)]
    found.sort(key=lambda candidate: (-candidate.grade, candidate.rank))
    if kind := cells.options.layout:
        found = [one for one in found if one.value.kind == kind] or [_asked_for(kind, cells)]
        found = [replace(one, grade=max(one.grade, Grade.FITS)) for one in found]
    earlier = (remembered.layout, remembered.path_separator or "", remembered.list_separator or "")
    again = next((one.value for one in found if astuple(one.value) == earlier), None)
    if again and remembered.label_columns == cells.columns:
        found.insert(0, again.candidate(Grade.PROVEN, "the run's own data was read so"))
    if cells.index:
        found = _best_match(found, cells, cells.index) or found

    def sample(layout: Layout) -> list[str]:
        rows = [row for row, _ in cells.rows.most_common(SAMPLE_LINES * 20)]
        return [" + ".join(map(show_path, parse(layout, row, cells))) for row in rows]

    described = [replace(one, words=describe(one.value)) for one in found]
    return choices.choose("What do the label cells hold?", described, sample)


def _asked_for(kind: LayoutKind, cells: LabelTable) -> Guess[Layout]:
    marks = cells.marks[0]
    layout = Layout(kind, marks.path if kind == "paths" else "", marks.labels)
    return layout.candidate(Grade.PROVEN, "that was asked for")


def _best_match(found: list[Guess[Layout]], cells: LabelTable, index: NameIndex) -> list[Guess[Layout]]:
    """Among the layouts that the options allow, the first under which most rows have only expected labels."""
    options = cells.options
    sample = [(row, times) for row, times in cells.rows.most_common(_MATCHED_ROWS) if any(row)]

    def matches(layout: Layout) -> int:
        total = 0
        for row, times in sample:
            try:
                total += times * all(map(index.expects, parse(layout, row, cells)))
            except LabelError:
                total += times * (layout.kind == "names")  # the name is known, and the row will be reported
        return total

    guess = best = found[0].value
    if (most := matches(guess)) < sum(times for _, times in sample):
        lists = ("", *LIST_SEPARATORS, " ") if options.list_separator is None else (options.list_separator,)
        paths = ("", *ARROWS, *OTHER_PATH_SEPARATORS) if options.path_separator is None else ()
        layouts = [one.value for one in found] + [Layout("names", "", mark) for mark in lists]
        layouts += [Layout("paths", mark, guess.list_separator) for mark in paths]
        allowed = [layout for layout in dict.fromkeys(layouts) if options.layout in (None, layout.kind)]
        best, most = max(zip(allowed, map(matches, allowed), strict=True), key=lambda pair: pair[1])
    return [best.candidate(Grade.PROVEN, "the labels are then those of the taxonomy")] if most else []
