"""The little that must be known about a table to tell which series it belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple, Self

from tablehit.options import ColumnType


class DateRange(NamedTuple):
    """The days from `first` to `last`, both included."""

    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def middle(self) -> date:
        return self.first + (self.last - self.first) // 2

    def holds(self, other: "DateRange") -> bool:
        return self.first <= other.first and other.last <= self.last

    def overlaps(self, other: "DateRange") -> bool:
        return self.first <= other.last and other.first <= self.last


@dataclass(frozen=True)
class ColumnShape:
    """A column's name and type, and a few measures of what it holds."""

    name: str
    type: ColumnType
    unit: str | None = None
    filled: int = 0
    """How many of its cells are not blank."""
    total: float | None = None
    """The sum of a column of numbers, in full units."""
    dates: DateRange | None = None
    """Where nearly all of its dates lie, so that a late entry or a mistyped year does not count."""
    marks: tuple[int, ...] = ()
    """Checksums of some of its texts."""
    headers: tuple[str, ...] = ()
    """What the file calls it, at each level of its header, where that is not `name`."""
    is_of_headings: bool = False
    """Whether it is made of the headings within the table, and is no column of the sheet."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.headers


@dataclass(frozen=True)
class TableShape:
    """Where a table lies and what it is like. All but `file` depends on the file's content alone."""

    file: str
    """The file's path, with forward slashes."""
    sheet: str | None
    title: str | None
    sha256: str
    rows: int
    columns: tuple[ColumnShape, ...]

    @cached_property
    def signature(self) -> frozenset[str]:
        """Its columns' names, whatever their order and case."""
        return frozenset(column.name.casefold() for column in self.columns)

    def to_json(self) -> dict[str, Any]:
        """Return the shape as JSON data."""
        columns = [vars(c) | {"dates": c.dates and [day.isoformat() for day in c.dates]} for c in self.columns]
        return {name: value for name, value in vars(self).items() if name != "signature"} | {"columns": columns}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Return the shape that `to_json` gave this data for."""
        return cls(**{**data, "columns": tuple(map(_column_from_json, data["columns"]))})


def _column_from_json(data: dict[str, Any]) -> ColumnShape:
    dates = data["dates"] and DateRange(*map(date.fromisoformat, data["dates"]))
    fields: dict[str, Any] = data | {"dates": dates, "marks": tuple(data["marks"]), "headers": tuple(data["headers"])}
    return ColumnShape(**fields)
