"""Rows that restate others without being their sum: parts, ratios, averages, balances and tallies."""

from functools import reduce
from itertools import takewhile
from statistics import median

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import all_but, count
from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import GRAND_STATISTIC, RATIO, RATIO_WORDS, Label
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.tree.lines import Figures
from tablehit.worker.reading.layout.tree.stack import TOTALS
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.shapes import Kind, Shape

_FOOT = 8
_CHANGE = Pattern(f"(?i)average|{RATIO_WORDS}")
_BALANCE_HEADER = Pattern(r"(?i)balance|\bbal\b|saldo|solde|kontostand|余额")
_MAY_BE_A_PRICE = Pattern(r"(?i)(?:(?!growth|per (?:\w+ )?share).)*\b(?:rate|share|change|quote|taux)")


def of_which(region: TableRegion, figures: Figures) -> None:
    """Set aside the rows that say that they are part of the row above, and those indented as far after them.

    >>> roles("Item,Amount / Goods,800 / of which: food,300 / Services,200")
    header / data / of_which / data
    """
    for index, (at, _) in region.labelled_rows(Label.OF_WHICH).items():
        parent = next((above for above in range(index - 1, region.header.end - 1, -1) if above not in region.aside), 0)
        if parent in region.body and parent < index and not region.is_dated(region.grid.row(index)):
            depth, last = max(region.grid.indent(index, at), region.grid.indent(parent, at) + 1), index
            while last + 1 < region.stop and last + 1 not in region.aside and region.grid.indent(last + 1, at) >= depth:
                last += 1
            for part in range(index, last + 1):
                region.set_aside(part, "of_which")
            region.parts[parent] = parent + 1, last
    totals = region.labelled_rows(*TOTALS)
    for index in (index + 1 for index in totals if region.aside.get(index + 1) == "section"):
        if region.label_of(region.grid.row(index)) == Label.OF_WHICH:  # as a heading, under the total that it divides
            below = range(index + 1, region.stop)
            for part in takewhile(lambda at: at not in totals and at not in region.aside, below):
                region.set_aside(part, "of_which")
                if region.ends_a_block(part):
                    break


def balances(region: TableRegion, figures: Figures) -> None:
    """Set aside an opening or closing balance with no date among dated records, and doubt one with a date.

    >>> roles("Date,Text,Amount / ,Opening balance,100 / 2024-01-05,Rent,-80 / 2024-01-06,Pay,210")
    header / total / data / data
    """
    rows = region.grid.rows(region.labelled_rows(Label.BALANCE) if region.of_kind(Kind.DATE) else ())
    for row in rows:
        if not region.is_dated(row):
            region.set_aside(row.index, "total")
    moves = [at for at in figures.columns if not _BALANCE_HEADER.search(region.names.get(at, ""))]
    among = [row.index for row in rows if row.index not in region.aside and any(at in row.typed_cells for at in moves)]
    text = "The data includes {rows}, labelled as a balance and not a movement; a sum may count twice."
    region.doubt("maybe_balance", text, among, columns=moves)


def survey_summaries(region: TableRegion, figures: Figures) -> None:
    """Set aside a survey's bases and nets, and the tallies of who answered.

    >>> roles("Answer,People / Weighted base,100 / Yes,61 / No,30")
    header / subtotal / data / data
    """
    if figures.columns and not region.of_kind(Kind.DATE):
        found = list(region.labelled_rows(Label.SURVEY))
        for index in found if len(found) + len(region.aside) < len(region.body) - 1 else ():
            region.set_aside(index, "subtotal")


def ratios(region: TableRegion, figures: Figures) -> None:
    """Set aside percentages in columns of amounts, and a ratio's label on figures far smaller than the amounts.

    >>> roles("Item,2023,2024 / Sales,5000,6000 / Costs,3100,3500 / Margin %,38.0,41.7 / Hourly rate,42.5,45")
    header / data / data / ratio / data
    """
    first = min(region.columns)
    if first in region.sample.figures and first not in figures.columns:  # a word among years: `Average growth`
        for row in region.grid.rows(index for index in region.body[-_FOOT:] if index not in region.aside):
            if first in row.words and _CHANGE.search(row.texts[first]) and region.sample.matches(row):
                region.set_aside(row.index, "ratio")
    if figures.sampled or region.of_kind(Kind.DATE) or not region.sample.words:
        return
    cells, stub = {at: region.columns[at] for at in figures.columns}, min(region.sample.words)
    masks = {at: c.mask(_is_percent).fill_null(False) for at, c in cells.items() if any(map(_is_percent, c.shapes))}
    amounts = [at for at, own in cells.items() if at not in masks or 2 * count(masks[at]) <= len(own) - own.blanks]
    texts = region.columns[stub]
    named = region.found(texts.by_row(pc.match_substring_regex(texts.texts, RATIO_WORDS, ignore_case=True)))
    if not amounts or stub > amounts[0] or 2 * len(named) > len(region.body):
        return
    percent = region.found(reduce(pc.or_, masks.values())) if masks.keys() & amounts else []
    unsure = []
    for row in region.grid.rows(sorted({*named, *percent})):
        own, label = [at for at in amounts if at in row.typed_cells], row.texts.get(stub, "")
        if own and all(_is_percent(row.shapes[at]) for at in own):
            if RATIO.search(label) or len(own) > 1:
                region.set_aside(row.index, "ratio")
        elif own and RATIO.search(label) and len(region.sample.words) == 1 and _is_dwarfed(row, own, figures):
            if _MAY_BE_A_PRICE.fullmatch(label):
                unsure.append(row.index)
            else:
                region.set_aside(row.index, "ratio")
    region.doubt("maybe_ratio", "The data includes {rows} that may be a ratio, not an amount.", unsure)


