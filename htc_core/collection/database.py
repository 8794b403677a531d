"""A collection's SQLite file, and its transactions.

It has a rollback journal. A write-ahead log, as format 1 has, needs shared memory beside the file, which
neither a network drive nor a read-only folder offers.
"""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath

from htc_core.domain.errors import UserError, WriteError

_WAIT_SECONDS = 60  # for another writer, which may be adding a large file
_NO_ACCESS = ("SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PROTOCOL", "SQLITE_PERM")
# EXTRA and fullfsync, which is for macOS, make a commit outlast a power cut. With no spill, a long change
# shuts readers out only while it commits.
_PRAGMAS = """
PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF;
PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA cache_spill = OFF;
"""

# A row's `revision` is the change that last wrote it. Ids are never used twice.
_FORMAT_1 = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE labels (
    id INTEGER PRIMARY KEY AUTOINCREMENT, parent INTEGER REFERENCES labels, name TEXT NOT NULL,
    description TEXT, code TEXT, uri TEXT, synonyms TEXT, concept INTEGER, revision INTEGER NOT NULL);
CREATE INDEX children ON labels (parent);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, revision INTEGER NOT NULL, fingerprint TEXT NOT NULL,
    split TEXT NOT NULL CHECK (split IN ('train', 'dev', 'test')), sent INTEGER NOT NULL,
    text TEXT NOT NULL, columns TEXT NOT NULL, formats TEXT NOT NULL);
CREATE INDEX arrivals ON documents (revision);
CREATE TABLE answers (
    id INTEGER PRIMARY KEY REFERENCES documents,
    state TEXT NOT NULL CHECK (state IN ('labelled', 'none', 'skipped')), revision INTEGER NOT NULL);
CREATE TABLE assignments (
    id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER NOT NULL REFERENCES answers,
    label INTEGER NOT NULL REFERENCES labels, revision INTEGER NOT NULL);
CREATE INDEX of_document ON assignments (document);
CREATE INDEX of_label ON assignments (label);
CREATE TABLE verdicts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, phrase TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('for', 'against', 'ignore')), label INTEGER REFERENCES labels,
    revision INTEGER NOT NULL);
CREATE TABLE changes (
    revision INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL, summary TEXT NOT NULL,
    event TEXT UNIQUE, undoable INTEGER NOT NULL);
CREATE INDEX of_author ON changes (author, undoable);
CREATE TABLE earlier_rows (
    revision INTEGER NOT NULL REFERENCES changes,
    source TEXT NOT NULL CHECK (source IN ('labels', 'documents', 'answers', 'assignments', 'verdicts')),
    id INTEGER NOT NULL, content TEXT, removed INTEGER NOT NULL, PRIMARY KEY (revision, source, id));
"""
# What turns each format into the next. A new file takes the same steps, so all end with the same tables.
_STEPS = [
    _FORMAT_1,
    """
ALTER TABLE documents ADD COLUMN successors TEXT;
ALTER TABLE labels ADD COLUMN phrases TEXT;
ALTER TABLE changes ADD COLUMN undoes INTEGER;
ALTER TABLE changes ADD COLUMN redone INTEGER;
CREATE TABLE empty_changes (
    id INTEGER PRIMARY KEY, author TEXT NOT NULL, after INTEGER NOT NULL, summary TEXT NOT NULL);
ALTER TABLE labels ADD COLUMN guides TEXT;
CREATE TABLE proposals (
    id INTEGER PRIMARY KEY AUTOINCREMENT, parent INTEGER, names TEXT NOT NULL, keywords TEXT NOT NULL,
    documents TEXT NOT NULL, kind TEXT NOT NULL CHECK (kind IN ('new', 'split', 'dismissed')),
    revision INTEGER NOT NULL);
ALTER TABLE earlier_rows RENAME TO format_1_rows;
CREATE TABLE earlier_rows (
    revision INTEGER NOT NULL REFERENCES changes,
    source TEXT NOT NULL
        CHECK (source IN ('labels', 'documents', 'answers', 'assignments', 'verdicts', 'proposals')),
    id INTEGER NOT NULL, content TEXT, removed INTEGER NOT NULL, PRIMARY KEY (revision, source, id));
