"""Runs a recorded answer again, and says what has changed."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tablehit.audit.log import AuditLog
from tablehit.audit.record import AuditRecord, RecordedFile
from tablehit.collection.collection import Collection, FilesOrCollection
from tablehit.common.event_loop import in_thread
from tablehit.common.text import counted, listing
from tablehit.errors import TablehitError
from tablehit.files import File
from tablehit.results import AskResult, Failure, Result, SqlResult

if TYPE_CHECKING:
    from tablehit.analyst import Analyst

_MOST_LISTED = 5


class Rerun(Result):
    """What a recorded answer gives now."""

    id: str
    """Of the record."""
    same: bool
    """Whether the rows are those that were recorded."""
    changes: list[str]
    """What differs, a sentence each: the files, the SQL, the rows and the notes."""
    results: list[SqlResult] = []
    """One for each part of the answer."""
    error: Failure | None = None
    answer: AskResult | None = None
    """The new answer, if the question was asked again."""


def rerun(analyst: "Analyst", answer_id: str, files: FilesOrCollection | None = None, *, ask: bool = False) -> Rerun:
    """Run an answer's SQL again on its files as they are now, for the same user and with the same day as today.

    With `ask`, the model writes the SQL afresh. `files` are needed for any that were not on disk.
    """
    return analyst.run(rerun_async(analyst, answer_id, files, ask=ask))


async def rerun_async(
    analyst: "Analyst", answer_id: str, files: FilesOrCollection | None = None, *, ask: bool = False
) -> Rerun:
    record = await in_thread(AuditLog.of(analyst.settings).get, answer_id)
    before = _results(record.answer)
    if not (before or ask):
        raise TablehitError("invalid_argument", "That answer has no query to run. Have its question asked again.")
    user: Any = record.user
    analyst = analyst.with_options(as_of=record.today, plan_cache=False).for_user(user)
    files = _files_of(record) if files is None else files
    answer, error, results = None, None, []
    if ask:
        history = [{"role": role, "content": text} for role, text in record.history]
        answer = await analyst.ask_async(
            record.question, files, history=history, hints=record.hints, passages=record.passages
        )
        error, results = answer.error, _results(answer)
    else:
        try:
            for each in before:
                limit = each.returned_rows if each.truncated else max(each.returned_rows, analyst.settings.answer_rows)
                results.append(await analyst.sql_async(each.sql, files, limit=limit))
        except TablehitError as raised:
            error, results = Failure(code=raised.code, message=raised.message), []
    same = [(each.rows, each.result_rows) for each in before] == [(each.rows, each.result_rows) for each in results]
    changes = [f"There is no answer now: {error.message}"] if error else list(_changes(before, results))
    return Rerun(id=record.id, same=same, changes=changes, results=results, error=error, answer=answer)


def _results(answer: AskResult | None) -> list[SqlResult]:
    return [answer.result, *(part.result for part in answer.parts)] if answer and answer.result else []


def _files_of(record: AuditRecord) -> FilesOrCollection:
    """Return the collection or the files that a record names, as they were read."""
    if (drive := record.collection) and drive.location:
        return Collection(drive.location, options=drive.options).within(drive.folder or ".")
    if record.collection or not record.files or not all(file.path for file in record.files):
        raise TablehitError("invalid_argument", "That answer's files were not on disk. Give them to run it again.")
    return [_file(file) for file in record.files if file.sha256 or Path(file.path or "").is_file()]


def _file(recorded: RecordedFile) -> File:
    file = File(recorded.name, path=recorded.path, options=recorded.options)
    file.location, file.access_name = recorded.location, recorded.access_name
    return file


def _changes(before: list[SqlResult], after: list[SqlResult]) -> Iterator[str]:
    if len(before) != len(after):
        yield f"The answer had {counted(len(before), 'result')}, and now has {len(after)}."
        return
    yield from _file_changes(before, after)
    for number, (old, new) in enumerate(zip(before, after, strict=True), 1):
        part = f"Part {number}: " if len(before) > 1 else ""
        yield from (part + change for change in _result_changes(old, new))


def _file_changes(before: list[SqlResult], after: list[SqlResult]) -> Iterator[str]:
    old, new = ({each.file: each.sha256 for result in side for each in result.sources} for side in (before, after))
    for words, names in (
        ("Changed", [name for name in old if new.get(name, old[name]) != old[name]]),
        ("Now read too", [name for name in new if name not in old]),
        ("No longer read", [name for name in old if name not in new]),
    ):
        if names:
            yield f"{words}: {listing(names, _MOST_LISTED)}."


def _result_changes(old: SqlResult, new: SqlResult) -> Iterator[str]:
    if old.sql != new.sql:
        yield f"The SQL is now: {new.sql}"
    if old.result_rows != new.result_rows:
        yield f"The result had {counted(old.result_rows, 'row')}, and now has {new.result_rows:,}."
    was, now = (Counter(map(_row_text, result.rows)) for result in (old, new))
    if gone := list(was - now):
        yield f"Was: {listing(gone, _MOST_LISTED)}."
    if come := list(now - was):
        yield f"Now: {listing(come, _MOST_LISTED)}."
    if was == now and old.rows != new.rows:
        yield "The rows are in another order."
    had, has = ([str(note) for note in result.note_details if note.code != "today"] for result in (old, new))
    yield from (f"New note: {note}" for note in has if note not in had)
    yield from (f"No longer noted: {note}" for note in had if note not in has)


def _row_text(row: list[str | None]) -> str:
    cells = ", ".join("blank" if cell is None else cell for cell in row)
    return f"({cells})" if row[1:] else cells
