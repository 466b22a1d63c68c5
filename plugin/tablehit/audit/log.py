"""The folder of records: one private file for each answer, written once.

A file has two lines of JSON. The first is the summary, with the `marks` by which `forget` finds the record, so that
neither a listing nor `forget` has to read prompts. The second is the rest.
"""

import json
import os
import re
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any, Self

from tablehit.audit.ids import day_of
from tablehit.audit.record import FORMAT, AuditRecord, RecordSummary, Status
from tablehit.common.atomic import replacing
from tablehit.errors import TablehitError
from tablehit.settings import Settings

Summaries = list[RecordSummary]

LISTS_OTHERS = "lists-other-files"
"""The mark of a record whose requests may list tables that it did not open."""
FORGOTTEN_LINE = "[forgotten]"

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_RECORD = re.compile(r"\d{8}-\d{9}-[0-9a-f]{12}\.jsonl")
_NOTICE_SECONDS = 86_400
"""How long a notice of `forget` is kept for the questions that were under way."""


class AuditLog:
    """Lists, reads and writes the records in a folder. Several processes may share it. Every method may block."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Return the log in `audit_dir`. Raises if that is not set."""
        if settings.audit_dir is None:
            raise TablehitError("invalid_settings", "No record is kept, since audit_dir is not set.")
        return cls(settings.audit_dir)

    def get(self, answer_id: str) -> AuditRecord:
        """Return the record of an answer."""
        try:
            summary, rest = map(json.loads, self._path(answer_id).read_bytes().splitlines())
            if summary["format"] <= FORMAT:
                return AuditRecord.model_validate(summary | rest)
        except FileNotFoundError:
            message = f"There is no record {answer_id}. It may have expired, or one of its files was forgotten."
            raise TablehitError("file_not_found", message) from None
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise TablehitError("file_unreadable", f"The record {answer_id} is damaged or cannot be read.") from error
        raise TablehitError("file_unreadable", f"The record {answer_id} was written by a later tablehit. Upgrade it.")

    def add(self, record: AuditRecord, marks: set[str]) -> None:
        """Write a new record, unless something that it is `marks`ed with was forgotten while its question ran."""
        fields = record.model_dump(mode="json")
        summary = {name: fields.pop(name) for name in RecordSummary.model_fields} | {"marks": sorted(marks)}
        path = self._path(record.id)
        with _writing():
            self._private(path.parent.name)
            _write(path, summary, fields)
            # `forget` leaves its notice and then looks for records, so one of the two always sees the other.
            if not marks.isdisjoint(self._forgotten_since(record.time)):
                path.unlink(missing_ok=True)

    def forget(self, marks: set[str], names: set[str]) -> None:
        """Remove the records with any of these marks. In the others, blank the lines of a listing with these names."""
        with _writing():
            _write(self._private("forgotten") / f"{time.time_ns()}-{secrets.token_hex(4)}", sorted(marks))
            for path in self._paths():
                with suppress(FileNotFoundError):
                    first_line = _first_line(path)
                    if not marks.isdisjoint(re.findall(r"[0-9a-f]{64}", first_line)):
                        path.unlink()
                    elif names and f'"{LISTS_OTHERS}"' in first_line:
                        _blank_lines(path, names)

    def prune(self, days: float) -> int:
        """Remove the records of the days that ended more than `days` days ago, and return how many there were."""
        oldest, removed = (datetime.now(UTC).date() - timedelta(min(days, 500_000))).isoformat(), 0
        with _writing():
            for day in (day for day in self._days() if day.name < oldest):
                for path in day.glob("*.jsonl*"):  # also the draft of a process that was killed
                    if _RECORD.match(path.name):
                        path.unlink(missing_ok=True)
                        removed += 1
                with suppress(OSError):
                    day.rmdir()
            for written, notice in self._notices():
                if written < time.time() - _NOTICE_SECONDS:
                    notice.unlink(missing_ok=True)
        return removed

    def list(
        self,
        *,
        user: str | None = None,
        text: str | None = None,
        status: Status | None = None,
        since: date | None = None,
        until: date | None = None,
        before: str | None = None,
        limit: int = 50,
    ) -> Summaries:
        """Return the newest summaries that pass the filters. For the next page, give the last one's id as `before`.

        `user` is the user, or the value of one of its fields. `text` is part of the question, in any case. `since` and
        `until` are UTC days, and both count.
        """
        first, last = str(since or date.min), min(str(until or date.max), day_of(before or "") or str(date.max))
        paths = (path for path in self._paths(first, last) if not before or path.stem < before)
        found = (
            summary
            for summary in filter(None, map(_summary, paths))
            if status in (None, summary.status)
            and (text or "").casefold() in summary.question.casefold()
            and (user is None or user in _names_of(summary.user))
        )
        return [*islice(found, max(limit, 0))]

    def _path(self, answer_id: str) -> Path:
        if not (day := day_of(answer_id)):
            raise TablehitError("invalid_argument", "An answer's id looks like 20260314-093015123-5f0c2a91be47.")
        return self.folder / day / f"{answer_id}.jsonl"

    def _private(self, name: str) -> Path:
        """Return a sub-folder, made if need be so that only its owner can enter it."""
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        (self.folder / name).mkdir(0o700, exist_ok=True)
        return self.folder / name

    def _days(self) -> Iterable[Path]:
        return sorted((day for day in self.folder.glob("*-*") if _DAY.fullmatch(day.name)), reverse=True)

    def _paths(self, first: str = "0", last: str = "A") -> Iterator[Path]:
        """Yield the records of these days, newest first. The folder may hold other things, which are left alone."""
        for day in (day for day in self._days() if first <= day.name <= last):
            yield from sorted((path for path in day.glob("*.jsonl") if _RECORD.fullmatch(path.name)), reverse=True)

    def _notices(self) -> Iterator[tuple[float, Path]]:
        for notice in self.folder.glob("forgotten/*"):
            if found := re.fullmatch(r"(\d+)-[0-9a-f]{8}", notice.name):
                yield int(found[1]) / 1e9, notice

    def _forgotten_since(self, start: datetime) -> set[str]:
        recent = (notice for written, notice in self._notices() if written >= start.timestamp())
        return {mark for notice in recent for mark in json.loads(notice.read_bytes())}


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TablehitError(
            "write_failed", f"The audit record cannot be written (audit_dir): {error.strerror}."
        ) from error


