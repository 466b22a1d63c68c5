"""The tree that arithmetic proves: each parent is the sum of the lines just above or just below it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import inf, log10

from tablehit.worker.reading.labels import NET_AMOUNT, Label
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.tree.arithmetic import BEYOND_CHANCE, agreement, claims
from tablehit.worker.reading.layout.tree.groups import DEEPEST, nearly_whole, restated, tiled
from tablehit.worker.reading.layout.tree.stack import RESULTS, SURE, TOTALS, Line, Stack, parents_in, sweep

_LONGEST_STATEMENT = 40


def proven_tree(region: TableRegion, lines: list[Line]) -> list[Line]:
    """Return the roots of the trees that the lines' sums and differences prove.

    >>> roles("Area,Homes,People / North,3579,9110 / Alby,1234,4000 / Brey,2345,5110 / Isle,222,555")
    header / subtotal / data / data / data
    >>> roles("Item,2024 / Sales,5200 / Materials,3150 / Gross profit,2050")
    header / data / data / result
    """
    if not lines or not lines[0].figures:
        return lines
    judge, leads = _Judge(region, lines), lines[0].label in (*TOTALS, Label.HINT)
    roots = tiled(lines, judge.chance) or lines
    for _ in range(DEEPEST):
        before, roots = len(roots), sweep(sweep(roots, judge, leads), judge, not leads)
        sides = Counter(line.first == line.index for line in parents_in(roots) if not line.label)
        judge.usual, judge.later = {leading for leading, found in sides.items() if found > 1}, True
        if len(roots) == before:
            break
    nearly = nearly_whole(region, restated(roots))
    return sweep(nearly, judge, leading=False) if nearly else roots


def without_indented_parts(region: TableRegion, roots: list[Line]) -> list[Line]:
    """Set aside rows that are indented under a row with figures, if a total adds up only without them.

    >>> roles("Item,Amount / Goods,800 /   Food,300 / Services,200 / Total,1000")
    header / data / of_which / data / total
    """
    outer, owners = roots[:1], {}
    for line in roots[1:]:
        if line.indent > outer[-1].indent and not any(each.label or each.evidence for each in (line, outer[-1])):
            owners[line] = outer[-1].index
        else:
            outer.append(line)
    totals = {line.index for line in outer if line.label in TOTALS and not line.evidence}
    trial = proven_tree(region, outer) if owners and totals else []
    closed = [line for line in parents_in(trial) if line.index in totals]
    proven = {line for line, owner in owners.items() if any(total.first <= owner <= total.last for total in closed)}
    for line in sorted(proven, key=lambda line: line.index):
        region.set_aside(line.index, "of_which", "arithmetic")
        region.parts[owners[line]] = owners[line] + 1, line.index
    return proven_tree(region, [line for line in roots if line not in proven]) if proven else roots


class _Judge:
    """Judges by sums alone. The vaguer a line's label, and the more lines have it, the more digits must agree."""

    def __init__(self, region: TableRegion, lines: list[Line]) -> None:
        self.region, self.ends, self.later = region, (lines[0].index, lines[-1].index), False
        self.chance = BEYOND_CHANCE + log10(2 * len(region.body))
        self.tries = Counter(line.label for line in lines)
        self.usual: set[bool] = set()
        """The sides, as `leading`, on which several ordinary rows have proved to be parents."""
        self.trusted = {label for label in self.tries if label and label not in RESULTS}
        """The labels under which any agreement will do. A trial that trusts them all shows which deserve it."""
        doubted = {label for label in self.trusted - set(SURE) if label not in TOTALS or self.tries[label] > 3}
        for leading in (False, True):
            trial = parents_in(sweep(lines, self, leading)) if doubted else []
            doubted = {label for label in doubted if not self._is_regular(label, trial)}
        self.trusted -= doubted

    def _is_regular(self, label: Label, parents: list[Line]) -> bool:
        """Return whether most lines with a label add up all since the last total, and not by repeating a row."""
        own = [line for line in parents if line.label == label]
        edges = {self.ends[0] - 1, self.ends[1] + 1, *self.region.aside, *(line.index for line in parents)}
        closed = [line for line in own if (line.first - 1 if line.first < line.index else line.last + 1) in edges]
        telling = sum(line.digits(line.parts) > 0 for line in closed if len(line.parts) > 1)
        alone = sum(len(line.parts) == 1 for line in closed) == self.tries[label]
        return len(parents) > 1 and 2 * len(closed) > self.tries[label] and (3 * telling >= len(own) or alone)

    def __call__(self, line: Line, stack: Stack, leading: bool) -> Line | None:
        is_record = line.dated and not line.label and line.index != self.ends[0]
        if is_record or self.region.pinned.get(line.index) == "data":
            return None
        needs = [(run, self._needed(line, stack, run, leading)) for run in stack.runs_near(line)]
        scored = ((len(run), line.digits(run), need) for run, need in needs if need < inf)
        found = [(count > 1, digits, count) for count, digits, need in scored if digits >= need]
        if found:
            parent = line.over(stack.pop(max(found)[2]), "arithmetic")
            return self._with_repeats(parent, stack) if leading else parent
        if not leading and line.label in (*RESULTS, Label.DECLARED) and (terms := self._difference(line, stack)):
            return replace(line, label=Label.RESULT).over(stack.pop(terms), "arithmetic")
        return None

    def _needed(self, line: Line, stack: Stack, run: list[Line], leading: bool) -> float:
        """Return the digits that it takes to make a line the parent of a run, whose last line is next to it."""
        label, count, grouped = line.label, len(run), stack.starts_a_group(run)
        whole = count == len(stack.lines) and line.index in self.ends
        indented = leading and run[-1].indent > line.indent
        if leading and not run[0].evidence and run[0].label in RESULTS[: 1 + (count == 2)]:
            return inf  # sales are cost plus profit, yet it is the profit that follows from the others
        if label not in RESULTS and any(part.label in SURE and not part.evidence for part in run):
            return inf
        if line.dated and label not in TOTALS and (count < 3 or not label):
            return 3 * BEYOND_CHANCE if whole and count > 3 and sum(map(bool, line.figures)) > 1 else inf
        if label in self.trusted or (label == Label.RESULT and not leading and count > 1):
            return 0 if (grouped and (count > 1 or not line.dated)) or label in SURE else BEYOND_CHANCE
        if grouped and (indented or (count > 1 and self.region.stands_out(line.index))):
            return 0.1
        if count == 1 and (label or leading not in self.usual or run[-1].label):
            return inf
        if label and label not in RESULTS:
            few = self.tries[label] <= 2 and grouped and self.region.ends_a_block(line.index)
            return 0.1 if whole or few else BEYOND_CHANCE - grouped + log10(self.tries[label])
        if whole and count > 2:
            return max(1.5, BEYOND_CHANCE + 1.5 - 2 * log10(count))
        return BEYOND_CHANCE - grouped if leading in self.usual else self.chance

    def _with_repeats(self, parent: Line, stack: Stack) -> Line:
        """Return a parent with any further runs that add up to it."""
        while run := next((r for r in stack.runs_near(parent) if r[1:] and parent.digits(r) >= self.chance), None):
            parent = replace(parent, last=run[0].last, repeats=[*parent.repeats, *stack.pop(len(run))])
        return parent

    def _difference(self, line: Line, stack: Stack) -> int | None:
        """Return how many of the lines above give a result, when some of them are taken away."""
        sure = line.label != Label.NET or NET_AMOUNT.match(self.region.label_text(line.index))
        key = max(range(len(line.figures)), key=lambda at: abs(line.figures[at]))
        reach = _LONGEST_STATEMENT if line.label != Label.NET or self.later else 2
        above = [part.figures for part in stack.lines[-reach:]]
        for tried, signs in enumerate(_signs(len(above)), 1):
            terms = list(zip(signs, above[-len(signs) :], strict=True))
            if abs(sum(sign * part[key] for sign, part in terms) - line.figures[key]) <= abs(line.figures[key]) / 20:
                digits = agreement(claims(line.figures, ([sign * x for x in part] for sign, part in terms)), len(terms))
                if digits >= log10(tried * self.tries[line.label]) + (-2 if sure else 1):
                    return len(terms)
        return None


def _signs(longest: int) -> Iterator[Sequence[int]]:
    """Yield ways to add and subtract a run of lines: any for a short one, and incomes before costs for a long one."""
    for count in range(2, longest + 1):
        if count <= 5:
            yield from (signs for signs in product((1, -1), repeat=count) if 1 in signs and -1 in signs)
        else:
            yield from ([1] * added + [-1] * (count - added) for added in range(1, count))
