"""The inspect job: what was read, decided and set aside. Each `...Data` is a model in `results` as JSON."""

from typing import TypedDict

from tablehit.common.notes import NoteData
from tablehit.common.protocol.job import Empty, JobType
from tablehit.options import ColumnType


class ColumnInfoData(TypedDict):
    name: str
    header: str | None
    type: ColumnType
    null_count: int
    unit: str | None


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


class CombinedTableData(TypedDict):
    name: str
    tables: list[str]
    source_column: str
    notes: list[str]
    note_details: list[NoteData]


class InspectReply(TypedDict):
    tables: list[TableInfoData]
    combined: list[CombinedTableData]


INSPECT = JobType[Empty, InspectReply]("inspect")
