"""Rows that restate others without being their total: parts, ratios, averages and balances."""

from functools import reduce
from itertools import groupby
from statistics import median

import pyarrow.compute as pc

from tablehit.worker.arrays import count
from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import GRAND_STATISTIC, RATIO, RATIO_WORDS, Label, label_of
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.row_sample import displaced
from tablehit.worker.reading.layout.totals.arithmetic import Sums, agrees
from tablehit.worker.reading.note_text import rows_named
from tablehit.worker.reading.values.shapes import Kind, Shape

STATEMENT_ROWS = 500
"""Ratios stand in statements, which are short, and not in lists of records."""
_FOOT = 6
_SUMMARIES = ("total", "subtotal", "ratio")


def labelled_rows(region: TableRegion, *wanted: Label) -> dict[int, tuple[int, Label]]:
    """The column and label of rows with one of these labels left of the figures, or in the first column of words.

    A label that most rows have, as `Age: Total` may be in a census, says nothing about any of them.
    """
    found: dict[int, tuple[int, Label]] = {}
    numbers, most = region.of_kind(Kind.NUMBER), max(2, 0.6 * len(region.body))
    last = max(numbers, default=min(region.columns))
    if numbers and not region.of_kind(Kind.DATE):
        last = max(last, min(region.sample.words, default=last))
    for at, cells in region.columns.items():
        labels = {shape: label for shape in cells.shapes if (label := label_of(shape.text)) and label in wanted}
        if at <= last and labels:
            rare = {shape for shape in labels if cells.shape_counts.get(shape, 0) <= most}
            for row in region.grid.rows(region.found(cells.mask(rare.__contains__))):
                found.setdefault(row.index, (at, labels[row.shapes[at]]))
    return dict(sorted(found.items()))


def of_which(region: TableRegion, sums: Sums) -> None:
    """Set aside rows that are part of the row above.

    Evidence: the label. The rows after one go with it while they are indented as far as it is, or farther.

    >>> roles("Item,Amount / Goods,800 / of which: food,300 / Services,200")
    header / data / of_which / data
    """
    for index, (at, _) in labelled_rows(region, Label.OF_WHICH).items():
        row = region.grid.row(index)
        if index == region.header.end or region.is_dated(row):
            continue
        region.aside[index] = "of_which"
        parent = next((i for i in range(index, region.header.end - 1, -1) if i not in region.aside), index)
        depth, outer = (region.grid.indent(i, at) for i in (index, parent))
        for later in range(index + 1, region.stop):
            if later in region.aside or region.grid.indent(later, at) < max(depth, outer + 1):
                break
            region.aside[later] = "of_which"


def balances(region: TableRegion, sums: Sums) -> None:
    """Set aside balances.

    An opening or closing balance with no date, among dated records.

    >>> roles("Date,Text,Amount / ,Opening balance,100 / 2024-01-05,Rent,-80 / 2024-01-06,Pay,210")
    header / total / data / data
    """
    if region.of_kind(Kind.DATE):
        for row in region.grid.rows(labelled_rows(region, Label.BALANCE)):
            if not region.is_dated(row):
                region.aside[row.index] = "total"


def survey_summaries(region: TableRegion, sums: Sums) -> None:
    """Set aside a survey's bases and nets.

    A survey table's bases and nets count the same people as its answers do. Evidence: the label.

    >>> roles("Answer,People / Weighted base,100 / Yes,61 / No,30")
    header / subtotal / data / data
    """
    if sums.columns and len(region.body) <= STATEMENT_ROWS and not region.of_kind(Kind.DATE):
        found = labelled_rows(region, Label.SURVEY)
        if len(found) + len(region.aside) < len(region.body) - 1:
            region.aside.update(dict.fromkeys(found, "subtotal"))


def ratios(region: TableRegion, sums: Sums) -> None:
    """Set aside ratios among amounts.

    Evidence: percentages in columns of amounts, or a ratio's label on figures far smaller than the amounts.

    >>> roles("Item,2023,2024 / Sales,5000,6000 / Costs,3100,3500 / Margin %,38.0,41.7")
    header / data / data / ratio
    """
    if len(region.body) > STATEMENT_ROWS or region.of_kind(Kind.DATE) or not region.sample.words or not sums.columns:
        return
    masks = {
        at: region.columns[at].mask(_is_percent).fill_null(False)
        for at in sums.columns
        if any(map(_is_percent, region.columns[at].shape_counts))
    }
    amounts = [
        at
        for at in sums.columns
        if at not in masks or 2 * count(masks[at]) < len(region.body) - region.columns[at].blanks
    ]
    stub = region.columns[min(region.sample.words)]
    named = region.found(stub.by_row(pc.match_substring_regex(stub.texts, RATIO_WORDS, ignore_case=True)))
    if not amounts or min(region.sample.words) > amounts[0] or 2 * len(named) > len(region.body):
        return
    percent = region.found(reduce(pc.or_, masks.values())) if masks.keys() & amounts else []
    for row in region.grid.rows(sorted({*named, *percent})):
        own = [at for at in amounts if at in row.typed_cells]
        labelled = row.index in named and bool(RATIO.search(row.texts[min(region.sample.words)]))
        if own and all(_is_percent(row.shapes[at]) for at in own):
            if labelled or len(own) > 1:
                region.aside[row.index] = "ratio"
        elif own and labelled and len(region.sample.words) == 1 and _is_dwarfed(row, own, sums):
            region.aside[row.index] = "ratio"