INSERT INTO earlier_rows SELECT * FROM format_1_rows;
DROP TABLE format_1_rows;
CREATE INDEX of_row ON earlier_rows (source, id, revision);
""",
]
VERSION = len(_STEPS)

Db = sqlite3.Connection


def _version(db: Db) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def _upgrade(db: Db) -> None:
    db.execute("BEGIN IMMEDIATE")
    for step in _STEPS[_version(db) :]:  # another process may have taken them meanwhile
        for statement in step.split(";"):
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {VERSION}")
    db.execute("COMMIT")


def create(file: Path) -> None:
    with _explained(file), closing(sqlite3.connect(file)) as db:
        _upgrade(db)


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    what = f"The collection {file.stem!r}"
    try:
        yield
    except UnicodeEncodeError:
        raise UserError("That text holds half of a character. Type it again.") from None
    except sqlite3.DatabaseError as error:
        cause = getattr(error, "sqlite_errorname", "")
        if not file.exists():
            raise UserError(f"{what} is gone. It may have been deleted.") from error
        if cause.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            raise WriteError(f"{what} is busy with another change. Try again in a moment.") from error
        if cause.startswith(("SQLITE_FULL", *_NO_ACCESS)):
            raise WriteError(
                f"{what} cannot be written ({error}). Earlier changes are safe. "
                "Free some space on the disk, or check the folder's permissions."
            ) from error
        raise UserError(f"{what} is damaged ({error}). Import a copy of it.") from error


def address(file: PurePath) -> str:
    """For opening a file without making it. SQLite takes a server's name only as a part of the path."""
    uri = file.as_uri()
    return f"{uri if uri.startswith('file:///') else uri.replace('file://', 'file:////', 1)}?mode=rw"


def _connect(file: Path, seconds: float = _WAIT_SECONDS) -> Db:
    db = sqlite3.connect(address(file.resolve()), seconds, isolation_level=None, uri=True)
    db.row_factory = sqlite3.Row
    return db


def _drop_log(file: Path) -> None:
    """An exclusive lock needs no shared memory. A file that is in use keeps its log until another time."""
    with suppress(sqlite3.OperationalError), closing(_connect(file, 0)) as db:
        db.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE;")


def _prepared(file: Path, upgraded: bool = True) -> Db:
    if upgraded:
        _drop_log(file)
    db = _connect(file)
    try:
        db.executescript(_PRAGMAS)
        if (version := _version(db)) > VERSION:
            raise UserError(f"The collection {file.stem!r} has format {version}. Upgrade HTC Lens.")
        if upgraded and 0 < version < VERSION:
            _upgrade(db)
    except BaseException:
        db.close()
        raise
    return db


def _readable(file: Path, upgraded: bool = True) -> Db:
    """Where reading it would take a write that its folder refuses, a copy in memory stands in."""
    try:
        return _prepared(file, upgraded)
    except sqlite3.OperationalError as error:
        if not (error.sqlite_errorname.startswith(_NO_ACCESS) and os.access(file, os.R_OK)):
            raise
    with tempfile.TemporaryDirectory() as folder:
        for part in (file, Path(f"{file}-wal"), Path(f"{file}-journal")):
            if part.exists():
                shutil.copyfile(part, Path(folder, part.name))
        with closing(_prepared(Path(folder, file.name))) as db:
            db.backup(stand_in := sqlite3.connect(":memory:", isolation_level=None))
    stand_in.row_factory = sqlite3.Row
    return stand_in


@contextmanager
def transaction(file: Path, write: bool = False) -> Iterator[Db]:
    """Sees one state throughout. Once it has ended, what it wrote is on the disk.

    A reader makes a writer wait, so nothing slow belongs inside one.
    """
    with _explained(file), closing(_prepared(file) if write else _readable(file)) as db:
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        db.execute("PRAGMA defer_foreign_keys = ON")
        yield db
        db.execute("COMMIT")


def copy(file: Path, target: Path) -> None:
    """As one whole file, even while others write."""
    with (
        _explained(file),
        closing(_readable(file, upgraded=False)) as db,
        closing(sqlite3.connect(target)) as other,
    ):
        db.backup(other)


def is_sound(file: Path) -> bool:
    """For a file from elsewhere: it has our tables and nothing else, such as a trigger."""
    listing = "SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite^_%' ESCAPE '^' ORDER BY name"
    with closing(sqlite3.connect(":memory:")) as ours, transaction(file) as db:
        _upgrade(ours)
        return (
            [*map(tuple, db.execute(listing))] == ours.execute(listing).fetchall()
            and db.execute("PRAGMA quick_check").fetchone()[0] == "ok"
            and not db.execute("PRAGMA foreign_key_check").fetchone()
        )
