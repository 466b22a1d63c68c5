"""The tree that arithmetic proves: each parent is the sum of the lines just above or just below it."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, product
from math import inf, log10

from tablehit.worker.reading.labels import Label
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.tree.arithmetic import Vector, agreement, closeness
from tablehit.worker.reading.layout.tree.lines import RESULTS, TOTALS, Line

BEYOND_CHANCE = 3
"""The digits that set aside a row with an ordinary label, over those that the number of rows tried accounts for."""
_SEARCHED_COLUMNS = 8
_SURE = (Label.DECLARED, Label.CERTAIN)
_DEEPEST = 4
_LONGEST_STATEMENT = 40
_LONGEST_REPORT = 150


class Stack:
    """The lines passed so far that have no parent yet, with running sums by which to find a run that makes a figure."""

    def __init__(self, width: int) -> None:
        self.lines: list[Line] = []
        columns = sorted({at * width // _SEARCHED_COLUMNS for at in range(_SEARCHED_COLUMNS)}) if width else []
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

    def runs_near(self, figures: Vector) -> list[int]:
        """Return the lengths of the runs at the top whose sums come near these figures, the likeliest first."""
        votes = Counter[int]()
        for at, places in self._sorted.items():
            if x := figures[at]:
                wanted = self._sums[at][-1] - x
                place = bisect_left(places, (wanted, 0))
                for total, start in places[max(place - 2, 0) : place + 2]:
                    gap, count = abs(total - wanted), len(self.lines) - start
                    if count and gap <= min(abs(x) / 20, 5 + 5 * count**0.5 + abs(x) / 1000):
                        votes[count] += 1 + (gap <= 1e-9 * abs(x))
        return [count for count, _ in votes.most_common(4)]

    def starts_a_group(self, count: int) -> bool:
        """Return whether the run of this length reaches the table's edge, a gap, a heading or another total."""
        if count == len(self.lines):
            return True
        beyond, farthest = self.lines[-count - 1], self.lines[-count]
        return bool(
            beyond.evidence or beyond.label or beyond.block != farthest.block or beyond.indent < farthest.indent
        )


Judge = Callable[[Line, Stack, bool], Line | None]
"""Given a line, the lines on one side of it and whether they are below it: the line over its parts, or None."""


def sweep(lines: Sequence[Line], judge: Judge, leading: bool) -> list[Line]:
    """Return the roots that are left when each line in turn has had the chance to take the lines before it as parts.

    With `leading`, a parent stands over its parts, so the sweep goes upwards.
    """
    stack = Stack(len(lines[0].figures) if lines else 0)
    for line in reversed(lines) if leading else lines:
        free = line.rows == 1 and not line.evidence
        stack.push((free and judge(line, stack, leading)) or line)
    return stack.lines[::-1] if leading else stack.lines


def proven_tree(region: TableRegion, lines: list[Line]) -> list[Line]:
    """Return the roots of the trees that the lines' sums and differences prove.

    >>> roles("Area,Homes,People / North,3579,9110 / Alby,1234,4000 / Brey,2345,5110 / Isle,222,555")
    header / subtotal / data / data / data
    >>> roles("Item,2024 / Sales,5200 / Materials,3150 / Gross profit,2050")
    header / data / data / result
    """
    if not lines or not lines[0].figures:
        return lines
    judge, leads = _Arithmetic(region, lines), lines[0].label in (*TOTALS, Label.HINT)
    roots = _tiled(lines, judge.chance) or lines
    for _ in range(_DEEPEST):
        before = len(roots)
        for leading in (leads, not leads):
            roots = sweep(roots, judge, leading)
        judge.learn(roots)
        if len(roots) == before:
            break
    roots = _restated(roots)
    nearly = _nearly_whole(region, roots)
    return roots if nearly is roots else sweep(nearly, judge, leading=False)