def _write(path: Path, *lines: Any) -> None:
    with replacing(path) as stream:
        stream.writelines(json.dumps(line, ensure_ascii=False).encode(errors="replace") + b"\n" for line in lines)
        stream.flush()
        os.fsync(stream.fileno())


def _first_line(path: Path) -> str:
    with path.open("rb") as stream:
        return stream.readline().decode(errors="replace")


def _summary(path: Path) -> RecordSummary | None:
    """Return a record's summary, or None if it has just gone or is damaged, which must not hide the others."""
    try:
        return RecordSummary.model_validate_json(_first_line(path))
    except (FileNotFoundError, ValueError):
        return None


def _names_of(user: object) -> list[str]:
    return [str(value) for value in (user.values() if isinstance(user, dict) else [user]) if value is not None]


def _blank_lines(path: Path, names: set[str]) -> None:
    """Take out of a record's requests each line that has one of some files' names."""
    content = path.read_bytes()
    present = [name for name in names if json.dumps(name, ensure_ascii=False)[1:-1].encode() in content]
    if not present:
        return
    named = re.compile(rf"^.*(?<![\w.-])({'|'.join(map(re.escape, present))}).*$", re.MULTILINE)
    with suppress(ValueError):  # a damaged record
        summary, rest = map(json.loads, content.splitlines())
        for message in (each for step in rest["steps"] for each in (step["request"] or {}).get("messages", ())):
            message["content"] = named.sub(FORGOTTEN_LINE, message["content"])
        _write(path, summary, rest)
