"""Totals under an ordinary name, like `Australia` under its states, which only arithmetic gives away."""

from math import gcd, lgamma, log
from statistics import median

import pyarrow.compute as pc

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.totals.arithmetic import (
    Figures,
    Sums,
    agreeing,
    beyond_chance,
    covers,
    digits_of,
    minus,
)
from tablehit.worker.reading.layout.totals.pivot import indented_parents
from tablehit.worker.reading.note_text import rows_named
from tablehit.worker.reading.values.shapes import Kind

_MOST_ROWS = 1000
"""Such totals stand in tables that people read whole."""
_CHANCE = 0.001
_PRICE_DIGITS = 3


def unlabelled_totals(region: TableRegion, sums: Sums) -> None:
    """Find totals under an ordinary name.

    The first or last row is set aside if it is the sum of all others beyond chance. Others are only pointed out.

    >>> roles("State,Yes,No / A,23743,17368 / B,21456,11610 / C,14870,9610 / Utopia,60069,38588")
    header / data / data / data / total
    """
    if not sums.columns or not 4 <= len(region.body) - len(region.aside) <= _MOST_ROWS or _all_dated(region):
        return
    data = [index for index in region.body if index not in region.aside]
    rows, before = sums.rows(data), sums.before([*data, region.stop], region.aside)
    for index in (data[-1], data[0]):
        own, others, parts = rows[index], minus(before[region.stop], rows[index]), len(data) - 1
        found = agreeing(own, others, parts) and sums.proof(index, own, others, parts)
        row = region.grid.row(index)
        positive = any(pc.min(array).as_py() >= 0 for array in sums.arrays)
        if found and positive and not region.is_dated(row) and beyond_chance(found, parts):
            region.aside[index] = "total"
            text = f"Row {row.number} is the sum of all the others, so it was taken for their total and is not data."
            region.add_note("inferred_total", text, [row.number], [row.texts[row.first]])
            break
    if region.sample.words:
        _point_out_parents(region, data, rows, [before[index] for index in (*data, region.stop)])


def _all_dated(region: TableRegion) -> bool:
    return any(region.columns[at].count(Kind.DATE) == len(region.body) for at in region.of_kind(Kind.DATE))


def _point_out_parents(region: TableRegion, data: list[int], rows: dict[int, Figures], before: list[Figures]) -> None:
    """Rows that are the sum of a run just above or below them, as a region is of its districts.

    Chance is reckoned in the largest step that the parts share, so multiples of one price prove nothing.
    """
    key = max(range(len(before[0])), key=lambda column: abs(before[-1][column]))
    places = {round(figures[key], 4): at for at, figures in enumerate(before)}
    parents, possible = [], []
    for at, index in enumerate(data):
        own = rows[index][key]
        runs = (
            (at + 1, places.get(round(before[at + 1][key] + own, 4), 0)),
            (places.get(round(before[at][key] - own, 4), at), at),
        )
        for start, stop in runs:
            if stop - start > 1 and index not in region.aside:
                found = agreeing(rows[index], minus(before[stop], before[start]))
                everything = stop - start == len(data) - 1 and max(found, default=0) > 20
                if everything or (covers(found, rows[index]) and len(found) > 1 and beyond_chance(found, 3)):
                    parents.append(index)
                    break
                if own and covers(found, rows[index]):
                    parts = [rows[part][key] for part in data[start:stop]]
                    step = gcd(*(round(part * 100) for part in parts)) / 100
                    if digits_of([step]) < _PRICE_DIGITS:
                        possible.append(index)
                    if own not in parts and 2 * len(data) * step < _CHANCE * abs(own):
                        parents.append(index)
    if _too_many_for_chance(len(set(possible)), [rows[index][key] for index in data]):
        parents += possible
    parents = sorted({*parents, *indented_parents(region, rows)})
    if undated := [row for row in region.grid.rows(parents) if not region.is_dated(row)]:
        named = rows_named([row.number for row in undated])
        text = f"The data includes {named}, equal to the sum of neighbouring rows; a sum may count twice."
        region.add_note("maybe_total", text, (row.number for row in undated), (_label(region, row) for row in undated))
        region.pointed_out.update(row.index for row in undated)


def _label(region: TableRegion, row: Row) -> str:
    return " | ".join(text for at, text in row.texts.items() if at in region.sample.words) or row.text


def _too_many_for_chance(hits: int, figures: list[float]) -> bool:
    """Running sums land on a given figure about once in as many tries as a usual figure has steps, above and below.

    That holds only for figures that differ: a few prices make each other's sums all the time.
    """
    cents = [round(abs(figure) * 100) for figure in figures if figure]
    if not hits or len(set(cents)) < max(2, 0.9 * len(cents)) or not median(cents):
        return False
    expected = 2 * len(cents) * gcd(*cents) / median(cents)
    return expected < 1 and hits * log(expected) - lgamma(hits + 1) < log(_CHANCE)
