"""What a user can decide about reading a file, in place of the reader."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypeVar

T = TypeVar("T")

ColumnType = Literal["integer", "decimal", "float", "text", "date", "timestamp", "time", "boolean"]

NUMBER_TYPES: tuple[ColumnType, ...] = ("integer", "decimal", "float")

DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".parquet")


Role = Literal[
    "data", "title", "header", "section", "total", "subtotal", "result", "of_which", "ratio", "footnote", "hidden"
]
"""What a row is. Only `data` rows are in the table."""

Evidence = Literal["given", "declared", "arithmetic", "review", "wording"]
"""Why a row has its role, from the strongest reason to the weakest. `wording` takes in the row's place and look."""

_LAST_ROW = 2_000_000_000
_STRICT = {"extra": "forbid", "revalidate_instances": "always"}


@dataclass(frozen=True, kw_only=True)
class RowLayout:
    """The role of a row, which is named by its number in the file (from 1) or by its label."""

    __pydantic_config__: ClassVar = _STRICT

    role: Role
    row: int | None = None
    last_row: int | None = None
    """Makes it a run of rows, from `row` to this one."""
    label: str | None = None
    """Every row that has a cell with this text. With `row` too, that row; or if it has moved, the one that has it."""
    parts: tuple[int, int] | None = None
    """The first and last of the rows under it in the tree. A row's parent is the nearest row whose parts hold it."""
    evidence: Evidence = "given"

    def __post_init__(self) -> None:
        if self.row is None and self.label is None:
            raise ValueError("a row of a layout needs a row or a label")
        if isinstance(self.parts, list):
            object.__setattr__(self, "parts", tuple(self.parts))
        _check_rising("row and last_row", self.row, self.last_row)
        _check_rising("parts", *(self.parts or ()))


@dataclass(frozen=True, kw_only=True)
class TableLayout:
    """Where a table lies and what its rows are. Whatever is left out is detected.

    >>> TableLayout(header_rows=[3], rows=[{"label": "EBITDA", "role": "result"}]).rows[0].role
    'result'
    """

    __pydantic_config__: ClassVar = _STRICT

    sheet: str | None = None
    """`None` for a file with no sheets, or for every sheet that has no layout of its own."""
    columns: str | None = None
    """Such as `A:F`."""
    header_rows: tuple[int, ...] | None = None
    """The rows that name the columns; empty if there are none. Rows above them are titles."""
    first_row: int | None = None
    """The first row under the header."""
    last_row: int | None = None
    rows: tuple[RowLayout, ...] = ()
    complete: bool = False
    """Rows that are not listed in `rows` are data."""
    reviewed: bool = False
    """A model gave it, so what the file declares or arithmetic proves outranks it."""
    doubts: tuple[str, ...] = ()
    """What the reader is unsure of. It is ignored in a layout that is given."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "rows", _built(RowLayout, self.rows))
        object.__setattr__(self, "doubts", tuple(self.doubts))
        if self.header_rows is not None:
            object.__setattr__(self, "header_rows", tuple(sorted(set(self.header_rows))))
        before_first = self.first_row - 1 if self.first_row and self.first_row > 1 else None
        _check_rising("header_rows, first_row and last_row", *(self.header_rows or ()), before_first, self.last_row)
        _check_rising("first_row", self.first_row)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Overrides for one file. Whatever is left as `None` is decided from the file's content."""

    __pydantic_config__: ClassVar = _STRICT

    encoding: str | None = None
    """A Python codec name, such as `gbk`."""
    delimiter: str | None = None
    """One character, or `tab`."""
    header_row: int | None = None
    """The file's row (from 1) on which the header starts; 0 says that there is no header."""
    header_rows: int | None = None
    """How many rows the header spans."""
    sheet: str | None = None
    """Read only this sheet, even if it is hidden."""
    hidden_sheets: bool | None = None
    """Read hidden sheets too."""
    day_first: bool | None = None
    """Whether 01/02/2024 is the first of February."""
    decimal_mark: Literal[".", ","] | None = None
    totals: bool | None = None
    """False keeps rows that look like totals as data."""
    types: dict[str, ColumnType] = field(default_factory=dict)
    """Column types by column name."""
    hidden_rows: bool | None = None
    """False leaves out the rows that a workbook hides or filters out."""
    layout: tuple[TableLayout, ...] | None = None
    """The layouts of its tables, whole or in part."""
    anonymous_headers: bool | None = None
    """Name a column by its position if its header could be a record. `share_values=False` turns this on."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "layout", _built(TableLayout, self.layout or ()) or None)


@dataclass(frozen=True, kw_only=True)
class ReadLimits:
    """Sizes over which a file is refused."""

    max_file_bytes: int = 1 << 30
    max_columns: int = 4096


def _check_rising(names: str, *numbers: int | None) -> None:
    given = [1, *(number for number in numbers if number is not None), _LAST_ROW]
    if given != sorted(given):
        raise ValueError(f"{names} must be rows of the file, from 1, in that order")


def _built(kind: type[T], items: Iterable[T | Mapping[str, Any]]) -> tuple[T, ...]:
    """Return the items with each one that came as JSON made into an instance."""
    return tuple(kind(**item) if isinstance(item, Mapping) else item for item in items)
