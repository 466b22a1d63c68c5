"""Rows that restate others without being their total: parts, ratios, averages and balances."""

from functools import reduce
from itertools import groupby
from statistics import median

import pyarrow.compute as pc

from tablehit.worker.arrays import count
from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import GRAND_STATISTIC, RATIO, RATIO_WORDS, Label, label_of
from tablehit.worker.reading.layout.region import Remark, TableRegion
from tablehit.worker.reading.layout.row_sample import displaced
from tablehit.worker.reading.layout.totals.arithmetic import Sums, agrees
from tablehit.worker.reading.note_text import examples, rows_named
from tablehit.worker.reading.values.shapes import Kind, Shape

STATEMENT_ROWS = 500
"""Ratios stand in statements, which are short, and not in lists of records."""
_FOOT = 6
_SUMMARIES = ("total", "subtotal", "ratio")


def labelled_rows(frame: TableRegion, *wanted: Label) -> dict[int, tuple[int, Label]]:
    """The column and label of rows with one of these labels left of the figures, or in the first column of words.

    A label that most rows have, as `Age: Total` may be in a census, says nothing about any of them.
    """
    found: dict[int, tuple[int, Label]] = {}
    numbers, most = frame.of_kind(Kind.NUMBER), max(2, 0.6 * len(frame.body))
    last = max(numbers, default=min(frame.columns))
    if numbers and not frame.of_kind(Kind.DATE):
        last = max(last, min(frame.profile.words, default=last))
    for at, cells in frame.columns.items():
        labels = {shape: label for shape in cells.shapes if (label := label_of(shape.text)) and label in wanted}
        if at <= last and labels:
            rare = {shape for shape in labels if cells.census.get(shape, 0) <= most}
            for row in frame.grid.rows(frame.found(cells.mask(rare.__contains__))):
                found.setdefault(row.index, (at, labels[row.shapes[at]]))
    return dict(sorted(found.items()))


def of_which(frame: TableRegion, sums: Sums) -> None:
    """Evidence: the label. The rows after one go with it while they are indented as far as it is, or farther."""
    for index, (at, _) in labelled_rows(frame, Label.OF_WHICH).items():
        row = frame.grid.row(index)
        if index == frame.header.end or frame.is_dated(row):
            continue
        frame.aside[index] = "of_which"
        parent = next((i for i in range(index, frame.header.end - 1, -1) if i not in frame.aside), index)
        depth, outer = (frame.grid.indent(i, at) for i in (index, parent))
        for later in range(index + 1, frame.stop):
            if later in frame.aside or frame.grid.indent(later, at) < max(depth, outer + 1):
                break
            frame.aside[later] = "of_which"


def balances(frame: TableRegion, sums: Sums) -> None:
    """An opening or closing balance with no date, among dated records."""
    if frame.of_kind(Kind.DATE):
        for row in frame.grid.rows(labelled_rows(frame, Label.BALANCE)):
            if not frame.is_dated(row):
                frame.aside[row.index] = "total"


def survey_summaries(frame: TableRegion, sums: Sums) -> None:
    """A survey table's bases and nets count the same people as its answers do. Evidence: the label."""
    if sums.columns and len(frame.body) <= STATEMENT_ROWS and not frame.of_kind(Kind.DATE):
        found = labelled_rows(frame, Label.SURVEY)
        if len(found) + len(frame.aside) < len(frame.body) - 1:
            frame.aside.update(dict.fromkeys(found, "subtotal"))


def ratios(frame: TableRegion, sums: Sums) -> None:
    """Evidence: percentages in columns of amounts, or a ratio's label on figures far smaller than the amounts."""
    if len(frame.body) > STATEMENT_ROWS or frame.of_kind(Kind.DATE) or not frame.profile.words or not sums.columns:
        return
    masks = {
        at: frame.columns[at].mask(_is_percent).fill_null(False)
        for at in sums.columns
        if any(map(_is_percent, frame.columns[at].census))
    }
    amounts = [
        at
        for at in sums.columns
        if at not in masks or 2 * count(masks[at]) < len(frame.body) - frame.columns[at].blanks
    ]
    stub = frame.columns[min(frame.profile.words)]
    named = frame.found(stub.spread(pc.match_substring_regex(stub.texts, RATIO_WORDS, ignore_case=True)))
    if not amounts or min(frame.profile.words) > amounts[0] or 2 * len(named) > len(frame.body):
        return
    percent = frame.found(reduce(pc.or_, masks.values())) if masks.keys() & amounts else []
    for row in frame.grid.rows(sorted({*named, *percent})):
        own = [at for at in amounts if at in row.figures]
        labelled = row.index in named and bool(RATIO.search(row.texts[min(frame.profile.words)]))
        if own and all(_is_percent(row.shapes[at]) for at in own):
            if labelled or len(own) > 1:
                frame.aside[row.index] = "ratio"
        elif own and labelled and len(frame.profile.words) == 1 and _is_dwarfed(row, own, sums):
            frame.aside[row.index] = "ratio"


