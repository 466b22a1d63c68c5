"""A table with periods across its columns, as one with a row for each period."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from tablehit.common.name_words import names_a_code
from tablehit.common.series.paths import Part, read_names
from tablehit.common.series.periods.period import NamedPeriod
from tablehit.common.table_names import distinct_names
from tablehit.options import NUMBER_TYPES
from tablehit.worker.catalog import stacking
from tablehit.worker.catalog.combined import unified
from tablehit.worker.tables import Column, Table

_FEWEST_PERIODS = 3
_MOST_MEASURES = 12
_MOST_CELLS = 20_000_000
_VALUE = "value"
_GRAIN_NAMES = {"span": "period", "fiscal_month": "period"}


@dataclass(frozen=True)
class LongForm:
    """How a table's columns become rows. Figures that are for no period, such as a total across, are left out."""

    table: Table
    periods: list[NamedPeriod]
    measures: dict[str, list[Column | None]]
    """For each thing that is measured, its column for each of `periods`."""

    @cached_property
    def columns(self) -> list[Column]:
        """The table's labels, the period and its start or its place in the order, then the measures."""
        grain = _GRAIN_NAMES.get(self.periods[0].grain, self.periods[0].grain)
        order = (
            Column(f"{grain}_start", None, "date", 0, "")
            if self._is_dated
            else Column(f"{grain}_order", None, "integer", 0, "")
        )
        rows = [self.table.data.num_rows] * len(self.periods)
        columns = [
            *(replace(label, null_count=label.null_count * len(rows)) for label in self._row_labels),
            Column(grain, None, "text", 0, ""),
            order,
            *(replace(unified(name, parts, rows), levels=()) for name, parts in self.measures.items()),
        ]
        names = distinct_names([column.name for column in columns])
        return [replace(column, name=name) for column, name in zip(columns, names, strict=True)]

    @property
    def labels(self) -> list[str]:
        """What each period is called. One with no year, whose header says nothing else, keeps the file's own word."""
        own = self.measures.get(_VALUE, [None] * len(self.periods))
        return [
            column.name if column and not period.is_dated else period.label
            for period, column in zip(self.periods, own, strict=True)
        ]

    def rows(self, places: pa.ChunkedArray) -> pa.Table:
        """Return `columns`, then each row's place, given those of the table's rows."""
        data, times = self.table.data, len(self.periods)
        counts = [data.num_rows] * times
        order = [period.days.first for period in self.periods] if self._is_dated else range(1, times + 1)
        arrays = [
            *(stacking.concatenate([data[label.name]] * times) for label in self._row_labels),
            stacking.repeated(self.labels, counts),
            stacking.repeated(order, counts, "date" if self._is_dated else "integer"),
        ]
        for column, parts in zip(self.columns[len(arrays) :], self.measures.values(), strict=True):
            arrays.append(stacking.stacked(column, parts, [data] * times))
        arrays.append(stacking.concatenate([places] * times))
        return pa.table(arrays, names=[*(column.name for column in self.columns), ""])

    @property
    def _is_dated(self) -> bool:
        return all(period.is_dated for period in self.periods)

    @cached_property
    def _row_labels(self) -> list[Column]:
        """The columns that say what a row is: those that are no numbers, and any number before the first period."""
        used = {part.name for parts in self.measures.values() for part in parts if part}
        first = next(at for at, column in enumerate(self.table.columns) if column.name in used)
        return [
            column
            for at, column in enumerate(self.table.columns)
            if column.name not in used
            and (column.type not in NUMBER_TYPES or (at < first and names_a_code(column.name)))
        ]


def long_form(table: Table) -> LongForm | None:
    """Return the long form of a table, if at least three of its columns of figures are named for periods.

    Where there are months and quarters, say, the commoner is taken, so that no figure is in it twice.
    """
    blank = table.data.num_rows
    figures = [column for column in table.columns if column.type in NUMBER_TYPES or column.null_count == blank]
    named = [
        (column, part, part.period)
        for column, part in zip(figures, read_names([c.name for c in figures]), strict=True)
        if part.period
    ]
    grains = Counter(period.grain for period in {period for _, _, period in named}).most_common(1)
    if not grains or grains[0][1] < _FEWEST_PERIODS:
        return None
    named = [each for each in named if each[2].grain == grains[0][0]]
    periods = list(dict.fromkeys(period for _, _, period in named))
    by_measure: dict[str, dict[NamedPeriod, Column]] = {}
    for column, part, period in named:
        if by_measure.setdefault(_measure(part), {}).setdefault(period, column) is not column:
            return None  # two columns for one period and measure cannot be told apart
    if len(by_measure) > _MOST_MEASURES or len(named) * table.data.num_rows > _MOST_CELLS:
        return None
    return LongForm(table, periods, {name: list(map(own.get, periods)) for name, own in by_measure.items()})


def _measure(part: Part) -> str:
    return " ".join(part.words) or _VALUE
