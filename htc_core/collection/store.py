"""One collection, and the workspace's shelf of them."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from htc_core.collection import arrivals, changes, database, state, undo
from htc_core.collection.changes import Change, HistoryEntry
from htc_core.collection.state import Answer, CollectionState, StoredTexts
from htc_core.collection.tree import StoredTree
from htc_core.domain.errors import UserError, some
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.settings import Settings
from htc_core.files.write.spreadsheets import CsvStyle
from htc_core.runs.workspace import Workspace, require_name

ENDING = ".sqlite"


class Facts(BaseModel):
    """What is settled when a collection is made."""

    id: str
    copy_id: str = ""  # new with each import, as copies share the id
    encoder: str
    prefix: str | None = None
    max_length: int
    from_run: str | None = None  # the id of the run that it was started from
    options: ReadOptions = ReadOptions()  # how that run read its file

    @property
    def key(self) -> str:
        return self.id + self.copy_id

    @property
    def settings(self) -> Settings:
        return Settings(preset="quick", encoder=self.encoder, prefix=self.prefix, max_length=self.max_length)


class Store:
    """Holds no connection, so threads and processes may each use it at any time."""

    def __init__(self, file: Path) -> None:
        self.file, self.name = file, file.stem
        self._texts: tuple[object, StoredTexts] = (None, StoredTexts())
        self._tree: tuple[object, StoredTree] = (None, StoredTree([]))

    @classmethod
    def at(cls, name: str, workspace: Workspace) -> "Store":
        """Whether or not there is one."""
        require_name(name, "collection", file := _shelf(workspace) / f"{name}{ENDING}")
        return cls(file)

    @classmethod
    def find(cls, name: str, workspace: Workspace) -> "Store":
        if (store := cls.at(name, workspace)).file.exists():
            return store
        others = names(workspace)
        remedy = f"Choose one of these: {some(others, 10)}" if others else "Create it first"
        raise UserError(f"There is no collection {name!r}. {remedy}.")

    @property
    def vector_file(self) -> Path:
        """A cache, which may be deleted at any time."""
        return self.file.with_suffix(".vectors")

    @cached_property
    def facts(self) -> Facts:
        with database.transaction(self.file) as db:
            return Facts(**{name: json.loads(value) for name, value in db.execute("SELECT * FROM facts")})

    def settle(self, facts: Facts) -> None:
        with database.transaction(self.file, write=True) as db:
            rows = [(name, json.dumps(value)) for name, value in facts.model_dump(mode="json").items()]
            db.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)

    def csv_style(self) -> CsvStyle:
        with database.transaction(self.file) as db:
            return arrivals.read_csv_style(db)

    @contextmanager
    def changing(self, author: str, event: str | None = None, seen: int | None = None) -> Iterator[Change]:
        """All of the change is stored, or none. `event` names it, so that it is never made twice."""
        with database.transaction(self.file, write=True) as db:
            yield (change := Change(db, author, seen))
            change.record(event)

    def would_change(self, edit: Callable[[Change], None]) -> bool:
        """Tries the edit, and stores nothing."""
        with database.transaction(self.file, write=True) as db:
            db.execute("SAVEPOINT trial")
            edit(change := Change(db, author=""))
            db.execute("ROLLBACK TO trial")
        return change.wrote

    def revision_of(self, event: str) -> int | None:
        with database.transaction(self.file) as db:
            found = db.execute("SELECT revision FROM changes WHERE event = ?", (event,)).fetchone()
            return found and found[0]

    def events(self, start: str) -> dict[int, str]:
        """Those whose names begin so, by revision."""
        with database.transaction(self.file) as db:
            query = "SELECT revision, event FROM changes WHERE instr(event, ?) = 1"
            return dict(map(tuple, db.execute(query, (start,))))

    def labelled_at(self, revision: int) -> frozenset[int]:
        with database.transaction(self.file) as db:
            return state.read_labelled_at(db, revision)

    def came_answered(self) -> frozenset[int]:
        with database.transaction(self.file) as db:
            return state.read_came_answered(db)

    def state(self) -> CollectionState:
        """The texts and the tree, which seldom change, are read again only if they have."""
        with database.transaction(self.file) as db:
            mark, texts = self._texts
            now = tuple(db.execute("SELECT count(*), total(revision) FROM documents").fetchone())
            if now != mark:
                self._texts = (now, texts := state.read_texts(db))
            tree = self._read_tree(db)
            answers = {number: one for number, one in state.read_answers(db).items() if number in texts}
            verdicts = state.read_verdicts(db, tree)
            reviewed, reopened = state.read_reviewed(db), state.read_reopened(db).intersection(texts)
            return CollectionState(changes.revision(db), tree, texts, answers, verdicts, reviewed, reopened)

    def _read_tree(self, db: database.Db) -> StoredTree:
        mark, tree = self._tree
        if (
            now := db.execute("SELECT group_concat(id || ':' || revision) FROM labels").fetchone()[0]
        ) != mark:
            self._tree = (now, tree := StoredTree.read(db))
        return tree

    def tree(self) -> StoredTree:
        with database.transaction(self.file) as db:
            return self._read_tree(db)

    def revision(self) -> int:
        with database.transaction(self.file) as db:
            return changes.revision(db)

    def answers(self, numbers: Iterable[int]) -> dict[int, Answer]:
        with database.transaction(self.file) as db:
            return state.read_answers(db, numbers)

    def counts(self) -> dict[str, int]:
        """Texts by their outcome. One that only the coding index answers is not open."""
        with database.transaction(self.file) as db:
            counts = state.read_counts(db)
        if not self.tree().index:
            return counts
        now = self.state()
        return counts | {"open": len(now.waiting), "indexed": len(now.indexed - now.answers.keys())}

    def undoable_step(self, revision: int) -> undo.Step | None:
        with database.transaction(self.file) as db:
            return undo.undoable_step(db, revision)

    def history(self, most: int) -> list[HistoryEntry]:
        with database.transaction(self.file) as db:
            return changes.history(db, most)


def _shelf(workspace: Workspace) -> Path:
    return workspace.home / ".collections"


def names(workspace: Workspace) -> list[str]:
    return sorted(file.stem for file in _shelf(workspace).glob(f"[!.]*{ENDING}"))
