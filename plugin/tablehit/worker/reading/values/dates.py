"""Columns of dates, timestamps and times of day."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.worker.arrays import count
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.values.amounts import amounts, spellings
from tablehit.worker.reading.values.shapes import Kind, Shape
from tablehit.worker.reading.values.timestamps import CENTURY_PIVOT, DAY, SECOND, Spellings, moments, zone_offsets
from tablehit.worker.reading.values.typed import Source, Typed, Verdict
from tablehit.worker.reading.values.vocabulary import DATE_HEADER, DURATION_HEADER

_SERIALS = 20_000, 60_000  # 1954 to 2064
_COMPACT = -25_567 * DAY, 47_482 * DAY  # 1900 to 2100
_DOUBTFUL_YEAR = 23_741 * DAY  # 2035


def read_dates(source: Source) -> Verdict:
    """45322 and 5.1.24 are dates only under a header that says so, and 20240131 under such a header or none."""
    announced = bool(source.wanted or DATE_HEADER.search(source.name))
    unnamed = source.name.startswith("column_")

    def spelled(shape: Shape) -> bool:
        return bool(
            shape.date and shape.date.has_date and (announced or shape.kind == Kind.DATE or (unnamed and shape.number))
        )

    if not source.wanted and not source.mostly(lambda shape: spelled(shape) or (announced and _is_serial(shape))):
        return None
    dates = {shape: shape.date for shape in source.data.census | source.aside.census if shape.date and spelled(shape)}
    order, sure = source.conventions.date_order(source.data)
    data, aside = (moments(cells, dates, order) for cells in (source.data, source.aside))
    notes = _assumptions(source, dates, data, order, sure)
    if any(shape.kind == Kind.NUMBER for shape in dates):
        data = _within(data, *_COMPACT)
    if announced and source.count(_is_serial):
        data = pc.coalesce(data, _serials(source.data, source.conventions.epoch))
        notes.append(source.note("has numbers that were read as date serials.", source.data.mask(_is_serial)))
    if not source.proves(data):
        return None
    decisions: dict[str, str | int | bool] = {}
    if order != "year first" and any("a" in spelling.fields for spelling in dates.values()):
        decisions["day_first"] = order == "day first"
    stamps = Typed("timestamp", data, aside, None, notes, decisions)
    if any(spelling.zone_sign for spelling in dates.values()):
        stamps = _zoned(source, stamps, zone_offsets(source.data, dates))
    timed = any("H" in spelling.fields for spelling in dates.values()) or source.count(_is_serial)
    whole_days = not timed or not pc.max(pc.modulo(stamps.data, DAY)).as_py()
    data, aside = stamps.data.view(pa.timestamp("us")), aside.view(pa.timestamp("us"))
    if source.wanted == "date" or (whole_days and not source.wanted):
        return replace(stamps, type="date", data=data.cast(pa.date32()), aside=aside.cast(pa.date32()))
    return replace(stamps, data=data, aside=aside)


def read_times(source: Source) -> Verdict:
    """`3:45` alone is as likely a length of time; a two-digit hour, seconds or AM and PM make it a time of day."""
    times = {shape: shape.date for shape in source.data.census if shape.date and not shape.date.has_date}
    if not source.wanted and (
        not source.mostly(times.__contains__)
        or all(shape.text == "9:99" for shape in times)
        or DURATION_HEADER.search(source.name)
    ):
        return None
    data = moments(source.data, times, "")
    if data.null_count > len(data) - source.count(times.__contains__) or not source.proves(data):
        return None
    return Typed("time", data.view(pa.time64("us")), moments(source.aside, times, "").view(pa.time64("us")))


def _is_serial(shape: Shape) -> bool:
    return shape.text == "99999" or (shape.text.startswith("99999.") and not shape.text[6:].strip("9"))


def _within(values: pa.Array, low: int, high: int) -> pa.Array:
    return pc.if_else(pc.and_(pc.greater_equal(values, low), pc.less(values, high)), values, None)


def _serials(cells: Cells, epoch: int) -> pa.Array:
    days = _within(amounts(cells, spellings(filter(_is_serial, cells.census), "."), ".", pa.float64()), *_SERIALS)
    return pc.multiply(pc.round(pc.multiply(pc.add(days, epoch), DAY // SECOND)).cast(pa.int64()), SECOND)


def _zoned(source: Source, stamps: Typed, offsets: pa.Array) -> Typed:
    """One offset throughout leaves the clock as written, so that days do not shift. Several need a common zone."""
    distinct = pc.unique(offsets).drop_null().to_pylist()
    if len(distinct) == 1:
        hours, minutes = divmod(abs(distinct[0]) // (60 * SECOND), 60)
        return replace(
            stamps, unit=f"UTC{'-' if distinct[0] < 0 else '+'}{hours:02}:{minutes:02}".removesuffix("+00:00")
        )
    note = source.note("has times in several zones, which were converted to UTC.")
    return replace(stamps, data=pc.subtract(stamps.data, offsets.fill_null(0)), unit="UTC", notes=[*stamps.notes, note])


def _assumptions(source: Source, dates: Spellings, data: pa.Array, order: str, sure: bool) -> list[Note]:
    notes = []
    if not sure:
        other = str(order != "day first").lower()
        text = f"was read {order}. Nothing in the file settles this; set day_first to {other} if that is wrong."
        notes.append(source.note(text, source.data.mask(lambda shape: shape in dates and "a" in dates[shape].fields)))
    if short := {shape for shape, spelling in dates.items() if spelling.short_year}:
        doubtful = count(pc.or_(pc.greater(data, _DOUBTFUL_YEAR), pc.less(data, 0))) > 0
        text = f"has two-digit years, read as {1900 + CENTURY_PIVOT} to {1999 + CENTURY_PIVOT}."
        notes.append(source.note(text, source.data.mask(short.__contains__), caveat=doubtful))
    return notes
