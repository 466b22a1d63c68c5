"""Totals under an ordinary name, like `Australia` under its states, which only arithmetic gives away."""

from math import gcd, lgamma, log
from statistics import median

import pyarrow.compute as pc

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.layout.region import Remark, TableRegion
from tablehit.worker.reading.layout.totals.arithmetic import Figures, Sums, agreeing, beyond_chance, digits_of, minus
from tablehit.worker.reading.layout.totals.pivot import indented_parents
from tablehit.worker.reading.note_text import examples, rows_named
from tablehit.worker.reading.values.shapes import Kind

_MOST_ROWS = 1000
"""Such totals stand in tables that people read whole."""
_CHANCE = 0.001
_PRICE_DIGITS = 3


def named_totals(frame: TableRegion, sums: Sums) -> None:
    """The first or last row is set aside if it is the sum of all others beyond chance. Others are only pointed out."""
    if not sums.columns or not 4 <= len(frame.body) - len(frame.aside) <= _MOST_ROWS or _all_dated(frame):
        return
    data = [index for index in frame.body if index not in frame.aside]
    rows, before = sums.rows(data), sums.before([*data, frame.stop], frame.aside)
    for index in (data[-1], data[0]):
        own, others, parts = rows[index], minus(before[frame.stop], rows[index]), len(data) - 1
        found = agreeing(own, others, parts) and sums.proof(index, own, others, parts)
        row = frame.grid.row(index)
        positive = any(pc.min(array).as_py() >= 0 for array in sums.arrays)
        if found and positive and not frame.is_dated(row) and beyond_chance(found, parts):
            frame.aside[index] = "total"
            text = f"Row {row.number} is the sum of all the others, so it was taken for their total and is not data."
            frame.remarks.append(Remark(text, (), examples([row.texts[row.first]])))
            break
    if frame.profile.words:
        _point_out_parents(frame, data, rows, [before[index] for index in (*data, frame.stop)])


def _all_dated(frame: TableRegion) -> bool:
    return any(frame.columns[at].count(Kind.DATE) == len(frame.body) for at in frame.of_kind(Kind.DATE))


def _point_out_parents(frame: TableRegion, data: list[int], rows: dict[int, Figures], before: list[Figures]) -> None:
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
            if stop - start > 1 and index not in frame.aside:
                found = agreeing(rows[index], minus(before[stop], before[start]))
                everything = stop - start == len(data) - 1 and max(found, default=0) > 20
                if everything or (len(found) == sum(map(bool, rows[index])) > 1 and beyond_chance(found, 3)):
                    parents.append(index)
                    break
                if own and len(found) == sum(map(bool, rows[index])):
                    parts = [rows[part][key] for part in data[start:stop]]
                    step = gcd(*(round(part * 100) for part in parts)) / 100
                    if digits_of([step]) < _PRICE_DIGITS:
                        possible.append(index)
                    if own not in parts and 2 * len(data) * step < _CHANCE * abs(own):
                        parents.append(index)
    if _too_many_for_chance(len(set(possible)), [rows[index][key] for index in data]):
        parents += possible
    parents = sorted({*parents, *indented_parents(frame, rows)})
    if undated := [row for row in frame.grid.rows(parents) if not frame.is_dated(row)]:
        named = rows_named([row.number for row in undated])
        text = f"The data includes {named}, equal to the sum of neighbouring rows; a sum may count twice."
        frame.remarks.append(Remark(text, (), examples(_label(frame, row) for row in undated)))
        frame.pointed_out.update(row.index for row in undated)


def _label(frame: TableRegion, row: Row) -> str:
    return " | ".join(text for at, text in row.texts.items() if at in frame.profile.words) or row.text


def _too_many_for_chance(hits: int, figures: list[float]) -> bool:
    """Running sums land on a given figure about once in as many tries as a usual figure has steps, above and below.

    That holds only for figures that differ: a few prices make each other's sums all the time.
    """
    cents = [round(abs(figure) * 100) for figure in figures if figure]
    if not hits or len(set(cents)) < max(2, 0.9 * len(cents)) or not median(cents):
        return False
    expected = 2 * len(cents) * gcd(*cents) / median(cents)
    return expected < 1 and hits * log(expected) - lgamma(hits + 1) < log(_CHANCE)
