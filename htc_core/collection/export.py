"""A collection's labels and its tree, as files."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from htc_core.collection import database
from htc_core.collection.state import OPEN, read_answers
from htc_core.collection.store import Store
from htc_core.collection.tree import StoredTree
from htc_core.domain.prediction import AnswerSource
from htc_core.domain.taxonomy import LabelPath
from htc_core.files.our_output import EXPORT_COLUMNS, FILL_COLUMNS
from htc_core.files.write.result_tables import write_table
from htc_core.files.write.spreadsheets import Formatted


def answer_digest(outcome: str, paths: Iterable[LabelPath]) -> str:
    """Goes out with each row, so that one which comes back shows whether its answer was edited.

    It begins with a letter, or a spreadsheet might take it for a number.
    """
    return "x" + hashlib.sha256(json.dumps([outcome, sorted(paths)]).encode()).hexdigest()[:8]


def codes_digest(codes: Iterable[str | None]) -> str:
    """It outlasts a spreadsheet that drops a code's zeros, as in 01.10."""
    numbers = [repr(float(code)) if re.fullmatch(r"\d+(\.\d+)?", code) else code for code in codes if code]
    return hashlib.sha256(json.dumps(numbers).encode()).hexdigest()[:4]


class Filled(NamedTuple):
    """What the final file says of a text that has no person's answer of its own."""

    source: AnswerSource
    paths: tuple[LabelPath, ...] = ()
    probability: float | None = None
    needs_review: bool = False
    best_guess: tuple[LabelPath, ...] = ()


def lines(store: Store, filled: Mapping[int, Filled] | None = None) -> Iterator[dict[str, Any]]:
    """Native JSON Lines, in the order of arrival. With `filled`, they are those of the final file."""
    with database.transaction(store.file) as db:
        tree, answers = StoredTree.read(db), read_answers(db)
        rows = db.execute("SELECT * FROM documents ORDER BY id").fetchall()
    for row in rows:
        answer, formats = answers.get(row["id"], OPEN), json.loads(row["formats"])
        given, mark = Filled("person", tree.paths_of(answer.labels)), ""
        outcome = answer.outcome
        if filled is not None and outcome in ("open", "skipped"):
            given = filled.get(row["id"], Filled("model", needs_review=True))
            outcome, mark = "labelled" if given.paths else "open", f"-{given.source}"
        codes = [tree.taxonomy.codes.get(path) for path in given.paths]
        digests = f"{answer_digest(outcome, given.paths)}-{codes_digest(codes)}-{tree.digest}"
        final = {
            "source": given.source,
            "probability": given.probability,
            "needs_review": given.needs_review,
            "best_guess": [list(path) for path in given.best_guess],
        }
        yield {
            "id": row["id"],
            "text": row["text"],
            "labels": [list(path) for path in given.paths],
            "codes": codes,
            **({} if filled is None else final),
            "state": answer.outcome,
            "held_out": row["split"] == "test",
            "revision": answer.revision,
            "as_exported": digests + mark,
            "columns": json.loads(row["columns"]),
        } | ({"cell_formats": formats} if formats else {})


class UserColumns:
    """The columns that some lines came with. They keep their names, and ours give way."""

    def __init__(self, rows: Sequence[dict[str, Any]]) -> None:
        self.names = list(dict.fromkeys(name for row in rows for name in row["columns"]))
        self.text_column = next(
            (name for name in self.names if all(row["columns"].get(name) == row["text"] for row in rows)),
            None,
        )

    def heading(self, ours: str) -> str:
        while ours in self.names:
            ours = f"collection_{ours}"
        return ours

    def cells(self, row: dict[str, Any]) -> list[Any]:
        cells, formats = row["columns"], row.get("cell_formats", {})
        return [
            Formatted(cells[name], formats[name]) if name in formats else cells.get(name)
            for name in self.names
        ]


def _grid(store: Store, filled: Mapping[int, Filled] | None) -> Iterator[list[Any]]:
    theirs, ours = UserColumns(rows := list(lines(store, filled))), list(EXPORT_COLUMNS)
    if filled is not None:
        ours[ours.index("state") : ours.index("state")] = FILL_COLUMNS
    if theirs.text_column:
        ours.remove("text")
    if not (taxonomy := store.tree().taxonomy).codes:
        ours.remove("codes")
    yield [*theirs.names, *map(theirs.heading, ours)]
    for row in rows:
        row["labels"] = _spelled(row["labels"])
        row["codes"] = "; ".join(code or "" for code in row["codes"])
        row["best_guess"] = taxonomy.names.listed(map(tuple, row.get("best_guess", ())))
        row["held_out"] = "yes" if row["held_out"] else ""
        yield [*theirs.cells(row), *map(row.get, ours)]


def _spelled(paths: list[list[str]]) -> str:
    """As JSON where a name holds one of the separators, or could itself be taken for JSON."""
    if any(mark in name for path in paths for name in path for mark in ">;["):
        return json.dumps(paths, ensure_ascii=False)
    return "; ".join(" > ".join(path) for path in paths)


def write_labels(store: Store, out: Path, filled: Mapping[int, Filled] | None = None) -> None:
    write_table(out, _grid(store, filled), lines(store, filled), store.csv_style())


def write_tree(store: Store, out: Path) -> None:
    """A row for each label, with a column for each level."""
    taxonomy = store.state().taxonomy
    facts = {"code": taxonomy.codes, "description": taxonomy.descriptions}
    facts["synonyms"] = {path: " | ".join(names) for path, names in taxonomy.synonyms.items()}
    facts = {name: values for name, values in facts.items() if values}

    def row(path: LabelPath) -> list[str]:
        return [
            *path,
            *[""] * (taxonomy.depth - len(path)),
            *(given.get(path, "") for given in facts.values()),
        ]

    header = [*(f"level_{level + 1}" for level in range(taxonomy.depth)), *facts]
    cells = list(map(row, taxonomy))
    records = (dict(zip(header, line, strict=True)) for line in cells)
    write_table(out, [header, *cells], records, store.csv_style())
