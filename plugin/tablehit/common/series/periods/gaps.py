"""The periods for which a series has no file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from statistics import median
from typing import NamedTuple

from tablehit.common.series.periods.period import DAY, Grain, NamedPeriod, Period, spanning
from tablehit.common.series.periods.reading import GRAINS
from tablehit.common.series.shapes import DateRange

_MOST_IN_A_ROW = 60
"""A hole of more periods than this is one gap."""
_STEPS: tuple[tuple[int, Grain], ...] = ((365, "year"), (181, "half"), (89, "quarter"), (28, "month"))
"""The fewest days between the files of a series that has one for each such period."""


@dataclass(frozen=True)
class Gap:
    """A period that lies within a series and has no file."""

    period: Period
    site: str | None = None
    """The site that lacks it, if others have it."""
    certain: bool = True
    """False if there may have been nothing to record: on a holiday, or before a site opened."""


class Slot(NamedTuple):
    """The period of one table, and its dates if it has any."""

    period: NamedPeriod
    dates: DateRange | None
    site: str | None


def find_gaps(slots: Sequence[Slot], *, are_snapshots: bool) -> list[Gap]:
    """Return the periods that all sites lack, then those that one site lacks and others have."""
    slots = _at_their_pace(slots, are_snapshots)
    gaps = list(_holes(slots))
    by_site: dict[str | None, list[Slot]] = {}
    for slot in slots:
        by_site.setdefault(slot.site, []).append(slot)
    held = {slot.period: slot for slot in sorted(slots, key=lambda slot: slot.period.days)}
    if len(held) == len({(slot.period, slot.site) for slot in slots}):  # no period has two sites: they are new names
        return gaps
    for site, own in by_site.items():
        periods = {slot.period for slot in own}
        first, last = min(period.days.first for period in periods), max(period.days.last for period in periods)
        for period, slot in held.items():
            if period not in periods and not any(period.days.overlaps(other.days) for other in periods):
                is_inside = first < period.days.first < last
                if is_inside or len(periods) > 1:
                    gaps.append(Gap(period.period(slot.dates), site, certain=is_inside and period.grain != "day"))
    return gaps


def _at_their_pace(slots: Sequence[Slot], are_snapshots: bool) -> Sequence[Slot]:
    """Let each day stand for its month or quarter if no two files are closer than that, and likewise for snapshots."""
    days = sorted({slot.period.days.first for slot in slots})
    grains = {slot.period.grain for slot in slots}
    if len(days) < 2 or not grains <= ({"day", "month"} if are_snapshots else {"day"}):
        return slots
    least = min((later - day).days for day, later in pairwise(days))
    grain = next((grain for step, grain in _STEPS if least >= step), None)
    if grain is None or len({slots[0].period.at(day, grain) for day in days}) < len(days):
        return slots
    if grain != "month" and (len(days) < 3 or not slots[0].period.is_dated):
        return []  # too little to tell a pace by
    return [slot._replace(period=slot.period.at(slot.period.days.first, grain)) for slot in slots]


def _holes(slots: Sequence[Slot]) -> Iterator[Gap]:
    """Yield the periods between the first and the last that no table is named for or has dates in."""
    ordered = sorted({slot.period: slot for slot in slots}.values(), key=lambda slot: slot.period.days)
    if len({(slot.period.year is None, slot.period.fiscal) for slot in ordered}) != 1:
        return  # they are on different calendars
    days = [slot.period.days.first for slot in ordered if slot.period.grain == "day"]
    weekdays = {day.weekday() for day in days}
    steps = [(later - day).days for day, later in pairwise(days)]
    is_weekly = len(weekdays) == 1 and min(steps, default=0) == 7
    is_daily = bool(steps) and median(steps) == 1
    before = ordered[0]
    for after in ordered[1:]:
        for period in _between(before.period, after.period):
            if period.grain == "day" and not ((is_weekly or is_daily) and period.days.first.weekday() in weekdays):
                continue
            if period.is_dated and any(slot.dates and slot.dates.holds(_middle(period)) for slot in slots):
                continue
            is_regular = is_weekly if period.grain == "day" else "span" not in (before.period.grain, after.period.grain)
            yield Gap(period.period(_hole(before.dates, after.dates)), certain=is_regular)
        before = max(before, after, key=lambda slot: slot.period.days.last)


def _between(before: NamedPeriod, after: NamedPeriod) -> list[NamedPeriod]:
    """Return the periods between two others, at the finer of their grains."""
    hole = _hole(before.days, after.days)
    if hole is None:
        return []
    grain = max(before.grain, after.grain, key=GRAINS.index)
    whole = [replace(spanning(hole), fiscal=before.fiscal)] if before.year else []
    if "span" in (before.grain, after.grain):  # a few days between two runs of dates mean nothing
        return whole if 2 * hole.days > min(before.days.days, after.days.days) and hole.days > 3 else []
    periods = list(islice(_steps(before, hole, grain), _MOST_IN_A_ROW + 1))
    if len(periods) > _MOST_IN_A_ROW:
        return whole
    return [period for period in periods if period.number != 53]  # not every calendar has that week


def _steps(like: NamedPeriod, hole: DateRange, grain: Grain) -> Iterator[NamedPeriod]:
    day = hole.first
    while day <= hole.last:
        period = like.at(day, grain)
        if hole.holds(period.days):
            yield period
        day = max(day, period.days.last) + DAY


def _hole(before: DateRange | None, after: DateRange | None) -> DateRange | None:
    """Return the days between two ranges, if there are any."""
    if before and after and after.first - before.last > DAY:
        return DateRange(before.last + DAY, after.first - DAY)
    return None


def _middle(period: NamedPeriod) -> DateRange:
    return DateRange(period.days.middle, period.days.middle)
