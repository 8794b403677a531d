"""A batch of texts as a spreadsheet, for colleagues to fill in."""

from collections.abc import Sequence
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from htc_core.collection import export
from htc_core.collection.store import Store
from htc_core.collection.tree import FITS_NONE
from htc_core.domain.taxonomy import Taxonomy
from htc_core.files.write.result_tables import write_table
from htc_core.files.write.spreadsheets import write_xlsx
from htc_core.storage import atomic

CHOSEN = "chosen"  # ends `as_sent` where the text was picked by the model's answer
_TEXT_WIDTH, _LABEL_WIDTH, _OWN_WIDTH, _NARROW = 48, 34, 14, 8


def candidate_marks(taxonomy: Taxonomy, candidates: int) -> list[str]:
    """What picks each candidate: its number, or a letter where such a number is a full code."""
    numbers = [str(rank) for rank in range(1, candidates + 1)]
    taken = {taxonomy.codes.get(path, path[-1]) for path in taxonomy if not taxonomy.children(path)}
    return numbers if taken.isdisjoint(numbers) else list(ascii_lowercase[:candidates])


def write_sheet(store: Store, batch: Sequence[dict[str, Any]], out: Path) -> None:
    """`batch` has the lines of `collection next`. The file's ending decides its format."""
    tree, wanted = store.tree(), {row["id"] for row in batch}
    stored = {line["id"]: line for line in export.lines(store) if line["id"] in wanted}
    names, theirs = tree.taxonomy.names, export.UserColumns([*stored.values()])
    offered = [[entry["path"] for entry in row["candidates"]] or row.get("successors", []) for row in batch]
    marks = candidate_marks(tree.taxonomy, max(map(len, offered), default=0))
    before = ["id"] if theirs.text_column else ["id", "text"]
    after = ["present_answer"] if any(row["labels"] for row in batch) else []
    after += ["answer", *(f"candidate_{mark}" for mark in marks), "as_sent"]
    grid = [[*map(theirs.heading, before), *theirs.names, *map(theirs.heading, after)]]
    for row, paths in zip(batch, offered, strict=True):
        cells = row | {
            f"candidate_{mark}": names.short(tuple(p)) for mark, p in zip(marks, paths, strict=False)
        }
        cells["present_answer"] = names.listed(map(tuple, row["labels"]))
        cells["as_sent"] = f"{row['as_exported']}-{tree.digest}" + (f"-{CHOSEN}" if row.get("chosen") else "")
        grid.append([*map(cells.get, before), *theirs.cells(stored[row["id"]]), *map(cells.get, after)])
    if out.suffix.lower() != ".xlsx":
        write_table(out, grid, batch, store.csv_style())
        return
    header, choices = grid[0], [FITS_NONE, *sorted(map(names.short, tree.taxonomy))]
    text, answer = (
        header.index(theirs.text_column or theirs.heading("text")),
        header.index(theirs.heading("answer")),
    )

    def lay_out(workbook: Any, sheet: Any) -> None:
        sheet.set_column(0, 0, _NARROW)
        sheet.set_column(1, len(header) - 1, _OWN_WIDTH)
        sheet.set_column(len(header) - len(after), len(header) - 2, _LABEL_WIDTH)
        sheet.set_column(text, text, _TEXT_WIDTH)
        as_text = workbook.add_format(
            {"num_format": "@", "bg_color": "#FFF8DC"}
        )  # so that 01.10 stays as typed
        sheet.set_column(answer, answer, _LABEL_WIDTH, as_text)
        sheet.autofilter(0, 0, len(batch), len(header) - 1)
        listed = workbook.add_worksheet("labels")
        for number, choice in enumerate(choices):
            listed.write_string(number, 0, choice)
        listed.hide()
        pick = f"{marks[0]} to {marks[-1]} for a candidate, " if marks else ""
        drop_down = {
            "validate": "list",
            "source": f"=labels!$A$1:$A${len(choices)}",
            "show_error": False,
            "input_message": f"Type {pick}a code or a name, or choose from the list. Put ; between several.",
        }
        sheet.data_validation(1, answer, max(1, len(batch)), answer, drop_down)

    with atomic.replacing(out) as temporary:
        write_xlsx(grid, temporary, lay_out)
