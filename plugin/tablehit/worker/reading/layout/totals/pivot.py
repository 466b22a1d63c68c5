"""Subtotals that stand over their groups under ordinary names, as in a pivot table."""

from functools import reduce

from tablehit.worker.reading.labels import Label, label_of
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.totals.arithmetic import Figures, Sums, agreeing, agrees, all_agree, plus
from tablehit.worker.reading.note_text import rows_named
from tablehit.worker.reading.values.shapes import Kind

_MOST_ROWS = 1000
_MOST_LEVELS = 4


def group_heads(region: TableRegion, sums: Sums) -> None:
    """Set aside the heads of a pivot table's groups.

    Evidence: the rows fall into groups that each add up to their first row, and those to the total at the foot.

    >>> roles("Name,Sales / East,300 / Ana,100 / Bo,200 / West,750 / Cy,350 / Di,400 / Total,1050")
    header / subtotal / data / data / subtotal / data / data / total
    """
    if not sums.columns or not 6 <= len(region.body) <= _MOST_ROWS or region.of_kind(Kind.DATE):
        return
    rows = [index for index in region.body if index not in region.aside]
    foot = region.grid.rows(rows[-1:])
    if not foot or label_of(foot[0].texts[foot[0].first]) not in (Label.CERTAIN, Label.TOTAL):
        return
    figures = sums.rows(rows)
    stated = figures.pop(rows[-1])
    depth, additive = _nesting(stated, reduce(plus, figures.values(), [0.0] * len(stated)), len(figures))
    heads = _heads({index: [own[at] for at in additive] for index, own in figures.items()}, depth) if depth else {}
    if list(heads.values()).count(0) > 1 and len(heads) < depth * (len(figures) - len(heads)):
        region.aside.update(dict.fromkeys(heads, "subtotal"))
        named = region.grid.rows(heads)
        text = f"The data leaves out {rows_named([row.number for row in named])}, each the sum of the rows under it."
        region.add_note("inferred_total", text, (row.number for row in named), (row.texts[row.first] for row in named))


def _nesting(stated: Figures, actual: Figures, rows: int) -> tuple[int, list[int]]:
    """Each level of groups counts the total once more. Gives how many there are, and the columns that show it."""
    for depth in range(1, _MOST_LEVELS + 1):
        additive = [at for at, x in enumerate(stated) if x and agrees(x, actual[at] / (depth + 1), rows)]
        if additive and 3 * len(additive) >= sum(map(bool, stated)):
            return depth, additive
    return 0, []


def _heads(figures: dict[int, Figures], depth: int) -> dict[int, int]:
    """The first row and the level of each group, with groups nested this deep; none if the last is left open."""
    heads: dict[int, int] = {}
    unclosed: list[tuple[Figures, Figures]] = []
    for index, own in figures.items():
        if len(unclosed) == depth:
            unclosed = [(stated, plus(parts, own)) for stated, parts in unclosed]
            while unclosed and all_agree(*unclosed[-1]):
                unclosed.pop()
        elif any(own):
            heads[index] = len(unclosed)
            unclosed.append((own, [0.0] * len(own)))
    return {} if unclosed else heads


def indented_parents(region: TableRegion, figures: dict[int, Figures]) -> list[int]:
    """The rows that are the sum of those indented one step under them."""
    depths = region.grid.indents(list(figures), min(region.sample.words))
    children: dict[int, list[Figures]] = {}
    above: list[tuple[int, int]] = []
    for (index, own), depth in zip(figures.items(), depths, strict=True):
        above = [(parent, outer) for parent, outer in above if outer < depth]
        if above:
            children.setdefault(above[-1][0], []).append(own)
        above.append((index, depth))
    return [
        index
        for index, parts in children.items()
        if len(parts) > 1 and agreeing(figures[index], reduce(plus, parts), len(parts))
    ]
