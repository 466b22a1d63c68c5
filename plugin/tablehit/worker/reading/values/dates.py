"""Columns of dates, timestamps and times of day."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.worker.arrays import count
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.values.amounts import amounts, number_formats
from tablehit.worker.reading.values.shapes import Kind, Shape
from tablehit.worker.reading.values.timestamps import (
    CENTURY_PIVOT,
    DAY,
    SECOND,
    DateFormats,
    to_microseconds,
    zone_offsets,
)
from tablehit.worker.reading.values.typed import ColumnInput, ReadOutcome, TypedColumn
from tablehit.worker.reading.values.vocabulary import DATE_HEADER, DURATION_HEADER

_SERIALS = 20_000, 60_000  # 1954 to 2064
_COMPACT = -25_567 * DAY, 47_482 * DAY  # 1900 to 2100
_DOUBTFUL_YEAR = 23_741 * DAY  # 2035


def read_dates(column: ColumnInput) -> ReadOutcome:
    """Read a column as dates or timestamps.

    45322 and 5.1.24 are dates only under a header that says so, and 20240131 under such a header or none.
    """
    announced = bool(column.wanted or DATE_HEADER.search(column.name))
    unnamed = column.name.startswith("column_")

    def is_date(shape: Shape) -> bool:
        return bool(
            shape.date and shape.date.has_date and (announced or shape.kind == Kind.DATE or (unnamed and shape.number))
        )

    if not column.wanted and not column.mostly(lambda shape: is_date(shape) or (announced and _is_serial(shape))):
        return None
    dates = {
        shape: shape.date
        for shape in column.data.shape_counts | column.aside.shape_counts
        if shape.date and is_date(shape)
    }
    order, sure = column.conventions.date_order(column.data)
    data, aside = (to_microseconds(cells, dates, order) for cells in (column.data, column.aside))
    notes = _assumption_notes(column, dates, data, order, sure)
    if any(shape.kind == Kind.NUMBER for shape in dates):
        data = _within(data, *_COMPACT)
    if announced and column.count(_is_serial):
        data = pc.coalesce(data, _serials(column.data, column.conventions.epoch))
        notes.append(
            column.note("date_serials", "has numbers that were read as date serials.", column.data.mask(_is_serial))
        )
    if not column.proves(data):
        return None
    decisions: dict[str, str | int | bool] = {}
    if order != "year first" and any("a" in form.fields for form in dates.values()):
        decisions["day_first"] = order == "day first"
    stamps = TypedColumn("timestamp", data, aside, None, notes, decisions)
    if any(form.zone_sign for form in dates.values()):
        stamps = _with_zone(column, stamps, zone_offsets(column.data, dates))
    timed = any("H" in form.fields for form in dates.values()) or column.count(_is_serial)
    whole_days = not timed or not pc.max(pc.modulo(stamps.data, DAY)).as_py()
    data, aside = stamps.data.view(pa.timestamp("us")), aside.view(pa.timestamp("us"))
    if column.wanted == "date" or (whole_days and not column.wanted):
        return replace(stamps, type="date", data=data.cast(pa.date32()), aside=aside.cast(pa.date32()))
    return replace(stamps, data=data, aside=aside)


def read_times(column: ColumnInput) -> ReadOutcome:
    """Read a column as times of day, which takes a two-digit hour, seconds, or AM and PM: `3:45` may be a length."""
    times = {shape: shape.date for shape in column.data.shape_counts if shape.date and not shape.date.has_date}
    if not column.wanted and (
        not column.mostly(times.__contains__)
        or all(shape.text == "9:99" for shape in times)
        or DURATION_HEADER.search(column.name)
    ):
        return None
    data = to_microseconds(column.data, times, "")
    if data.null_count > len(data) - column.count(times.__contains__) or not column.proves(data):
        return None
    return TypedColumn(
        "time", data.view(pa.time64("us")), to_microseconds(column.aside, times, "").view(pa.time64("us"))
    )


def _is_serial(shape: Shape) -> bool:
    return shape.text == "99999" or (shape.text.startswith("99999.") and not shape.text[6:].strip("9"))


def _within(values: pa.Array, low: int, high: int) -> pa.Array:
    return pc.if_else(pc.and_(pc.greater_equal(values, low), pc.less(values, high)), values, None)


def _serials(cells: Cells, epoch: int) -> pa.Array:
    days = _within(
        amounts(cells, number_formats(filter(_is_serial, cells.shape_counts), "."), ".", pa.float64()), *_SERIALS
    )
    return pc.multiply(pc.round(pc.multiply(pc.add(days, epoch), DAY // SECOND)).cast(pa.int64()), SECOND)


def _with_zone(column: ColumnInput, stamps: TypedColumn, offsets: pa.Array) -> TypedColumn:
    """Name the zone as the unit. One offset leaves the clock as written, so days do not shift; several give UTC."""
    distinct = pc.unique(offsets).drop_null().to_pylist()
    if len(distinct) == 1:
        hours, minutes = divmod(abs(distinct[0]) // (60 * SECOND), 60)
        return replace(
            stamps, unit=f"UTC{'-' if distinct[0] < 0 else '+'}{hours:02}:{minutes:02}".removesuffix("+00:00")
        )
    note = column.note("several_zones", "has times in several zones, which were converted to UTC.")
    return replace(stamps, data=pc.subtract(stamps.data, offsets.fill_null(0)), unit="UTC", notes=[*stamps.notes, note])


def _assumption_notes(column: ColumnInput, dates: DateFormats, data: pa.Array, order: str, sure: bool) -> list[Note]:
    """Say which order of day and month, and which century, were assumed."""
    notes = []
    if not sure:
        other = str(order != "day first").lower()
        text = f"was read {order}. Nothing in the file settles this; set day_first to {other} if that is wrong."
        notes.append(
            column.note(
                "assumed_date_order",
                text,
                column.data.mask(lambda shape: shape in dates and "a" in dates[shape].fields),
            )
        )
    if short := {shape for shape, form in dates.items() if form.short_year}:
        doubtful = count(pc.or_(pc.greater(data, _DOUBTFUL_YEAR), pc.less(data, 0))) > 0
        text = f"has two-digit years, read as {1900 + CENTURY_PIVOT} to {1999 + CENTURY_PIVOT}."
        notes.append(
            column.note(
                "two_digit_years",
                text,
                column.data.mask(short.__contains__),
                severity="caveat" if doubtful else "detail",
            )
        )
    return notes
