"""One collection's index on disk: a SQLite file, with FTS5 for the search terms."""

import json
import secrets
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tablehit.collection.records import FIELDS, IndexedFile, IndexedTable, Snapshot
from tablehit.collection.search.terms import terms_of
from tablehit.common.protocol.index import TableSummary
from tablehit.common.series import TableShape
from tablehit.errors import TablehitError
from tablehit.results import Failure

_BUSY_SECONDS = 60
_SCHEMA = """
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS files (
        path TEXT PRIMARY KEY, version TEXT, content TEXT, places TEXT, first_id INTEGER, last_id INTEGER, record BLOB
    );
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(
        path, title, columns, cells, sheet UNINDEXED, tokenize=ascii, detail=column, columnsize=0
    );
    CREATE TABLE IF NOT EXISTS state (revision TEXT, epoch TEXT, next_id INTEGER, has_remains INTEGER);
    INSERT INTO state SELECT hex(randomblob(8)), hex(randomblob(8)), 0, 0 WHERE NOT EXISTS (SELECT * FROM state);
    COMMIT;
"""
_NEW_EPOCH = "UPDATE state SET epoch = hex(randomblob(8))"
_FAULTS_OF_THE_DISK = ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_PERM", "SQLITE_READONLY", "SQLITE_NOMEM")
_REMOVED_MEANWHILE = ("SQLITE_IOERR_DELETE_NOENT", "SQLITE_READONLY_DBMOVED")


class IndexLostError(Exception):
    """The index no longer holds what was loaded from it: tables lost their ids, or it was deleted or damaged."""


@dataclass(frozen=True)
class NewFile:
    """A file to be stored. With no `tables` and no `failure`, its tables are those of the file at `same_as`."""

    path: str
    version: str
    places: list[str]
    """Digests of where it lies, by which `forget` finds it."""
    content: str = ""
    tables: Sequence[TableSummary] = ()
    failure: Failure | None = None
    same_as: str | None = None


class IndexStore:
    """Reads and writes the file. Its methods block, and any number of threads and processes may call them.

    Each call has a connection and a transaction of its own, so a kill, a fork or a deleted cache leaves nothing half
    done. A rollback journal, unlike a write-ahead log, maps no memory and keeps no removed text.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self) -> None:
        """Make the file, private and empty, unless it is there."""
        with self._errors():
            self.path.touch(0o600)
            with closing(self._connect()) as db:
                db.executescript(_SCHEMA)

    def revision(self) -> str:
        """Return a token that changes with every write."""
        with self._transaction() as db:
            return str(db.execute("SELECT revision FROM state").fetchall()[0][0])

    def load(self, known: Mapping[str, IndexedFile]) -> Snapshot:
        """Return all that is stored. Only the files that differ from `known` are decoded."""
        files = {}
        with self._transaction() as db:
            for path, version, content, first_id in db.execute("SELECT path, version, content, first_id FROM files"):
                file = known.get(path)
                if not (file and file.tables and file.tables[0].id == first_id and file.content == content):
                    [(record,)] = db.execute("SELECT record FROM files WHERE path = ?", [path])
                    file = _decode(path, version, content, first_id, record)
                files[path] = file if file.version == version else replace(file, version=version)
            [(revision, epoch)] = db.execute("SELECT revision, epoch FROM state")
            return Snapshot(revision, epoch, files)

    def versions(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the versions of those of the files that were read."""
        query = "SELECT path, version FROM files WHERE content != '' AND path IN (SELECT value FROM json_each(?))"
        with self._transaction() as db:
            return dict(db.execute(query, [json.dumps(list(paths))]))

    def put(self, files: Iterable[NewFile]) -> int:
        """Store files in place of what their paths held, and return how many of them had other content before."""
        changed = 0
        with self._transaction(writes=True) as db:
            for file in files:
                same = "UPDATE files SET version = ?, places = ? WHERE path = ? AND content = ? AND content != ''"
                if db.execute(same, [file.version, " ".join(file.places), file.path, file.content]).rowcount:
                    continue
                tables = _tables_of(db, file.same_as, file.content) if file.same_as else file.tables
                if tables is not None:  # else the file that it copies has changed, and the next update reads it
                    _replace(db, file, tables)
                    changed += 1
        return changed

    def remove(self, paths: Iterable[str]) -> None:
        with self._transaction(writes=True) as db:
            _delete(db, paths)

    def forget(self, places: set[str], hashes: set[str]) -> bool:
        """Erase the files at these places or with these contents, and return whether there were any.

        Every trace of the files that were removed before goes too.
        """
        with self._transaction() as db:
            rows = db.execute("SELECT path, places, content FROM files").fetchall()
            paths = [path for path, own, content in rows if places.intersection(own.split()) or content[:64] in hashes]
            [(has_remains,)] = db.execute("SELECT has_remains FROM state")
        if paths or has_remains:
            with self._transaction(writes=True) as db:
                _delete(db, paths)
                if paths:
                    db.execute(_NEW_EPOCH)
                db.execute("INSERT INTO terms (terms) VALUES ('optimize')")  # until then FTS5 only marks them
                db.execute("UPDATE state SET has_remains = 0")
        return bool(paths)

    def find(self, epoch: str, term: str, other_forms: str) -> list[tuple[list[int], list[int]]]:
        """Return, for each of `FIELDS`, the ids of the tables that have `term`, and of those with only another form.

        `other_forms` are terms with spaces between them. A last `*` makes one a prefix. If the `epoch` has
        passed, tables would be missed, so it raises.
        """
        others = " OR ".join(f'"{form}"'.replace('*"', '"*') for form in other_forms.split())
        with self._transaction() as db:
            if db.execute("SELECT epoch FROM state").fetchall() != [(epoch,)]:
                raise IndexLostError

            def ids(match: str) -> list[int]:
                [(found,)] = db.execute("SELECT json_group_array(rowid) FROM terms WHERE terms MATCH ?", [match])
                return list(json.loads(found))

            return [(ids(f'{f}: "{term}"'), ids(f'{f}: (({others}) NOT "{term}")') if others else []) for f in FIELDS]

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(f"{self.path.as_uri()}?mode=rw", uri=True, timeout=_BUSY_SECONDS, isolation_level=None)
        try:
            db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
        except sqlite3.Error:
            db.close()
            raise
        return db

    @contextmanager
    def _transaction(self, *, writes: bool = False) -> Iterator[sqlite3.Connection]:
        with self._errors(), closing(self._connect()) as db, db:
            db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield db
            if writes:
                db.execute("UPDATE state SET revision = ?", [secrets.token_hex(8)])

    @contextmanager
    def _errors(self) -> Iterator[None]:
        """Turn a fault of the disk into an error for the user, and anything else into the loss of the index."""
        try:
            yield
        except (OSError, sqlite3.Error, zlib.error, ValueError, LookupError, TypeError) as error:
            name = getattr(error, "sqlite_errorname", "")
            is_of_disk = isinstance(error, OSError) or (
                name.startswith(_FAULTS_OF_THE_DISK) and name not in _REMOVED_MEANWHILE
            )
            if is_of_disk and self.path.exists():
                message = f"The collection's index cannot be used ({error}). Free some space, or set cache_dir."
                raise TablehitError("write_failed", message) from error
            with suppress(OSError):
                self.path.unlink(missing_ok=True)
            raise IndexLostError from error


