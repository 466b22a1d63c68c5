"""Settles which years a column's dates mean: their century, and their era."""

from datetime import date
from itertools import pairwise
from typing import NamedTuple

from tablehit.worker.reading.patterns import Pattern

_BUDDHIST_LEAD = 543
_BUDDHIST_YEARS = range(1900 + _BUDDHIST_LEAD, 2100 + _BUDDHIST_LEAD)
_PAST = Pattern(
    r"(?i)birth|born|\bd\.?o\.?b\b|bday|death|died|hired?\b|joined|founded|established|built|geb(?:urt|oren|\.)|naissance"
    r"|nacimiento|nascita|nascimento|geboorte|urodzenia|рождения|出生|生日|生年|생년"
)
_FUTURE = Pattern(r"(?i)expir|matur|\bdue\b|valid (?:to|until)|retire|fällig|ablauf|échéance|vencimiento|到期")
_THAI = Pattern("[ก-๛]")
_LONGEST_GAP = 15


class Years(NamedTuple):
    """How written years become those of the common era."""

    first: int = 1950
    """Two-digit years are the hundred from this one."""
    offset: int = 0
    """What is then added to every year."""

    @property
    def span(self) -> tuple[int, int]:
        return self.first + self.offset, self.first + self.offset + 99


def settle_years(header: str, short: set[int], long: dict[int, int]) -> Years:
    """Return the reading of a column's years, given those of two digits, and how often each of the others occurs.

    Births are never in the future, a run of years is not torn across two centuries, and 2563 is a Buddhist year.

    >>> settle_years("Date", {38, 44, 57, 72}, {}).first, settle_years("Date", set(), {2563: 5}).offset
    (1938, -543)
    """
    this_year = date.today().year
    buddhist = 2 * sum(times for year, times in long.items() if year in _BUDDHIST_YEARS) > sum(long.values())
    if buddhist or (short and not long and _THAI.search(header) and min(short) > this_year % 100 + 1):
        return Years(2480, -_BUDDHIST_LEAD)
    header = header.replace("_", " ")
    if _PAST.search(header):
        return Years(this_year - 99)
    if _FUTURE.search(header):
        return Years(1980)
    before, after = [year for year in short if year < 50], [year for year in short if year >= 50]
    if not before or not after or min(after) - max(before) > _LONGEST_GAP:
        return Years()
    ordered = sorted(short)
    _, start = max((later - year, later % 100) for year, later in pairwise([*ordered, ordered[0] + 100]))
    return Years(start + (2000 if 2000 + start <= this_year + 1 else 1900))
