"""Growing a collection's tree from its texts. Torch is imported late."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, Field, StringConstraints, ValidationError, field_validator

from htc_core.collection import database, proposal_edits
from htc_core.collection.changes import Change
from htc_core.collection.proposals import Proposal, read_dismissals, read_standing
from htc_core.collection.store import Store
from htc_core.collection.tree import as_path
from htc_core.domain.errors import UserError
from htc_core.domain.progress import Tick
from htc_core.files.read import read_lines
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.fast_fit import open_encoder

if TYPE_CHECKING:
    from htc_core.teaching.cached_encoder import CachedEncoder

MOST_PROPOSALS = 800
NOTHING_MISSING = "Nothing is left to propose: every group of texts has a label, or has been dismissed."
_EXAMPLE = '{"path": ["Travel", "Lost luggage"], "keywords": ["suitcase"], "ids": [4, 17]}'
_REMEDIES = {
    "path": "its path must be a list of names, none of them blank",
    "keywords": "its keywords must be a list of words",
    "ids": "its ids must be a list of whole numbers",
}

Lines = Path | Iterable[dict[str, Any]]


class _Line(BaseModel):
    path: list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]] = Field(min_length=1)
    keywords: list[str] = []
    ids: list[int] = []

    @field_validator("path", mode="before")
    @classmethod
    def _split(cls, path: Any) -> Any:
        return list(as_path(path)) if isinstance(path, str) else path


def proposals(store: Store, reader: "CachedEncoder", count: int | None, tick: Tick) -> list[Proposal]:
    from htc_core.teaching.proposals.pile import Pile
    from htc_core.teaching.proposals.proposing import propose

    with database.transaction(store.file) as db:
        dismissals = read_dismissals(db)
    return propose(Pile(reader, store.state(), tick), dismissals, count)


def standing(store: Store) -> list[Proposal]:
    """Those that wait in the outline."""
    tree = store.tree()
    with database.transaction(store.file) as db:
        return list(read_standing(db, tree).values())


def proposal_lines(editor: Editor, count: int | None, device: str) -> list[dict[str, Any]]:
    """Nothing is stored."""
    if count is not None and not 1 <= count <= MOST_PROPOSALS:
        raise UserError(f"The count cannot be {count}. Ask for 1 to {MOST_PROPOSALS} labels.")
    store, listener = editor.store, editor.listener
    reader = open_encoder(store, device, keeps=not editor.workspace.read_only)
    found = proposals(store, reader, count, listener.tick("Encoding the texts"))
    if not found:
        listener.note(NOTHING_MISSING)
    texts, lines = store.state().texts, []
    for proposal in found:
        typical, borderline = proposal.samples(texts)
        lines.append(
            {
                "path": list(proposal.path),
                "kind": proposal.kind,
                "keywords": list(proposal.keywords),
                "size": len(proposal.ids),
                "typical": [text.text for text in typical],
                "borderline": [text.text for text in borderline],
                "ids": list(proposal.ids),
            }
        )
    return lines


def _read(change: Change, source: Lines, needs_ids: bool = False) -> list[Proposal]:
    rows = (
        read_lines(source) if isinstance(source, Path) else ((f"Row {n}", r) for n, r in enumerate(source, 1))
    )
    known, found = {number for (number,) in change.db.execute("SELECT id FROM documents")}, []
    for place, row in rows:
        try:
            line = _Line.model_validate_json(row) if isinstance(row, str) else _Line.model_validate(row)
        except ValidationError as error:
            key = error.errors()[0]["loc"][:1]
            remedy = _REMEDIES[str(key[0])] if key else "each proposal must be JSON on a line of its own"
            raise UserError(f"{place}: {remedy}, as in {_EXAMPLE}. Nothing was stored.") from None
        if unknown := [number for number in line.ids if number not in known]:
            raise UserError(
                f"{place}: there is no text with the id {unknown[0]}, so nothing was stored. "
                "Use proposals that were made for this collection."
            )
        if needs_ids and not line.ids:
            raise UserError(f"{place}: a proposal is dismissed by its texts. Leave its ids in the line.")
        path = tuple(" ".join(name.split()) for name in line.path)
        found.append(Proposal(path, tuple(line.keywords), tuple(line.ids)))
    if not found:
        raise UserError("No proposal was given. Give at least one line from propose.")
    return found


def accept(editor: Editor, source: Lines) -> str:
    return editor.apply(lambda change: proposal_edits.accept(change, _read(change, source)))


def dismiss(editor: Editor, source: Lines) -> str:
    return editor.apply(lambda change: proposal_edits.dismiss(change, _read(change, source, needs_ids=True)))
