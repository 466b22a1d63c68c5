"""The answers file: a stored format, described in docs/batch.md."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import BinaryIO

from pydantic_core import from_json

from tablehit.batch.inputs.items import Id
from tablehit.batch.options import PathLike
from tablehit.errors import TablehitError
from tablehit.results import AskResult, Result

FORMAT_VERSION = 1

_OPENING = b'{"format_version":'
_FINAL_ERRORS = ("unanswerable", "sql_error", "sql_refused")


class _RunFields(Result):
    """The fields that a run adds to a result. They come first in a line."""

    format_version: int
    id: Id
    as_of: date
    inputs: str
    """A digest of the question, its files' contents and the settings that shape an answer."""


class Answer(AskResult, _RunFields):
    """One line of an answers file: the result of `ask`, after the fields that a run adds."""

    id: Id  # type: ignore[assignment]
    """The question's. That of the result, by which the audit record knows it, is `answer_id`."""
    answer_id: str | None = None
    failed_sql: str | None = None
    """The last query that a failed question tried."""

    @property
    def sql(self) -> str | None:
        """The query that gave the result, or the last one tried."""
        return self.result.sql if self.result else self.failed_sql

    @property
    def settled(self) -> bool:
        """Whether asking again is no more likely to help. Any other failure may pass, or is free to find again."""
        return self.error is None or self.error.code in _FINAL_ERRORS

    def line(self) -> bytes:
        """Return the answer as it is stored."""
        return self.model_dump_json().encode() + b"\n"


def read_answers(path: PathLike) -> Iterator[Answer]:
    """Yield the lines of an answers file. Until a killed run is resumed an id may repeat; its last line counts."""
    with Path(path).open("rb") as stream:
        yield from (answer for answer, _, _ in scan(stream, Path(path)))


def scan(stream: BinaryIO, path: Path) -> Iterator[tuple[Answer, int, int]]:
    """Yield each answer, with where its line starts and ends. A last line that a kill cut short is passed over."""
    end, own = 0, False
    for number, line in enumerate(stream, 1):
        start, end = end, end + len(line)
        if not line.strip():
            continue
        try:
            fields = from_json(line)
        except ValueError:
            if not line.endswith(b"\n") and (own or _OPENING.startswith(line[: len(_OPENING)])):
                return
            fields = None
        yield _answer(fields, path, number if own else None), start, end
        own = True


def _answer(fields: object, path: Path, later_line: int | None) -> Answer:
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        message = f"it has format version {version}, and this tablehit reads {FORMAT_VERSION}. Upgrade tablehit."
        raise TablehitError("invalid_argument", f"{path}: {message}")
    try:
        return Answer.model_validate(fields)
    except ValueError:
        if later_line:
            message = f"{path}: line {later_line} is not an answer. Remove that line, and run again."
            raise TablehitError("invalid_argument", message) from None
        raise foreign_file_error(path, "a file of answers") from None


def foreign_file_error(path: Path, kind: str) -> TablehitError:
    """Return the error for an output path that holds something other than `kind`."""
    message = f"{path}: it exists and is not {kind} from tablehit, so it is left alone. Choose another name."
    return TablehitError("invalid_argument", message)
