"""Whether figures add up, and how unlikely it is that they do so by chance. Floats will do, since it only compares.

Evidence is counted in digits: with three digits, chance gives such an agreement once in a thousand tries.
"""

from collections.abc import Sequence
from itertools import islice
from math import comb, fsum, gcd, log10
from statistics import median

Vector = Sequence[float]
"""A row's figures: one for each column of amounts, and 0 for a blank."""

_FINEST = 10_000
_OVERWHELMING = 8
_WIDE = 3
"""With this many columns to compare, a difference of a few units is rounding even in small figures."""


def agreement(stated: Vector, parts: Sequence[Vector], rows: int) -> float | None:
    """Return the digits of evidence that `stated` is the sum of `parts`, which are `rows` rows, or None.

    Only some figures need agree, since rates do not add up. Round figures and copies of a part prove little.

    >>> round(agreement([331.42], [[101.25], [230.17]], 2), 1), round(agreement([250], [[100], [150]], 2), 1)
    (4.2, 0.4)
    >>> agreement([260], [[100], [150]], 2) is None
    True
    """
    columns = [(x, values) for x, values in zip(stated, zip(*parts, strict=True), strict=True) if x]
    digits: dict[float, float] = {}
    agreeing = near = rates = 0
    for x, values in columns:
        gap, step, sizes = abs(x - fsum(values)), _step(x, values), [abs(value) for value in values if value]
        if is_rounding(x, gap, step, rows, len(columns) >= _WIDE):
            agreeing += 1
            if len(parts) == 1:
                digits[x] = log10(abs(x) / (2 * gap + gcd(round(x * _FINEST), 10**15) / _FINEST))
            elif len(sizes) > 1 and all(abs(size - abs(x)) > abs(x) / 1e4 for size in sizes):
                digits[x] = max(0, log10(fsum(sizes) / (len(sizes) + rows - len(parts)) / (2 * gap + step)))
        else:
            near += gap < abs(x) / 10
            rates += min(values) <= x <= max(values)
    # Columns move together, so near misses show that the agreements beside them came cheaply.
    found = fsum(digits.values()) * agreeing / max(1, agreeing + 2 * near)
    found -= log10(comb(len(columns) - rates, agreeing) * (1 + rates))
    enough = (3 if rows > 1 else 1) * agreeing >= len(columns) or found > _OVERWHELMING
    return max(0, found) if agreeing and enough else None


def is_rounding(stated: float, gap: float, step: float, rows: int, wide: bool) -> bool:
    """Return whether rounding each of some rows to `step` explains a gap. Censuses round to fives."""
    slack = min(step, 5 if wide else 1) * (0.5 + rows**0.5)
    return gap <= max(
        min(slack, abs(stated) / (20 if wide else 1000)) * 1.000001, abs(stated) * (1e-4 if wide else 1e-10)
    )


def misfits(stated: Vector, parts: Sequence[Vector], rows: int) -> list[int]:
    """Return the columns in which a total is neither the sum of its parts nor, as a rate would be, among them."""
    columns = [(at, x, values) for at, (x, *values) in enumerate(zip(stated, *parts, strict=True)) if x]
    return [
        at
        for at, x, values in columns
        if not is_rounding(x, abs(x - fsum(values)), _step(x, values), rows, len(columns) >= _WIDE)
        and not (len(columns) > 1 and min(values) <= x <= max(values))
    ]


def closeness(stated: Vector, parts: Sequence[Vector]) -> float:
    """Return the digits to which figures are near their sums in a typical column, as when a small part is not listed.

    >>> round(closeness([1000, 2000], [[601, 1201], [394, 789]]), 1)
    2.0
    """
    columns = [(x, values) for x, *values in zip(stated, *parts, strict=True) if x > max(0, *values)]
    gaps = [(abs(x - fsum(values)) + _step(x, values) / 2) / x for x, values in columns]
    return -log10(2 * median(gaps)) if gaps and 2 * len(gaps) >= sum(map(bool, stated)) else 0


def _step(stated: float, values: Vector) -> float:
    """Return the largest amount of which all are multiples: their last digit, or the one price that they share."""
    return (
        gcd(round(stated * _FINEST), *(round(value * _FINEST) for value in islice(filter(None, values), 20))) or 1
    ) / _FINEST