def without_indented_parts(region: TableRegion, roots: list[Line]) -> list[Line]:
    """Set aside rows that are indented under a row with figures, if a total adds up only without them.

    >>> roles("Item,Amount / Goods,800 /   Food,300 / Services,200 / Total,1000")
    header / data / of_which / data / total
    """
    outer: list[Line] = []
    inner: dict[Line, Line] = {}
    for line in roots:
        if (
            outer
            and not (outer[-1].label or line.label or line.evidence or outer[-1].evidence)
            and line.indent > outer[-1].indent
        ):
            inner[line] = outer[-1]
        else:
            outer.append(line)
    totals = {line.index for line in outer if line.label in TOTALS and not line.evidence}
    again = proven_tree(region, outer) if inner and totals else []
    spans = [line for root in again for line in root.parents() if line.index in totals]
    proven = {
        line: parent for line, parent in inner.items() if any(span.first <= parent.index <= span.last for span in spans)
    }
    for line, parent in proven.items():
        region.set_aside(line.index, "of_which", "arithmetic")
        region.parts[parent.index] = parent.index + 1, line.index
    return proven_tree(region, [line for line in roots if line not in proven]) if proven else roots


class _Arithmetic:
    """Judges by sums alone. The vaguer a line's label, and the more lines have it, the more digits must agree."""

    def __init__(self, region: TableRegion, lines: list[Line]) -> None:
        self.region, self.size, self.later = region, len(lines), False
        self.chance = BEYOND_CHANCE + log10(2 * len(region.body))
        self.tries = Counter(line.label for line in lines)
        self.usual: set[bool] = set()
        """The sides, as `leading`, on which several ordinary rows have proved to be parents."""
        self.ends = lines[0].index, lines[-1].index
        self.trusted: set[Label | None] = {label for label in TOTALS if self.tries[label] <= 3 or label in _SURE}
        doubted = set(self.tries) - self.trusted - {None, *RESULTS}
        self.trusted |= doubted
        trials = [sweep(lines, self, leading) for leading in (False, True)] if doubted else []
        self.trusted -= {label for label in doubted if not any(self._is_regular(label, trial) for trial in trials)}

    def _is_regular(self, label: Label | None, roots: list[Line]) -> bool:
        """Return whether most lines with a label add up all since the last total, and not by repeating a row."""
        parents = [line for root in roots for line in root.parents()]
        own = [line for line in parents if line.label == label]
        edges = {self.ends[0] - 1, self.ends[1] + 1, *self.region.aside, *(line.index for line in parents)}
        closed = [line for line in own if (line.first - 1 if line.first < line.index else line.last + 1) in edges]
        telling = sum(_digits(line, line.parts) > 0 and len(line.parts) > 1 for line in closed)
        alone = len(closed) == self.tries[label] and all(len(line.parts) == 1 for line in closed)
        return len(parents) > 1 and 2 * len(closed) > self.tries[label] and (3 * telling >= len(own) or alone)

    def learn(self, roots: list[Line]) -> None:
        """Take in a round's outcome: where ordinary rows are parents, those that are left need fewer digits."""
        sides = Counter(line.first == line.index for root in roots for line in root.parents() if not line.label)
        self.usual, self.later = {leading for leading, found in sides.items() if found > 1}, True

    def __call__(self, line: Line, stack: Stack, leading: bool) -> Line | None:
        if self.region.pinned.get(line.index) == "data" or (
            line.dated and not line.label and line.index != self.ends[0]
        ):
            return None
        found = [(_digits(line, stack.lines[-count:]), count) for count in stack.runs_near(line.figures)]
        for digits, count in sorted(found, key=lambda pair: (pair[1] > 1, pair[0]), reverse=True):
            last = stack.lines[-count]
            if leading and not last.evidence and last.label in RESULTS[: 1 + (count == 2)]:
                continue  # sales are cost plus profit, yet it is the profit that follows from the others
            if (
                any(part.label in _SURE and not part.evidence for part in stack.lines[-count:])
                and line.label not in RESULTS
            ):
                continue
            if digits >= self._needed(line, stack, count, leading):
                parent = line.over(stack.pop(count), "arithmetic")
                return self._with_repeats(parent, stack) if leading else parent
        if not leading and line.label in (*RESULTS, Label.DECLARED) and (terms := self._difference(line, stack)):
            return replace(line, label=Label.RESULT).over(stack.pop(terms), "arithmetic")
        return None

    def _needed(self, line: Line, stack: Stack, count: int, leading: bool) -> float:
        """Return the digits that it takes to make a line the parent of a run."""
        label, grouped, nearest = line.label, stack.starts_a_group(count), stack.lines[-1]
        whole = count == len(stack.lines) and line.index in self.ends
        if line.dated and label not in TOTALS and (count < 3 or not label):
            return 3 * BEYOND_CHANCE if whole and count > 3 and sum(map(bool, line.figures)) > 1 else inf
        if label in self.trusted or (label == Label.RESULT and not leading and count > 1):
            return 0 if (grouped and (count > 1 or not line.dated)) or label in _SURE else BEYOND_CHANCE
        if grouped and ((leading and nearest.indent > line.indent) or self.region.stands_out(line.index)):
            return 0.5 if count > 1 or nearest.indent > line.indent else self.chance
        if count == 1 and (label or leading not in self.usual or nearest.label):
            return inf
        if label and label not in RESULTS:
            few = self.tries[label] <= 2 and grouped and self.region.ends_a_block(line.index)
            return 0.1 if whole or few else BEYOND_CHANCE - grouped + log10(self.tries[label])
        if whole:
            return max(1.5, BEYOND_CHANCE + 1.5 - 2 * log10(count)) if count > 2 else self.chance
        return BEYOND_CHANCE - grouped if leading in self.usual else self.chance

    def _with_repeats(self, parent: Line, stack: Stack) -> Line:
        """Let a parent take in further runs that add up to it."""
        for count in stack.runs_near(parent.figures):
            if count > 1 and _digits(parent, stack.lines[-count:]) >= self.chance:
                again = stack.pop(count)
                return self._with_repeats(replace(parent, last=again[0].last, repeats=[*parent.repeats, *again]), stack)
        return parent

    def _difference(self, line: Line, stack: Stack) -> int | None:
        """Return how many of the lines above give a result, when some of them are taken away."""
        sure, key = line.label != Label.NET, max(range(len(line.figures)), key=lambda at: abs(line.figures[at]))
        longest = min(len(stack.lines), _LONGEST_STATEMENT if sure or self.later else 2)
        for tried, signs in enumerate(_signs(longest), 1):
            parts = stack.lines[-len(signs) :]
            near = sum(sign * part.figures[key] for sign, part in zip(signs, parts, strict=True)) - line.figures[key]
            if abs(near) <= abs(line.figures[key]) / 20:
                signed = [[sign * x for x in part.figures] for sign, part in zip(signs, parts, strict=True)]
                digits = agreement(line.figures, signed, len(parts))
                if digits is not None and digits >= log10(tried * self.tries[line.label]) + (-2 if sure else 1):
                    return len(parts)
        return None


