"""What a query's reply says about the rows behind its result. Each `...Data` is a model in `results` as JSON."""

from typing import TypedDict

from tablehit.options import ColumnType


class AggregateData(TypedDict):
    function: str
    column: str | None


class RowRangesData(TypedDict):
    table: str
    ranges: list[tuple[int, int]]
    complete: bool


class FileTotalData(TypedDict):
    table: str
    column: str
    rows: list[int]
    stated: str
    computed: str
    agrees: bool


class FigureData(TypedDict):
    name: str
    type: ColumnType
    values: list[str | None]
    unit: str | None
    scale: int | None


class JudgedData(TypedDict):
    instruction: str
    column: str | None
    texts: int
    examples: dict[str, list[str]]


class EvidenceData(TypedDict, total=False):
    """Several parts of the engine each give some of these keys."""

    total_rows: dict[str, int]
    matched_rows: int | None
    contributing_rows: dict[str, list[int]]
    aggregates: dict[str, AggregateData]
    group_rows: list[int] | None
    joined: bool
    matched_ranges: list[RowRangesData]
    source_rows: dict[str, dict[str, int]]
    file_totals: list[FileTotalData]
    judged: list[JudgedData]
    periods: dict[str, tuple[str, str]]
    deciding: list[FigureData]
