"""Taking a change back, and making it again."""

import json
from sqlite3 import Row
from typing import Any, NamedTuple

from htc_core.collection.changes import Change, Conflict
from htc_core.collection.database import Db
from htc_core.collection.tree import StoredTree
from htc_core.domain.documents import text_key
from htc_core.domain.errors import UserError


class Step(NamedTuple):
    """What an undo or a redo would act on."""

    revision: int  # 0 for a command that changed nothing
    summary: str
    texts: int = 0  # that the change added, and that undoing it removes
    event: str | None = None  # the name that a page gave the change


def _step(db: Db, found: Row) -> Step:
    query = (
        "SELECT count(*) FROM earlier_rows WHERE revision = ? AND source = 'documents' AND content IS NULL"
    )
    texts = db.execute(query, (found["revision"],)).fetchone()[0]
    return Step(found["revision"], found["summary"], texts, found["event"])


def undoable_step(db: Db, revision: int) -> Step | None:
    found = db.execute("SELECT * FROM changes WHERE revision = ? AND undoable", (revision,)).fetchone()
    return found and _step(db, found)


def _standing(db: Db, author: str, most: int) -> list[Row]:
    """The author's changes that still stand, latest first. One that was made again counts from then."""
    query = "SELECT *, coalesce(redone, revision) AS made FROM changes WHERE author = ? AND undoable"
    return db.execute(f"{query} ORDER BY made DESC LIMIT ?", (author, most)).fetchall()


def _undone(db: Db, author: str) -> list[Row]:
    """What the author has taken back and not made again, by the latest undo first."""
    query = (
        "SELECT undone.*, undo.revision AS undo FROM changes AS undo "
        "JOIN changes AS undone ON undone.revision = undo.undoes "
        "WHERE undo.author = ? AND undo.revision > coalesce(undone.redone, 0) ORDER BY undo.revision DESC"
    )
    return db.execute(query, (author,)).fetchall()


def undo_steps(db: Db, author: str, most: int) -> list[Step]:
    return [_step(db, row) for row in _standing(db, author, most)]


def redo_steps(db: Db, author: str, most: int) -> list[Step]:
    """Only the undos since the author's last new change, which most often replaces what was undone."""
    query = "SELECT coalesce(max(revision), 0) FROM changes WHERE author = ? AND undoable"
    newest = db.execute(query, (author,)).fetchone()[0]
    return [_step(db, row) for row in _undone(db, author)[:most] if row["undo"] > newest]


def _next_undo(db: Db, author: str) -> Step | None:
    """The author's last change that still stands, even one that changed nothing."""
    last = next(iter(_standing(db, author, 1)), None)
    query = "SELECT summary FROM empty_changes WHERE author = ? AND after >= ? ORDER BY id DESC"
    if empty := db.execute(query, (author, last["made"] if last else 0)).fetchone():
        return Step(0, empty["summary"])
    return _step(db, last) if last else None


def undo(change: Change, wanted: int | None = None) -> None:
    """The author's last change, or the one that is `wanted`, unless a later one rests on it."""
    db, author, change.undoable = change.db, change.author, False
    if not (step := _next_undo(db, author) if wanted is None else undoable_step(db, wanted)):
        raise UserError(f"There is no change {'of yours' if wanted is None else wanted} left to undo.")
    if not step.revision:
        query = "DELETE FROM empty_changes WHERE id = (SELECT max(id) FROM empty_changes WHERE author = ?)"
        db.execute(query, (author,))
        change.summary = f"Nothing was undone, as your last edit changed nothing: {step.summary}"
        return
    rows = _earlier_rows(db, step.revision)
    written = {place: None if removed else step.revision for place, (_, removed) in rows.items()}
    if not _put_back(change, rows, written):
        raise Conflict(f"A later change rests on this one, so undo that first: {step.summary}")
    db.execute("UPDATE changes SET undoable = 0 WHERE revision = ?", (step.revision,))
    change.summary, change.undoes = f"Undid: {step.summary}", step.revision


def redo(change: Change, wanted: int | None = None) -> None:
    """What the author last undid, or the change that is `wanted`, unless a later one is in the way."""
    db, change.undoable = change.db, False
    undone = (row for row in _undone(db, change.author) if wanted in (None, row["revision"]))
    if not (found := next(undone, None)):
        raise UserError("There is no undo of yours left to take back.")
    number, summary, undone_by = found["revision"], found["summary"], found["undo"]
    restored = {
        place: row["revision"] if row else None for place, (row, _) in _earlier_rows(db, number).items()
    }
    added_since = db.execute("SELECT 1 FROM documents WHERE revision > ?", (undone_by,)).fetchone()
    adds = any(table == "documents" and before is None for (table, _), before in restored.items())
    if (adds and added_since) or not _put_back(change, _earlier_rows(db, undone_by), restored):
        raise Conflict(f"A later change is in the way, so undo that before you redo this one: {summary}")
    db.execute("UPDATE changes SET undoable = 1, redone = ? WHERE revision = ?", (change.revision, number))
    change.summary = f"Redid: {summary}"


Place = tuple[str, int]  # a table, and a row's id
EarlierRows = dict[Place, tuple[dict[str, Any] | None, bool]]  # each row before a change, and whether it went


def _earlier_rows(db: Db, revision: int) -> EarlierRows:
    """A row that was kept in an earlier format lacks the columns that have been added since."""
    names, rows = dict[str, list[str]](), {}
    for _, table, row_id, content, removed in db.execute(
        "SELECT * FROM earlier_rows WHERE revision = ?", (revision,)
    ):
        if table not in names:
            names[table] = [column["name"] for column in db.execute(f"PRAGMA table_info({table})")]
        rows[table, row_id] = (
            content and dict(zip(names[table], json.loads(content), strict=False)),
            bool(removed),
        )
    return rows


def _put_back(change: Change, rows: EarlierRows, expected: dict[Place, int | None]) -> bool:
    """False unless each row now has its `expected` revision, and the result is sound."""
    db = change.db
    for (table, row_id), (row, _) in rows.items():
        now = db.execute(f"SELECT revision FROM {table} WHERE id = ?", (row_id,)).fetchone()
        if (now and now[0]) != expected[table, row_id]:
            return False
        change.keep(table, row_id, change.row(table, row_id), removed=row is None)
        db.execute(f"DELETE FROM {table} WHERE id = ?", (row_id,))
        if row:
            query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            db.execute(query, list(row.values()))
    try:
        StoredTree.read(db)
    except UserError:
        return False
    said = [(text_key(phrase), label) for phrase, label in db.execute("SELECT phrase, label FROM verdicts")]
    dangling = {table for table, *_ in db.execute("PRAGMA foreign_key_check")}
    return len(set(said)) == len(said) and dangling <= {"earlier_rows"}  # whose change is recorded last
