"""Cells as points in time, by integer arithmetic on the fields that their shape locates."""

from calendar import monthrange
from collections.abc import Iterable, Iterator
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import lookup
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.values.date_format import DateSpelling
from tablehit.worker.reading.values.shapes import Shape

SECOND = 1_000_000
DAY = 86_400 * SECOND
CENTURY_PIVOT = 50
ORDERS = {
    "day first": {"a": "d", "b": "m"},
    "month first": {"a": "m", "b": "d"},
    "year first": {"a": "y", "b": "m", "y": "d"},
}

_NOTHING = pa.scalar(None, pa.int64())
_UNIX = date(1970, 1, 1).toordinal()
_ISO = {"9999-99-99", *(f"9999-99-99{mark}99:99{rest}" for mark in " T" for rest in ("", ":99", ":99.999"))}

Spellings = dict[Shape, DateSpelling]


def moments(cells: Cells, dates: Spellings, order: str) -> pa.Array:
    """Microseconds since 1970 as the clock showed them (since midnight, for times); null where there is no such day."""
    if all(shape.text in _ISO for shape in dates):
        try:
            iso = pc.if_else(cells.by_value(dates.__contains__, pa.bool_()), cells.spelled, None)
            return cells.spread(iso.cast(pa.timestamp("us")).view(pa.int64()))
        except pa.ArrowInvalid:
            pass  # an impossible date, which the long way turns into a null
    groups = _groups(cells, dates)
    return _gather(cells, ((at, _moment(fields, spelling, order)) for at, spelling, fields in groups))


def zone_offsets(cells: Cells, dates: Spellings) -> pa.Array:
    """Each row's lead over UTC in microseconds; null where it names no zone."""
    zoned = {shape: spelling for shape, spelling in dates.items() if spelling.zone_sign}
    return _gather(cells, ((at, _offset(f, spelling)) for at, spelling, f in _groups(cells, zoned, ("H", "zH", "zM"))))


def _groups(
    cells: Cells, dates: Spellings, only: tuple[str, ...] = ()
) -> Iterator[tuple[pa.Array, DateSpelling, dict[str, pa.Array]]]:
    """For each shape: the positions of its values, and their fields as numbers."""
    for number, shape in enumerate(cells.shapes):
        if spelling := dates.get(shape):
            at = pc.indices_nonzero(pc.equal(cells.shape_ids, pa.scalar(number, cells.shape_ids.type)))
            texts = cells.spelled.take(at).view(pa.binary())
            spans = {name: span for name, span in spelling.fields.items() if name in only or not only}
            yield at, spelling, {name: pc.binary_slice(texts, *span).cast(pa.int64()) for name, span in spans.items()}


def _gather(cells: Cells, groups: Iterable[tuple[pa.Array, pa.Array]]) -> pa.Array:
    parts = list(groups)
    if not parts or not len(cells.texts):
        return pa.nulls(len(cells), pa.int64())
    positions, values = (pa.concat_arrays(arrays) for arrays in zip(*parts, strict=True))
    return cells.spread(pc.scatter(values, positions.view(pa.int64()), max_index=len(cells.texts) - 1))


def _moment(fields: dict[str, pa.Array], spelling: DateSpelling, order: str) -> pa.Array:
    if "a" in fields:
        if order == "year first" and not spelling.short_year:
            return pa.nulls(len(fields["a"]), pa.int64())
        fields = {ORDERS[order].get(name, name): values for name, values in fields.items()}
    if "H" not in fields:
        return _midnight(fields, spelling)
    clock = _clock(fields, spelling)
    return pc.add(_midnight(fields, spelling), clock) if spelling.has_date else clock


def _midnight(fields: dict[str, pa.Array], spelling: DateSpelling) -> pa.Array:
    year, day = fields["y"], fields["d"]
    if spelling.short_year:
        year = pc.add(year, pc.if_else(pc.less(year, CENTURY_PIVOT), 2000, 1900))
    months = pc.add(pc.multiply(year, 100), spelling.month or fields["m"]).dictionary_encode()
    starts, lengths = [], []
    for key in months.dictionary.to_pylist():
        y, m = divmod(key, 100)
        real = y > 0 and 1 <= m <= 12
        starts.append(date(y, m, 1).toordinal() - _UNIX - 1 if real else None)
        lengths.append(monthrange(y, m)[1] if real else None)
    exists = pc.and_(pc.greater(day, 0), pc.less_equal(day, lookup(lengths, months.indices, pa.int64())))
    return pc.if_else(exists, pc.multiply(pc.add(lookup(starts, months.indices, pa.int64()), day), DAY), _NOTHING)


def _clock(fields: dict[str, pa.Array], spelling: DateSpelling) -> pa.Array:
    hour = fields["H"]
    exists = pc.less(hour, 24)
    if spelling.afternoon is not None:
        hour = pc.add(pc.modulo(hour, 12), 12 * spelling.afternoon)
    total = pc.multiply(hour, 3600 * SECOND)
    for name, unit in (("M", 60 * SECOND), ("S", SECOND)):
        if name in fields:
            exists = pc.and_(exists, pc.less(fields[name], 60))
            total = pc.add(total, pc.multiply(fields[name], unit))
    if "f" in fields:
        start, stop = spelling.fields["f"]
        total = pc.add(total, pc.multiply(fields["f"], 10 ** (6 - stop + start)))
    return pc.if_else(exists, total, _NOTHING)


def _offset(fields: dict[str, pa.Array], spelling: DateSpelling) -> pa.Array:
    minutes = pc.multiply(fields["zH"], 60) if "zH" in fields else pc.multiply(fields["H"], 0)
    return pc.multiply(
        pc.add(pc.add(minutes, fields.get("zM", 0)), 60 * spelling.zone_hours), 60 * SECOND * (spelling.zone_sign or 1)
    )