def _replace(db: sqlite3.Connection, file: NewFile, tables: Sequence[TableSummary]) -> None:
    """Store a file. Its tables keep their ids if they are as many as before, so that an older view still finds them."""
    first_id, last_id = db.execute("SELECT first_id, last_id FROM files WHERE path = ?", [file.path]).fetchone() or (
        0,
        -1,
    )
    _delete(db, [file.path])
    if last_id - first_id + 1 != len(tables):
        if first_id <= last_id:
            db.execute(_NEW_EPOCH)
        # Ids start from the clock, so that an index that is built again gives none that a process still holds.
        first_id = max(db.execute("SELECT next_id FROM state").fetchall()[0][0], time.time_ns() // 1000)
        db.execute("UPDATE state SET next_id = ?", [first_id + len(tables)])
    path_terms, described = terms_of(file.path.rpartition(".")[0]), []
    for table_id, table in enumerate(tables, first_id):
        terms = table["terms"]
        fields = [f"{path_terms} {terms['sheet']}", terms["title"], terms["columns"], terms["cells"]]
        insert = "INSERT INTO terms (rowid, path, title, columns, cells, sheet) VALUES (?, ?, ?, ?, ?, ?)"
        db.execute(insert, [table_id, *fields, terms["sheet"]])
        described.append([table["shape"], table["examples"], table["doubts"], [len(field.split()) for field in fields]])
    record = zlib.compress(json.dumps([described, file.failure and file.failure.model_dump()]).encode())
    row = [file.path, file.version, file.content, " ".join(file.places), first_id, first_id + len(tables) - 1, record]
    db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def _delete(db: sqlite3.Connection, paths: Iterable[str]) -> None:
    for path in paths:
        if ids := db.execute("SELECT first_id, last_id FROM files WHERE path = ?", [path]).fetchone():
            db.execute("DELETE FROM terms WHERE rowid BETWEEN ? AND ?", ids)
            db.execute("DELETE FROM files WHERE path = ?", [path])
            db.execute("UPDATE state SET has_remains = 1")


def _tables_of(db: sqlite3.Connection, path: str, content: str) -> list[TableSummary] | None:
    """Return a stored file's tables as a worker gave them, if it still has that content."""
    query = "SELECT first_id, last_id, record FROM files WHERE path = ? AND content = ?"
    if not (row := db.execute(query, [path, content]).fetchone()):
        return None
    query = "SELECT sheet, title, columns, cells FROM terms WHERE rowid BETWEEN ? AND ? ORDER BY rowid"
    described, _ = json.loads(zlib.decompress(row[2]))
    return [
        {
            "shape": shape,
            "examples": examples,
            "doubts": doubts,
            "terms": {"sheet": sheet, "title": title, "columns": names, "cells": cells},
        }
        for (shape, examples, doubts, _), (sheet, title, names, cells) in zip(
            described, db.execute(query, row[:2]), strict=True
        )
    ]


def _decode(path: str, version: str, content: str, first_id: int, record: bytes) -> IndexedFile:
    """Return a stored file. The record is compressed mainly for the checksum, which shows damage."""
    described, failure = json.loads(zlib.decompress(record))
    tables = tuple(
        IndexedTable(table_id, TableShape.from_json(shape | {"file": path}), examples, tuple(lengths), tuple(doubts))
        for table_id, (shape, examples, doubts, lengths) in enumerate(described, first_id)
    )
    return IndexedFile(path, version, content, tables, failure and Failure(**failure))
