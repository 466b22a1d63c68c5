"""How a number is written, worked out from its shape: its text with every digit as 9."""

import re
from dataclasses import dataclass

from tablehit.worker.currencies import CURRENCIES
from tablehit.worker.reading.values.vocabulary import MEASURES, MULTIPLES, WORD_MULTIPLES, any_of

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾ᵃᵇᶜᵈᵉᵖʳᴱ"
_SPACES = " \u00a0\u202f\u2009"
_GAP = f"[{_SPACES}]*"
_SIGN = "[-+−–△▲]"
_CURRENCY = any_of(CURRENCIES)
PATTERN = (
    f"(?:'(?P<guarded>-))?(?P<lead>(?:(?:{_SIGN}|\\(|{_CURRENCY}){_GAP}){{0,3}})"
    f"(?P<body>9(?:[9.,'’{_SPACES}]*9)?|[.,]9+)(?:[.,/]-|\\.)??{_GAP}"
    f"(?P<multiple>{any_of([*MULTIPLES, *WORD_MULTIPLES])})??{_GAP}(?P<early>\\))?{_GAP}"
    f"(?P<unit>[%‰]|{_CURRENCY}|{any_of(MEASURES)})?{_GAP}"
    f"(?P<tail>[-+−)]|[CD][Rr]\\.?)?{_GAP}(?P<flag>\\*+|[†‡]|\\[[a-z]\\]|\\([a-z]\\)|[{RAISED}][{RAISED}, ]*)?"
)
_NUMBER = re.compile(PATTERN)
_LEAD = re.compile(f"{_SIGN}|\\(|{_CURRENCY}")
_SHIFTS = {"%": -2, "‰": -3}


def _digits(mark: str, group: str) -> re.Pattern[str]:
    """Return the pattern of digits in groups of three, or of two in the Indian way. `1,5` is never fifteen."""
    grouped = f"9{{1,3}}(?P<by>[{group}'’{_SPACES}])(?:999(?P=by))*999|9{{1,2}}(?:,99)+,999"
    return re.compile(f"(?:9*|{grouped})(?:[{mark}](?P<fraction>9+))?")


_DIGITS = {".": _digits(".", ","), ",": _digits(",", ".")}


@dataclass(frozen=True, eq=False)
class NumberFormat:
    """How the numbers of one shape are written."""

    places: dict[str, int]
    """For each decimal mark under which it is a number, how many of its digits follow the point."""
    digits: int
    negative: bool
    unit: str | None
    bare: bool
    """Nothing but digits, so it may be a code."""
    spaced: bool
    flagged: bool
    """It carries a footnote mark."""
    multiplied: bool
    """It carries a multiple, such as `万` or `bn`."""
    debit: bool
    credit: bool

    @property
    def ambiguous(self) -> bool:
        """Whether its value depends on the decimal mark, as that of `1.234` does."""
        return len(set(self.places.values())) > 1


def parse_number_format(shape: str, stored: bool) -> NumberFormat | None:
    """Return how a shape is read as a number, or None if it is not one.

    `stored` says that a workbook held it as a number, so that its point is a decimal point.

    >>> form = parse_number_format("($9,999.99)", stored=False)
    >>> form.places, form.negative, form.unit
    ({'.': 2}, True, '$')
    >>> parse_number_format("9.999", stored=False).places  # three decimals, or thousands
    {'.': 3, ',': 0}
    >>> parse_number_format("9.9万", stored=False).places
    {'.': -3}
    >>> parse_number_format("9,9,9", stored=False)
    """
    match = _NUMBER.fullmatch(shape)
    if not match:
        return None
    lead, body, tail = (
        _LEAD.findall((match["guarded"] or "") + match["lead"]),
        match["body"],
        (match["tail"] or "").upper().rstrip("."),
    )
    signs = [part for part in lead if part not in CURRENCIES] + ([tail] if tail not in ("", ")") else [])
    units = [part for part in lead if part in CURRENCIES] + ([match["unit"]] if match["unit"] else [])
    closed = bool(match["early"]) + (tail == ")")
    if tail == "+" and not re.search("[.,]99$", body):  # `65+` is an age group
        return None
    if len(signs) > 1 or signs.count("(") != closed:
        return None
    multiple = units.pop() if units[1:] == ["m"] else match["multiple"]
    unit = units[-1] if units else None
    if len(units) > 1 and not (units[0] in ("$", "¥", "￥") and unit in CURRENCIES):
        return None
    if multiple in WORD_MULTIPLES and unit not in CURRENCIES and not stored:
        return None
    shift = {**MULTIPLES, **WORD_MULTIPLES}.get(multiple, 0) + _SHIFTS.get(unit or "", 0)
    places = {
        mark: len(found["fraction"] or "") - shift
        for mark in _DIGITS
        if (found := _DIGITS["." if stored else mark].fullmatch(body))
    }
    if not places:
        return None
    return NumberFormat(
        places,
        digits=body.count("9"),
        negative=bool(signs) and signs[0] not in ("+", "CR"),
        unit=CURRENCIES.get(unit or "", unit),
        bare=not shape.strip("9") or (shape.startswith("+" + "9" * 10) and not shape[1:].strip("9")),
        spaced=any(space in body for space in _SPACES),
        flagged=bool(match["flag"]),
        multiplied=bool(multiple),
        debit=tail == "DR",
        credit=tail == "CR",
    )
