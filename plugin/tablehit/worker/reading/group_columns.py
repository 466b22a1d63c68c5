"""Says in each row which groups it is in, where the sheet says so only once: in a heading, a parent or a first row."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.options import RowLayout
from tablehit.worker.arrays import count
from tablehit.worker.reading.cells import Cells, cells_of, compact
from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import TOTAL_WORD, Label, label_of
from tablehit.worker.reading.note_text import one_line
from tablehit.worker.reading.placement import Placement
from tablehit.worker.row_tree import paths_to

_MOST_LEVELS = 5


def section_columns(
    placement: Placement, numbers: pa.Array, aside_numbers: pa.Array
) -> dict[str, tuple[pa.Array, pa.Array]]:
    """Return a column for each level of headings and named parents, with its values in the data and in the rows aside.

    >>> table = read("Area,Homes,People / North,3579,9110 / Alby,1234,4000 / Brey,2345,5110 / Isle,222,555")
    >>> table.data.select(["Area", "section"]).to_pydict()
    {'Area': ['Alby', 'Brey', 'Isle'], 'section': ['North', 'North', None]}
    """
    grid, names = placement.grid, dict[RowLayout, str]()
    nodes = [node for node in placement.layout.rows if node.parts and node.role not in ("data", "result")]
    if not nodes or not len(numbers):
        return {}
    wanted = pa.array([number for node in nodes if node.parts for number in (node.row, node.parts[0])], pa.int32())
    rows = grid.rows(pc.search_sorted(grid.numbers, wanted).to_pylist())
    for node, row, part in zip(nodes, rows[::2], rows[1::2], strict=True):
        whole = node.parts and node.parts[0] <= numbers[0].as_py() and node.parts[1] >= numbers[-1].as_py()
        if not whole and (name := row.text if node.role in ("section", "title") else _group_name(row, part)):
            names[node] = name
    paths, places = paths_to(names, pa.concat_arrays([numbers, aside_numbers]))
    columns = {}
    for level in range(min(max(map(len, paths)), _MOST_LEVELS)):
        labels = pa.array([names[path[level]] if level < len(path) else None for path in paths], pa.string()).take(
            places
        )
        name = "section" if not level else "subsection" if level == 1 else f"subsection_{level}"
        columns[name] = labels[: len(numbers)], labels[len(numbers) :]
    return columns


def _group_name(parent: Row, part: Row) -> str | None:
    """Return what a parent calls its group: `North`, or `Farms` for `Farms, total`. A closing total names none."""
    own = [
        text
        for at, text in parent.texts.items()
        if at in parent.words or at == parent.first
        if text != part.texts.get(at)
    ]
    text = next((text for text in own if not re.search(r"\d\d\d", text)), own[0] if own else "")
    label = label_of(text)
    if (
        label == Label.HINT
        or (label and parent.index > part.index)
        or (not parent.words and parent.first != part.first)
    ):
        return None
    return one_line(TOTAL_WORD.sub("", text) if label else text).strip(" ,:：-–*") or None


def filled_down(labels: Cells, beside: Cells, placement: Placement) -> Cells | None:
    """Return a first column with each label repeated down its group, or None if its blanks may be true blanks.

    The labels must all differ, and each must open a group: after a total or a gap, or where the labels `beside` them
    start again.

    >>> read("Area,Item,Qty / North,Lamp,1 / ,Desk,2 / South,Lamp,4 / ,Desk,8").data["Area"].to_pylist()
    ['North', 'North', 'South', 'South']
    """
    groups = len(labels) - labels.blanks
    if not 1 < groups <= len(labels) * 2 / 3 or not labels.filled()[0].as_py():
        return None
    texts, starts = labels.by_row(labels.texts), labels.filled()
    if pc.count_distinct(texts).as_py() < groups:
        return None
    filled = pc.fill_null_forward(texts)
    numbers, _ = placement.split(placement.grid.numbers)
    breaks = pc.greater(pc.pairwise_diff(numbers), 1).fill_null(True)
    if count(pc.and_(starts, breaks)) < groups:
        if beside.blanks:
            return None
        others = beside.by_row(beside.texts)
        pairs = pc.count_distinct(pc.binary_join_element_wise(filled, others, "\0")).as_py()
        if pairs < len(labels) or pc.count_distinct(others).as_py() > len(labels) * 2 / 3:
            return None
    return cells_of(compact(filled))
