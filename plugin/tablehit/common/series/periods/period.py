"""A period as a name gives it, and as a series reports it."""

import re
from calendar import isleap, monthrange
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Literal

from tablehit.common.series.shapes import DateRange

Grain = Literal["year", "half", "quarter", "span", "fiscal_month", "month", "week", "day"]
"""From coarse to fine. A `fiscal_month` is numbered from the start of its year, as P03 is."""

MONTHS_IN: dict[Grain, int] = {"year": 12, "half": 6, "quarter": 3, "fiscal_month": 1, "month": 1}
DAY = timedelta(1)

_MONTH_LABELS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_PART_LABELS = {"half": "H{}", "quarter": "Q{}", "fiscal_month": "P{:02}", "week": "W{:02}"}
_ANY_YEAR = 2000


@dataclass(frozen=True)
class Period:
    """What a file covers. The days are unknown if its name is fiscal or lacks a year, and it has no dates."""

    label: str
    first_day: date | None = None
    last_day: date | None = None


@dataclass(frozen=True)
class NamedPeriod:
    """A period as a name or a title gives it.

    >>> NamedPeriod("quarter", 2026, 1).label, NamedPeriod("month", 2026, 4, fiscal="FY").label
    ('2026-Q1', 'FY2026 Apr')
    """

    grain: Grain
    year: int | None = None
    number: int = 1
    """Which one of its year it is. For a day or a span, this is the month."""
    day: int = 1
    fiscal: Literal["", "FY", "split"] = ""
    """Whether its year is a fiscal one, written as FY2026, or as 2025-26 with `year` 2025."""
    length: int = 1
    """The days in a span."""
    year_start: int = 1
    """The first month of a year that is fiscal or not given."""

    @property
    def is_dated(self) -> bool:
        """Whether `days` are real."""
        return self.year is not None and not self.fiscal and self.grain != "fiscal_month"

    @cached_property
    def days(self) -> DateRange:
        """Its days or, unless it `is_dated`, days that stand in the same order. Raises `ValueError` for 30 February."""
        year = (self.year or _ANY_YEAR) + (self.grain == "month" and self.number < self.year_start)
        if self.grain == "week":
            monday = date.fromisocalendar(year, 1, 1) + timedelta(weeks=self.number - 1)
            return DateRange(monday, monday + 6 * DAY)
        if self.grain in ("day", "span"):
            first = date(year, self.number, self.day)
            return DateRange(first, first + (self.length - 1) * DAY)
        if self.number == 13 and self.grain == "fiscal_month":
            return DateRange(date(year, 12, 31), date(year, 12, 31))
        last = self.number * MONTHS_IN[self.grain]
        return DateRange(date(year, last - MONTHS_IN[self.grain] + 1, 1), date(year, last, monthrange(year, last)[1]))

    @cached_property
    def label(self) -> str:
        """How it is written in a series' `period` column. Labels of one grain sort in the order of time."""
        if self.grain in ("day", "span"):
            first, after = self.days.first, self.days.last + DAY
            length = 10 if (first.day, after.day) != (1, 1) else 7 if (first.month, after.month) != (1, 1) else 4
            ends = [str(day)[:length] if self.year else str(day)[5 : max(length, 7)] for day in self.days]
            return " to ".join(dict.fromkeys(ends))
        year = "" if self.year is None else f"FY{self.year}" if self.fiscal == "FY" else str(self.year)
        if self.year and self.fiscal == "split":
            year += f"/{(self.year + 1) % 100:02}"
        if self.grain == "month":
            return f"{year}-{self.number:02}" if self.is_dated else f"{year} {_MONTH_LABELS[self.number - 1]}".strip()
        return re.sub("^-|-$", "", f"{year}-{_PART_LABELS.get(self.grain, '').format(self.number)}")

    def period(self, days: DateRange | None = None) -> Period:
        """Return it as a `Period`, with `days` if its own are not real."""
        return Period(self.label, *(self.days if self.is_dated else days or ()))

    def is_near(self, days: DateRange) -> bool:
        """Return whether `days` lie in it, give or take a few. If it has no year, theirs is taken."""
        own = self.days if self.is_dated else self.in_year(days.middle.year).days
        slack = DAY if self.grain == "day" else 7 * DAY
        return DateRange(own.first - slack, own.last + slack).holds(days)

    def in_year(self, year: int) -> "NamedPeriod":
        """Return it in that calendar year. 29 February becomes the 28th where it must."""
        is_lost = (self.number, self.day) == (2, 29) and not isleap(year)
        return replace(self, year=year, fiscal="", year_start=1, day=28 if is_lost else self.day)

    def at(self, day: date, grain: Grain) -> "NamedPeriod":
        """Return the period of that grain which holds `day`, in this one's kind of year."""
        if grain == "week":
            year, number, _ = day.isocalendar()
        else:
            year = day.year - (grain == "month" and day.month < self.year_start)
            number = (day.month - 1) // MONTHS_IN.get(grain, 1) + 1
        within = day.day if grain == "day" else 1
        return replace(self, grain=grain, year=self.year and year, number=number, day=within, length=1)


_CALENDAR = NamedPeriod("year", _ANY_YEAR)


def holding(day: date, grain: Grain) -> NamedPeriod:
    """Return the calendar period of that grain which holds `day`."""
    return _CALENDAR.at(day, grain)


def spanning(days: DateRange) -> NamedPeriod:
    """Return the period with exactly these days, under its usual name if it has one.

    >>> spanning(DateRange(date(2026, 4, 1), date(2026, 6, 30))).label
    '2026-Q2'
    """
    grains: tuple[Grain, ...] = ("day", "week", "month", "quarter", "half", "year")
    usual = (period for grain in grains if (period := holding(days.first, grain)).days == days)
    return next(usual, NamedPeriod("span", days.first.year, days.first.month, days.first.day, length=days.days))
