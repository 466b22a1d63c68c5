"""The runs of rows that a total might add up."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.totals.arithmetic import Figures, Sums, agreeing, covers, minus, plus

_MOST_STARTS = 12


class Run(NamedTuple):
    figures: Figures
    parts: int
    whole: bool = False


class _Mark(NamedTuple):
    """A place in the body, by the sums and the count of the data rows before it."""

    figures: Figures
    rows: int


class Runs:
    """Told of each suspect from the top down, so that one which is data counts in the totals after it."""

    def __init__(self, region: TableRegion, sums: Sums, suspects: list[int]) -> None:
        self.any_total = False
        self._suspects, self._first, self._stop = suspects, region.header.end, region.stop
        self._left_out = sorted({*suspects, *region.aside})
        gaps = region.found(region.grid.gaps[self._first : self._stop])[:1000] + region.single_cell_rows()[:1000]
        self._breaks = sorted(
            {*gaps, *(index for index, kind in region.aside.items() if kind in ("section", "header"))}
        )
        self._sums = sums.before([self._first, *suspects, *self._breaks, self._stop], self._left_out)
        self._kept = _Mark(self._sums[self._first], 0)
        self._starts = [self._kept]
        self._since_total = self._kept
        self._next_break = 0

    def summed_by(self, index: int, figures: Figures) -> Run | None:
        """The run that these figures add up: back to a lone cell, gap or earlier total, or on to the next suspect."""
        self._reach(index)
        here, end = self._mark(index), self._mark(self._stop)
        later = bisect_right(self._suspects, index)
        ahead = self._mark(self._suspects[later]) if later < len(self._suspects) else end
        latest, *earlier = *reversed(self._starts[-_MOST_STARTS:]), self._starts[0]
        spans = [(latest, here), (here, ahead), *((start, here) for start in earlier), (here, end)]
        found = []
        for start, stop in spans:
            run = Run(minus(stop.figures, start.figures), stop.rows - start.rows, stop.rows - start.rows == end.rows)
            if run.parts and (agreed := agreeing(figures, run.figures, run.parts)) and (stop is here or run.parts > 1):
                if covers(agreed, figures):
                    return run
                found.append((len(agreed), run))
        return max(found, key=lambda pair: pair[0])[1] if found else None

    def nearest(self, index: int) -> Run:
        """The rows since the last total, or else all before it."""
        here = self._mark(index)
        start = self._since_total if here.rows > self._since_total.rows else self._starts[0]
        return Run(minus(here.figures, start.figures), here.rows - start.rows)

    def leads(self, figures: Figures) -> bool:
        """Whether figures are of the size of the whole table's sums."""
        return any(x and abs(x - y) < abs(y) / 4 for x, y in zip(figures, self._sums[self._stop], strict=True))

    def follows_a_total(self, index: int) -> bool:
        return self.any_total and self._mark(index).rows == self._since_total.rows

    def passed(self, index: int, figures: Figures, is_total: bool) -> None:
        if is_total:
            self.any_total, self._since_total = True, self._mark(index)
            self._starts.append(self._since_total)
        else:
            self._kept = _Mark(plus(self._kept.figures, figures), self._kept.rows + 1)

    def _reach(self, index: int) -> None:
        while self._next_break < len(self._breaks) and self._breaks[self._next_break] <= index:
            self._starts.append(self._mark(self._breaks[self._next_break]))
            self._next_break += 1

    def _mark(self, index: int) -> _Mark:
        rows = index - self._first - bisect_left(self._left_out, index)
        return _Mark(plus(self._sums[index], self._kept.figures), rows + self._kept.rows)
