"""The sheet job: a window on a sheet's cells. Each `...Data` is a model in `sheets.results` as JSON."""

from typing import Any, TypedDict

from tablehit.common.notes import NoteData
from tablehit.common.protocol.job import JobType
from tablehit.common.protocol.query import QueryFields
from tablehit.options import ColumnType


class SheetRequest(TypedDict):
    """`sheets.request.Window` explains the fields."""

    table: str | None
    sheet: str | None
    query: QueryFields | None
    only_matched: bool
    offset: int
    row: int | None
    limit: int
    first_column: int
    columns: int
    outline: bool


class SheetColumnData(TypedDict):
    name: str
    letter: str
    type: ColumnType
    unit: str | None
    scale: int
    blanks: int
    sum: str | None
    is_used: bool


class SheetTableData(TypedDict):
    name: str
    title: str | None
    row_count: int
    columns: list[SheetColumnData]
    layout: dict[str, Any]
    notes: list[NoteData]


class SheetRowData(TypedDict):
    number: int
    roles: list[str | None]
    is_matched: bool
    cells: list[str | None]


class SheetData(TypedDict):
    file: str
    sheet: str | None
    sheets: list[str | None]
    letters: list[str]
    row_count: int
    offset: int
    first_column: int
    rows: list[SheetRowData]
    tables: list[SheetTableData]
    matched_rows: int | None
    first_matched: int | None
    matched_tables: dict[str, int]


SHEET = JobType[SheetRequest, SheetData]("sheet")
