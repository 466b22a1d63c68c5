"""Parents that no single sum proves, but the table as a whole does."""

from itertools import groupby, product
from math import log10

from tablehit.worker.reading.labels import RATIO, Label
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.tree.arithmetic import BEYOND_CHANCE, closeness
from tablehit.worker.reading.layout.tree.stack import RESULTS, TOTALS, Line, Stack, parents_in, walk

DEEPEST = 4
_LONGEST_REPORT = 150
_ALPHABET = 12


def tiled(lines: list[Line], needed: float) -> list[Line] | None:
    """Return the roots if all lines fall into groups, nested equally deep, that each add up to their first or last.

    That proves groups too small or round to stand alone, as in a pivot table, whose total must then be theirs.

    >>> roles("Name,Sales / East,300 / Ana,100 / Bo,200 / West,750 / Cy,350 / Di,400 / Total,1050")
    header / subtotal / data / data / subtotal / data / data / total
    """
    total = [line for line in (lines[-1], lines[0]) if line.label in TOTALS][:1]
    body = [line for line in lines if line not in total]
    if len(body) < 5 or any(line.dated or line.label in TOTALS or line.rows > 1 for line in body):
        return None
    for order, depth, key in product((body, body[::-1]), range(DEEPEST, 0, -1), range(min(len(body[0].figures), 3))):
        heads = parents_in(roots := _groups(order, depth, key))
        digits = [head.digits(head.parts) if head.parts[1:] else min(0, head.digits(head.parts)) for head in heads]
        sound = len(roots) > 1 and 0 < len(heads) < depth * (len(body) - len(heads)) and min(digits) >= 0
        if sound and (sum(digits) >= needed + 1 or any(line.digits(roots) >= 0 for line in total)):
            return sorted(roots + total, key=lambda line: line.index)
    return None


def _groups(lines: list[Line], depth: int, key: int) -> list[Line]:
    """Return the groups that one column's figures close, or none if the last is left open."""
    heads: list[Line] = []
    members: list[list[Line]] = [[]]
    targets, total = list[float](), 0.0
    for line in lines:
        if len(heads) < depth and line.figures[key]:
            heads, members, targets = [*heads, line], [*members, []], [*targets, total + line.figures[key]]
            continue
        members[-1].append(line)
        total += line.figures[key]
        while heads and abs(total - targets[-1]) <= 1e-11 * abs(total) + 1e-9:
            parts, _ = members.pop(), targets.pop()
            members[-1].append(heads.pop().over(parts, "arithmetic"))
    return [] if heads else members[0]


def restated(roots: list[Line]) -> list[Line]:
    """Mark the lines of a short table that are the sum of a run elsewhere, as `65 and over` is under a list of ages."""
    leaves = sorted((line for line in walk(roots) if not line.parts), key=lambda line: line.index)
    if len(leaves) > _LONGEST_REPORT or not any(root.evidence or root.label in TOTALS for root in roots):
        return roots
    stack, needed = Stack(len(leaves[0].figures)), BEYOND_CHANCE + 3 * log10(len(leaves))
    for line in leaves:
        stack.push(line)
        for root in (root for root in roots if not (root.evidence or root.dated) and sum(map(bool, root.figures)) > 1):
            runs = (run for run in stack.runs_near(root) if run[1:] and root not in run and run[0].block == line.block)
            root.evidence = "arithmetic" if any(root.digits(run) >= needed for run in runs) else None
    return roots


def nearly_whole(region: TableRegion, roots: list[Line]) -> list[Line] | None:
    """Return the roots if a line at an end of the table, or of a stretch, is too near the rest's sum for chance.

    The head of a list in falling order often is near the sum of the rest. One that stands before `Alabama` seldom is.
    """
    stretches = [list(run) for plain, run in groupby(roots, lambda line: not (line.evidence or line.label)) if plain]
    for line, *others in (roots, roots[::-1], *stretches):
        if line.evidence or line.dated or line.rows > 1 or line.index in region.pinned or len(others) < 5:
            continue
        columns = line.against(others)
        if line is roots[0] and _is_coded_as_whole(region, line, others):
            return [line.over(others, "wording")]
        if (line.label or len(columns) > 1) and (digits := closeness(columns)) > 0:
            sizes = list(columns[0].parts)
            digits += 0 if sizes in (sorted(sizes), sorted(sizes, reverse=True)) else log10(len(others))
            digits += out_of_order(region, [line, *others])
            digits += 0.5 * (len(others) + 1 < len(roots) or any(other.evidence for other in others))
            if digits >= (BEYOND_CHANCE if line.label in (None, Label.NAMELESS, *RESULTS) else 1.5):
                parts = set(others)
                return [line.over(others, "wording") if root is line else root for root in roots if root not in parts]
    return None


def out_of_order(region: TableRegion, lines: list[Line]) -> bool:
    """Return whether the first line stands before a list in alphabetical order in which it would come later."""
    rows = region.grid.rows(line.index for line in lines[: _ALPHABET + 1])
    first, *names = (region.label_text(row.index).casefold() for row in rows)
    return len(names) == _ALPHABET and first > names[0] and names == sorted(names)


def _is_coded_as_whole(region: TableRegion, line: Line, others: list[Line]) -> bool:
    """Return whether a first row of percentages is out of order and has a code of zeros, as a nation does."""
    row, heading = region.grid.row(line.index), region.grid.rows(range(region.start, region.header.end))
    coded = any(region.is_key(at) and len(text) > 1 and not text.strip("0") for at, text in row.texts.items())
    rates = coded and any(RATIO.search(text) for above in heading for text in above.texts.values())
    return rates and all(claim.is_rate for claim in line.against(others)) and out_of_order(region, [line, *others])
