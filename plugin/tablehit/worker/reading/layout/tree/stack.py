"""Lines of figures, and the sweep that builds them into trees."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from tablehit.options import Evidence
from tablehit.worker.reading.labels import Label
from tablehit.worker.reading.layout.tree.arithmetic import Claim, Vector, agreement, claims

SURE = (Label.DECLARED, Label.CERTAIN)
TOTALS = (*SURE, Label.TOTAL, Label.TOTAL_OF)
RESULTS = (Label.RESULT, Label.NET)
_SEARCHED_COLUMNS = 8
_SHORT_RUN = 20


@dataclass(slots=True, eq=False)
class Line:
    """A row, or a run of ordinary rows with their figures added up. Once it has `parts`, it is a tree."""

    index: int
    first: int
    last: int
    """With `first`, the rows that it and its parts cover."""
    figures: Vector
    rows: int = 1
    label: Label | None = None
    block: int = 0
    """Lines with no gap or heading between them share it."""
    dated: bool = False
    """It has a date, or a side of a ledger, and so records something that happened."""
    indent: int = 0
    parts: Sequence["Line"] = ()
    repeats: Sequence["Line"] = ()
    """Further lines that add up to it once more: by sex, after by age."""
    evidence: Evidence | None = None
    """Why it is no data. None while it is."""

    def against(self, parts: Sequence["Line"]) -> list[Claim]:
        return claims(self.figures, (part.figures for part in parts))

    def digits(self, parts: Sequence["Line"]) -> float:
        """Return the evidence that it is the sum of some lines, which is negative if it is not."""
        return agreement(self.against(parts), sum(part.rows for part in parts))

    def over(self, parts: Sequence["Line"], evidence: Evidence) -> "Line":
        """Return this line as the parent of others, whose sums fill its blanks."""
        figures = self.figures
        if self.label not in RESULTS:
            figures = [x or sum(values) for x, *values in zip(figures, *(part.figures for part in parts), strict=True)]
        first, last = min(line.first for line in (self, *parts)), max(line.last for line in (self, *parts))
        return replace(self, first=first, last=last, figures=figures, parts=parts, evidence=evidence)


def walk(roots: Sequence[Line]) -> Iterator[Line]:
    """Yield every line of some trees."""
    waiting = list(roots)
    while waiting:
        yield (line := waiting.pop())
        waiting += [*line.parts, *line.repeats]


def parents_in(roots: Sequence[Line]) -> list[Line]:
    return [line for line in walk(roots) if line.evidence]


class Stack:
    """The lines passed so far that have no parent yet, with running sums by which to find a run that makes a figure."""

    def __init__(self, width: int) -> None:
        self.lines: list[Line] = []
        columns = sorted({at * width // _SEARCHED_COLUMNS for at in range(_SEARCHED_COLUMNS if width else 0)})
        self._sums = {at: [0.0] for at in columns}
        self._sorted = {at: [(0.0, 0)] for at in columns}

    def push(self, line: Line) -> None:
        self.lines.append(line)
        for at, sums in self._sums.items():
            sums.append(sums[-1] + line.figures[at])
            insort(self._sorted[at], (sums[-1], len(self.lines)))

    def pop(self, count: int) -> list[Line]:
        """Remove and return the last lines, in the order in which they came."""
        start = len(self.lines) - count
        for at, sums in self._sums.items():
            for place in range(len(self.lines), start, -1):
                del self._sorted[at][bisect_left(self._sorted[at], (sums.pop(), place))]
        parts, self.lines[start:] = self.lines[start:], []
        return parts

    def runs_near(self, line: Line) -> list[list[Line]]:
        """Return a few runs at the top whose sums come near a line's figures. A long one needs a label or a size."""
        votes = Counter[int]()
        for at, places in self._sorted.items():
            x, wanted = abs(line.figures[at]), self._sums[at][-1] - line.figures[at]
            place = bisect_left(places, (wanted, 0))
            for total, start in places[max(place - 2, 0) : place + 2] if x else ():
                gap, count = abs(total - wanted), len(self.lines) - start
                if count and gap <= x / 20 and gap <= 5 + 5 * count**0.5 + x / 1000:
                    likely = count <= _SHORT_RUN or line.label or x > sum(abs(o.figures[at]) for o in self.lines[-8:])
                    votes[count] += bool(likely) * (1 + (gap <= 1e-9 * x) * (1 + (x >= 1000)))
        least = 1 if line.label or sum(bool(line.figures[at]) for at in self._sums) < 4 else 3
        return [self.lines[-count:] for count, found in votes.most_common(4) if found >= least]

    def starts_a_group(self, run: Sequence[Line]) -> bool:
        """Return whether a run at the top reaches the table's edge, a gap, a heading or another total."""
        if len(run) == len(self.lines):
            return True
        beyond = self.lines[-len(run) - 1]
        return bool(beyond.evidence or beyond.label or beyond.block != run[0].block or beyond.indent < run[0].indent)


def sweep(lines: Sequence[Line], judge: Callable[[Line, Stack, bool], Line | None], leading: bool) -> list[Line]:
    """Return the roots that are left when each line in turn has had the chance to take the lines before it as parts.

    `judge` gives the line over the parts that it popped, or None. With `leading`, a parent stands over its parts, so
    the sweep goes upwards.
    """
    stack = Stack(len(lines[0].figures) if lines else 0)
    for line in reversed(lines) if leading else lines:
        stack.push((line.rows == 1 and not line.evidence and judge(line, stack, leading)) or line)
    return stack.lines[::-1] if leading else stack.lines
