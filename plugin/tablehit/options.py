"""What a user can decide about reading a file, in place of the reader."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

ColumnType = Literal["integer", "decimal", "float", "text", "date", "timestamp", "time", "boolean"]

DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".parquet")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Overrides for one file. Whatever is left as `None` is decided from the file's content."""

    __pydantic_config__: ClassVar = {"extra": "forbid", "revalidate_instances": "always"}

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


@dataclass(frozen=True, kw_only=True)
class ReadLimits:
    """Sizes over which a file is refused."""

    max_file_bytes: int = 1 << 30
    max_columns: int = 4096
