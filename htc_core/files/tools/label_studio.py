"""Label Studio's full JSON export. Each of its Choices and Taxonomy controls becomes a column."""

from collections.abc import Iterator
from typing import Any

from htc_core.domain.errors import UserError, count, some
from htc_core.files.labels.cells import Several
from htc_core.files.source.table import Table

_KEYS = ("annotations", "completions")  # the second is that of older releases
_TASK_FIELDS = ("predictions", "drafts", "meta", "file_upload", "comment_authors")


def recognises(table: Table) -> bool:
    cells = (cell for key in _KEYS if key in table.columns for cell in table.sample[key])
    return any(isinstance(one, dict) and "result" in one for c in cells if isinstance(c, list) for one in c)


def unpack(table: Table) -> Table:
    result, disputed = table.emptied(f"{table.format} from Label Studio"), []

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, task in table.records():
            try:
                answers = _answers(task)
            except (TypeError, AttributeError, KeyError):
                raise UserError(
                    f"{table.name}, row {number}: this is not a Label Studio annotation. Export it again."
                ) from None
            if any(_as_sets(answer) != _as_sets(answers[-1]) for answer in answers):
                disputed.append(number)
            labels = answers[-1] if answers else {}
            result.classes += [name for name in labels if name not in result.classes]
            fields = {key: cell for key, cell in task.items() if key not in _KEYS + _TASK_FIELDS}
            yield number, fields | labels

    result.add_records(records())
    if not result.classes:
        raise UserError(
            f"{table.name} has no Choices or Taxonomy annotation. Spans and ratings are not labels of a text."
        )
    if disputed:
        result.warnings.append(
            f"{table.name}: annotators differ on {count(len(disputed), 'task')}, and the last annotation "
            f"was taken: row {some(disputed)}."
        )
    return result


def _as_sets(answer: dict[str, Several]) -> dict[str, set[str]]:
    return {name: set(map(str, labels)) for name, labels in answer.items()}


def _answers(task: dict[str, Any]) -> list[dict[str, Several]]:
    """Of the annotations that count: those marked as ground truth, or else all that were not skipped."""
    annotations = [one for key in _KEYS for one in task.get(key) or ()]
    done = [one for one in annotations if not (one.get("was_cancelled") or one.get("skipped"))]
    answers = []
    for annotation in [one for one in done if one.get("ground_truth")] or done:
        answer: dict[str, Several] = {}
        for control in annotation["result"]:
            value = control.get("value", {})
            if (labels := value.get("taxonomy") or value.get("choices")) and "start" not in value:
                name = str(control.get("from_name") or "labels")
                answer[name] = Several([*answer.get(name, ()), *labels])
        if answer:
            answers.append(answer)
    return answers