def averages(region: TableRegion, sums: Sums) -> None:
    """Set aside averages and counts.

    At the foot. Evidence: the label, and a total before it or the right figure, since `Average` is also a grade.

    Under a subtotal, it must also lack much of what a record has.

    >>> roles("Name,Score / Ana,60 / Bo,70 / Cy,95 / Average,75")
    header / data / data / data / ratio
    """
    found = labelled_rows(region, Label.AVERAGE)
    for index in found:
        if (
            region.aside.get(index - 1) in _SUMMARIES
            and len(region.sample.used - region.grid.row(index).texts.keys()) > 1
        ):
            region.aside[index] = "ratio"
    end = region.stop
    while end - 1 in found or end - 1 in region.aside:
        end -= 1
    foot = [index for index in found if index >= end]
    if not foot or end - region.header.end < 2:
        return
    kept = region.data_mask()[: end - region.header.end]
    columns = [sums.floats(region.columns[at])[: len(kept)].filter(kept).drop_null().to_pylist() for at in sums.columns]
    summaries = [(sum(c) / len(c), median(c), min(c), max(c)) if c else () for c in columns]
    for index, figures in sums.rows(foot).items():
        right = any(abs(x - y) < abs(y) / 200 for x, summary in zip(figures, summaries, strict=True) for y in summary)
        if (right and not region.is_dated(region.grid.row(index))) or region.aside.get(index - 1) in _SUMMARIES:
            region.aside[index] = "ratio"


def statistics_below(region: TableRegion, sums: Sums) -> None:
    """Set aside a block of statistics under the records.

    Under any label. Evidence: after a gap, sparse rows hold the records' mean, and else only extremes or counts.
    """
    if not sums.columns or not count(region.grid.gaps[max(region.header.end + 3, region.stop - _FOOT) : region.stop]):
        return
    last = region.grid.rows(index for index in region.body[3:][-_FOOT:] if index not in region.aside)
    foot = last[max((at for at, row in enumerate(last) if row.after_gap), default=len(last)) :]
    records = [len(row.texts) for row in region.sample.rows if foot and row.index < foot[0].index]
    if not records or any(len(row.texts) >= median(records) or region.is_dated(row) for row in foot):
        return
    kept = region.data_mask()[: foot[0].index - region.header.end]
    columns = [sums.floats(region.columns[at])[: len(kept)].filter(kept) for at in sums.columns]
    summaries = [[kernel(c).as_py() for kernel in (pc.mean, pc.min, pc.max, pc.sum, pc.count)] for c in columns]
    found = [
        {at for x, own in zip(row, summaries, strict=True) for at, y in enumerate(own) if x and y and agrees(x, y, 1)}
        for row in sums.rows([row.index for row in foot]).values()
    ]
    if all(found) and any(0 in kinds and not kinds & {1, 2} for kinds in found):
        region.aside.update({row.index: "ratio" for row in foot})
        text = f"The data leaves out {rows_named([row.number for row in foot])}, equal to statistics of the rows above"
        text += "; set totals to false if that is wrong."
        region.add_note("inferred_total", text, (row.number for row in foot), (row.text for row in foot))


def group_statistics(region: TableRegion, sums: Sums) -> None:
    """Set aside the statistics that Excel's Subtotal writes.

    `East Average`, `East Count`. Evidence: a `Grand Average` at the foot, and an `East` in the same column.
    """
    for row in region.grid.rows(region.body[-_FOOT:] if sums.columns else ()):
        at = next((at for at, text in row.texts.items() if GRAND_STATISTIC.fullmatch(text)), None)
        if at is None or region.is_dated(row):
            continue
        cells, ending = region.columns[at], GRAND_STATISTIC.sub(r" \1", row.texts[at])
        ends = pc.ends_with(cells.texts, ending, ignore_case=True)
        grouped = pc.is_in(pc.utf8_slice_codeunits(cells.texts, 0, -len(ending)), cells.texts)
        if found := region.found(cells.by_row(pc.and_(ends, grouped))):
            region.aside.update(dict.fromkeys([*found, row.index], "ratio"))


def tallies(region: TableRegion, sums: Sums) -> None:
    """Set aside the tallies under a survey question.

    `Answered`, `Skipped`. Evidence: a block ends in rows with different labels where its records have numbers.
    """
    if len(region.body) > STATEMENT_ROWS or not sums.columns or not region.columns[min(region.columns)].blanks:
        return
    rows = region.grid.rows(index for index in region.body if index not in region.aside)
    for _, pairs in groupby(enumerate(displaced(rows)), lambda pair: pair[1].index - pair[0]):
        run = [row for _, row in pairs]
        labels = {row.texts[row.first] for row in run}
        if region.ends_a_block(run[-1]) and len(labels) == len(run) > 1 and not any(map(label_of, labels)):
            region.aside.update({row.index: "subtotal" for row in run})


def _is_percent(shape: Shape) -> bool:
    return bool(shape.number and shape.number.unit == "%")


def _is_dwarfed(row: Row, own: list[int], sums: Sums) -> bool:
    pairs = [
        (array[row.index - sums.region.header.end].as_py(), array)
        for at, array in zip(sums.columns, sums.arrays, strict=True)
        if at in own
    ]
    small = all(abs(x) <= 200 and 20 * abs(x) < median(map(abs, array.to_pylist())) for x, array in pairs)
    return small and any(x % 1 for x, _ in pairs)
