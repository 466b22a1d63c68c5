"""Settling each table's period, from its path, its title and its own dates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from tablehit.common.series.columns import SeriesColumn
from tablehit.common.series.periods.period import Grain, NamedPeriod, Period, holding, spanning
from tablehit.common.series.periods.reading import refined
from tablehit.common.series.shapes import DateRange

T = TypeVar("T")

Periods = list[NamedPeriod | None]
Dates = list[DateRange | None]

_YEAR_STARTS = (1, 4, 7, 10)


@dataclass(frozen=True)
class Timeline:
    """The periods of a series' tables, in the order of its shapes."""

    periods: Periods
    dates: Dates
    """Where each table's dates lie in `date_column`."""
    date_column: str | None = None
    """The tables' own column whose dates move on from one period to the next."""
    is_from_cells: bool = False
    """Whether a title or dates had a say, and not names alone."""

    @cached_property
    def varies(self) -> bool:
        return _varies(self.periods)

    def period(self, at: int) -> Period | None:
        named = self.periods[at]
        return named.period(self.dates[at]) if named else None


def settle_periods(
    in_paths: Periods, in_titles: Periods, columns: Sequence[SeriesColumn], sites: Sequence[str | None]
) -> Timeline:
    """Return the tables' periods. Paths count first; titles and then dates fill in what the paths leave open."""
    nothing: list[None] = [None] * len(sites)
    named = _with_titles(in_paths, in_titles, sites)
    candidates = {
        column.name: dates
        for column in columns
        if is_usual(dates := [source.dates if source else None for source in column.sources])
    }
    by_day = all(period.grain == "day" for period in named if period)
    if _varies(named):
        moving = {name: dates for name, dates in candidates.items() if _move_on(named, dates)}
        for name, dates in moving.items():
            if periods := _checked_against(named, dates):
                return Timeline(_in_order(periods), dates, name, periods != in_paths)
        candidates = moving if by_day else {}  # such a name may give the day of the export
    if len(set(sites)) < len(sites) or all(site and site.isdecimal() for site in sites):
        for name, dates in candidates.items():
            if _varies(periods := _from_dates(dates)) and _move_on(periods, dates):
                return Timeline(periods, dates, name, is_from_cells=True)
    return Timeline(_in_order(named), [*nothing], is_from_cells=named != in_paths)


def is_usual(found: Sequence[T | None]) -> bool:
    """Return whether at least half of the tables have one."""
    return 2 * sum(each is not None for each in found) >= len(found)


def _varies(periods: Periods) -> bool:
    return len(set(periods) - {None}) > 1


def _with_titles(in_paths: Periods, in_titles: Periods, sites: Sequence[str | None]) -> Periods:
    """Add what titles say where a path gives no period or no year, or does not tell the table from another."""
    if not is_usual(in_titles):
        return in_paths
    uses = Counter(zip(in_paths, sites, strict=True))
    do_paths_vary, do_titles_vary, has_path = _varies(in_paths), _varies(in_titles), any(in_paths)
    periods = []
    for path, title, site in zip(in_paths, in_titles, sites, strict=True):
        if path and title and path.year:
            is_within = path.fiscal or not title.year or path.days.holds(title.days)
            is_open = uses[path, site] > 1 or not do_paths_vary
            periods.append(refined(path, title) if is_within and is_open and do_titles_vary else path)
        else:
            periods.append(refined(title, path) if path or do_titles_vary or not has_path else None)
    return periods


def _move_on(periods: Periods, dates: Dates) -> bool:
    """Return whether the dates of different periods lie apart, as order dates do and birthdays do not."""
    spans: dict[NamedPeriod, DateRange] = {}
    for period, days in zip(periods, dates, strict=True):
        if period and days:
            known = spans.get(period, days)
            spans[period] = DateRange(min(known.first, days.first), max(known.last, days.last))
    grain = Counter(period.grain for period in spans).most_common(1)
    ordered = sorted(days for period, days in spans.items() if period.grain == grain[0][0])
    if len(ordered) < 2:
        return len(spans) > 1
    return 4 * sum(one.last >= other.middle for one, other in pairwise(ordered)) < len(ordered)


def _checked_against(periods: Periods, dates: Dates) -> Periods | None:
    """Return the periods with the years that the dates give them, or None if the dates are of something else."""
    dated = [_dated(period, days) if days else period for period, days in zip(periods, dates, strict=True)]
    known = [period.days.middle for period in dated if period and period.is_dated]
    dated = [_near(period, known) if period and period.year is None and known else period for period in dated]
    pairs = [(period, days) for period, days in zip(dated, dates, strict=True) if period and period.is_dated and days]
    if 2 * sum(period.is_near(days) for period, days in pairs) >= len(pairs):
        return dated
    if all(period.grain in ("year", "half", "quarter") for period, _ in pairs):  # Q1 starts in April, say
        return [period and replace(period, fiscal=period.fiscal or "FY") for period in periods]
    return None


def _dated(period: NamedPeriod | None, days: DateRange) -> NamedPeriod:
    """Return a table's period with the calendar year of its dates, or the period of its dates if it has none."""
    if period is None:
        return _smallest_holding(days)
    if period.is_dated or (period.fiscal and period.grain != "month") or period.grain == "fiscal_month":
        return period
    return period.in_year(days.middle.year) if period.is_near(days) else period


def _near(period: NamedPeriod, known: list[date]) -> NamedPeriod:
    """Return a period in the year that puts it nearest to the others of its series."""
    middle = sorted(known)[len(known) // 2]
    years = (period.in_year(middle.year + step) for step in (0, -1, 1))
    return min(years, key=lambda dated: abs(dated.days.middle - middle))


def _smallest_holding(days: DateRange) -> NamedPeriod:
    grains: tuple[Grain, ...] = ("month", "quarter", "year")
    return next((period for grain in grains if (period := holding(days.first, grain)).days.holds(days)), spanning(days))


def _from_dates(dates: Dates) -> Periods:
    """Return periods of the grain that holds each table's dates and keeps apart those that do not overlap."""
    ordered = sorted({days for days in dates if days})
    apart = [(one, other) for one, other in pairwise(ordered) if not one.overlaps(other)]
    grains: tuple[Grain, ...] = ("month", "quarter", "year", "day", "week")
    for grain in grains:
        fits = all(holding(days.first, grain).days.holds(days) for days in ordered)
        if fits and all(holding(one.first, grain) != holding(other.first, grain) for one, other in apart):
            return [holding(days.first, grain) if days else None for days in dates]
    return [spanning(days) if days else None for days in dates]


def _in_order(periods: Periods) -> Periods:
    """Start the year of months that have no calendar year where that leaves least between them: Nov, Dec, Jan."""
    loose = {period for period in periods if period and period.grain == "month" and not period.is_dated}
    if not loose:
        return periods

    def spread(start: int) -> int:
        places = [12 * (period.year or 0) + (period.number - start) % 12 for period in loose]
        return max(places) - min(places) + (start > 1)

    start = min(_YEAR_STARTS, key=spread)
    return [replace(period, year_start=start) if period and period in loose else period for period in periods]
