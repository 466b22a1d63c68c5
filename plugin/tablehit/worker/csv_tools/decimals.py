"""Cells as exact numbers. Only plain decimals count: reading anything else takes a guess, which is `sql`'s job."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.errors import TablehitError
from tablehit.worker.arrays import text_bytes
from tablehit.worker.csv_tools.rows import Rows, trimmed
from tablehit.worker.tables import ROW, Column

_PLAIN = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)$"
_MOST_DIGITS = 76


@dataclass(frozen=True)
class Decimals:
    """A column of plain decimals as text, with the digits that an exact type needs for them."""

    text: pa.Array
    """Plain decimals, and null for blanks."""
    places: pa.Array
    """The digits after each one's point."""
    whole: int
    scale: int
    """The most digits before the point, and after it."""

    @classmethod
    def of(cls, text: pa.Array) -> "Decimals":
        """Measure the digits of plain decimals."""
        length, point = pc.binary_length(text), pc.find_substring(text, ".")
        whole = pc.if_else(pc.less(point, 0), length, point)
        places = pc.max_element_wise(pc.subtract(pc.subtract(length, whole), 1), 0)
        return cls(text, places, pc.max(whole).as_py() or 1, pc.max(places).as_py() or 0)

    def values(self, *, whole: int = 0, scale: int = 0) -> pa.Array:
        """Return the numbers in a type with room for at least that many digits."""
        return self.text.cast(decimal_type(max(whole, self.whole), max(scale, self.scale)))


def decimal_type(whole: int, scale: int) -> pa.DataType:
    """Return the Arrow type for this many digits before and after the point."""
    check_digits(whole + scale)
    return (pa.decimal128 if whole + scale <= 38 else pa.decimal256)(whole + scale, scale)


def check_digits(digits: int) -> None:
    """Refuse more digits than Arrow's decimals hold."""
    if digits > _MOST_DIGITS:
        message = f"An exact result could need {digits} digits, and the limit is {_MOST_DIGITS}. Use the sql tool."
        raise TablehitError("limit_exceeded", message)


def plain_cells(rows: Rows, column: Column) -> pa.Array:
    """Tell whether each cell is a plain decimal; null for a blank. Where points group thousands, 1.500 is not."""
    plain = rows.map_text(column, lambda text: _are_plain(trimmed(text)))
    if column.type not in ("integer", "decimal"):
        return plain
    doubtful = pc.and_(plain, rows.map_text(column, _have_three_places))
    if not doubtful.true_count:
        return plain
    ours = pc.if_else(doubtful, rows.map_text(column, trimmed), None).cast(pa.float64())
    readers = rows.typed(column.name).cast(pa.float64(), safe=False)
    return pc.and_not(plain, pc.greater(pc.abs(readers), pc.multiply(pc.abs(ours), 999)).fill_null(False))


def _are_plain(text: pa.Array) -> pa.Array:
    digits = pc.ascii_is_decimal(text)
    return pc.match_substring_regex(text, _PLAIN) if digits.false_count else digits


def _have_three_places(text: pa.Array) -> pa.Array:
    if "." not in text_bytes(text):
        return pa.repeat(False, len(text))
    return pc.equal(pc.binary_slice(trimmed(text).view(pa.binary()), -4, -3), b".")


def column_decimals(rows: Rows, column: Column) -> Decimals:
    """Return a column's numbers, or refuse its first cell that is not a plain decimal."""
    text, plain = rows.map_text(column, trimmed), plain_cells(rows, column)
    if (first := pc.index(plain, False).as_py()) >= 0:
        place = f'Row {rows.typed(ROW)[first].as_py()}, column "{column.name}"'
        others = f" (one of {plain.false_count:,} such cells)" if plain.false_count > 1 else ""
        fault = f"is not a plain decimal{others}. Use the sql tool, which reads currency signs, separators and markers."
        cell = text[first].as_py()[:40]
        raise TablehitError("invalid_argument", f'{place}: "{cell}" {fault}', f"{place}: the cell {fault}")
    return Decimals.of(text)


def given_decimals(values: list[str]) -> Decimals:
    """Return a filter's values as numbers, or refuse one that is not a plain decimal."""
    text = pc.utf8_trim_whitespace(pa.array(values, pa.string()))
    if (first := pc.index(pc.match_substring_regex(text, _PLAIN), False).as_py()) >= 0:
        message = f'With mode "decimal" a value must be a plain decimal such as -12.50, not "{values[first][:40]}".'
        raise TablehitError("invalid_argument", message)
    return Decimals.of(text)
