"""Prodigy's db-out. A row that was rejected or ignored is no example of its label."""

from typing import Any

from htc_core.files.labels.cells import Several
from htc_core.files.source.table import Table, cell_text

_ANSWERS = {"accept", "reject", "ignore"}


def recognises(table: Table) -> bool:
    if "answer" not in table.columns or {"label", "accept"}.isdisjoint(table.columns):
        return False
    answers = set(map(cell_text, table.sample["answer"])) - {""}
    return bool(answers) and answers <= _ANSWERS


def unpack(table: Table) -> Table:
    result = table.emptied(f"{table.format} from Prodigy, where a rejected or ignored row has no label")
    result.classes = ["label"]
    return result.add_records((number, _unpacked(task)) for number, task in table.records())


def _unpacked(task: dict[str, Any]) -> dict[str, Any]:
    """The options that were ticked, or else the label that was put to the annotator."""
    ticked = task.get("accept")
    label = task.get("label") if ticked in (None, "") else ticked
    if isinstance(label, list):
        options = task["options"] if isinstance(task.get("options"), list) else []
        names = {cell_text(one.get("id")): one.get("text") for one in options if isinstance(one, dict)}
        label = Several(names.get(key) or key if key.isdigit() else key for key in map(cell_text, label))
    rest = {key: cell for key, cell in task.items() if key not in ("accept", "options")}
    return rest | {"label": label if task["answer"] == "accept" else None}
