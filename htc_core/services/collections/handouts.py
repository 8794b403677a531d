"""What leaves a collection with a model's help: a batch for colleagues, and the final file."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from htc_core.collection import export
from htc_core.collection.sheet import write_sheet
from htc_core.collection.state import OPEN, CollectionState
from htc_core.collection.store import ENDING
from htc_core.domain.errors import UserError
from htc_core.domain.messages import argument
from htc_core.domain.prediction import Prediction
from htc_core.services.collections import final_file, queries
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.final_file import FillRequest
from htc_core.services.inspect.classify import Answering
from htc_core.services.outputs import check_output


def batch(
    editor: Editor, request: queries.NextRequest, review: FillRequest, out: Path | None = None
) -> list[dict[str, Any]]:
    """A queue's texts; or with a run to `review`, those that its final file would leave for a person."""
    if out:
        _require_new(editor, out)
    if review.run:
        if request.queues():
            raise UserError(f"A run chooses its own texts. Leave the queue or {argument('run')} out.")
        size = request.size(queries.MOST_NEXT)
        state, answers, required = final_file.answers_for(editor.store, review, editor.listener)
        rows = review_rows(state, answers, final_file.fill(state, answers, required, editor.listener))
        if len(rows) > size:
            editor.listener.note(f"{len(rows):,} texts need review. These are the first {size:,}.")
        rows = rows[:size]
    elif review.answering.target() or review.answering.min_depth:
        raise UserError(
            f"A precision or a depth picks among a run's answers. Choose one with {argument('run')}."
        )
    else:
        rows = queries.next_texts(editor, request)
    if out and rows:
        _require_new(editor, out)
        write_sheet(editor.store, rows, out)
    return rows


def _require_new(editor: Editor, out: Path) -> None:
    """Even a blank sheet stays, as a colleague may have it open."""
    if out.is_file() or out.is_symlink():
        raise UserError(f"{out} exists, and may hold somebody's answers. Give the batch another name.")
    check_output(out, store=editor.store)


def review_rows(
    state: CollectionState, answers: Mapping[str, Prediction], filled: Mapping[int, export.Filled]
) -> list[dict[str, Any]]:
    rows = []
    for text in final_file.to_review(state, filled):
        listed = () if text.held_out or text.successors else answers[text.text].candidates or ()
        known = [candidate for candidate in listed if candidate.path in state.taxonomy]
        rows.append(
            queries.batch_row(state, text, state.answers.get(text.id, OPEN), known) | {"chosen": True}
        )
    return rows


def wants_filling(fill: bool, tree: bool, request: FillRequest) -> bool:
    """Refuses the options of an export that do not go together."""
    if fill and tree:
        raise UserError("An export is of the tree, or of the filled rows. Choose one of the two.")
    if not fill and (request.run or request.answering != Answering()):
        raise UserError(
            f"A run, a precision and a depth are for the final file. Add {argument('fill', True)}."
        )
    return fill


def _filled(editor: Editor, request: FillRequest) -> tuple[dict[int, export.Filled], str]:
    state, answers, required = final_file.answers_for(editor.store, request, editor.listener)
    filled = final_file.fill(state, answers, required, editor.listener)
    return filled, final_file.summary(final_file.tally(state, filled))


def final_lines(editor: Editor, request: FillRequest) -> Iterator[dict[str, Any]]:
    return export.lines(editor.store, _filled(editor, request)[0])


def write_final(editor: Editor, request: FillRequest, out: Path) -> str:
    """Returns a sentence on who coded how many."""
    check_output(out, store=editor.store)
    if out.suffix.lower() == ENDING:
        raise UserError("A final file is a table. End its name in .csv, .xlsx or .jsonl.")
    filled, said = _filled(editor, request)
    export.write_labels(editor.store, out, filled)
    return said
