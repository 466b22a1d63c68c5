"""Formats the values of a result as text, losing no digit."""

from collections.abc import Callable
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial
from typing import Any

from tablehit.options import ColumnType
from tablehit.worker.engine.exact.number_types import AVERAGE_PLACES, MAX_DIGITS, Rounding, Type, from_name
from tablehit.worker.engine.session import Row

Cell = str | None

_ROUNDING = Context(2 * MAX_DIGITS, ROUND_HALF_UP)
_ZEROS_THAT_END = 5
_LEAST_DIGITS = 10
_INFINITIES = frozenset({date.min, date.max, datetime.min, datetime.max})
_PLAIN: dict[str, ColumnType] = {"DATE": "date", "BOOLEAN": "boolean", "TIME": "time"}


def column_type(name: str) -> ColumnType:
    """Return the type under which a result reports one of DuckDB's."""
    kind = from_name(name).kind
    if kind == "integer" or kind == "decimal" or kind == "float":
        return kind
    if name.startswith("TIMESTAMP") and not name.endswith("]"):
        return "timestamp"
    return _PLAIN.get(name, "text")


def float_text(value: float) -> str:
    """Return a float's 15 significant digits, with an exponent only where zeros would mislead or be too many."""
    text = f"{value + 0.0:.15g}"
    return f"{Decimal(text):f}" if "e" in text and 1e-20 <= abs(value) < 1 else text


def _floats_text(values: list[float | None]) -> str:
    return f"[{', '.join('NULL' if value is None else float_text(value) for value in values)}]"


def _decimal_text(value: Decimal | str) -> str:
    text = value if isinstance(value, str) else f"{value:f}"
    return text.replace(".", "0.", 1) if text.startswith((".", "-.")) else text


def _trimmed_text(value: Decimal | str) -> str:
    text = _decimal_text(value)
    return text.rstrip("0").removesuffix(".") if "." in text else text


def average_text(value: Decimal | str, rounding: Rounding) -> str:
    """Return an average in full if its digits end, and otherwise to its shown places or ten significant digits.

    >>> [average_text(Decimal(1) / n, Rounding(sure=22, shown=12)) for n in (3, 8192, 3_000_000)]
    ['0.333333333333', '0.0001220703125', '0.0000003333333333']
    """
    number = _rounded(Decimal(value), rounding.sure)
    if number != _rounded(number, rounding.sure - _ZEROS_THAT_END):
        places = max(rounding.shown, _LEAST_DIGITS - 1 - number.adjusted())
        number = _rounded(number, min(places, rounding.sure))
    return _trimmed_text(number) if number else "0"


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(f"1e{-places}"), context=_ROUNDING)


def _time_text(value: datetime | time | str) -> str:
    return str(value).rstrip("0") if getattr(value, "microsecond", 0) else str(value)


_FLOATS: dict[str, Callable[[Any], str]] = {"DOUBLE": float_text, "DOUBLE[]": _floats_text}
_NATIVE: dict[str, Callable[[Any], str]] = {
    **_FLOATS,
    "VARCHAR": str,
    "DATE": str,
    "TIMESTAMP": _time_text,
    "TIME": _time_text,
    "BOOLEAN": lambda value: str(value).lower(),
}


class CellFormatter:
    """Turns rows into text, whether they come as Python values or through `as_text`.

    `padded` holds, by position, the columns whose scale is the engine's choice.
    """

    def __init__(self, types: list[str], padded: dict[int, Type]) -> None:
        found = [_writer(name, padded.get(position)) for position, name in enumerate(types)]
        self.is_native = all(found)
        """Whether Python's values hold everything. They lose an interval's months and a timestamp's nanoseconds."""
        self._writers = [writer or str for writer in found]

    def row(self, values: Row) -> list[Cell]:
        """Return a row's cells as text. Hidden outputs at its end are left out."""
        return [None if value is None else write(value) for write, value in zip(self._writers, values, strict=False)]


def _writer(name: str, padded: Type | None) -> Callable[[Any], str] | None:
    kind = from_name(name)
    if kind.kind == "decimal" and padded and padded.rounding:
        return partial(average_text, rounding=padded.rounding)
    if kind.kind == "decimal":
        return _trimmed_text if padded or kind.scale >= AVERAGE_PLACES else _decimal_text
    return str if kind.kind == "integer" else _NATIVE.get(name)


def survived_python(rows: list[Row], types: list[str]) -> bool:
    """Return whether Python's values are the true ones. An infinite date arrives as its first or last date."""
    dated = [position for position, name in enumerate(types) if name in ("DATE", "TIMESTAMP")]
    return _INFINITIES.isdisjoint(row[position] for position in dated for row in rows)


def as_text(sql: str, types: list[str], hidden_outputs: int = 0) -> str:
    """Wrap compiled SQL so that DuckDB gives its columns as text, but for floats, to which it would give 17 digits."""
    casts = ["" if name in _FLOATS else "::VARCHAR" for name in types] + [""] * hidden_outputs
    return f"SELECT {', '.join(f'#{position}{cast}' for position, cast in enumerate(casts, 1))} FROM ({sql})"
