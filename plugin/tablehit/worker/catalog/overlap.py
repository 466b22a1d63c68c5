"""How many rows two tables have in common, which tells two versions of a file from two parts of it."""

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.name_words import names_a_code
from tablehit.common.series.versions import Overlap
from tablehit.options import NUMBER_TYPES
from tablehit.worker.catalog.stacking import concatenate
from tablehit.worker.tables import Table


def overlap(one: Table, other: Table) -> Overlap:
    """Return the shares of the shorter table's rows that the other has too, in the columns that both have."""
    shorter, longer = sorted((one, other), key=lambda table: table.data.num_rows)
    theirs = {column.name.casefold(): column.name for column in longer.columns}
    shared = [column for column in shorter.columns if column.name.casefold() in theirs]
    rows = shorter.data.num_rows
    if not shared or not rows:
        return Overlap(0, None)
    both = {
        str(at): _comparable(concatenate([shorter.data[column.name], longer.data[theirs[column.name.casefold()]]]))
        for at, column in enumerate(shared)
    }
    labels = [str(at) for at, c in enumerate(shared) if c.type not in NUMBER_TYPES or names_a_code(c.name)]
    is_shorter = pa.concat_arrays([pa.repeat(1, rows), pa.repeat(0, longer.data.num_rows)])
    table = pa.table(both | {"shorter": is_shorter})
    same_labels = _matched(table, labels) / rows if labels else None
    if len(shared) < len(shorter.columns):  # rows that are the same in what is left may differ in a renamed column
        return Overlap(0, same_labels)
    return Overlap(_matched(table, list(both)) / rows, same_labels)


def _comparable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.cast(pa.large_string()) if pa.types.is_dictionary(column.type) else column


def _matched(table: pa.Table, keys: list[str]) -> int:
    """Return how many rows of the shorter table can each be paired with an equal row of the other."""
    groups = table.group_by(keys, use_threads=False).aggregate([("shorter", "sum"), ("shorter", "count")])
    others = pc.subtract(groups["shorter_count"], groups["shorter_sum"])
    return int(pc.sum(pc.min_element_wise(groups["shorter_sum"], others)).as_py())
