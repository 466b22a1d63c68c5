"""What a cell can be, told by its shape: its text with every digit as 9.

A million amounts have a dozen shapes, so Python judges the shapes and Arrow applies the verdicts.
"""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import IntEnum
from functools import lru_cache

from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.dates import date_format
from tablehit.worker.reading.values.dates.date_format import DateFormat
from tablehit.worker.reading.values.numbers import number_format
from tablehit.worker.reading.values.numbers.number_format import NumberFormat
from tablehit.worker.reading.values.vocabulary import BOOLEANS, DURATION, MISSING, MISSING_PATTERN, any_of

NINES = bytes.maketrans(b"012345678", b"9" * 9)

_LONGEST = 400
_COMPACT = "9" * 8, "9" * 14
_LIKE_A_CODE = "9.9.99", "9.99.99", "99.9.99", "999/99/99", "999/9/9", "999/9/99", "999/99/9"
_EXPONENT = r"[-+]?9+(?:[.,]9+[eE][-+]?|[eE][-+]|(?:[.,]9+)? ?[×x] ?99\^[-+]?)9{1,3}|9e99?"
_CITED = r"[-+$€£]?9[9.,]*%? ?(?:\[9{1,3}\])+"
_PLAIN_EXPONENT = r"[-+]?9+[eE]9{1,3}"
"""Alone, `1E5` is a code."""
_WIDE = "[-+.,:/%()9 ¥$￥年月日万亿元０-９．，：／％（）－＋]"
_WIDE_ONLY = "[０-９．，：／％（）－＋]"
_UNUSUAL = re.compile(f"{_EXPONENT}|{_CITED}|(?=.*[9０-９]){_WIDE}*{_WIDE_ONLY}{_WIDE}*")
_RAISED_DIGITS = str.maketrans("0123456789", number_format.RAISED[:10])
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_QUALIFIED = (
    r"(?:[>≥＞~≈]=?|ca?\.|approx\.?|about) ?(.*9.*)|(.*9) (?:[bcdefnprsuz]{1,3}|[EPR])|(.*[.,]9+)[Eepr]|(9[9,]*)\+"
)
_ABBREVIATED = r"9+(?:\.9+)? ?(?:[kKMB]|bn|mn|[mb]illion)"
_UPPER_BOUND = r"(?:[<≤＜]=?|[Ll]ess than|[Ff]ewer than) ?(.*9.*|LO[DQ]|[MR]?DL)"
_OTHER_FIGURES = [
    _EXPONENT,
    _CITED,
    _PLAIN_EXPONENT,
    f"{_WIDE}+",
    DURATION,
    _QUALIFIED,
    _ABBREVIATED,
    _UPPER_BOUND,
    MISSING_PATTERN,
]
_ANY_FIGURE = "|".join([number_format.PATTERN, date_format.PATTERN, *_OTHER_FIGURES])
_DURATION = Pattern(DURATION)
NOT_JUST_WORDS = re.sub(r"\?P<\w+>", "?:", f"^(?:{_ANY_FIGURE}|(?i:{any_of([*MISSING, *BOOLEANS])}))$")
"""For Arrow: a shape that fails this is a word, with no need to ask Python."""


class Kind(IntEnum):
    """What a cell holds, as far as its shape tells."""

    WORD = 1
    MISSING = 2
    NUMBER = 3
    DATE = 4
    BOOLEAN = 5


FIGURES = (Kind.NUMBER, Kind.DATE, Kind.BOOLEAN)


@dataclass(frozen=True, eq=False)
class Shape:
    """A text with every digit as 9, and the ways in which it can be read."""

    text: str
    kind: Kind
    stored: bool = False
    """A workbook held it as a number, not as text."""
    number: NumberFormat | None = None
    date: DateFormat | None = None
    unusual: bool = False
    """It has an exponent or full-width digits, and is judged again after `normalize_figure`."""
    duration: bool = False
    """It can be a length of time."""
    qualified: NumberFormat | None = None
    """The number in a word such as `12.5 p` or `>100`, which counts only in a column of numbers."""
    upper_bound: bool = False
    """It is like `<5`."""


