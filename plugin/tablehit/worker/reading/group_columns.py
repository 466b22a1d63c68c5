"""Says in each row which groups it is in, where the sheet says so only once: in a heading, a parent or a first row."""

import re
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.options import RowLayout
from tablehit.worker.arrays import count
from tablehit.worker.reading.cells import Cells, cells_of, compact
from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import TOTAL_WORD, Label, label_of
from tablehit.worker.reading.note_text import one_line
from tablehit.worker.reading.placement import Placement
from tablehit.worker.reading.values.shapes import Kind
from tablehit.worker.row_tree import HEADINGS, paths_to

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
        if not whole and (name := one_line(row.texts[row.first]) if node.role in HEADINGS else _group_name(row, part)):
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


def filled_down(columns: dict[int, Cells], placement: Placement) -> dict[int, tuple[Cells, Cells]]:
    """Return the first columns that write each label once for its group, repeated in the data and the rows set aside.

    No label may come twice within the group to its left, and each must open a group: after a total or a gap, or where
    the labels beside it start again. Otherwise the blanks may be true blanks.

    >>> read("Area,Item,Qty / North,Lamp,1 / ,Desk,2 / South,Lamp,4 / ,Desk,8").data["Area"].to_pylist()
    ['North', 'North', 'South', 'South']
    """
    found = {}
    paths: list[pa.Array] = []
    for (at, labels), (_, beside) in pairwise(list(columns.items())[:-1]):
        groups, starts = len(labels) - labels.blanks, labels.filled() if labels.blanks else None
        if starts is None or not 1 < groups <= len(labels) * 2 / 3 or not starts[0].as_py():
            break
        filled = pc.fill_null_forward(labels.by_row(labels.texts))
        paths.append(filled)
        numbers, _ = placement.split(placement.grid.numbers)
        after_breaks = count(pc.and_(starts, pc.greater(pc.pairwise_diff(numbers), 1).fill_null(True))) == groups
        if _distinct(*paths) < groups or not (after_breaks or _starts_again(paths, beside)):
            break
        found[at] = cells_of(compact(filled)), cells_of(_of_subtotals(at, filled, numbers, placement))
    return found


def _distinct(*columns: pa.Array) -> int:
    return int(pc.count_distinct(pc.binary_join_element_wise(*columns, "\0")).as_py())


def _starts_again(paths: list[pa.Array], beside: Cells) -> bool:
    """Return whether a column's labels differ within each group, and come again in other groups."""
    labels, written = beside.by_row(beside.texts), len(beside) - beside.blanks
    return (
        beside.count(Kind.NUMBER) < written
        and _distinct(*paths, labels) == written
        and _distinct(labels) <= written * 2 / 3
    )


def _of_subtotals(at: int, filled: pa.Array, numbers: pa.Array, placement: Placement) -> pa.Array:
    """Return a column's cells in the rows set aside. A blank takes the label that the row's parts share."""
    own = placement.grid.columns[at].at(placement.aside).texts
    spans = {row.row: row.parts for row in placement.layout.rows if row.parts}
    ends = [spans.get(n, (n, n - 1)) for n in placement.grid.numbers.take(placement.aside).to_pylist()]
    first = pc.search_sorted(numbers, pa.array([span[0] for span in ends], pa.int32()))
    after = pc.search_sorted(numbers, pa.array([span[1] for span in ends], pa.int32()), side="right")
    nothing = pa.nulls(1, pa.string())
    top, bottom = pa.concat_arrays([filled, nothing]).take(first), pa.concat_arrays([nothing, filled]).take(after)
    return pc.coalesce(own, pc.if_else(pc.equal(top, bottom), top, None))
