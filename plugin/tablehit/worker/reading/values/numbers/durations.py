"""Columns of lengths of time, as numbers of hours or minutes."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.shapes import Shape
from tablehit.worker.reading.values.typed import ColumnInput, ReadOutcome, TypedColumn
from tablehit.worker.reading.values.vocabulary import DURATION, DURATION_HEADER

_PARTS = DURATION.replace("9", r"\d")
_SECONDS = {"days": 86_400, "d": 86_400, "hours": 3600, "h": 3600, "minutes": 60, "m": 60, "seconds": 1, "s": 1}
_NO_LENGTH = Pattern(r"(?i)ratio|score|verse|odds|split$|scale|depart|arriv|start|end\b|clock")
_IN_HOURS = Pattern(r"(?i)hours|\bhrs?\b|hh?:mm|stunden|heures|horas|overtime|worked|小时|工时")
_IN_MINUTES = Pattern(r"(?i)\bmin|mm?:ss|\blap\b|pace|song|track|length")
_PLACES = 4
"""A length of hours or minutes that ends at all, from whole seconds, ends within these."""


def read_durations(column: ColumnInput) -> ReadOutcome:
    """Read `112:45:00`, `2 days 03:00:00` or `1h 30m` as hours: decimals if all are exact, and otherwise floats.

    `37:15` is 37.25 of its first part, which the header may show to be hours or minutes.
    """
    shapes = [shape for shape in column.data.shape_counts if shape.duration]
    if not column.mostly(lambda shape: shape.duration) or not _are_lengths(column, shapes):
        return None
    short = all(_has_two_parts(shape) for shape in shapes)
    unit = "h" if not short else _unit_of_two_parts(column.name, shapes)
    if short and unit != "h" and len({len(shape.text) for shape in shapes}) == 1 and not column.wanted:
        return None  # they sort rightly as they are, and people look for them as written
    seconds, aside = (_seconds(cells, minutes_first=not short) for cells in (column.data, column.aside))
    if not column.proves(seconds) or (pc.max(seconds).as_py() == 86_400 and not _is_announced(column, shapes)):
        return None  # 24:00 ends a day
    exact = not pc.any(pc.not_equal(pc.modulo(pa.concat_arrays([seconds, aside]), 9.0), 0)).as_py()
    exact = exact and column.wanted != "float"
    data, aside = (_exact_hours(each) if exact else pc.divide(each, 3600.0) for each in (seconds, aside))
    named = {"h": "hours", "min": "minutes"}.get(unit or "", "their first part, which may be hours or minutes")
    text = f"has lengths of time, read as numbers of {named}: 1:30 is 1.5."
    note = column.note("durations", text, severity="detail" if unit else "caveat")
    return TypedColumn("decimal" if exact else "float", data, aside, unit, [note])


def _is_announced(column: ColumnInput, shapes: list[Shape]) -> bool:
    return bool(column.wanted or DURATION_HEADER.search(column.name) or any(shape.stored for shape in shapes))


def _are_lengths(column: ColumnInput, shapes: list[Shape]) -> bool:
    """Tell lengths from scores and timetables. Times of day have had their turn before."""
    if not any(re.search("9[^9.]+9|^-?P", shape.text) for shape in shapes):  # `5 min` is a number, and `20s` an age
        return False
    return _is_announced(column, shapes) or not _NO_LENGTH.search(column.name.replace("_", " "))


def _has_two_parts(shape: Shape) -> bool:
    return shape.text.count(":") == 1


def _unit_of_two_parts(name: str, shapes: list[Shape]) -> str | None:
    if any("." in shape.text for shape in shapes):
        return "min"
    return "h" if _IN_HOURS.search(name) else "min" if _IN_MINUTES.search(name) else None


def _seconds(cells: Cells, *, minutes_first: bool) -> pa.Array:
    """Return each row in seconds. Two parts are minutes and seconds among longer ones, and otherwise count as hours."""
    parts = pc.extract_regex(
        pc.if_else(cells.by_value(lambda s: s.duration, pa.bool_()), cells.texts, None), f"^{_PARTS}$"
    )
    texts = dict(zip((field.name for field in parts.type), parts.flatten(), strict=True))
    numbers = {name: pc.if_else(pc.equal(texts[name], ""), "0", texts[name]).cast(pa.float64()) for name in _SECONDS}
    total = pa.repeat(0.0, len(parts))
    for name, factor in _SECONDS.items():
        total = pc.add(total, pc.multiply(numbers[name], float(factor)))
    if minutes_first:
        total = pc.if_else(cells.by_value(_has_two_parts, pa.bool_()), pc.divide(total, 60.0), total)
    real = pc.and_(pc.less(numbers["minutes"], 60), pc.less(numbers["seconds"], 60))
    return cells.by_row(pc.if_else(real, pc.if_else(pc.equal(texts["sign"], "-"), pc.negate(total), total), None))


def _exact_hours(seconds: pa.Array) -> pa.Array:
    ninths = pc.divide(seconds, 9.0).cast(pa.int64())
    return pc.multiply(ninths, 10**_PLACES // 400).view(pa.decimal64(18, _PLACES))
