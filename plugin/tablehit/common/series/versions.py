"""Which tables of a series would count the same figures twice: copies, earlier versions and roll-ups."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from math import isclose
from typing import Literal, NamedTuple

from tablehit.common.series.columns import SeriesColumn
from tablehit.common.series.paths import Place
from tablehit.common.series.periods.timeline import Timeline
from tablehit.common.series.shapes import TableShape
from tablehit.common.series.vocabulary import FILLERS, ROLL_UPS, SITES, TEMPLATES, folded_words

_MOST_RIVALS = 30
"""More tables than this for one period and site are parts of it, and are not compared with each other."""
_FEW_ROWS = 10
"""Two sites may well report the same figures in fewer rows than this."""
_ROUNDING = 0.002
_WEEK = timedelta(weeks=1)


class Overlap(NamedTuple):
    """How much two tables have in common, as shares of the shorter one's rows."""

    rows: float
    """The share that the other has too."""
    labels: float | None
    """The share that the other has too but for the figures; None if the rows are nothing but figures."""


Compare = Callable[[int, int], Overlap]
"""Compares the rows of the tables at two positions. Only a worker can."""


@dataclass(frozen=True)
class Duplicate:
    """A table that repeats, or may repeat, the figures of others."""

    at: int
    """Its position among the series' shapes."""
    kind: Literal["copy", "version", "roll_up", "part", "template"]
    others: tuple[int, ...]
    """The tables that it is a copy, a version, the sum or a part of."""
    is_sure: bool = True
    is_counted: bool = False
    """Whether it stays in the series, as the signs are weak."""


