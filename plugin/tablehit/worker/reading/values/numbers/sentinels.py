"""Numbers such as -999 that stand for a missing value."""

from dataclasses import replace
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import count
from tablehit.worker.currencies import CURRENCIES
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.numbers.scale_words import parse_scale
from tablehit.worker.reading.values.typed import ColumnInput, TypedColumn
from tablehit.worker.reading.values.vocabulary import KEY_HEADER, MONEY_HEADER

_SENTINEL = Pattern(r"-99+(?:\.9+)?|-(?:7777|8888)+|999+(?:\.9+)?")
_SIGNED_HEADER = Pattern(
    r"(?i)\b(?:change|delta|diff|variance|adjust|net\b|gross|margin|total|qty|quantity|units|stock|gain|p&l|points)"
)
_MEASUREMENT_HEADER = Pattern(
    r"(?i)temp|rain|precip|humid|wind|pressure|depth|level|conc|speed|flow|reading|weight|height|salin|radia|ozone|score"
    r"|\b(?:age|ph|pm ?[12]\d*|[ns]o2|co2?|o3)\b|°|[µμum]g/|温|湿|浓度|降水"
)
_PROBE = 200
_FAR = 4
_FAR_ABOVE = 8
_FEWEST_OTHERS = 3


def without_sentinels(column: ColumnInput, typed: TypedColumn) -> TypedColumn:
    """Return a column of numbers with its codes for a missing value as nulls.

    A code is all nines, is the column's extreme, and lies far from every other value. It must repeat, or stand among
    measurements. Among amounts of money, where a refund can be just that, it is kept, and pointed out if it repeats.
    """
    if column.name in column.conventions.options.types or typed.unit in CURRENCIES.values() or typed.unit == "%":
        return typed
    name = column.name.replace("_", " ")
    has_negatives = any(shape.number and shape.number.negative for shape in column.data.shape_counts)
    for side in () if KEY_HEADER.search(name) else (-1, 1) if has_negatives else (1,):
        if (found := _sentinel(typed.data, side)) is None:
            continue
        first = typed.data[:_PROBE].filter(pc.not_equal(typed.data[:_PROBE], found)).cast(pa.float64(), safe=False)
        if len(pc.unique(first)) > _FEWEST_OTHERS and not _stands_apart(first, float(found.as_py()), 2):
            continue  # near the first values already, which spares a long column several passes
        rows = pc.equal(typed.data, found).fill_null(False)
        if not _stands_apart(typed.data.filter(pc.invert(rows)), float(found.as_py()), count(rows)):
            continue
        signed = MONEY_HEADER.search(name) or _SIGNED_HEADER.search(name) or parse_scale(name).currency
        if not signed and (count(rows) > 1 or typed.unit or _MEASUREMENT_HEADER.search(name)):
            text = "has a code for a missing value, which was counted as missing; set its type in types to keep it."
            notes = [*typed.notes, column.note("missing_value_code", text, rows)]
            data = pc.if_else(rows, None, typed.data).cast(typed.data.type)  # if_else widens a decimal
            typed = replace(typed, data=data, notes=notes)
        elif not signed or count(rows) > 2:
            text = "has a figure that may be a code for a missing value. It was counted as a number."
            typed = replace(typed, notes=[*typed.notes, column.note("possible_missing_value_code", text, rows)])
    return typed


def _sentinel(values: pa.Array, side: int) -> pa.Scalar | None:
    """Return the lowest (-1) or the highest (1) value, if it is spelled like a code."""
    whole_numbers = values.view(pa.int64()) if pa.types.is_decimal64(values.type) else values
    extreme = (pc.min if side < 0 else pc.max)(whole_numbers).as_py()
    if extreme is None or extreme * side < 0:
        return None
    value = Decimal(str(extreme)).scaleb(-values.type.scale if whole_numbers is not values else 0)
    if not _SENTINEL.fullmatch(f"{value.normalize():f}"):
        return None
    return pa.scalar(value if pa.types.is_decimal(values.type) else extreme, values.type)


def _stands_apart(others: pa.Array, code: float, times: int) -> bool:
    """Tell whether the other values show that an extreme, which occurs so many times, is none of their kind."""
    numbers = others.drop_null().cast(pa.float64(), safe=False)
    low, high = pc.min_max(numbers).as_py().values()
    if len(numbers) + times <= _FEWEST_OTHERS or low == high:
        return False
    if low <= -code <= high and count(pc.equal(numbers, -code)):
        return False
    if code > 0:
        return bool(code > _FAR_ABOVE ** (1 if times > 1 else 2) * max(high, -low))
    if code > -999:  # -99 and -99.9 are near enough to real values to need repeating
        return times > 1 and (low >= 0 or 2 * low > code)
    return bool(_FAR * low > code and (times > 1 or _FAR * high < -code))
