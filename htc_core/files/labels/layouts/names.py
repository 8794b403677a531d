"""Names or codes that a taxonomy places."""

from htc_core.domain.messages import argument
from htc_core.domain.taxonomy import LabelPath
from htc_core.files.choices import Guess
from htc_core.files.labels.cells import LabelError
from htc_core.files.labels.label_table import LabelRow, LabelTable, Layout, whole_path

WORDS = "names or codes, looked up in the taxonomy"


def candidates(cells: LabelTable) -> list[Guess[Layout]]:
    """The cells alone never show it. It is tried wherever there is a taxonomy."""
    return []


def parse(layout: Layout, row: LabelRow, cells: LabelTable) -> list[LabelPath]:
    if cells.index is None:
        raise LabelError(f"the layout 'names' needs a taxonomy file. Give one with {argument('taxonomy')}.")
    items = [item for cell in row for item in layout.items(cell)]
    paths = [whole_path(item) for item in items if not isinstance(item, str)]
    return paths + cells.index.resolve([item for item in items if isinstance(item, str)])
