"""The tree that a table's rows form: regions over their districts, totals over their parts, headings over both."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.options import RowLayout, TableLayout

Path = tuple[RowLayout, ...]
"""The rows above a row in the tree, from the root down."""

HEADINGS = ("section", "title", "header")
"""They have no figures, so they are columns of the table and not parents among its rows."""


def has_tree(layout: TableLayout) -> bool:
    """Return whether any row has a parent."""
    return any(row.parts and row.role not in HEADINGS for row in layout.rows)


def levels_and_parents(layout: TableLayout, numbers: pa.Array | pa.ChunkedArray) -> tuple[pa.Array, pa.Array]:
    """Return the level (0 for a root) and the parent's number (null for a root) of each of these rows of the file.

    >>> layout = TableLayout(rows=[{"row": 2, "role": "subtotal", "parts": (3, 4)},
    ...                            {"row": 6, "role": "total", "parts": (2, 5)}])
    >>> [array.to_pylist() for array in levels_and_parents(layout, pa.array([2, 3, 4, 5, 6]))]
    [[1, 2, 2, 1, 0], [6, 2, 2, 6, None]]
    """
    paths, places = paths_to((row for row in layout.rows if row.role not in HEADINGS), numbers)
    levels = pa.array(map(len, paths), pa.int32())
    parents = pa.array((path[-1].row if path else None for path in paths), pa.int32())
    return levels.take(places), parents.take(places)


def paths_to(rows: Iterable[RowLayout], numbers: pa.Array | pa.ChunkedArray) -> tuple[list[Path], pa.Array]:
    """Return the different paths down a tree, and for each of these row numbers, the place of its path among them."""
    spans = sorted(((row.parts, row) for row in rows if row.parts), key=lambda span: (span[0][0], -span[0][1]))
    paths: dict[int, Path] = {0: ()}  # by the first row that each holds for
    above: list[tuple[int, Path]] = []

    def close(before: float) -> None:
        while above and above[-1][0] < before:
            last, path = above.pop()
            paths[last + 1] = path[:-1]

    for (first, last), row in spans:
        close(first)
        outer_last, outer = above[-1] if above else (last, ())
        paths[first] = (*outer, row)
        above.append((min(last, outer_last), paths[first]))
    close(float("inf"))
    starts = sorted(paths)
    places = pc.search_sorted(pa.array(starts[1:], numbers.type), numbers, side="right")
    return [paths[start] for start in starts], places