def averages(frame: TableRegion, sums: Sums) -> None:
    """At the foot. Evidence: the label, and a total before it or the right figure, since `Average` is also a grade.

    Under a subtotal, it must also lack much of what a record has.
    """
    found = labelled_rows(frame, Label.AVERAGE)
    for index in found:
        if (
            frame.aside.get(index - 1) in _SUMMARIES
            and len(frame.profile.used - frame.grid.row(index).texts.keys()) > 1
        ):
            frame.aside[index] = "ratio"
    end = frame.stop
    while end - 1 in found or end - 1 in frame.aside:
        end -= 1
    foot = [index for index in found if index >= end]
    if not foot or end - frame.header.end < 2:
        return
    kept = frame.data_mask()[: end - frame.header.end]
    columns = [sums.floats(frame.columns[at])[: len(kept)].filter(kept).drop_null().to_pylist() for at in sums.columns]
    summaries = [(sum(c) / len(c), median(c), min(c), max(c)) if c else () for c in columns]
    for index, figures in sums.rows(foot).items():
        right = any(abs(x - y) < abs(y) / 200 for x, summary in zip(figures, summaries, strict=True) for y in summary)
        if (right and not frame.is_dated(frame.grid.row(index))) or frame.aside.get(index - 1) in _SUMMARIES:
            frame.aside[index] = "ratio"


def statistics_below(frame: TableRegion, sums: Sums) -> None:
    """Under any label. Evidence: after a gap, sparse rows hold the records' mean, and else only extremes or counts."""
    if not sums.columns or not count(frame.grid.gaps[max(frame.header.end + 3, frame.stop - _FOOT) : frame.stop]):
        return
    last = frame.grid.rows(index for index in frame.body[3:][-_FOOT:] if index not in frame.aside)
    foot = last[max((at for at, row in enumerate(last) if row.after_gap), default=len(last)) :]
    records = [len(row.texts) for row in frame.profile.rows if foot and row.index < foot[0].index]
    if not records or any(len(row.texts) >= median(records) or frame.is_dated(row) for row in foot):
        return
    kept = frame.data_mask()[: foot[0].index - frame.header.end]
    columns = [sums.floats(frame.columns[at])[: len(kept)].filter(kept) for at in sums.columns]
    summaries = [[kernel(c).as_py() for kernel in (pc.mean, pc.min, pc.max, pc.sum, pc.count)] for c in columns]
    found = [
        {at for x, own in zip(row, summaries, strict=True) for at, y in enumerate(own) if x and y and agrees(x, y, 1)}
        for row in sums.rows([row.index for row in foot]).values()
    ]
    if all(found) and any(0 in kinds and not kinds & {1, 2} for kinds in found):
        frame.aside.update({row.index: "ratio" for row in foot})
        text = f"The data leaves out {rows_named([row.number for row in foot])}, equal to statistics of the rows above"
        frame.remarks.append(
            Remark(f"{text}; set totals to false if that is wrong.", (), examples(row.text for row in foot))
        )


def group_statistics(frame: TableRegion, sums: Sums) -> None:
    """`East Average`, `East Count`. Evidence: a `Grand Average` at the foot, and an `East` in the same column."""
    for row in frame.grid.rows(frame.body[-_FOOT:] if sums.columns else ()):
        at = next((at for at, text in row.texts.items() if GRAND_STATISTIC.fullmatch(text)), None)
        if at is None or frame.is_dated(row):
            continue
        cells, ending = frame.columns[at], GRAND_STATISTIC.sub(r" \1", row.texts[at])
        ends = pc.ends_with(cells.texts, ending, ignore_case=True)
        grouped = pc.is_in(pc.utf8_slice_codeunits(cells.texts, 0, -len(ending)), cells.texts)
        if found := frame.found(cells.spread(pc.and_(ends, grouped))):
            frame.aside.update(dict.fromkeys([*found, row.index], "ratio"))


def tallies(frame: TableRegion, sums: Sums) -> None:
    """`Answered`, `Skipped`. Evidence: a block ends in rows with different labels where its records have numbers."""
    if len(frame.body) > STATEMENT_ROWS or not sums.columns or not frame.columns[min(frame.columns)].blanks:
        return
    rows = frame.grid.rows(index for index in frame.body if index not in frame.aside)
    for _, pairs in groupby(enumerate(displaced(rows)), lambda pair: pair[1].index - pair[0]):
        run = [row for _, row in pairs]
        labels = {row.texts[row.first] for row in run}
        if frame.ends_a_block(run[-1]) and len(labels) == len(run) > 1 and not any(map(label_of, labels)):
            frame.aside.update({row.index: "subtotal" for row in run})


def _is_percent(shape: Shape) -> bool:
    return bool(shape.number and shape.number.unit == "%")


def _is_dwarfed(row: Row, own: list[int], sums: Sums) -> bool:
    pairs = [
        (array[row.index - sums.frame.header.end].as_py(), array)
        for at, array in zip(sums.columns, sums.arrays, strict=True)
        if at in own
    ]
    small = all(abs(x) <= 200 and 20 * abs(x) < median(map(abs, array.to_pylist())) for x, array in pairs)
    return small and any(x % 1 for x, _ in pairs)
