"""Every edit is one change, which keeps the rows that it replaced, and so can be taken back."""

import json
from datetime import UTC, datetime
from typing import Any, NamedTuple

from htc_core.collection.database import Db
from htc_core.collection.tree import StoredTree
from htc_core.domain.errors import UserError


class Conflict(UserError):
    """Somebody else has changed the same thing. Nothing was written."""


class HistoryEntry(NamedTuple):
    revision: int
    time: str
    author: str
    summary: str
    undoable: bool


def revision(db: Db) -> int:
    return db.execute("SELECT coalesce(max(revision), 0) FROM changes").fetchone()[0]


def history(db: Db, most: int) -> list[HistoryEntry]:
    """Newest first."""
    query = "SELECT revision, time, author, summary, undoable FROM changes ORDER BY revision DESC LIMIT ?"
    return [HistoryEntry(*row)._replace(undoable=bool(row["undoable"])) for row in db.execute(query, (most,))]


class Change:
    """Writes rows within one transaction. The edit says what it did in `summary`."""

    def __init__(self, db: Db, author: str) -> None:
        self.db, self.author = db, author
        self.revision = revision(db) + 1
        self.summary = ""
        self.warnings: list[str] = []
        self.wrote = False
        self._tree: StoredTree | None = None
        self._undoable = True

    @property
    def tree(self) -> StoredTree:
        self._tree = self._tree or StoredTree.read(self.db)
        return self._tree

    def _row(self, table: str, row_id: int) -> list[Any] | None:
        row = self.db.execute(f"SELECT * FROM {table} WHERE id = ?", (row_id,)).fetchone()
        return row and list(row)

    def _keep(self, table: str, row_id: int, before: list[Any] | None, removed: bool = False) -> None:
        self.wrote, self._tree = True, None if table == "labels" else self._tree
        self.db.execute(
            "INSERT INTO earlier_rows VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (revision, source, id) DO UPDATE SET removed = excluded.removed",
            (self.revision, table, row_id, before and json.dumps(before), removed),
        )

    def insert(self, table: str, **values: Any) -> int:
        query = f"INSERT INTO {table} ({', '.join(values)}, revision) VALUES ({'?, ' * len(values)}?)"
        row_id = self.db.execute(query, (*values.values(), self.revision)).lastrowid or 0
        self._keep(table, row_id, None)
        return row_id

    def update(self, table: str, row_id: int, **values: Any) -> None:
        self._keep(table, row_id, self._row(table, row_id))
        query = f"UPDATE {table} SET {' = ?, '.join(values)} = ?, revision = ? WHERE id = ?"
        self.db.execute(query, (*values.values(), self.revision, row_id))

    def delete(self, table: str, row_id: int) -> None:
        self._keep(table, row_id, self._row(table, row_id), removed=True)
        self.db.execute(f"DELETE FROM {table} WHERE id = ?", (row_id,))

    def record(self, event: str | None = None, undoable: bool = True) -> None:
        """A change that wrote nothing leaves no trace."""
        if self.wrote:
            time = datetime.now(UTC).isoformat(timespec="seconds")
            row = (self.revision, time, self.author, self.summary, event, undoable and self._undoable)
            self.db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", row)

    def undo(self, wanted: int | None = None) -> None:
        """The author's last change, or the one that is `wanted`, unless a later one rests on it."""
        where, key = ("author", self.author) if wanted is None else ("revision", wanted)
        query = f"SELECT revision, summary FROM changes WHERE {where} = ? AND undoable ORDER BY revision DESC"
        if not (found := self.db.execute(query, (key,)).fetchone()):
            raise UserError(f"There is no change {'of yours' if wanted is None else wanted} left to undo.")
        number, summary = found
        conflict = Conflict(f"A later change rests on this one, so undo that first: {summary}")
        rows = self.db.execute("SELECT * FROM earlier_rows WHERE revision = ?", (number,)).fetchall()
        for _, table, row_id, content, removed in rows:
            now = self.db.execute(f"SELECT revision FROM {table} WHERE id = ?", (row_id,)).fetchone()
            if (now and now[0]) != (None if removed else number):
                raise conflict
            self.db.execute(f"DELETE FROM {table} WHERE id = ?", (row_id,))
            if before := content and json.loads(content):
                self.db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(before))})", before)
        try:
            StoredTree.read(self.db)
        except UserError:
            raise conflict from None
        if self.db.execute("PRAGMA foreign_key_check").fetchone():
            raise conflict
        self.db.execute("UPDATE changes SET undoable = 0 WHERE revision = ?", (number,))
        self.summary, self.wrote, self._undoable = f"Undid: {summary}", True, False
