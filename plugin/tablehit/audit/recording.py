"""Makes the record of a question from its stages and its answer."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from tablehit.audit.log import LISTS_OTHERS, AuditLog
from tablehit.audit.marks import collection_marks, file_marks, passage_mark
from tablehit.audit.record import AuditRecord, RecordedCollection, RecordedFile, Step
from tablehit.collection.collection import Collection
from tablehit.common.event_loop import in_thread
from tablehit.common.stages import TimedStage, collect_stages
from tablehit.common.text import encodable
from tablehit.errors import TablehitError
from tablehit.options import ReadOptions
from tablehit.planning.question import Question
from tablehit.results import AskResult, Failure, Usage
from tablehit.storage.file_set import FileSet


async def recorded(
    answer_id: str, began: datetime, question: Question, file_set: FileSet, answer: Callable[[], Awaitable[AskResult]]
) -> AskResult:
    """Return the answer once its record is on disk. One that cannot be recorded is withheld."""
    started = time.monotonic()

    def write(result: AskResult | None) -> None:
        record = _record(answer_id, began, question, file_set, [_step(each, started) for each in stages], result)
        log = AuditLog.of(file_set.settings)
        log.add(record, _marks(record, question, file_set))
        log.prune(file_set.settings.audit_days)

    with collect_stages() as stages:
        try:
            result = await answer()
        except asyncio.CancelledError:  # the model may have seen cells already
            with suppress(TablehitError):
                write(None)
            raise
    try:
        await in_thread(write, result)
    except TablehitError as error:
        failure = Failure(code=error.code, message=error.message)
        return AskResult(id=answer_id, status="failed", question=result.question, error=failure, usage=result.usage)
    return result


def _record(
    answer_id: str, began: datetime, question: Question, file_set: FileSet, steps: list[Step], result: AskResult | None
) -> AuditRecord:
    hashes = {file: entry[:64] for file, entry in file_set.entries.items()} | dict.fromkeys(file_set.unread)
    record = AuditRecord(
        id=answer_id,
        time=began,
        user=json.loads(json.dumps(question.user_without_secrets(), default=_plain, skipkeys=True)),
        question=encodable(str(question.text)),
        status=result.status if result else "cancelled",
        usage=result.usage if result else Usage(model_calls=sum(step.reply is not None for step in steps)),
        version=_version(),
        today=file_set.settings.today,
        files=[
            RecordedFile(
                name=file.name,
                sha256=sha256,
                path=str(file.path) if file.path else None,
                location=file.location,
                access_name=file.access_name,
                options=_options(file.options),
            )
            for file, sha256 in hashes.items()
        ],
        steps=steps,
        answer=result,
    )
    if isinstance(drive := question.files, Collection):
        options = {} if callable(drive.options) else _options(drive.options)
        record.collection = RecordedCollection(location=drive.location, folder=drive.folder, options=options)
    with suppress(TablehitError, TypeError):  # a question that failed for its context is recorded without it
        record.history, record.hints = question.turns(), question.glossary()
        record.passages = [vars(passage) for passage in question.distinct_passages()]
    return record


def _marks(record: AuditRecord, question: Question, file_set: FileSet) -> set[str]:
    marks = file_marks([*file_set.entries, *file_set.unread]) | {file.sha256 for file in record.files if file.sha256}
    marks.update(passage_mark(passage["source"]) for passage in record.passages if passage["source"])
    marks.update(passage_mark(name) for name, _ in question.descriptions)
    if isinstance(question.files, Collection):
        marks |= collection_marks(question.files, (file.name for file in record.files)) | {LISTS_OTHERS}
    return marks


def _step(timed: TimedStage, started: float) -> Step:
    start, seconds = round(timed.started - started, 4), round(timed.seconds, 4)
    return Step(stage=timed.name, start=start, seconds=seconds, error=timed.error, **timed.content)


def _plain(value: object) -> object:
    """Return what JSON can hold of a part of a user."""
    return sorted(value, key=str) if isinstance(value, set | frozenset) else str(value)


def _options(options: ReadOptions | None) -> dict[str, Any]:
    given: dict[str, Any] = _options_adapter().dump_python(options or ReadOptions(), mode="json", exclude_defaults=True)
    return given


@cache
def _options_adapter() -> TypeAdapter[ReadOptions]:
    return TypeAdapter(ReadOptions)


@cache
def _version() -> str:
    return version("tablehit")
