"""The handler of each job. Most import their work when first called, so that a plain query starts sooner."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from tablehit.common.protocol.csv_tools import (
    CSV_INSPECT,
    CSV_QUERY,
    CsvInspectReply,
    CsvInspectRequest,
    CsvQueryReply,
    CsvQueryRequest,
)
from tablehit.common.protocol.describe import DESCRIBE, DescribeReply, DescribeRequest
from tablehit.common.protocol.index import (
    SUMMARIZE_ENTRY,
    SUMMARIZE_FILES,
    FileSummary,
    SummarizeEntryRequest,
    SummarizeFilesReply,
    SummarizeFilesRequest,
)
from tablehit.common.protocol.inspect import INSPECT, InspectReply
from tablehit.common.protocol.job import HELLO, WARM_UP, Empty, JobType, ReplyT, RequestT
from tablehit.common.protocol.memory import USUAL_MEMORY
from tablehit.common.protocol.query import FIND_TEXTS, QUERY, FindTextsReply, FindTextsRequest, QueryReply, QueryRequest
from tablehit.common.protocol.read import COUNT_FILES, READ, UNMAP, CountReply, ReadReply, ReadRequest, UnmapRequest
from tablehit.common.protocol.review import (
    REVIEW_CHECK,
    REVIEW_VIEWS,
    CheckReply,
    CheckRequest,
    ViewsReply,
    ViewsRequest,
)
from tablehit.common.protocol.sheet import SHEET, SheetData, SheetRequest
from tablehit.common.protocol.wire import JobFile, JobMessage
from tablehit.worker.catalog import Catalog
from tablehit.worker.engine import Engine
from tablehit.worker.engine.guard.sqlglot_check import sqlglot_accepts
from tablehit.worker.engine.query import Query
from tablehit.worker.inspect_job import inspect
from tablehit.worker.open_files import OpenFiles
from tablehit.worker.read_job import read_file
from tablehit.worker.review_job import review_check, review_views

_open_files = OpenFiles()
_opener = ThreadPoolExecutor(1)


@dataclass
class JobContext:
    """What a handler has besides its request."""

    files: Sequence[JobFile]
    memory: int
    blob: bytes

    @cached_property
    def catalog(self) -> Catalog:
        """The tables of the job's files."""
        return _open_files.catalog(self.files)

    @property
    def engine(self) -> Engine:
        return _open_engine(self.memory).result()


Handler = Callable[[RequestT, JobContext], ReplyT]

_handlers: dict[str, Handler[Any, Any]] = {}


def run_job(message: JobMessage, blob: bytes) -> Mapping[str, object]:
    """Call the handler of the job that `message` names, and return its reply."""
    context = JobContext(message.get("files", ()), message.get("memory", USUAL_MEMORY), blob)
    _open_files.make_room(context.memory, (file["entry"] for file in context.files))
    reply: Mapping[str, object] = _handlers[message["job"]](message["request"], context)
    return reply


def _handles(job_type: JobType[RequestT, ReplyT]) -> Callable[[Handler[RequestT, ReplyT]], None]:
    """Return a decorator that registers the handler of `job_type`."""

    def register(handler: Handler[RequestT, ReplyT]) -> None:
        _handlers[job_type.name] = handler

    return register


@lru_cache(maxsize=2)
def _open_engine(memory: int) -> Future[Engine]:
    """Open an engine on a thread, so that a new worker can load its other libraries meanwhile."""
    return _opener.submit(Engine, memory)


@_handles(HELLO)
def _hello(_request: Empty, _job: JobContext) -> Empty:
    return {}


@_handles(WARM_UP)
def _warm_up(_request: Empty, job: JobContext) -> Empty:
    _open_engine(job.memory)
    sqlglot_accepts("SELECT 1")  # loads its dialect
    return {}


@_handles(READ)
def _read(request: ReadRequest, job: JobContext) -> ReadReply:
    return read_file(request, job.blob, _open_files)


@_handles(UNMAP)
def _unmap(request: UnmapRequest, _job: JobContext) -> Empty:
    _open_files.unmap(request["prefixes"])
    return {}


@_handles(COUNT_FILES)
def _count_files(_request: Empty, job: JobContext) -> CountReply:
    return {"files": job.catalog.count_files()}


@_handles(INSPECT)
def _inspect(_request: Empty, job: JobContext) -> InspectReply:
    return inspect(job.catalog)


@_handles(DESCRIBE)
def _describe(request: DescribeRequest, job: JobContext) -> DescribeReply:
    from tablehit.worker.profile.describe import describe

    return describe(job.catalog, **request)


@_handles(QUERY)
def _query(request: QueryRequest, job: JobContext) -> QueryReply:
    catalog, query, export = job.catalog, Query(**request["query"]), request["export"]
    catalog.stack_for(query.sql)
    outcome = job.engine.export(catalog, query, **export) if export else job.engine.run(catalog, query)
    return {"result": outcome.result}


@_handles(FIND_TEXTS)
def _find_texts(request: FindTextsRequest, job: JobContext) -> FindTextsReply:
    job.catalog.stack_for(request["query"]["sql"])
    return {"unlabelled": job.engine.find_texts(job.catalog, Query(**request["query"]), request["most"])}


@_handles(SHEET)
def _sheet(request: SheetRequest, job: JobContext) -> SheetData:
    from tablehit.worker.sheet.window import sheet_window

    return sheet_window(job.catalog, job.engine, request)


@_handles(REVIEW_VIEWS)
def _review_views(request: ViewsRequest, job: JobContext) -> ViewsReply:
    return review_views([file.parsed for file in job.catalog.files], request)


@_handles(REVIEW_CHECK)
def _review_check(request: CheckRequest, job: JobContext) -> CheckReply:
    return review_check([file.parsed for file in job.catalog.files], request)


@_handles(SUMMARIZE_FILES)
def _summarize_files(request: SummarizeFilesRequest, _job: JobContext) -> SummarizeFilesReply:
    from tablehit.worker.index_job import summarize_files

    return summarize_files(request)


@_handles(SUMMARIZE_ENTRY)
def _summarize_entry(request: SummarizeEntryRequest, _job: JobContext) -> FileSummary:
    from tablehit.worker.index_job import summarize

    return summarize(_open_files.parsed(request["entry"]), request["share_values"])


@_handles(CSV_INSPECT)
def _csv_inspect(request: CsvInspectRequest, job: JobContext) -> CsvInspectReply:
    from tablehit.worker.csv_tools.rows import Rows
    from tablehit.worker.csv_tools.survey import csv_inspect

    return csv_inspect(Rows.of(job.catalog, request["table"]), job.catalog.files[0].parsed.size, request)


@_handles(CSV_QUERY)
def _csv_query(request: CsvQueryRequest, job: JobContext) -> CsvQueryReply:
    from tablehit.worker.csv_tools.query import csv_query
    from tablehit.worker.csv_tools.rows import Rows

    return csv_query(Rows.of(job.catalog, request["table"]), request)
