"""A collection's labels and its tree, as files."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from htc_core.collection import database
from htc_core.collection.state import OPEN, read_answers
from htc_core.collection.store import Store
from htc_core.collection.tree import StoredTree
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.files.our_output import EXPORT_COLUMNS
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


def lines(store: Store) -> Iterator[dict[str, Any]]:
    """Native JSON Lines, in the order of arrival."""
    with database.transaction(store.file) as db:
        tree, answers = StoredTree.read(db), read_answers(db)
        for row in db.execute("SELECT * FROM documents ORDER BY id"):
            answer, formats = answers.get(row["id"], OPEN), json.loads(row["formats"])
            paths = tree.paths_of(answer.labels)
            codes = [tree.taxonomy.codes.get(path) for path in paths]
            yield {
                "id": row["id"],
                "text": row["text"],
                "labels": [list(path) for path in paths],
                "codes": codes,
                "state": answer.outcome,
                "held_out": row["split"] == "test",
                "revision": answer.revision,
                "as_exported": f"{answer_digest(answer.outcome, paths)}-{codes_digest(codes)}-{tree.digest}",
                "columns": json.loads(row["columns"]),
            } | ({"cell_formats": formats} if formats else {})


def _grid(store: Store) -> Iterator[list[Any]]:
    """The user's columns keep their names, and ours give way."""
    rows = list(lines(store))
    theirs = list(dict.fromkeys(name for row in rows for name in row["columns"]))
    ours = list(EXPORT_COLUMNS)
    if any(all(row["columns"].get(name) == row["text"] for row in rows) for name in theirs):
        ours.remove("text")
    if not any(any(row["codes"]) for row in rows):
        ours.remove("codes")
    header = list(theirs)
    for name in ours:
        while name in header:
            name = f"collection_{name}"
        header.append(name)
    yield header
    for row in rows:
        cells = row["columns"]
        cells |= {name: Formatted(cells[name], found) for name, found in row.get("cell_formats", {}).items()}
        row["labels"] = _spelled(row["labels"])
        row["codes"] = "; ".join(code or "" for code in row["codes"])
        row["held_out"] = "yes" if row["held_out"] else ""
        yield [*map(cells.get, theirs), *map(row.get, ours)]


def _spelled(paths: list[list[str]]) -> str:
    """As JSON where a name holds one of the separators, or could itself be taken for JSON."""
    if any(mark in name for path in paths for name in path for mark in ">;["):
        return json.dumps(paths, ensure_ascii=False)
    return "; ".join(" > ".join(path) for path in paths)


def write_labels(store: Store, out: Path) -> None:
    write_table(out, _grid(store), lines(store))


def write_tree(taxonomy: Taxonomy, out: Path) -> None:
    """A row for each label, with a column for each level."""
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
    write_table(out, [header, *cells], (dict(zip(header, line, strict=True)) for line in cells))
