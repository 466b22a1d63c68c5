"""The query job: run one read-only query. Each `...Data` is a model in `results` as JSON."""

from typing import Literal, TypedDict

from tablehit.common.notes import NoteData
from tablehit.common.protocol.evidence import EvidenceData, NearMiss
from tablehit.common.protocol.job import JobType
from tablehit.options import ColumnType

ExportFormat = Literal["csv", "xlsx", "parquet"]


class QueryFields(TypedDict):
    """The fields of the engine's `Query`."""

    sql: str
    limit: int
    offset: int
    timeout: float
    max_result_bytes: int
    as_of: str | None
    needs_table: bool


class ExportTarget(TypedDict):
    path: str
    format: ExportFormat


class QueryRequest(TypedDict):
    query: QueryFields
    export: ExportTarget | None
    """Where to write the whole result as well."""


class SourceData(TypedDict):
    file: str
    sheet: str | None
    sha256: str
    table: str


class SqlResultData(TypedDict):
    sql: str
    columns: list[str]
    types: list[ColumnType]
    rows: list[list[str | None]]
    result_rows: int
    returned_rows: int
    offset: int
    truncated: bool
    notes: list[str]
    note_details: list[NoteData]
    sources: list[SourceData]
    evidence: EvidenceData


class QueryReply(TypedDict):
    result: SqlResultData
    misses: list[NearMiss]


QUERY = JobType[QueryRequest, QueryReply]("query")