def _signs(longest: int) -> Iterator[Sequence[int]]:
    """Yield ways to add and subtract a run of lines: any for a short one, and incomes before costs for a long one."""
    for count in range(2, longest + 1):
        if count <= 5:
            yield from (signs for signs in product((1, -1), repeat=count) if 1 in signs and -1 in signs)
        else:
            yield from ([1] * added + [-1] * (count - added) for added in range(1, count))


def _digits(line: Line, parts: Sequence[Line]) -> float:
    digits = agreement(line.figures, [part.figures for part in parts], sum(part.rows for part in parts))
    return -inf if digits is None else digits


def _tiled(lines: list[Line], needed: float) -> list[Line] | None:
    """Return the roots if all lines fall into groups, nested equally deep, that each add up to their first or last.

    That proves groups too small or round to stand alone, as in a pivot table, whose total must then be theirs.

    >>> roles("Name,Sales / East,300 / Ana,100 / Bo,200 / West,750 / Cy,350 / Di,400 / Total,1050")
    header / subtotal / data / data / subtotal / data / data / total
    """
    total = lines[-1] if lines[-1].label in TOTALS else lines[0] if lines[0].label in TOTALS else None
    body = [line for line in lines if line is not total]
    if len(body) < 5 or any(line.dated or line.label in TOTALS for line in body):
        return None
    for order, depth, key in product((body, body[::-1]), range(_DEEPEST, 0, -1), range(min(len(body[0].figures), 3))):
        roots = sorted(_groups(order, depth, key), key=lambda line: line.index)
        heads = [line for root in roots for line in root.parents()]
        digits = [_digits(head, head.parts) * (len(head.parts) > 1 or 1e-9) for head in heads]
        sound = len(roots) > 1 and len(heads) < depth * (len(body) - len(heads)) and min(digits, default=-inf) > -inf
        if sound and ((total and _digits(total, roots) > -inf) or sum(digits) >= needed + 1):
            return sorted([*roots, *([total] if total else [])], key=lambda line: line.index)
    return None


