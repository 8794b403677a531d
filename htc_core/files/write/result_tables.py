"""Predictions beside the rows that they came from, as JSON Lines, CSV or xlsx."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from htc_core.domain.errors import UserError
from htc_core.domain.prediction import Prediction, Requirement, ScoredPath
from htc_core.domain.taxonomy import Taxonomy
from htc_core.files.source.table import Table
from htc_core.files.write.input_cells import amount_columns, csv_style, input_cells
from htc_core.files.write.spreadsheets import PLAIN_CSV, CsvStyle, Formatted, write_csv, write_xlsx
from htc_core.storage import atomic


class ResultRow(NamedTuple):
    columns: dict[str, Any]  # the input's, in its order
    prediction: Prediction
    formats: dict[str, str] | None = None  # a sheet's format for each date or number that JSON cannot spell
    style: CsvStyle = PLAIN_CSV  # the input's

    def to_json(self) -> dict[str, Any]:
        return self.prediction.to_json() | {"columns": self.columns}

    def to_stored(self) -> dict[str, Any]:
        """With what a later download as a table needs."""
        more = {"cell_formats": self.formats, "csv_style": self.style != PLAIN_CSV and self.style}
        return self.to_json() | {key: value for key, value in more.items() if value}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "ResultRow":
        style = CsvStyle(*stored.get("csv_style", ()))
        return cls(stored["columns"], Prediction.from_json(stored), stored.get("cell_formats"), style)

    def backed_off(self, required: Requirement) -> "ResultRow":
        return self._replace(prediction=self.prediction.backed_off(*required))


def join(table: Table, predictions: Iterable[Prediction]) -> Iterator[ResultRow]:
    amounts, style = amount_columns(table), csv_style(table)
    for cells, prediction in zip(table.rows(), predictions, strict=True):
        columns, formats = input_cells(table.columns, cells, amounts)
        yield ResultRow(columns, prediction, formats, style)


def result_cells(prediction: Prediction, taxonomy: Taxonomy, top: int = 0) -> dict[str, Any]:
    """The levels and the probability are those of the best path."""

    def spelled(paths: list[ScoredPath]) -> str:
        return "; ".join(" > ".join(entry.path) for entry in paths)

    best = prediction.labels[0] if prediction.paths else ()
    cells: dict[str, Any] = {"predicted_paths": spelled(prediction.paths)}
    cells |= {f"predicted_level_{n + 1}": best[n] if n < len(best) else "" for n in range(taxonomy.depth)}
    if taxonomy.codes:
        cells["predicted_code"] = "; ".join(
            dict.fromkeys(taxonomy.codes.get(p, "") for p in prediction.labels)
        )
    cells["probability"] = prediction.paths[0].probability if prediction.paths else None
    if prediction.keywords is not None:
        cells["keywords"] = ", ".join(prediction.keywords)
    cells["needs_review"] = prediction.needs_review
    if prediction.best_guess is not None:
        cells["best_guess"] = spelled(prediction.best_guess)
    cells |= {"out_of_scope": prediction.out_of_scope, "familiarity": prediction.familiarity}
    cells["source"] = prediction.source
    listed = dict(enumerate(prediction.candidates or (), 1))
    for rank in range(1, top + 1):
        path, code, probability = listed.get(rank, ((), None, None))
        name = f"candidate_{rank}"
        coded = {f"{name}_code": code} if taxonomy.codes else {}
        cells |= {name: " > ".join(path), **coded, f"{name}_probability": probability}
    return cells


def grid(rows: Iterable[ResultRow], taxonomy: Taxonomy, top: int = 0) -> Iterator[list[Any]]:
    """A header, then the rows. An input column keeps its name, and a result's gives way."""
    for number, (columns, prediction, formats, _) in enumerate(rows):
        results = result_cells(prediction, taxonomy, top)
        if number == 0:
            header = list(columns)
            for name in results:
                while name in header:
                    name += "_new"
                header.append(name)
            yield header
        restored = {name: Formatted(columns[name], found) for name, found in (formats or {}).items()}
        yield [*(columns | restored).values(), *results.values()]


def write_rows(rows: Iterable[ResultRow], taxonomy: Taxonomy, out: Path, top: int = 0) -> None:
    """The ending decides: .csv, .tsv, .xlsx, or else JSON Lines. A table has room for `top` candidates."""
    first = list(islice(rows := iter(rows), 1))
    rows, style = chain(first, rows), first[0].style if first else PLAIN_CSV
    write_table(out, grid(rows, taxonomy, top), (row.to_json() for row in rows), style)


def write_table(
    out: Path, cells: Iterable[list[Any]], lines: Iterable[dict[str, Any]], style: CsvStyle = PLAIN_CSV
) -> None:
    """Whichever of `cells` and `lines` suits the file's ending."""
    ending = out.suffix.lower()
    if ending in (".xls", ".ods", ".parquet", ".gz"):
        raise UserError(f"{out.name} cannot be written as {ending}. End its name in .csv, .xlsx or .jsonl.")
    if ending not in (".csv", ".tsv", ".xlsx"):
        atomic.write_lines(out, lines)
        return
    with atomic.replacing(out) as temporary:
        if ending == ".xlsx":
            write_xlsx(cells, temporary)
        else:
            write_csv(cells, temporary, style._replace(separator="\t") if ending == ".tsv" else style)
