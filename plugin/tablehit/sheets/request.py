"""What can be asked of a sheet."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tablehit.errors import invalid
from tablehit.options import ColumnType, Role

_LAST_ROW = (1 << 31) - 2


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class RoleChange(_Request):
    """Give a row under the header another role."""

    row: int = Field(ge=1, le=_LAST_ROW)
    role: Role


class HeaderChange(_Request):
    """Say which rows are a table's header; none, if it has no header."""

    header_rows: list[int] = Field(max_length=20)
    table: str | None = None
    """Which of the sheet's tables, if not the first."""


class TypeChange(_Request):
    """Give a column another type."""

    column: str
    type: ColumnType


Change = RoleChange | HeaderChange | TypeChange


class Window(_Request):
    """A part of one sheet. Rows are counted from 0 among those that are not blank."""

    table: str | None = None
    """Show the sheet that this table is on. For a series, that of its first member with matching rows."""
    sheet: str | None = None
    """Show this sheet of the same file instead."""
    sql: str | None = None
    """Mark the rows that pass this query's filters."""
    only_matched: bool = False
    """Leave the other rows out."""
    offset: int = Field(default=0, ge=0, le=_LAST_ROW)
    row: int | None = Field(default=None, ge=1, le=_LAST_ROW)
    """Start at this row of the file, in place of `offset`."""
    limit: int = Field(default=100, ge=0, le=1000)
    first_column: int = Field(default=0, ge=0, le=_LAST_ROW)
    columns: int = Field(default=50, ge=0, le=500)
    outline: bool = True
    """Whether to give the tables with their sums. Further windows on the same sheet need not."""
    change: Change | None = None
    """Show the sheet as it is read after this correction, which is not saved."""

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        """Return the window with these fields, or raise `invalid_argument`."""
        try:
            return cls(**fields)
        except ValidationError as error:
            raise invalid("invalid_argument", "Invalid window", error) from None
