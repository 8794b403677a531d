"""Labels with no hierarchy of their own."""

from htc_core.domain.taxonomy import LabelPath
from htc_core.files.choices import Grade, Guess
from htc_core.files.columns.known_names import is_tags_heading
from htc_core.files.labels.label_table import LabelRow, LabelTable, Layout, whole_path

WORDS = "flat labels, as a tree of depth one"


def candidates(cells: LabelTable) -> list[Guess[Layout]]:
    plain = "tags are seldom a path" if is_tags_heading(cells.columns[0]) else "the cells show no hierarchy"
    return [
        Layout("flat", "", marks.labels).candidate(Grade.FITS, marks.reason or plain, rank)
        for rank, marks in enumerate(cells.marks)
        if not marks.path
    ]


def parse(layout: Layout, row: LabelRow, cells: LabelTable) -> list[LabelPath]:
    return [(one,) if isinstance(one, str) else whole_path(one) for cell in row for one in layout.items(cell)]
