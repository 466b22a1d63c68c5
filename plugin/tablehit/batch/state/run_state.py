"""Where each question of a run stands. It is kept in temporary tables on disk, so that memory stays level."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import BinaryIO

from tablehit.batch.inputs.items import Item
from tablehit.batch.state.answers import Answer, scan
from tablehit.batch.state.journal import transaction
from tablehit.batch.state.outputs import replacing_output

_SCHEMA = """
    CREATE TEMP TABLE questions (line INTEGER PRIMARY KEY, id TEXT UNIQUE, item TEXT);
    CREATE TEMP TABLE lines (id TEXT PRIMARY KEY, start INTEGER, size INTEGER, settled INTEGER);
    CREATE TEMP TABLE requests (line INTEGER, request BLOB);
"""


class RunState:
    """A run's questions, with the answer or the pending request of each.

    Answers are appended to their file as they come, and put in the questions' order when the run ends.
    """

    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self._db, self._path = db, path
        self._stream: BinaryIO
        db.executescript(_SCHEMA)

    def add_questions(self, items: Iterable[Item]) -> int:
        """Store the questions, each under an id of its own, and return their number."""
        with transaction(self._db):
            for item in items:
                if taken := self._line_of(item.id):
                    item = self._with_new_id(item, taken)
                row = [item.line, str(item.id), item.model_dump_json()]
                self._db.execute("INSERT INTO questions VALUES (?, ?, ?)", row)
        return int(self._db.execute("SELECT count(*) FROM questions").fetchone()[0])

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Open the answers file. However the block ends, the file is left with one whole line for each id."""
        with self._path.open("a+b") as self._stream:
            self._index_answers()
            try:
                yield
            finally:
                self._rewrite_in_order()

    def items(self) -> Iterator[Item]:
        """Yield the questions in the list's order."""
        return (
            Item.model_validate_json(row[0]) for row in self._db.execute("SELECT item FROM questions ORDER BY line")
        )

    def answer(self, item: Item) -> Answer | None:
        """Return the latest answer under the question's id, if there is one."""
        place = self._db.execute("SELECT start, size FROM lines WHERE id = ?", [str(item.id)]).fetchone()
        return Answer.model_validate_json(self._read(*place)) if place else None

    def results(self) -> Iterator[tuple[Item, Answer | None]]:
        """Yield each question with its answer, which is None if it is pending."""
        return ((item, self.answer(item)) for item in self.items())

    def add(self, answer: Answer) -> None:
        """Append an answer to the file."""
        line, start = answer.line(), self._stream.seek(0, os.SEEK_END)
        self._stream.write(line)
        self._stream.flush()
        self._index_line(answer, start, len(line))

    def add_pending(self, item: Item, requests: Iterable[bytes]) -> None:
        """Store the requests that a question waits for, and drop its earlier answer, which is out of date."""
        self._db.execute("DELETE FROM lines WHERE id = ?", [str(item.id)])
        self._db.executemany("INSERT INTO requests VALUES (?, ?)", ([item.line, request] for request in requests))

    def requests(self) -> Iterator[bytes]:
        """Yield the lines of the pending requests, in the questions' order."""
        return (row[0] for row in self._db.execute("SELECT request FROM requests ORDER BY line, rowid"))

    def count_requests(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM requests").fetchone()[0])

    def left_over(self) -> int:
        """Return how many answers are kept for questions that are no longer in the list."""
        query = "SELECT count(*) FROM lines WHERE settled AND id NOT IN (SELECT id FROM questions)"
        return int(self._db.execute(query).fetchone()[0])

    def _line_of(self, name: object) -> int | None:
        row = self._db.execute("SELECT line FROM questions WHERE id = ?", [str(name)]).fetchone()
        return row[0] if row else None

    def _with_new_id(self, item: Item, taken: int) -> Item:
        """Return a question whose id is taken under a free one. If its line gave that id, it also fails."""
        if item.named and not item.fault:
            message = f"its id, {item.id}, is already used on line {taken}. Give it another."
            item = Item.faulty(item.line, message, {"id": item.id, "question": item.asked.question})
        names = (f"{item.id}#{number}" for number in count(item.line if item.named else 2))
        return item.model_copy(update={"id": next(name for name in names if not self._line_of(name))})

    def _index_answers(self) -> None:
        """Note where each answer lies, and cut off a last line that a kill left unfinished."""
        end = self._stream.seek(0)
        with transaction(self._db):
            for answer, start, end in scan(self._stream, self._path):
                self._index_line(answer, start, end - start)
        if end < self._stream.seek(0, os.SEEK_END):
            self._stream.truncate(end)
        if end and self._read(end - 1, 1) != b"\n":
            self._stream.write(b"\n")

    def _index_line(self, answer: Answer, start: int, size: int) -> None:
        self._db.execute("REPLACE INTO lines VALUES (?, ?, ?, ?)", [str(answer.id), start, size, answer.settled])

    def _read(self, start: int, size: int) -> bytes:
        self._stream.seek(start)
        return self._stream.read(size)

    def _rewrite_in_order(self) -> None:
        places = self._db.execute(
            "SELECT start, size FROM lines LEFT JOIN questions USING (id) WHERE settled OR line IS NOT NULL"
            " ORDER BY line NULLS LAST, start"
        )
        with replacing_output(self._path) as tidy:
            tidy.writelines(self._read(*place).rstrip() + b"\n" for place in places)
            self._stream.close()  # Windows cannot replace an open file
