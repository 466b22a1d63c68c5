"""Totals under an ordinary name, like `Australia` under its states, which only arithmetic gives away."""

import pyarrow.compute as pc

from tablehit.worker.reading.layout.frame import Frame, Remark
from tablehit.worker.reading.layout.sums import Figures, Sums, agreeing, beyond_chance, minus
from tablehit.worker.reading.wording import examples, rows_named

_MOST_ROWS = 1000
"""Such totals stand in tables that people read whole."""


def named_totals(frame: Frame, sums: Sums) -> None:
    """The first or last row is set aside if it is the sum of all others beyond chance. Others are only pointed out."""
    if not sums.columns or not 4 <= len(frame.body) - len(frame.aside) <= _MOST_ROWS:
        return
    data = [index for index in frame.body if index not in frame.aside]
    rows, before = sums.rows(data), sums.before([*data, frame.stop], frame.aside)
    for index in (data[-1], data[0]):
        found = agreeing(rows[index], minus(before[frame.stop], rows[index]), len(data) - 1)
        row = frame.grid.row(index)
        positive = any(pc.min(array).as_py() >= 0 for array in sums.arrays)
        if found and positive and not frame.is_dated(row) and beyond_chance(found, len(data) - 1):
            frame.aside[index] = "total"
            text = f"Row {row.number} is the sum of all the others, so it was taken for their total and is not data."
            frame.remarks.append(Remark(text, (), examples([row.texts[row.first]])))
            break
    if frame.profile.words:
        _point_out_parents(frame, data, rows, [before[index] for index in (*data, frame.stop)])


def _point_out_parents(frame: Frame, data: list[int], rows: dict[int, Figures], before: list[Figures]) -> None:
    """Rows that are the sum of a run just above or below them, as a region is of its districts."""
    key = max(range(len(before[0])), key=lambda column: abs(before[-1][column]))
    places = {round(figures[key], 4): at for at, figures in enumerate(before)}
    parents = []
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
    if undated := [row for row in frame.grid.rows(parents) if not frame.is_dated(row)]:
        named = rows_named([row.number for row in undated])
        text = f"The data includes {named}, equal to the sum of neighbouring rows; a sum may count twice."
        frame.remarks.append(Remark(text, (), examples(row.texts[row.first] for row in undated)))