@lru_cache(maxsize=4096)
def shape_of(text: str, stored: bool = False) -> Shape:
    """Judge a text whose digits are all 9 already."""
    lower = text.lower()
    if lower in MISSING or re.fullmatch(MISSING_PATTERN, text):
        return Shape(text, Kind.MISSING)
    if lower in BOOLEANS:
        return Shape(text, Kind.BOOLEAN)
    if len(text) > _LONGEST:
        return Shape(text, Kind.WORD)
    if _UNUSUAL.fullmatch(text):
        return Shape(text, Kind.WORD, unusual=True)
    number = number_format.parse_number_format(text, stored) if "9" in text else None
    duration = "9" in text and _is_duration(text)
    if number:
        compact = date_format.parse_date_format(text) if text in _COMPACT else None
        return Shape(text, Kind.NUMBER, stored, number, compact, duration=duration)
    if text.count("9") > 2 and (date := date_format.parse_date_format(text)):
        return Shape(text, Kind.WORD if text in _LIKE_A_CODE else Kind.DATE, stored, date=date, duration=duration)
    if found := "9" in text and re.fullmatch(_QUALIFIED, text):
        figure = number_format.parse_number_format(found[found.lastindex or 0], stored)
        return Shape(text, Kind.WORD, qualified=figure and replace(figure, bare=False), duration=duration)
    if re.fullmatch(_ABBREVIATED, text):
        return Shape(text, Kind.WORD, qualified=number_format.parse_number_format(text, stored=True))
    bound = re.fullmatch(_UPPER_BOUND, text)
    below = bool(bound and ("9" not in text or number_format.parse_number_format(bound[1], stored)))
    return Shape(text, Kind.WORD, stored and duration, duration=duration, upper_bound=below)


def _is_duration(text: str) -> bool:
    """Tell a length of time from a code such as `4H` or `P9D2`: capital letters need the `PT` of ISO 8601."""
    return (text == text.lower() or (text.lstrip("-").startswith("P") and "T" in text)) and bool(
        _DURATION.fullmatch(text)
    )


def needs_normalizing(shapes: list[Shape]) -> list[bool]:
    """Tell which shapes are figures that `normalize_figure` must rewrite. `2e7` is one beside `1.5e3`."""
    exponents = any(shape.unusual and re.fullmatch(_EXPONENT, shape.text) for shape in shapes)
    return [shape.unusual or bool(exponents and re.fullmatch(_PLAIN_EXPONENT, shape.text)) for shape in shapes]


def normalize_figure(text: str) -> str:
    """Return the same figure in ASCII digits, with no exponent, and with a reference such as `[2]` raised.

    >>> normalize_figure("１２３"), normalize_figure("1.5e-3")
    ('123', '0.0015')
    """
    if text.endswith("]"):
        figure, _, references = text.partition("[")
        return figure.rstrip() + re.sub(r"\D", "", references).translate(_RAISED_DIGITS)
    text = re.sub(r" ?[×x] ?10\^", "e", text)
    if not text.isascii() or "^" in text:
        return text.translate(_NARROW)
    plain = format(Decimal(text.replace(",", ".")), "f")
    if len(plain.partition(".")[2]) == 3:
        plain += "0"  # so that the point cannot be taken for digit grouping
    return plain.replace(".", ",") if "," in text else plain


def shape_of_cell(text: str) -> Shape:
    """Return the shape of one cell.

    >>> [shape_of_cell(text).kind.name for text in ("1.234,5 €", "3 Jan 2024", "n/a", "A4")]
    ['NUMBER', 'DATE', 'MISSING', 'WORD']
    """
    return shape_of(text.strip().encode().translate(NINES).decode())
