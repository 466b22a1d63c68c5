"""The query job: run one read-only query. Each `...Data` is a model in `results` as JSON."""

from typing import Literal, TypedDict

from tablehit.common.notes import NoteData
from tablehit.common.protocol.evidence import EvidenceData
from tablehit.common.protocol.job import JobType
from tablehit.options import ColumnType

ExportFormat = Literal["csv", "xlsx", "parquet"]


JUDGING_FUNCTIONS = ("ai_filter", "ai_classify")
"""The SQL functions in which a model judges text."""


def may_judge_text(sql: str) -> bool:
    """Return false for SQL that certainly calls none of those, without parsing it."""
    return any(name in sql.lower() for name in JUDGING_FUNCTIONS)


class Judging(TypedDict):
    """What a query has a model decide about each text."""

    instruction: str
    labels: list[str]
    is_test: bool
    """Whether it is a yes-or-no question. Otherwise none of the labels may fit."""
    column: str | None
    """The table column that the texts are, if they are one."""


class UnlabelledTexts(Judging):
    texts: list[str]
    """Distinct, and in order."""


class LabelledTexts(Judging):
    found: dict[str, str | None]
    """Each text's label, or `None` where none fits."""


class QueryFields(TypedDict):
    """The fields of the engine's `Query`."""

    sql: str
    limit: int
    offset: int
    timeout: float
    max_result_bytes: int
    as_of: str | None
    needs_table: bool
    labels: list[LabelledTexts]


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
    title: str | None
    period: str | None
    combined: str | None


class SqlResultData(TypedDict):
    sql: str
    columns: list[str]
    types: list[ColumnType]
    units: list[str | None]
    scales: list[int | None]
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


class FindTextsRequest(TypedDict):
    query: QueryFields
    most: int
    """A query that has more texts to judge is refused."""


class FindTextsReply(TypedDict):
    unlabelled: list[UnlabelledTexts]
    """Those that can be found with the labels so far. The query can run when none is left."""


QUERY = JobType[QueryRequest, QueryReply]("query")
FIND_TEXTS = JobType[FindTextsRequest, FindTextsReply]("find_texts")