def _groups(lines: list[Line], depth: int, key: int) -> list[Line]:
    """Return the groups that one column's figures close, or none if the last is left open."""
    heads: list[Line] = []
    members: list[list[Line]] = [[]]
    missing: list[float] = []
    for line in lines:
        if len(heads) < depth and line.figures[key] and line.rows == 1:
            heads, members, missing = [*heads, line], [*members, []], [*missing, line.figures[key]]
            continue
        members[-1].append(line)
        missing = [amount - line.figures[key] for amount in missing]
        while heads and abs(missing[-1]) <= 1e-10 * abs(heads[-1].figures[key]):
            head, parts, _ = heads.pop(), members.pop(), missing.pop()
            members[-1].append(head.over(parts, "arithmetic"))
    return [] if heads else members[0]


def _restated(roots: list[Line]) -> list[Line]:
    """Mark the lines of a short table that are the sum of a run elsewhere, as `65 and over` is under a list of ages."""
    lines = sorted((line for root in roots for line in root.walk() if not line.parts), key=lambda line: line.index)
    if len(lines) > _LONGEST_REPORT or not any(root.evidence or root.label in TOTALS for root in roots):
        return roots
    stack, needed = Stack(len(lines[0].figures)), BEYOND_CHANCE + 3 * log10(len(lines))
    left = [root for root in roots if not root.evidence and not root.dated and sum(map(bool, root.figures)) > 1]
    for line in lines:
        stack.push(line)
        for root in (root for root in left if not root.evidence):
            runs = (stack.lines[-count:] for count in stack.runs_near(root.figures) if count > 1)
            if any(root not in run and run[0].block == run[-1].block and _digits(root, run) >= needed for run in runs):
                root.evidence = "arithmetic"
    return roots


def _nearly_whole(region: TableRegion, roots: list[Line]) -> list[Line]:
    """Take the line at an end of the table, or at the head of a stretch, for its total if it is too near for chance.

    The head of a list in falling order often is near the sum of the rest. One that stands before `Alabama` seldom is.
    """
    stretches = [list(run) for plain, run in groupby(roots, lambda line: not (line.evidence or line.label)) if plain]
    for line, *others in (roots, roots[::-1], *stretches):
        if line.evidence or line.dated or line.rows > 1 or line.index in region.pinned or len(others) < 5:
            continue
        digits = closeness(line.figures, [other.figures for other in others])
        if digits and (line.label or sum(map(bool, line.figures)) > 1):
            sizes = [other.figures[0] for other in others]
            digits += 0 if sizes in (sorted(sizes), sorted(sizes, reverse=True)) else log10(len(others))
            names = [region.label_text(row.index) for row in region.grid.rows(o.index for o in [line, *others[:12]])]
            digits += (len(names) > 12 and names[0] > names[1] and names[1:] == sorted(names[1:])) + any(
                r.evidence for r in roots
            ) / 2
            if digits >= (BEYOND_CHANCE if line.label in (None, Label.NAMELESS, *RESULTS) else 1.5):
                parts = set(others)
                return [line.over(others, "wording") if root is line else root for root in roots if root not in parts]
    return roots
