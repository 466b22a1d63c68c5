"""Columns of numbers."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.options import ColumnType
from tablehit.worker.arrays import count
from tablehit.worker.currencies import CURRENCIES, SAME_CURRENCY
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.numbers.amounts import NumberFormats, amounts, exact_type, number_formats
from tablehit.worker.reading.values.numbers.number_format import RAISED
from tablehit.worker.reading.values.numbers.sentinels import without_sentinels
from tablehit.worker.reading.values.shapes import Shape
from tablehit.worker.reading.values.typed import ColumnInput, ReadOutcome, TypedColumn
from tablehit.worker.reading.values.vocabulary import KEY_HEADER, MONEY_HEADER

_CODE_DIGITS = 16
_OUTLINE_HEADER = Pattern(
    r"(?i)(?:\b(?:clause|section|chapter|paragraph|article|item|wbs|outline|task|step|question|requirement|control|rule"
    r"|release|verse|pos|position|abschnitt|ziffer|kapitel)|§|条款|章节)\W*$"
)
_WHOLE_DECIMAL = pa.decimal64(18, 0)
_MARKS = {".": "point", ",": "comma"}


def read_numbers(column: ColumnInput) -> ReadOutcome:
    """Read a column as exact numbers, unless it holds codes or mixes units."""
    if not column.wanted and (not column.mostly(lambda shape: shape.number) or _are_codes(column)):
        return None
    mark, sure = column.conventions.decimal_mark(column.data)
    numbers = number_formats(column.data.shape_counts, mark)
    everything = numbers | number_formats(column.aside.shape_counts, mark)
    to = pa.float64() if column.wanted == "float" else exact_type(everything, mark)
    data = amounts(column.data, numbers, mark, to)
    if not column.proves(data):
        return None
    if not column.wanted and not _one_unit(column, numbers):
        others = column.data.mask(lambda shape: shape in numbers and numbers[shape].unit)
        return column.note(
            "mixed_units", "is text, because its amounts differ in currency or unit and cannot be added up.", others
        )
    aside = amounts(column.aside, everything, mark, to)
    if column.wanted == "decimal" and to == pa.int64():
        data, aside = data.view(_WHOLE_DECIMAL), aside.view(_WHOLE_DECIMAL)
    elif column.wanted == "integer":
        try:
            data, aside = (array.cast(pa.int64()) for array in (data, aside))
        except pa.ArrowInvalid:  # a fraction, which is never rounded away
            return None
    to = data.type
    kind: ColumnType = "integer" if to == pa.int64() else "float" if to == pa.float64() else "decimal"
    marked = any(len(number.places) == 1 or number.ambiguous for number in numbers.values())
    unit = _unit(column, numbers)
    typed = TypedColumn(
        kind,
        data,
        aside,
        unit=unit,
        notes=_notes(column, numbers, mark, sure, unit),
        decisions={"decimal_mark": mark} if marked else {},
        in_full=all(number.multiplied for number in numbers.values()),
    )
    return without_sentinels(column, typed)


def _are_codes(column: ColumnInput) -> bool:
    """Tell codes by a leading zero, 16 digits, a dialling prefix, or 1.9 then 1.10 under a header such as `Version`."""
    numbers = {shape: shape.number for shape in column.data.shape_counts if shape.number}
    long_id = any(n.bare and (n.digits >= _CODE_DIGITS or shape.text[0] == "+") for shape, n in numbers.items())
    written_out = column.data.normalized is column.data.texts or KEY_HEADER.search(column.name)  # not 5.97e24
    if long_id and written_out and column.mostly(lambda shape: shape in numbers and numbers[shape].bare):
        return True
    if _is_outline(column):
        return True
    if any(number.flagged for number in numbers.values()):
        powers = column.data.by_row(pc.match_substring_regex(column.data.texts, f"^10[{RAISED[:10]}]"))
        if 2 * count(powers) >= len(powers):
            return True
    if KEY_HEADER.search(column.name):
        places = {number.places.get(".") for number in numbers.values()} - {0, None}
        if len(places) > 1 or any(number.spaced for number in numbers.values()):
            return True
    cells = column.data
    if not any(number.bare and number.digits > 1 for number in numbers.values()):
        return False
    if not count(zeros := pc.starts_with(cells.normalized, "0")):
        return False
    long = cells.by_value(lambda shape: shape in numbers and numbers[shape].bare and len(shape.text) > 1, pa.bool_())
    padded = pc.and_(long, zeros)
    return count(padded) > 0 and count(cells.by_row(padded)) > 0


def _is_outline(column: ColumnInput) -> bool:
    """Tell the numbers of clauses from decimals: 1.10 comes after 1.9, or stands beside 1.1 under such a header."""
    shapes = {shape.text for shape in column.data.shape_counts if not shape.stored}
    named = bool(_OUTLINE_HEADER.search(column.name.replace("_", " ")))
    if named and any(re.fullmatch(r"9+(?:\.9+){2,}", shape) for shape in shapes):
        return True
    if not any(re.fullmatch(r"9{1,3}\.99", shape) and shape[:-1] in shapes for shape in shapes) and not named:
        return False
    texts = column.data.texts
    if not count(pc.ends_with(texts, ".10")):
        return False
    if named:
        return any(re.fullmatch(r"9+\.9", shape) for shape in shapes)
    parts = set(pc.unique(pc.extract_regex(texts, r"^\d+\.(?P<part>\d\d?)$").flatten()[0]).drop_null().to_pylist())
    counted_on = {str(part) for part in range(10, 10 + sum(len(part) == 2 for part in parts))}
    return "9" in parts and counted_on <= parts and not MONEY_HEADER.search(column.name)


def _one_unit(column: ColumnInput, numbers: NumberFormats) -> bool:
    """Tell whether cells share a unit. A currency sign may be left off some, but `5%` beside `7` is two measures.

    A workbook's percentages are plain fractions, whatever stands beside them.
    """
    units = {n.unit for shape, n in numbers.items() if n.unit and not (shape.stored and n.unit == "%")}
    if len(units) > 1:
        return any(units <= same for same in SAME_CURRENCY)
    plain = {shape for shape, number in numbers.items() if not number.unit and not shape.stored}
    return not units or units <= set(CURRENCIES.values()) or _are_zeros(column, plain)


def _unit(column: ColumnInput, numbers: NumberFormats) -> str | None:
    """Return the unit of a column. It is a percentage only if nearly all of its cells are."""
    units = {number.unit for number in numbers.values() if number.unit}
    others = {shape for shape, number in numbers.items() if number.unit != "%"}
    if "%" not in units or not others:
        return min(units, key=len, default=None)
    few = 10 * column.count(others.__contains__) < column.count(numbers.__contains__)
    return "%" if len(units) == 1 and (few or _are_zeros(column, others)) else None


def _are_zeros(column: ColumnInput, shapes: set[Shape]) -> bool:
    return not shapes or not any(t.strip("0.,") for t in column.data.distinct(column.data.mask(shapes.__contains__)))


def _notes(column: ColumnInput, numbers: NumberFormats, mark: str, sure: bool, unit: str | None) -> list[Note]:
    """Say what was assumed about the decimal mark, footnote marks, debits and credits."""
    other = "," if mark == "." else "."
    assumed = (
        f"was read with a decimal {_MARKS[mark]}, and a {_MARKS[other]} for thousands. Nothing in the file settles "
        f'this; set decimal_mark to "{other}" if it is the other way round.'
    )
    unmarked = any(not (number.credit or number.negative) for number in numbers.values())
    opposed = unmarked and not any(number.debit for number in numbers.values())
    cases = (
        (
            "percentages_among_amounts",
            "has percentages among other figures, read as fractions.",
            {shape for shape, number in numbers.items() if number.unit == "%" != unit},
        ),
        (
            "assumed_decimal_mark",
            assumed,
            {shape for shape, number in numbers.items() if number.ambiguous and not sure},
        ),
        (
            "footnote_marks",
            "has figures with a footnote mark, read without it.",
            {shape for shape, n in numbers.items() if n.flagged},
        ),
        (
            "debits",
            "has amounts marked DR, read as negative.",
            {shape for shape, number in numbers.items() if number.debit},
        ),
        (
            "credits",
            "has amounts marked CR, read as positive like the unmarked ones, which they may offset.",
            {shape for shape, number in numbers.items() if number.credit and opposed},
        ),
    )
    return [column.note(code, text, column.data.mask(shapes.__contains__)) for code, text, shapes in cases if shapes]