@dataclass
class Duplicates:
    """Finds the duplicates among the tables of one series. All sequences are in the order of `shapes`."""

    shapes: Sequence[TableShape]
    places: Sequence[Place]
    remarks: Sequence[str | None]
    sites: Sequence[str | None]
    timeline: Timeline
    columns: Sequence[SeriesColumn]
    compare: Compare | None

    def find(self) -> list[Duplicate]:
        """Return them all. Each search looks only at the tables that the ones before it left in."""
        found: list[Duplicate] = []
        kept = list(range(len(self.shapes)))
        for search in (
            self._templates,
            self._copies,
            self._named_roll_ups,
            self._versions,
            self._longer_periods,
            self._sums,
        ):
            found += search(kept)
            gone = {duplicate.at for duplicate in found if not duplicate.is_counted}
            kept = [at for at in kept if at not in gone]
        return found

    def _templates(self, kept: list[int]) -> Iterator[Duplicate]:
        """Yield a table called `Template`, whose rows are only examples."""
        named = [at for at in kept if (words := folded_words(self.remarks[at] or "")) and TEMPLATES.words >= set(words)]
        yield from (Duplicate(at, "template", ()) for at in named if len(named) < len(kept))

    def _copies(self, kept: list[int]) -> Iterator[Duplicate]:
        """Yield the same tables of files with the same bytes. Those of different periods may be unchanged figures."""
        originals: dict[object, int] = {}
        for at in sorted(kept, key=self._unlikeliness):
            shape, period = self.shapes[at], self.timeline.periods[at]
            content = shape.sha256, shape.sheet, shape.title, shape.rows, shape.columns
            is_own_site = self.timeline.varies and shape.rows < _FEW_ROWS
            first = originals.setdefault(content, at)
            place = None if self._has_dates_in_period(first) else period, self.sites[at] if is_own_site else None
            original = originals.setdefault((content, place), at)
            if self.shapes[original].file != shape.file:
                yield Duplicate(at, "copy", (original,))
            elif self.shapes[first].file != shape.file and shape.rows >= _FEW_ROWS:
                yield Duplicate(at, "copy", (first,), is_sure=False, is_counted=True)

    def _unlikeliness(self, at: int) -> tuple[object, ...]:
        """Sort first the one of several identical files whose dates fit its name, or whose name is the plainest."""
        file = self.shapes[at].file
        return not self._has_dates_in_period(at), self.places[at].version.stage < 0, len(file), file

    def _has_dates_in_period(self, at: int) -> bool:
        period, dates = self.timeline.periods[at], (column.dates for column in self.shapes[at].columns)
        return bool(period and any(days and period.is_near(days) for days in dates))

    def _named_roll_ups(self, kept: list[int]) -> Iterator[Duplicate]:
        """Yield a table called `Total` or `All stores`, if there are several that it could be the total of."""
        named = [at for at in kept if _is_roll_up_name(self.remarks[at])]
        for at in named:
            period = self.timeline.periods[at]
            parts = tuple(
                other
                for other in kept
                if other not in named
                and not (period and (within := self.timeline.periods[other]) and not period.days.holds(within.days))
            )
            if len(parts) > 1:
                yield Duplicate(at, "roll_up", parts, is_sure=self._ratio(at, parts) == 1)

    def _versions(self, kept: list[int]) -> Iterator[Duplicate]:
        """Yield all but the latest of the tables that are versions of one period and site."""
        rivals: dict[object, list[int]] = {}
        for at in kept:
            rivals.setdefault((self.timeline.periods[at], self.sites[at]), []).append(at)
        for group in (group for group in rivals.values() if 1 < len(group) <= _MOST_RIVALS):
            latest: list[int] = []
            for at in sorted(group, key=self._lateness, reverse=True):
                duplicate = next(filter(None, (self._version_of(at, later) for later in latest)), None)
                if duplicate is None:
                    latest.append(at)
                elif duplicate.kind == "copy" and self._unlikeliness(at) < self._unlikeliness(duplicate.others[0]):
                    latest[latest.index(duplicate.others[0])] = at
                    yield Duplicate(duplicate.others[0], "copy", (at,))
                else:
                    yield duplicate

    def _lateness(self, at: int) -> tuple[object, ...]:
        version, shape = self.places[at].version, self.shapes[at]
        return version[:-1], shape.rows, version.counter, -len(shape.file), shape.file

    def _version_of(self, at: int, later: int) -> Duplicate | None:
        """Return what a table is of a later one for the same period and site, unless it holds other rows."""
        one, other = self.shapes[at], self.shapes[later]
        version, later_version = self.places[at].version, self.places[later].version
        if (one.file, one.sheet) == (other.file, other.sheet):
            return None
        overlap = self.compare(at, later) if self.compare else Overlap(0, None)
        if overlap.rows == 1 and one.rows == other.rows:
            return Duplicate(at, "copy", (later,))
        is_marked = version[:2] != later_version[:2]
        is_hinted = self.remarks[at] == self.remarks[later] and (one.file != other.file or version != later_version)
        title, later_title = self.places[at].title, self.places[later].title
        is_alike = overlap.rows >= 0.5 or (is_hinted and (overlap.labels or 0) >= 0.8)
        if not (is_marked or (is_alike and (title.period, title.words) == (later_title.period, later_title.words))):
            return None
        is_ordered = version[:-1] != later_version[:-1] or overlap.rows == 1
        return Duplicate(at, "version", (later,), is_sure=is_ordered and 2 * other.rows >= one.rows)

    def _longer_periods(self, kept: list[int]) -> Iterator[Duplicate]:
        """Yield a year's table beside its months' tables; or those months, if the year has more than they do."""
        by_site: dict[str | None, list[int]] = {}
        days = {at: period.days for at in kept if (period := self.timeline.periods[at])}
        for at in sorted(days, key=days.__getitem__):
            by_site.setdefault(self.sites[at], []).append(at)
        gone: set[int] = set()
        for group in by_site.values():
            starts = [days[at].first for at in group]
            for one, other in pairwise(group):  # as when each report covers the last twelve months
                if days[one].first < days[other].first < days[one].last - _WEEK and days[one].last < days[other].last:
                    yield Duplicate(one, "part", (other,), is_sure=False, is_counted=True)
            for at in sorted(group, key=lambda at: days[at].days):
                near = group[bisect_left(starts, days[at].first) : bisect_right(starts, days[at].last)]
                parts = tuple(n for n in near if n not in gone and days[n] != days[at] and days[at].holds(days[n]))
                own = self.timeline.dates[at]
                if not parts or (own and not any(own.overlaps(days[part]) for part in parts)):
                    continue
                ratio = self._ratio(at, parts)
                if ratio == 1 or sum(held.days for held in {days[part] for part in parts}) >= days[at].days:
                    gone.add(at)
                    yield Duplicate(at, "roll_up", parts, is_sure=ratio == 1)
                elif ratio > 1:
                    gone.update(parts)
                    yield from (Duplicate(part, "part", (at,), is_sure=bool(own)) for part in parts)
                else:
                    yield Duplicate(at, "roll_up", parts, is_sure=False, is_counted=True)

    def _sums(self, kept: list[int]) -> Iterator[Duplicate]:
        """Yield a site whose figures add up to those of all the others. That may be chance, so it stays in."""
        by_period: dict[object, list[int]] = {}
        for at in kept:
            by_period.setdefault(self.timeline.periods[at], []).append(at)
        for group in (group for group in by_period.values() if len(group) > 2):
            largest = max(group, key=lambda at: sum(map(abs, self._totals(at))))
            others = tuple(at for at in group if at != largest)
            if self._ratio(largest, others) == 1 and self.shapes[largest].rows > 2:
                yield Duplicate(largest, "roll_up", others, is_sure=False, is_counted=True)

    def _totals(self, at: int) -> list[float]:
        return [(source.total or 0) if (source := column.sources[at]) else 0 for column in self.columns]

    def _ratio(self, at: int, parts: Sequence[int]) -> float:
        """Return a table's largest total over that of `parts`: exactly 1 if half of its totals match theirs."""
        sums: list[float] = [sum(totals) for totals in zip(*map(self._totals, parts), strict=True)]
        pairs = [(own, added) for own, added in zip(self._totals(at), sums, strict=True) if own and added]
        if not pairs:
            return self.shapes[at].rows / (sum(self.shapes[part].rows for part in parts) or 1)
        if 2 * sum(isclose(own, added, rel_tol=_ROUNDING) for own, added in pairs) >= len(pairs):
            return 1
        own, added = max(pairs, key=lambda pair: abs(pair[0]))
        return own / added


def _is_roll_up_name(remark: str | None) -> bool:
    words = folded_words(remark or "")
    is_plain = all(ROLL_UPS.found_in([word]) or word in SITES or word in FILLERS for word in words)
    return is_plain and bool(ROLL_UPS.found_in(words))
