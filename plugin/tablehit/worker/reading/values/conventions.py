"""The decimal mark and the order of day and month: by option, by the column, by the file, or else assumed."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.options import ReadOptions
from tablehit.worker.arrays import count
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.values.dates.timestamps import ORDERS, to_microseconds, zone_offsets
from tablehit.worker.reading.values.shapes import Kind
from tablehit.worker.reading.values.time_zones import zone_of


@dataclass(frozen=True, eq=False)
class Conventions:
    """Settles how a file's ambiguous numbers and dates are read."""

    options: ReadOptions
    columns: list[Cells]
    """Every column of the file."""
    delimiter: str | None
    epoch: int
    """Day 0 of the workbook's date serials, in days from 1970."""

    @property
    def _semicolons(self) -> bool:
        """Whether the file is separated by semicolons, as it is where a comma marks decimals."""
        return self.delimiter == ";"

    def decimal_mark(self, cells: Cells) -> tuple[str, bool]:
        """Return a column's decimal mark, and whether that is more than an assumption."""
        if mark := self.options.decimal_mark or _mark_shown(cells):
            return mark, True
        numbers = [shape.number for shape in cells.shape_counts if shape.number]
        if not any(number.ambiguous for number in numbers):
            return ".", True
        if len(self._marks) == 1:
            return next(iter(self._marks)), True
        if any(number.unit in ("$", "£", "¥") for number in numbers):
            return ".", True
        # 498 beside 2,666: decimals that drop their zeros would also show one or two places
        grouped = any(n.bare for n in numbers) and all(not n.places["."] for n in numbers if n.ambiguous)
        return ("," if self._semicolons else "."), grouped and not self._semicolons

    def date_order(self, cells: Cells) -> tuple[str, bool]:
        """Return the order of a column's day, month and year, and whether that is more than an assumption."""
        orders = _orders_possible(cells)
        if self.options.day_first is not None and orders != ["year first"]:
            return "day first" if self.options.day_first else "month first", True
        if len(orders) <= 1:
            return next(iter(orders), "day first"), True
        if len(shared := self._orders.intersection(orders)) == 1:
            return shared.pop(), True
        if orders[0] == "year first":
            return orders[0], False
        dotted = any(shape.date and shape.date.dotted for shape in cells.shape_counts)
        return "day first" if dotted or self._continental else "month first", dotted

    @cached_property
    def zone(self) -> str | None:
        """The one time zone that has every offset of the file's columns of timestamps, if there is one."""
        instants, offsets = [], []
        for cells in self.columns:
            if dates := {shape: shape.date for shape in cells.shape_counts if shape.date and shape.date.zone_sign}:
                own = zone_offsets(cells, dates)
                moments = pc.subtract(to_microseconds(cells, dates, self.date_order(cells)[0]), own)
                instants.append(moments.drop_null())
                offsets.append(own.filter(moments.is_valid()))
        return zone_of(pa.concat_arrays(instants), pa.concat_arrays(offsets)) if any(map(len, offsets)) else None

    @cached_property
    def _figure_columns(self) -> list[Cells]:
        """Columns of mostly numbers: a `1,2` among remarks is no evidence."""
        return [cells for cells in self.columns if cells.count(Kind.NUMBER) >= cells.count(Kind.WORD)]

    @cached_property
    def _marks(self) -> set[str]:
        return {mark for cells in self._figure_columns if (mark := _mark_shown(cells))}

    @cached_property
    def _orders(self) -> set[str]:
        return {orders[0] for cells in self.columns if len(orders := _orders_possible(cells)) == 1}

    @cached_property
    def _continental(self) -> bool:
        """Whether the file shows signs of a country that writes the day first."""
        units = {shape.number.unit for cells in self.columns for shape in cells.shapes if shape.number}
        return self._semicolons or self._marks == {","} or bool(units & {"€", "£", "₹"})


def _mark_shown(cells: Cells) -> str | None:
    """Return the decimal mark that a column proves: `1.234,5`, `2,5` and `0,125` can be read only one way."""
    votes: Counter[str] = Counter()
    for shape, rows in cells.shape_counts.items():
        if shape.number and len(shape.number.places) == 1:
            votes[next(iter(shape.number.places))] += rows
    if votes:
        return votes.most_common(1)[0][0]
    if any(shape.number and shape.number.ambiguous for shape in cells.shape_counts):
        unclear = cells.by_value(lambda shape: bool(shape.number and shape.number.ambiguous), pa.bool_())
        for mark in ".,":
            if count(cells.by_row(pc.and_(unclear, pc.match_substring_regex(cells.normalized, rf"^\D*0[{mark}]")))):
                return mark
    return None


def _orders_possible(cells: Cells) -> list[str]:
    """Return the orders that make real dates of the most cells: one `25/03` rules out month first.

    Year first (`24-03-25`) counts only when nothing else works, or when the year would otherwise jump about
    while the day stands still.
    """
    dates = {shape: shape.date for shape in cells.shape_counts if shape.date and "a" in shape.date.fields}
    if not dates:
        return []
    short = all(form.short_year for form in dates.values())
    readings = {order: to_microseconds(cells, dates, order) for order in ORDERS if short or order != "year first"}
    fewest = min(values.null_count for values in readings.values())
    orders = [order for order, values in readings.items() if values.null_count == fewest]
    if "year first" in orders and len(orders) > 1:
        spans = {
            order: (pc.max(readings[order]).as_py() or 0) - (pc.min(readings[order]).as_py() or 0) for order in orders
        }
        tight = 4 * spans.pop("year first") < min(spans.values())
        return ["year first", *spans] if tight else list(spans)
    return orders
