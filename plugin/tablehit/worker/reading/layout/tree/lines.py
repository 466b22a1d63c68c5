"""A table's rows as lines of figures, each with what its label and the file say about it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.options import Evidence
from tablehit.worker.arrays import each
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.labels import RATIO, REMAINDER, Label
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.tree.arithmetic import Vector
from tablehit.worker.reading.values.amounts import amounts, exact_type, number_formats
from tablehit.worker.reading.values.conventions import Conventions
from tablehit.worker.reading.values.shapes import Kind

TOTALS = (Label.DECLARED, Label.CERTAIN, Label.TOTAL, Label.TOTAL_OF)
RESULTS = (Label.RESULT, Label.NET)
_LABELS = (*TOTALS, *RESULTS, Label.NAMED, Label.HINT)
_MOST_COLUMNS = 40
_END = 150
"""The rows at each end of a long table, and of each doubtful label, that are searched for a pattern."""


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
    indent: int = 0
    parts: Sequence["Line"] = ()
    repeats: Sequence["Line"] = ()
    """Further lines that add up to it once more: by sex, after by age."""
    evidence: Evidence | None = None
    """Why it is no data. None while it is."""

    def over(self, parts: Sequence["Line"], evidence: Evidence) -> "Line":
        """Return this line as the parent of others, whose sums fill its blanks."""
        figures = self.figures
        if parts and not all(figures) and self.label not in RESULTS:
            figures = [x or sum(values) for x, *values in zip(figures, *(part.figures for part in parts), strict=True)]
        first, last = min(line.first for line in (self, *parts)), max(line.last for line in (self, *parts))
        return replace(self, first=first, last=last, figures=figures, parts=parts, evidence=evidence)

    def parents(self) -> Iterator["Line"]:
        """Yield the lines of its tree that are no data."""
        return (line for line in self.walk() if line.evidence)

    def walk(self) -> Iterator["Line"]:
        """Yield every line of its tree."""
        waiting = [self]
        while waiting:
            yield (line := waiting.pop())
            waiting += [*line.parts, *line.repeats]


class Figures:
    """The numbers of a region's columns of amounts. Whole columns are converted only if they are asked for."""

    def __init__(self, region: TableRegion, conventions: Conventions) -> None:
        self.region, self.conventions = region, conventions
        self.columns = [at for at in region.of_kind(Kind.NUMBER) if not region.is_key(at)][:_MOST_COLUMNS]
        self.sampled = len(region.body) > 2 * _END

    @cached_property
    def arrays(self) -> list[pa.Array]:
        """Each column over the whole body, with null for a blank."""
        return each(self._floats, [self.region.columns[at] for at in self.columns], len(self.region.body))

    def at(self, indices: Sequence[int]) -> list[Vector]:
        """Return the figures of these rows."""
        places = pa.array([index - self.region.header.end for index in indices], pa.int32())
        if self.sampled and "arrays" not in vars(self):
            return _by_row([self._floats(self.region.columns[at].at(places)) for at in self.columns], len(places))
        return _by_row([array.take(places) for array in self.arrays], len(places))

    def sums(self, borders: Sequence[int]) -> list[Vector]:
        """Return the sums of the data rows from each of these rows up to the next."""
        places, data = pa.array([index - self.region.header.end for index in borders]), self.region.data_mask()
        counted = (pa.concat_arrays([pa.array([0.0]), pc.if_else(data, a, 0.0).fill_null(0)]) for a in self.arrays)
        return _by_row([pc.pairwise_diff(pc.cumulative_sum(a).take(places))[1:] for a in counted], len(borders) - 1)

    def _floats(self, cells: Cells) -> pa.Array:
        mark, _ = self.conventions.decimal_mark(cells)
        numbers = number_formats(cells.shape_counts, mark)
        return amounts(cells, numbers, mark, exact_type(numbers, mark)).cast(pa.float64(), safe=False)


def _by_row(arrays: list[pa.Array], length: int) -> list[Vector]:
    return list(zip(*(array.fill_null(0).to_pylist() for array in arrays), strict=True)) or [()] * length


def declared_rows(region: TableRegion, figures: Figures) -> set[int]:
    """Return the totals that a person or the file declares, and set aside the averages and ratios that formulas do.

    A row of formulas over its own columns is no record, unless most rows are such, as in a forecast, or it holds
    what is left of a total, as `Other` does.
    """
    facts = region.grid.facts
    found = {index for index in region.pinned if region.pinned[index] != "data" and index not in region.aside}
    for table in region.grid.declared_tables:
        found.update(region.found_among(range(table.bottom - table.totals_rows + 1, table.bottom + 1)))
    formulas = region.grid.rows(region.found_among(facts.formulas))
    for row in formulas if len(formulas) < 0.6 * len(region.body) else ():
        own = [formula for formula in facts.formulas[row.number] if formula.column in figures.columns]
        if not own or 3 * len(own) < len(row.typed_cells) or region.is_dated(row) or REMAINDER.match(row.text):
            continue
        read = [*own[0].added, *own[0].subtracted]
        top, bottom = min(run.start for run in read), max(run.stop for run in read) - 1
        first, last = (region.grid.numbers[at].as_py() for at in (region.header.top, region.stop - 1))
        if own[0].function == "sum" and first <= top and (top < bottom or own[0].skips_subtotals) and top <= last:
            found.add(row.index)
        elif (
            own[0].function == "statistic"
            and (own[0].skips_subtotals or region.ends_a_block(row.index) or region.label_of(row))
        ) or (own[0].function == "other" and top < bottom and RATIO.search(region.label_text(row.index))):
            region.set_aside(row.index, "ratio", "declared")
    return found


