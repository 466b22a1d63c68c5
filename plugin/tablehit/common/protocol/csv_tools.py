"""The jobs behind the `csv_inspect` and `csv_query` tools. Their replies are the tools' results, hence camel case."""

from typing import Literal, TypedDict

from tablehit.common.protocol.job import JobType

CompareMode = Literal["text", "decimal"]


class CsvRequest(TypedDict):
    """What both jobs are given."""

    table: str | None
    """A table's or a sheet's name, which a file with one table does not need."""
    max_result_bytes: int


class CsvReply(TypedDict):
    """What both jobs say about where their rows come from."""

    path: str
    table: str
    sha256: str
    notes: list[str]


class CsvInspectRequest(CsvRequest):
    sample_rows: int


class CellCounts(TypedDict):
    """How many of a column's cells are of each kind."""

    name: str
    empty: int
    decimal: int
    other: int


class CsvInspectReply(CsvReply):
    bytes: int
    headers: list[str]
    totalRows: int
    columns: list[CellCounts]
    sample: list[list[str]]


class CsvFilter(TypedDict):
    column: str
    op: str
    value: list[str]
    mode: CompareMode


CsvMetric = TypedDict("CsvMetric", {"op": str, "column": str | None, "as": str})


class CsvSortKey(TypedDict):
    column: str
    direction: Literal["asc", "desc"]
    mode: CompareMode | None


class CsvQueryRequest(CsvRequest):
    select: list[str]
    filters: list[CsvFilter]
    group_by: list[str]
    metrics: list[CsvMetric]
    sort: list[CsvSortKey]
    offset: int
    limit: int


class CsvQueryReply(CsvReply):
    columns: list[str]
    rows: list[list[str | None]]
    totalRows: int
    matchedRows: int
    resultRows: int
    returnedRows: int
    offset: int
    truncated: bool
    contributingRows: dict[str, list[int]]


CSV_INSPECT = JobType[CsvInspectRequest, CsvInspectReply]("csv_inspect")
CSV_QUERY = JobType[CsvQueryRequest, CsvQueryReply]("csv_query")
