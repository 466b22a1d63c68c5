"""What a run keeps beside its answers: the model's replies, and the date that each question was first asked as of."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path

from tablehit.batch.state.answers import foreign_file_error
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError

_APPLICATION = int.from_bytes(b"thit")
_VERSION = 1
_SCHEMA = f"""
    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {_VERSION};
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS replies (question TEXT, request TEXT, body TEXT, PRIMARY KEY (question, request));
    CREATE TABLE IF NOT EXISTS dates (question TEXT PRIMARY KEY, day TEXT) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
    CREATE TEMP TABLE unused (question TEXT, request TEXT, PRIMARY KEY (question, request));
"""


@contextmanager
def locked(answers: Path) -> Iterator[sqlite3.Connection]:
    """Open the journal's database under a lock, which also keeps other runs off the answers."""
    path = answers.with_name(f"{answers.name}.journal")
    held = False
    try:
        if not path.exists():
            path.touch(0o600)
        with closing(sqlite3.connect(path, timeout=0.2, isolation_level=None, check_same_thread=False)) as db:
            db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            owner, version, tables = db.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
            ).fetchone()
            if tables and owner != _APPLICATION:
                raise foreign_file_error(path, "a journal")
            if version > _VERSION:
                raise TablehitError("invalid_argument", f"{path}: a newer tablehit wrote it. Upgrade tablehit.")
            db.executescript(_SCHEMA)
            held = True
            yield db
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith("SQLITE_BUSY"):
            message = f"{answers}: another run is writing it. Wait for that run, or choose another name."
            raise TablehitError("write_failed", message) from None
        if name == "SQLITE_NOTADB":
            raise foreign_file_error(path, "a journal") from None
        raise TablehitError("write_failed", f"{path}: {error}.") from error
    finally:
        if held and not answers.exists():  # the run was refused before it began
            path.unlink(missing_ok=True)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Commit the block's writes together, or none of them."""
    db.execute("BEGIN")
    with db:
        yield


class Journal:
    """The replies and dates of a run. Each write survives a kill.

    `question` is a digest from `Fingerprints.question`, and `request` one from `request_key`.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def clear(self) -> None:
        self.db.executescript("BEGIN; DELETE FROM replies; DELETE FROM dates; DELETE FROM facts; COMMIT")

    def day(self, question: str) -> date | None:
        """Return the date that counted as today when the question was first asked."""
        row = self.db.execute("SELECT day FROM dates WHERE question = ?", [question]).fetchone()
        return date.fromisoformat(row[0]) if row else None

    def set_day(self, question: str, day: date) -> None:
        self.db.execute("REPLACE INTO dates VALUES (?, ?)", [question, day.isoformat()])

    def replies(self, question: str) -> dict[str, Json]:
        """Return the question's recorded replies, by request."""
        rows = self.db.execute("SELECT request, body FROM replies WHERE question = ?", [question])
        return {request: json.loads(body) for request, body in rows}

    def record(self, question: str, request: str, body: Json) -> None:
        """Store a reply. The first one to a request stands, since the request for a repair quotes it."""
        self.db.execute("INSERT OR IGNORE INTO replies VALUES (?, ?, ?)", [question, request, json.dumps(body)])

    def add_imported(self, question: str, day: date, request: str, body: Json) -> None:
        """Store an imported reply, and its date unless earlier replies have fixed one."""
        if not self.replies(question):
            self.set_day(question, day)
        self.record(question, request, body)
        self.db.execute("INSERT OR IGNORE INTO unused VALUES (?, ?)", [question, request])

    def mark_used(self, question: str, request: str | None = None) -> None:
        """Note that an imported reply, or each one for a question, has found its use."""
        self.db.execute("DELETE FROM unused WHERE question = ? AND request = ifnull(?, request)", [question, request])

    def count_unused(self) -> int:
        """Return how many of this run's imported replies no question asked for."""
        return int(self.db.execute("SELECT count(*) FROM unused").fetchone()[0])

    def forget(self, question: str, request: str | None = None) -> None:
        """Remove one reply, or all of a question's."""
        self.db.execute("DELETE FROM replies WHERE question = ? AND request = ifnull(?, request)", [question, request])

    @property
    def model(self) -> str | None:
        """The model that the last export named."""
        row = self.db.execute("SELECT value FROM facts WHERE name = 'model'").fetchone()
        return row[0] if row else None

    @model.setter
    def model(self, name: str | None) -> None:
        self.db.execute("REPLACE INTO facts VALUES ('model', ?)", [name])