def lines_of(
    region: TableRegion, figures: Figures, declared: Collection[int], pattern: Collection[Label | None] = ()
) -> list[Line]:
    """Return the data rows as lines. A long table's ordinary rows are added up in runs, but for those at its ends.

    `pattern` has the labels whose rows are all wanted, however many they are; None stands for ordinary rows.
    """
    labels = _labels(region, figures) | dict.fromkeys(declared, Label.DECLARED)
    body, seen = region.body, Counter[Label]()
    if not figures.sampled or None in pattern:
        single = set(body)
    else:
        single = {*body[:_END], *body[-_END:]}
        for index, label in sorted(labels.items()):
            seen[label] += 1
            if seen[label] <= _END or label in (Label.DECLARED, Label.CERTAIN, *pattern):
                single.update(range(max(index - 2, body.start), min(index + 3, body.stop)))
    indices = sorted(single - region.aside.keys())
    vectors = figures.at(indices)
    headings = {index + 1 for index, role in region.aside.items() if role in ("section", "header")}
    gaps = region.grid.gaps.take(pa.array(indices, pa.int32())).to_pylist()
    dated = _dated(region, indices)
    indents = region.indents(indices) if region.sample.words else [0] * len(indices)
    lines, block = [], 0
    for index, vector, gap, has_date, indent in zip(indices, vectors, gaps, dated, indents, strict=True):
        block += gap or index in headings
        lines.append(Line(index, index, index, vector, 1, labels.get(index), block, has_date, indent))
    return _with_runs(region, figures, lines, bool(labels)) if len(single) < len(body) else lines


def _with_runs(region: TableRegion, figures: Figures, lines: list[Line], labelled: bool) -> list[Line]:
    """Fill in the rows between lines. In a tidy table nothing could be their sum, so they are not added up."""
    ends = (lines[:_END], lines[: -_END - 1 : -1])
    wanted = labelled or any(_outweighs(end[0], end[1:]) for end in ends if end)
    spans = [(a, b) for a, b in pairwise(lines) if any(i not in region.aside for i in range(a.index + 1, b.index))]
    borders = [index for a, b in spans for index in (a.index + 1, b.index)]
    sums = figures.sums(borders)[::2] if wanted and spans else [[1e30] * len(figures.columns)] * len(spans)
    runs = [
        Line(a.index + 1, a.index + 1, b.index - 1, total, max(2, b.index - a.index - 1), block=a.block)
        for (a, b), total in zip(spans, sums, strict=True)
    ]
    return sorted(lines + runs, key=lambda line: line.index)


def _outweighs(line: Line, others: list[Line]) -> bool:
    columns = zip(line.figures, *(other.figures for other in others), strict=True)
    return any(abs(x) > 0.9 * sum(map(abs, values)) for x, *values in columns)


def _dated(region: TableRegion, indices: list[int]) -> list[bool]:
    places = pa.array([index - region.header.end for index in indices], pa.int32())
    masks = [region.columns[at].at(places).mask(lambda s: s.kind == Kind.DATE) for at in region.of_kind(Kind.DATE)]
    return reduce(pc.or_, (mask.fill_null(False) for mask in masks)).to_pylist() if masks else [False] * len(indices)


def _labels(region: TableRegion, figures: Figures) -> dict[int, Label]:
    """Return the rows whose label, or lack of one, suggests a total."""
    nameless = dict.fromkeys([*_nameless(region, figures), *_starred(region)], Label.NAMELESS)
    worded = {index: label for index, (_, label) in region.labelled_rows(*_LABELS).items()}
    odd = _odd_foot(region)
    return nameless | odd | {index: label for index, label in worded.items() if label != Label.NET or index not in odd}


def _nameless(region: TableRegion, figures: Figures) -> list[int]:
    """Return the rows with nothing in the columns that describe a record."""
    describing = [at for at in region.sample.used if at not in figures.columns]
    if not figures.columns or not describing or not all(region.columns[at].blanks for at in describing):
        return []
    found = region.found(pc.invert(reduce(pc.or_, (region.columns[at].filled() for at in describing))))
    return found if 2 * len(found) <= len(region.body) else []


def _starred(region: TableRegion) -> list[int]:
    """Return the short rows that a ledger report marks as totals, with stars in a first column of their own."""
    cells = region.columns[min(region.columns)]
    if not cells.blanks or any(shape.text.strip("*") for shape in cells.shape_counts):
        return []
    widths, starred = region.grid.widths[region.header.end : region.stop], cells.filled()
    return region.found(pc.and_(starred, pc.less_equal(widths, pc.max(widths.filter(pc.invert(starred))))))


def _odd_foot(region: TableRegion) -> dict[int, Label]:
    """Return the last row if it has a word under dates or numbers, or none where every other row has one."""
    last = next((index for index in reversed(region.body) if index not in region.aside), region.header.end)
    row, table = region.grid.row(last), region.sample
    others = [other for other in table.rows if other is not row]
    lacking = len(others) > 2 and any(
        at not in row.words
        and all(at in o.texts for o in others)
        and region.columns[at].count(Kind.MISSING) + region.columns[at].blanks < 3
        for at in table.words
    )
    if row.first in table.clashes(row):
        return {last: Label.HINT}
    return {last: Label.NAMELESS} if lacking and (row.first > min(table.used) or not row.words) else {}
