"""The inspect job: what was read, decided and set aside. Each `...Data` is a model in `results` as JSON."""

from typing import Any, TypedDict

from tablehit.common.notes import NoteData
from tablehit.common.protocol.job import Empty, JobType
from tablehit.options import ColumnType


class ColumnInfoData(TypedDict):
    name: str
    header: str | None
    type: ColumnType
    null_count: int
    unit: str | None
    scale: int


class SetAsideData(TypedDict):
    kind: str
    first_row: int
    last_row: int
    text: str


class TableInfoData(TypedDict):
    name: str
    file: str
    sheet: str | None
    sha256: str
    row_count: int
    notes: list[str]
    note_details: list[NoteData]
    columns: list[ColumnInfoData]
    decisions: dict[str, str | int | bool]
    set_aside: list[SetAsideData]
    title: str | None
    period: str | None
    layout: dict[str, Any]
    """The fields of a `TableLayout`."""


class MemberInfoData(TypedDict):
    table: str
    period: str | None
    site: str | None
    left_out: str | None


class CombinedTableData(TypedDict):
    name: str
    tables: list[str]
    source_column: str
    columns: list[ColumnInfoData]
    row_count: int
    summary: str
    members: list[MemberInfoData]
    missing: list[str]
    notes: list[str]
    note_details: list[NoteData]


class InspectReply(TypedDict):
    tables: list[TableInfoData]
    combined: list[CombinedTableData]


INSPECT = JobType[Empty, InspectReply]("inspect")
