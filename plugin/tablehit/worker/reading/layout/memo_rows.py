"""Rows that restate others without being their total: parts, ratios, averages and balances."""

from functools import reduce
from statistics import median

import pyarrow.compute as pc

from tablehit.worker.arrays import count
from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import RATIO, RATIO_WORDS, Label, label_of
from tablehit.worker.reading.layout.frame import Frame
from tablehit.worker.reading.layout.sums import Sums
from tablehit.worker.reading.values.shapes import Kind, Shape

STATEMENT_ROWS = 500
"""Ratios stand in statements, which are short, and not in lists of records."""


def labelled_rows(frame: Frame, *wanted: Label) -> dict[int, tuple[int, Label]]:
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


def of_which(frame: Frame, sums: Sums) -> None:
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


def balances(frame: Frame, sums: Sums) -> None:
    """An opening or closing balance with no date, among dated records."""
    if frame.of_kind(Kind.DATE):
        for row in frame.grid.rows(labelled_rows(frame, Label.BALANCE)):
            if not frame.is_dated(row):
                frame.aside[row.index] = "total"


def survey_summaries(frame: Frame, sums: Sums) -> None:
    """A survey table's bases and nets count the same people as its answers do. Evidence: the label."""
    if sums.columns and len(frame.body) <= STATEMENT_ROWS and not frame.of_kind(Kind.DATE):
        found = labelled_rows(frame, Label.SURVEY)
        if len(found) + len(frame.aside) < len(frame.body) - 1:
            frame.aside.update(dict.fromkeys(found, "subtotal"))


def ratios(frame: Frame, sums: Sums) -> None:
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


def averages(frame: Frame, sums: Sums) -> None:
    """At the foot. Evidence: the label, and a total before it or the right figure, since `Average` is also a grade."""
    found = labelled_rows(frame, Label.AVERAGE)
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
        if (right and not frame.is_dated(frame.grid.row(index))) or frame.aside.get(index - 1) in (
            "total",
            "subtotal",
            "ratio",
        ):
            frame.aside[index] = "ratio"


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
