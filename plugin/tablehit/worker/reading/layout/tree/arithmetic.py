"""Whether figures add up, and how unlikely it is that they do so by chance. Floats will do, since it only compares.

Evidence is counted in digits: with three digits, chance gives such an agreement once in a thousand tries.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from math import comb, fsum, gcd, inf, log10
from statistics import median
from typing import NamedTuple

Vector = Sequence[float]
"""A row's figures: one for each column of amounts, and 0 for a blank."""

BEYOND_CHANCE = 3
"""The digits that set aside a row with an ordinary label, over those that the number of rows tried accounts for."""
_OVERWHELMING = 8
_FINEST = 10_000
_WIDE = 3
"""With this many columns to compare, a difference of a few units is rounding even in small figures."""


class Claim(NamedTuple):
    """One column of a supposed total: its place, the figure stated, and the figures that should add up to it."""

    at: int
    stated: float
    parts: Vector

    @property
    def gap(self) -> float:
        return abs(self.stated - fsum(self.parts))

    @property
    def step(self) -> float:
        """The largest amount of which all are multiples: their last digit, or the one price that they share."""
        others = islice(filter(None, self.parts), 20) if len(self.parts) > 1 else [1e11]
        return (gcd(*(round(x * _FINEST) for x in (self.stated, *others))) or 1) / _FINEST

    @property
    def is_rate(self) -> bool:
        """Whether it lies among its parts, as their average would."""
        return min(self.parts) <= self.stated <= max(self.parts)

    def holds(self, rows: int, columns: int) -> bool:
        """Return whether rounding each of some rows explains the gap. Censuses round to fives."""
        size, wide, gap = abs(self.stated), columns >= _WIDE, self.gap
        if gap <= size * (1e-4 if wide else 1e-10):
            return True
        return gap <= size / (20 if wide else 999.99) and gap <= min(self.step, 5 if wide else 1) * (0.5 + rows**0.5)


def claims(stated: Vector, parts: Iterable[Vector]) -> list[Claim]:
    """Return a claim for each column in which a figure is stated, or none if there are no parts."""
    return [Claim(at, stated[at], values) for at, values in enumerate(zip(*parts, strict=True)) if stated[at]]


def agreement(columns: list[Claim], rows: int) -> float:
    """Return the digits of evidence that a total is the sum of some rows, or minus infinity if it is not.

    Only some figures need agree, since rates do not add up. Round figures and copies of a part prove little.

    >>> [round(agreement(claims([x], [[a], [b]]), 2), 1) for x, a, b in [(331.42, 101.25, 230.17), (250, 100, 150)]]
    [4.2, 0.4]
    >>> agreement(claims([260], [[100], [150]]), 2)
    -inf
    """
    agreeing = [claim for claim in columns if claim.holds(rows, len(columns))]
    if not agreeing:
        return -inf
    others = [claim for claim in columns if claim not in agreeing]
    near = sum(10 * claim.gap < abs(claim.stated) < 1000 * claim.gap for claim in others)
    rates = sum(claim.is_rate for claim in others)
    digits = fsum({claim.stated: _digits(claim, rows) for claim in agreeing}.values())
    digits *= len(agreeing) / (len(agreeing) + 2 * near)  # columns move together, so near misses cheapen the hits
    digits -= log10(comb(len(columns) - rates, len(agreeing)) * (1 + rates))
    telling = BEYOND_CHANCE if rates == len(others) and rows > 4 else _OVERWHELMING
    enough = (3 if rows > 1 else 1) * len(agreeing) >= len(columns) or digits > telling
    return max(0, digits) if enough else -inf


def _digits(claim: Claim, rows: int) -> float:
    """Return how much finer the agreement is than the distance between one running sum and the next."""
    sizes, size = [abs(x) for x in claim.parts if x], abs(claim.stated)
    if len(claim.parts) > 1 and (len(sizes) < 2 or any(abs(x - size) <= size / 1e4 for x in sizes)):
        return 0
    return max(0, log10(fsum(sizes) / (len(sizes) + rows - len(claim.parts)) / (2 * claim.gap + claim.step)))


def closeness(columns: list[Claim]) -> float:
    """Return the digits to which a total is near its parts' sum in a typical column, as when a part is not listed.

    >>> round(closeness(claims([1000, 2000], [[601, 1201], [394, 789]])), 1)
    2.0
    """
    gaps = [(claim.gap + claim.step / 2) / claim.stated for claim in columns if claim.stated > max(0, *claim.parts)]
    return -log10(2 * median(gaps)) if gaps and 2 * len(gaps) >= len(columns) else 0
