"""Merged cells: a label fills the cells that it covers, and an amount stands once."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field

import pyarrow as pa

from tablehit.worker.reading.formats.facts import CellRange
from tablehit.worker.reading.formats.sheet import Sheet
from tablehit.worker.reading.values.shapes import Kind, shape_of_cell
from tablehit.worker.reading.values.vocabulary import KEY_HEADER

_HEADER_ROWS = 12


@dataclass
class Merged:
    """What a sheet's merged cells cover."""

    spans: dict[int, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    """By row number: the first and last column of each cell that is merged sideways."""
    continued: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    """By row number: the columns filled from the row above."""
    across: dict[int, pa.Array] = field(default_factory=dict)
    """Columns as they are with labels filled in from the left too. Layout looks at them without."""


class _Texts(dict[int, list[str | None]]):
    """The columns that merges touch, as lists."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet

    def __missing__(self, position: int) -> list[str | None]:
        self[position] = self.sheet.columns[position].to_pylist()
        return self[position]


def fill_merges(sheet: Sheet) -> Merged:
    """Fill merged labels downwards in the sheet itself, and return what they cover. Values hidden under a merge go."""
    merged = Merged()
    if not sheet.merges:
        return merged
    numbers, positions = sheet.numbers.to_pylist(), sorted(sheet.columns)
    down, sideways = _Texts(sheet), []
    for merge in sheet.merges:
        rows = range(bisect_left(numbers, merge.top), bisect_right(numbers, merge.bottom))
        if not rows or merge.left not in sheet.columns or not (text := down[merge.left][rows[0]]):
            continue
        label = text if _is_label(text, merge, down, positions[0]) else None
        beside = positions[bisect_right(positions, merge.left) : bisect_right(positions, merge.right)]
        for at in rows:
            if at > rows[0]:
                down[merge.left][at] = label
                merged.continued[numbers[at]].add(merge.left)
            if merge.right > merge.left:
                merged.spans[numbers[at]][merge.left] = merge.right
            for position in beside:
                down[position][at] = None
                sideways.append((position, at, label))
    sheet.columns.update({position: pa.array(texts, pa.string()) for position, texts in down.items()})
    for position, at, label in sideways:
        down[position][at] = label
    merged.across = {
        at: pa.array(down[at], pa.string()) for at in {position for position, _, label in sideways if label}
    }
    return merged


def _is_label(text: str, merge: CellRange, columns: _Texts, first: int) -> bool:
    """Tell a label from an amount. A whole number is a label in the first column, or under a header such as `Year`."""
    number = shape_of_cell(text).number
    if not number:
        return True
    heads = (head for head in columns[merge.left][:_HEADER_ROWS] if head and shape_of_cell(head).kind == Kind.WORD)
    keyed = merge.left == first or text.startswith("0") or any(map(KEY_HEADER.search, heads))
    return number.bare and text != "0" and keyed and merge.left == merge.right