def averages(region: TableRegion, figures: Figures) -> None:
    """Set aside averages, extremes and counts: under a total, or at the foot with the right figure.

    `Average` is also a grade, so the label alone is not enough. After a gap, sparse rows need no label at all.

    >>> roles("Name,Score / Ana,60 / Bo,70 / Cy,95 / Average,75")
    header / data / data / data / ratio
    """
    labelled = region.labelled_rows(Label.AVERAGE)
    totals = region.labelled_rows(*TOTALS) if labelled else {}
    end = region.stop
    while end - 1 in labelled or end - 1 in region.aside or end - 1 in totals:
        end -= 1
    foot = [row for row in region.grid.rows(labelled) if row.index >= end and not region.is_dated(row)]
    right = {row.index for row, kinds in zip(foot, _statistics(region, figures, foot, end), strict=True) if kinds}
    for row in region.grid.rows(labelled):
        before = row.index - 1
        follows = (before in totals and before > region.header.end) or region.aside.get(before) == "ratio"
        if row.index in right or (follows and (row in foot or len(region.sample.used - row.texts.keys()) > 1)):
            region.set_aside(row.index, "ratio")
    if count(region.grid.gaps[max(region.header.end + 3, region.stop - _FOOT) : region.stop]):
        last = region.grid.rows(index for index in region.body[3:][-_FOOT:] if index not in region.aside)
        foot = last[max((at for at, row in enumerate(last) if row.after_gap), default=len(last)) :]
        if foot and all(len(row.texts) < median(len(other.texts) for other in region.sample.rows) for row in foot):
            found = _statistics(region, figures, foot, foot[0].index)
            if all(found) and any("mean" in kinds and not kinds & {"min", "max"} for kinds in found):
                for row in foot:
                    region.set_aside(row.index, "ratio", "arithmetic")
                text = "The data leaves out {rows}, equal to statistics of the others."
                region.note("inferred_total", text, [row.index for row in foot])


def group_statistics(region: TableRegion, figures: Figures) -> None:
    """Set aside the statistics that Excel's Subtotal writes: `East Average`, over a `Grand Average`."""
    for row in region.grid.rows(region.body[-_FOOT:] if figures.columns else ()):
        at = next((at for at, text in row.texts.items() if GRAND_STATISTIC.fullmatch(text)), None)
        if at is not None and not region.is_dated(row):
            cells, ending = region.columns[at], GRAND_STATISTIC.sub(r" \1", row.texts[at])
            ends = pc.ends_with(cells.texts, ending, ignore_case=True)
            grouped = pc.is_in(pc.utf8_slice_codeunits(cells.texts, 0, -len(ending)), cells.texts)
            found = region.found(cells.by_row(pc.and_(ends, grouped)))
            for index in [*found, row.index] if found else ():
                region.set_aside(index, "ratio")


STEPS = (of_which, balances, survey_summaries, group_statistics, ratios, averages)


def _statistics(region: TableRegion, figures: Figures, rows: list[Row], end: int) -> list[set[str]]:
    """Return, for each row, the statistics of the records before `end` that one of its figures is."""
    if not rows or end - region.header.end < 2:
        return [set() for _ in rows]
    left_out = (index - region.header.end for index in {*region.aside, *region.labelled_rows(*TOTALS)} if index < end)
    records = all_but(end - region.header.end, left_out)
    summaries = [_summary(array[: len(records)].filter(records)) for array in figures.arrays]
    stated = (zip(own, summaries, strict=True) for own in figures.at([row.index for row in rows]))
    return [{name for x, known in row for name, y in known.items() if y and abs(x / y - 1) < 0.005} for row in stated]


def _summary(values: pa.Array) -> dict[str, float | None]:
    simple = {name: pc.call_function(name, [values]).as_py() for name in ("mean", "min", "max", "sum", "count")}
    return simple | {"median": pc.quantile(values)[0].as_py()}


def _is_percent(shape: Shape) -> bool:
    return bool(shape.number and shape.number.unit == "%")


def _is_dwarfed(row: Row, own: list[int], figures: Figures) -> bool:
    columns = zip(figures.columns, figures.at([row.index])[0], figures.arrays, strict=True)
    pairs = [(x, pc.quantile(pc.abs(array))[0].as_py() or 0) for at, x, array in columns if at in own]
    return all(abs(x) <= 200 and 20 * abs(x) < usual for x, usual in pairs) and any(x % 1 for x, _ in pairs)
