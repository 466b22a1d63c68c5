"""Compares a result with the expected one, forgiving form but not substance."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import starmap, zip_longest

Rows = Sequence[Sequence[str | None]]
Value = Decimal | str | None
Values = Sequence[Value]

SPARE_COLUMNS = 2

_RELATIVE = Decimal("1e-6")
_LARGEST_EXPONENT = 400
_SYNONYMS = {"yes": "true", "no": "false"}
_MOMENT = re.compile(r"\A(\d{4}-\d\d-\d\d)t")


def same_rows(gold: Rows, rows: Rows, *, ordered: bool = False, tolerance: Decimal = Decimal(0)) -> bool:
    """Return whether `rows` are the `gold` rows, with the columns in any order and at most two more of them.

    >>> same_rows([["East", "1,200"]], [["1200.00", "east"]])
    True
    """
    if len(gold) != len(rows) or not gold:
        return len(gold) == len(rows)
    if not 0 <= len(rows[0]) - len(gold[0]) <= SPARE_COLUMNS:
        return False
    wanted, given = _columns(gold), _columns(rows)

    def agree(expected: Sequence[Values], found: Sequence[Values]) -> bool:
        return _pair_up(list(zip(*expected, strict=True)), list(zip(*found, strict=True)), ordered, tolerance)

    def choices(chosen: list[Values], free: list[Values]) -> Iterator[list[Values]]:
        """Yield the ways to match the gold columns, a column at a time so that a wrong one is dropped early."""
        if len(chosen) == len(wanted):
            yield chosen
            return
        for at, column in enumerate(free):
            if free.index(column) == at and agree(wanted[: len(chosen) + 1], [*chosen, column]):
                yield from choices([*chosen, column], free[:at] + free[at + 1 :])

    return any(choices([], given))


def in_full_units(rows: Rows, scales: Sequence[int | None]) -> Rows:
    """Return the rows with each number multiplied by its column's scale.

    >>> in_full_units([["2026", "1.5"]], [1, 1000])
    [['2026', '1500.0']]
    """

    def scaled(cell: str | None, scale: int | None) -> str | None:
        return str(value * scale) if scale and scale > 1 and isinstance(value := _value(cell), Decimal) else cell

    return [list(starmap(scaled, zip_longest(row, scales))) for row in rows]


def _columns(rows: Rows) -> list[Values]:
    return [tuple(map(_value, column)) for column in zip(*rows, strict=True)]


def _value(cell: str | None) -> Value:
    """Return a cell as a number, or as text in one spelling."""
    if not cell:
        return None
    with suppress(ArithmeticError):
        if (number := Decimal(cell.replace(",", ""))).is_finite() and abs(number.adjusted()) < _LARGEST_EXPONENT:
            return number
    text = _MOMENT.sub(r"\1 ", " ".join(cell.casefold().split())).removesuffix(" 00:00:00")
    return _SYNONYMS.get(text, text)


def _pair_up(gold: list[Values], rows: list[Values], ordered: bool, tolerance: Decimal) -> bool:
    """Return whether each gold row has an equal row of its own."""

    def near(expected: Values, found: Values) -> bool:
        return all(
            abs(a - b) <= max(tolerance, abs(a) * _RELATIVE)
            if isinstance(a, Decimal) and isinstance(b, Decimal)
            else a == b
            for a, b in zip(expected, found, strict=True)
        )

    if ordered:
        return all(map(near, gold, rows))
    rows = sorted(rows, key=_rank)  # then a row's partner is nearly always the first that is left
    for expected in sorted(gold, key=_rank):
        partner = next((at for at, found in enumerate(rows) if near(expected, found)), None)
        if partner is None:
            return False
        del rows[partner]
    return True


def _rank(row: Values) -> list[tuple[str, Decimal | str]]:
    """Return a key by which rows of mixed types can be sorted."""
    return [(type(value).__name__, "" if value is None else value) for value in row]
