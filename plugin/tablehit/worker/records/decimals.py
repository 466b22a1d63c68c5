"""Cells as exact numbers. Only plain decimals count: reading anything else takes a guess, which is `sql`'s job."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.errors import TablehitError
from tablehit.worker.records.rows import Rows, trimmed
from tablehit.worker.tables import ROW, Column

_PLAIN = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)$"
_MOST_DIGITS = 76


@dataclass(frozen=True)
class Decimals:
    text: pa.Array
    """Plain decimals, and null for blanks."""
    places: pa.Array
    """The digits after each one's point."""
    whole: int
    scale: int
    """The most digits before the point, and after it."""

    @classmethod
    def of(cls, text: pa.Array) -> "Decimals":
        length, point = pc.binary_length(text), pc.find_substring(text, ".")
        whole = pc.if_else(pc.less(point, 0), length, point)
        places = pc.max_element_wise(pc.subtract(pc.subtract(length, whole), 1), 0)
        return cls(text, places, pc.max(whole).as_py() or 1, pc.max(places).as_py() or 0)

    def values(self, *, whole: int = 0, scale: int = 0) -> pa.Array:
        """In a type with room for at least that many digits."""
        return self.text.cast(decimal_type(max(whole, self.whole), max(scale, self.scale)))


def decimal_type(whole: int, scale: int) -> pa.DataType:
    check_digits(whole + scale)
    return (pa.decimal128 if whole + scale <= 38 else pa.decimal256)(whole + scale, scale)


def check_digits(digits: int) -> None:
    if digits > _MOST_DIGITS:
        message = f"An exact result could need {digits} digits, and the limit is {_MOST_DIGITS}. Use the sql tool."
        raise TablehitError("limit_exceeded", message)


def plain_cells(rows: Rows, column: Column) -> tuple[pa.Array, pa.Array]:
    """The trimmed cells, and whether each is a plain decimal. Both are null for a blank."""
    text = trimmed(rows.text(column))
    plain = pc.match_substring_regex(text, _PLAIN)
    if rows.entry.table.decisions.get("decimal_mark") == "," and column.type in ("integer", "decimal"):
        # Where the point groups thousands, 1.500 only looks plain.
        ours = pc.if_else(plain, text, None).cast(pa.float64())
        theirs = rows.typed(column.name).cast(pa.string()).cast(pa.float64())
        plain = pc.and_(plain, pc.equal(ours, theirs).fill_null(True))
    return text, plain


def column_decimals(rows: Rows, column: Column) -> Decimals:
    text, plain = plain_cells(rows, column)
    if (first := pc.index(plain, False).as_py()) >= 0:
        place = f'Row {rows.typed(ROW)[first].as_py()}, column "{column.name}"'
        others = f" (one of {plain.false_count:,} such cells)" if plain.false_count > 1 else ""
        fault = f"is not a plain decimal{others}. Use the sql tool, which reads currency signs, separators and markers."
        cell = text[first].as_py()[:40]
        raise TablehitError("invalid_argument", f'{place}: "{cell}" {fault}', f"{place}: the cell {fault}")
    return Decimals.of(text)


def given_decimals(values: list[str]) -> Decimals:
    text = pc.utf8_trim_whitespace(pa.array(values, pa.string()))
    if (first := pc.index(pc.match_substring_regex(text, _PLAIN), False).as_py()) >= 0:
        message = f'With mode "decimal" a value must be a plain decimal such as -12.50, not "{values[first][:40]}".'
        raise TablehitError("invalid_argument", message)
    return Decimals.of(text)
