"""A table's rows as lines of figures, each with what its label and the file say about it."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property, reduce
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import each
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.labels import RATIO, REMAINDER, Label
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.tree.arithmetic import Vector, claims
from tablehit.worker.reading.layout.tree.stack import RESULTS, SURE, TOTALS, Line
from tablehit.worker.reading.values.conventions import Conventions
from tablehit.worker.reading.values.numbers.amounts import amounts, exact_type, number_formats
from tablehit.worker.reading.values.shapes import Kind

_LABELS = (*TOTALS, *RESULTS, Label.NAMED, Label.HINT)
_SIDES = {"dr", "cr", "d", "c", "s", "h", "debit", "credit", "soll", "haben", "débit", "crédit", "借", "贷"}
_MOST_COLUMNS = 40
_MOST_PEAKS = 5000
_UNKNOWN = 1e13
END = 150
"""The rows at each end of a long table, and of each doubtful label, that are searched for a pattern."""


class Figures:
    """The numbers of a region's columns of amounts. Whole columns are converted only if they are asked for."""

    def __init__(self, region: TableRegion, conventions: Conventions) -> None:
        self.region, self.conventions = region, conventions
        self.columns = [at for at in region.of_kind(Kind.NUMBER) if not region.is_key(at)][:_MOST_COLUMNS]
        self.sampled = len(region.body) > 2 * END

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
    first, last = (region.grid.numbers[at].as_py() for at in (region.header.end, region.stop - 1))
    formulas = region.grid.rows(region.found_among(facts.formulas))
    for row in formulas if len(formulas) < 0.6 * len(region.body) else ():
        own = [formula for formula in facts.formulas[row.number] if formula.column in figures.columns]
        if not own or 3 * len(own) < len(row.typed_cells) or region.is_dated(row) or REMAINDER.match(row.text):
            continue
        formula, read = own[0], [*own[0].added, *own[0].subtracted]
        several = formula.skips_subtotals or sum(map(len, read)) > 1
        apart = region.ends_a_block(row.index) or region.label_of(row) or formula.skips_subtotals
        is_statistic = formula.function == "statistic" and apart
        if formula.function == "sum" and several and any(run.start <= last and run.stop > first for run in read):
            found.add(row.index)
        elif is_statistic or (formula.function == "other" and several and RATIO.search(region.label_text(row.index))):
            region.set_aside(row.index, "ratio", "declared")
    return found


def lines_of(
    region: TableRegion, figures: Figures, declared: Collection[int], pattern: Collection[Label | None] = ()
) -> list[Line]:
    """Return the data rows as lines. A long table's ordinary rows are added up in runs, but for those at its ends.

    `pattern` has the labels whose rows are all wanted, however many they are; None stands for ordinary rows.
    """
    labels = _labels(region, figures) | dict.fromkeys(declared, Label.DECLARED)
    body, seen, peaks = region.body, Counter[Label](), list[int]()
    if not figures.sampled or None in pattern:
        single = set(body)
    else:
        single = {*body[:END], *body[-END:]}
        for index, label in sorted(labels.items()):
            seen[label] += 1
            if seen[label] <= END or label in (*SURE, *pattern):
                single.update(range(max(index - 2, body.start), min(index + 3, body.stop)))
        peaks = _peaks(region, figures)
        single.update(peaks)
        if not labels and not peaks and all(map(region.is_dated, region.sample.rows)):
            return []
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
    return _with_runs(region, figures, lines, bool(labels or peaks)) if len(single) < len(body) else lines


def _peaks(region: TableRegion, figures: Figures) -> list[int]:
    """Return the rows with the largest figures if the first or last outweighs those beside it, as in no tidy table."""
    for end in (region.body[:END], region.body[: -END - 1 : -1]):
        own, *others = figures.at([index for index in end if index not in region.aside] or end[:1])
        for claim in claims(own, others):
            if claim.stated > 0.9 * sum(map(abs, claim.parts)):
                largest = pc.top_k_unstable(figures.arrays[claim.at], min(_MOST_PEAKS, len(region.body) // 20))
                return [region.header.end + at for at in largest.to_pylist()]
    return []


def _with_runs(region: TableRegion, figures: Figures, lines: list[Line], wanted: bool) -> list[Line]:
    """Fill in the rows between lines. They are added up only if some row could be their sum."""
    spans = [(a, b) for a, b in pairwise(lines) if any(i not in region.aside for i in range(a.index + 1, b.index))]
    borders = [index for a, b in spans for index in (a.index + 1, b.index)]
    sums = figures.sums(borders)[::2] if wanted and spans else [[_UNKNOWN] * len(figures.columns)] * len(spans)
    between = [(a, range(a.index + 1, b.index), total) for (a, b), total in zip(spans, sums, strict=True)]
    runs = [Line(r[0], r[0], r[-1], total, max(2, len(r)), block=a.block, indent=a.indent) for a, r, total in between]
    return sorted(lines + runs, key=lambda line: line.index)


def is_a_ledger(region: TableRegion) -> bool:
    """Return whether a column marks rows as debits or credits, which equal each other and yet are all records."""
    columns = ({row.texts.get(at, "").lower() for row in region.sample.rows} for at in region.sample.words)
    return any(len(words) == 2 and words <= _SIDES for words in columns)


def _dated(region: TableRegion, indices: list[int]) -> list[bool]:
    if is_a_ledger(region):
        return [True] * len(indices)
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
    missing = [region.columns[at] for at in table.words if at not in row.words and all(at in o.texts for o in others)]
    if row.first in table.clashes(row):
        return {last: Label.HINT}
    lacking = len(others) > 2 and any(cells.count(Kind.MISSING) + cells.blanks < 3 for cells in missing)
    return {last: Label.NAMELESS} if lacking and (row.first > min(table.used) or not row.words) else {}
