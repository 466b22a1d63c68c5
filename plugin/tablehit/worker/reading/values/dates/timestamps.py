"""Cells as points in time, by integer arithmetic on the fields that their shape locates."""

from calendar import monthrange
from collections.abc import Iterable, Iterator
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import lookup
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.values.dates.date_format import DateFormat
from tablehit.worker.reading.values.dates.years import Years
from tablehit.worker.reading.values.shapes import Shape

SECOND = 1_000_000
DAY = 86_400 * SECOND
ORDERS = {
    "day first": {"a": "d", "b": "m"},
    "month first": {"a": "m", "b": "d"},
    "year first": {"a": "y", "b": "m", "y": "d"},
}

_NOTHING = pa.scalar(None, pa.int64())
_USUAL_YEARS = Years()
_LAST_COMMON_YEAR = 2400
_UNIX = date(1970, 1, 1).toordinal()
_ISO = {"9999-99-99", *(f"9999-99-99{mark}99:99{rest}" for mark in " T" for rest in ("", ":99", ":99.999"))}

DateFormats = dict[Shape, DateFormat]


def to_microseconds(cells: Cells, dates: DateFormats, order: str, years: Years = _USUAL_YEARS) -> pa.Array:
    """Return microseconds since 1970 as the clock showed them (since midnight, for times); null for an unreal day."""
    if not years.offset and all(shape.text in _ISO for shape in dates):
        try:
            iso = pc.if_else(cells.by_value(dates.__contains__, pa.bool_()), cells.normalized, None)
            return cells.by_row(iso.cast(pa.timestamp("us")).view(pa.int64()))
        except pa.ArrowInvalid:
            pass  # an impossible date, which the long way turns into a null
    groups = _groups(cells, dates)
    return _gather(cells, ((at, _microseconds(fields, form, order, years)) for at, form, fields in groups))


def zone_offsets(cells: Cells, dates: DateFormats) -> pa.Array:
    """Return each row's lead over UTC in microseconds; null where it names no zone."""
    zoned = {shape: form for shape, form in dates.items() if form.zone_sign}
    return _gather(cells, ((at, _offset(f, form)) for at, form, f in _groups(cells, zoned, ("H", "zH", "zM"))))


def _groups(
    cells: Cells, dates: DateFormats, only: tuple[str, ...] = ()
) -> Iterator[tuple[pa.Array, DateFormat, dict[str, pa.Array]]]:
    """Yield, for each shape, the positions of its values, its format, and its fields as numbers."""
    for number, shape in enumerate(cells.shapes):
        if form := dates.get(shape):
            at = pc.indices_nonzero(pc.equal(cells.shape_ids, pa.scalar(number, cells.shape_ids.type)))
            texts = cells.normalized.take(at).view(pa.binary())
            spans = {name: span for name, span in form.fields.items() if name in only or not only}
            yield at, form, {name: pc.binary_slice(texts, *span).cast(pa.int64()) for name, span in spans.items()}


def _gather(cells: Cells, groups: Iterable[tuple[pa.Array, pa.Array]]) -> pa.Array:
    """Put the results for each shape back in the order of the rows."""
    parts = list(groups)
    if not parts or not len(cells.texts):
        return pa.nulls(len(cells), pa.int64())
    positions, values = (pa.concat_arrays(arrays) for arrays in zip(*parts, strict=True))
    return cells.by_row(pc.scatter(values, positions.view(pa.int64()), max_index=len(cells.texts) - 1))


def _microseconds(fields: dict[str, pa.Array], form: DateFormat, order: str, years: Years) -> pa.Array:
    if "a" in fields:
        if order == "year first" and not form.short_year:
            return pa.nulls(len(fields["a"]), pa.int64())
        fields = {ORDERS[order].get(name, name): values for name, values in fields.items()}
    if "H" not in fields:
        return _midnight(fields, form, years)
    clock = _clock(fields, form)
    return pc.add(_midnight(fields, form, years), clock) if form.has_date else clock


def _midnight(fields: dict[str, pa.Array], form: DateFormat, years: Years) -> pa.Array:
    year, day = fields["y"], fields["d"]
    if form.short_year:
        century, start = years.first - years.first % 100, years.first % 100
        year = pc.add(year, pc.if_else(pc.less(year, start), century + 100, century))
    months = pc.add(pc.multiply(year, 100), form.month or fields["m"]).dictionary_encode()
    starts, lengths = [], []
    for key in months.dictionary.to_pylist():
        y, m = divmod(key, 100)
        y += form.era or (years.offset if y > _LAST_COMMON_YEAR else 0)
        real = y > 0 and 1 <= m <= 12
        starts.append(date(y, m, 1).toordinal() - _UNIX - 1 if real else None)
        lengths.append(monthrange(y, m)[1] if real else None)
    exists = pc.and_(pc.greater(day, 0), pc.less_equal(day, lookup(lengths, months.indices, pa.int64())))
    return pc.if_else(exists, pc.multiply(pc.add(lookup(starts, months.indices, pa.int64()), day), DAY), _NOTHING)


def _clock(fields: dict[str, pa.Array], form: DateFormat) -> pa.Array:
    hour = fields["H"]
    exists = pc.less(hour, 24)
    if form.has_date and "M" in fields:  # 24:00 ends its day
        exists = pc.or_(exists, pc.and_(pc.equal(hour, 24), pc.equal(fields["M"], 0)))
    if form.afternoon is not None:
        hour = pc.add(pc.modulo(hour, 12), 12 * form.afternoon)
    total = pc.multiply(hour, 3600 * SECOND)
    for name, unit in (("M", 60 * SECOND), ("S", SECOND)):
        if name in fields:
            exists = pc.and_(exists, pc.less(fields[name], 60))
            total = pc.add(total, pc.multiply(fields[name], unit))
    if "f" in fields:
        start, stop = form.fields["f"]
        total = pc.add(total, pc.multiply(fields["f"], 10 ** (6 - stop + start)))
    return pc.if_else(exists, total, _NOTHING)


def _offset(fields: dict[str, pa.Array], form: DateFormat) -> pa.Array:
    minutes = pc.multiply(fields["zH"], 60) if "zH" in fields else pc.multiply(fields["H"], 0)
    return pc.multiply(
        pc.add(pc.add(minutes, fields.get("zM", 0)), 60 * form.zone_hours), 60 * SECOND * (form.zone_sign or 1)
    )
