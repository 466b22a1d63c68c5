"""Columns of dates, timestamps and times of day."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.worker.arrays import count
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.values.dates.timestamps import (
    DAY,
    SECOND,
    DateFormats,
    to_microseconds,
    zone_offsets,
)
from tablehit.worker.reading.values.dates.years import Years, settle_years
from tablehit.worker.reading.values.numbers.amounts import amounts, number_formats
from tablehit.worker.reading.values.shapes import Kind, Shape
from tablehit.worker.reading.values.time_zones import offset_text, zone_of
from tablehit.worker.reading.values.typed import ColumnInput, ReadOutcome, TypedColumn
from tablehit.worker.reading.values.vocabulary import DATE_HEADER, DURATION_HEADER

_SERIALS = 20_000, 60_000  # 1954 to 2064
_COMPACT = -25_567 * DAY, 47_482 * DAY  # 1900 to 2100
_FAR_FUTURE = 157_000 * DAY  # about 2400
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
    years = _years(column, dates, data)
    if years != Years():
        data, aside = (to_microseconds(cells, dates, order, years) for cells in (column.data, column.aside))
    notes = _assumption_notes(column, dates, data, order, sure, years)
    if any(shape.kind == Kind.NUMBER for shape in dates):
        data = _within(data, *_COMPACT)
    if announced and column.count(_is_serial):
        data = pc.coalesce(data, _serials(column.data, column.conventions.epoch))
        notes.append(
            column.note("date_serials", "has numbers that were read as date serials.", column.data.mask(_is_serial))
        )
    if not column.proves(data) and not _lacks_only_zero_dates(column, data):
        return None
    decisions: dict[str, str | int | bool] = {}
    if order != "year first" and any("a" in form.fields for form in dates.values()):
        decisions["day_first"] = order == "day first"
    stamps = TypedColumn("timestamp", data, aside, None, notes, decisions)
    timed = any("H" in form.fields for form in dates.values()) or column.count(_is_serial)
    whole_days = not timed or not pc.max(pc.modulo(data, DAY)).as_py()
    if column.wanted == "date" or (whole_days and not column.wanted):
        data, aside = (values.view(pa.timestamp("us")).cast(pa.date32()) for values in (data, aside))
        return replace(stamps, type="date", data=data, aside=aside)
    if any(form.zone_sign for shape, form in dates.items() if shape in column.data.shape_counts):
        return _with_zone(column, stamps, dates)
    return replace(stamps, data=data.view(pa.timestamp("us")), aside=aside.view(pa.timestamp("us")))


def read_times(column: ColumnInput) -> ReadOutcome:
    """Read a column as times of day, which takes a two-digit hour, seconds, or AM and PM: `3:45` may be a length."""
    times = {shape: shape.date for shape in column.data.shape_counts if shape.date and not shape.date.has_date}
    if not column.wanted and (
        not column.mostly(times.__contains__)
        or all(shape.text == "9:99" for shape in times)
        or any(shape.stored for shape in times)
        or DURATION_HEADER.search(column.name)
    ):
        return None
    data = to_microseconds(column.data, times, "")
    if data.null_count > len(data) - column.count(times.__contains__) or not column.proves(data):
        return None
    return TypedColumn(
        "time", data.view(pa.time64("us")), to_microseconds(column.aside, times, "").view(pa.time64("us"))
    )


def _lacks_only_zero_dates(column: ColumnInput, data: pa.Array) -> bool:
    """Tell whether a column is proven once `0000-00-00`, which databases write for no date, is left out."""
    zeros = column.data.by_row(pc.match_substring_regex(column.data.texts, r"^[-0./: T]+$"))
    return data.null_count < len(data) and column.proves(
        pc.if_else(pc.and_(zeros, column.data.mask(lambda s: s.date)).fill_null(False), 0, data)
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


def _years(column: ColumnInput, dates: DateFormats, data: pa.Array) -> Years:
    """Settle the years of a column from a first reading of it. Nearly every column needs only its latest date."""
    short = {shape for shape, form in dates.items() if form.short_year}
    if not short and (pc.max(data).as_py() or 0) < _FAR_FUTURE:
        return Years()
    years, is_short = pc.year(data.view(pa.timestamp("us"))), column.data.mask(short.__contains__)
    counted = pc.value_counts(years.filter(pc.invert(is_short)).drop_null()).to_pylist()
    two_digits = {year % 100 for year in pc.unique(years.filter(is_short)).drop_null().to_pylist()}
    return settle_years(column.name, two_digits, {each["values"]: each["counts"] for each in counted})


def _with_zone(column: ColumnInput, stamps: TypedColumn, dates: DateFormats) -> TypedColumn:
    """Return instants in a zone that shows the clock as it was written, so that days and differences are both right.

    The file's other columns count too: a shift may start before a change of the clocks, and end after it.
    """
    offsets = pc.if_else(stamps.data.is_valid(), zone_offsets(column.data, dates), None)
    distinct = sorted(pc.unique(offsets).drop_null().to_pylist()) or [0]
    usual = distinct[0] if len(distinct) == 1 else 0
    instants = pc.subtract(stamps.data, offsets := offsets.fill_null(usual))
    aside = pc.subtract(stamps.aside, zone_offsets(column.aside, dates).fill_null(usual))
    zone = column.conventions.zone or zone_of(instants.drop_null(), offsets.filter(instants.is_valid()))
    unit = f"UTC{'/'.join(map(offset_text, distinct))}" if zone and any(distinct) else "UTC"
    notes = [] if zone else [column.note("several_zones", "has times in several zones, which are shown in UTC.")]
    data, aside = (values.view(pa.timestamp("us", zone or "UTC")) for values in (instants, aside))
    return replace(stamps, data=data, aside=aside, unit=unit, notes=stamps.notes + notes)


def _assumption_notes(
    column: ColumnInput, dates: DateFormats, data: pa.Array, order: str, sure: bool, years: Years
) -> list[Note]:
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
    if years.offset:
        notes.append(column.note("buddhist_era", "has years of the Buddhist era, from which 543 was taken."))
    if short := {shape for shape, form in dates.items() if form.short_year}:
        doubtful = count(pc.or_(pc.greater(data, _DOUBTFUL_YEAR), pc.less(data, 0))) > 0
        text = f"has two-digit years, read as {years.span[0]} to {years.span[1]}."
        notes.append(
            column.note(
                "two_digit_years",
                text,
                column.data.mask(short.__contains__),
                severity="caveat" if doubtful else "detail",
            )
        )
    return notes
