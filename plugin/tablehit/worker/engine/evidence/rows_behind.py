"""Finds every row of the files that passes a query's filters, for a page that shows them."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.catalog import NamedTable
from tablehit.worker.catalog.stacking import MEMBER_STRIDE
from tablehit.worker.engine.binding.binder import bind
from tablehit.worker.engine.binding.lineage import single_table, used_columns
from tablehit.worker.engine.column_names import ColumnNames
from tablehit.worker.engine.dates.clock import fix_clock
from tablehit.worker.engine.dates.time_zones import set_time_zone
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.evidence.matched_rows import reading_block
from tablehit.worker.engine.exact.rewriter import Precision
from tablehit.worker.engine.exact.rewrites import make_exact
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import QueryNode

_BATCH = 1 << 20


class RowsBehind(NamedTuple):
    """What a query reads."""

    rows: dict[NamedTable, pa.Array]
    """The numbers of the matching rows, rising, for each table where they can be told. Of a join, those that join."""
    columns: set[str]
    """The names of the columns that it uses, case-folded."""


def find_rows_behind(tree: QueryNode, session: Session, as_of: str | None) -> RowsBehind:
    """Return the rows that pass FROM and WHERE, before grouping and LIMIT: those that `matched_rows` counts."""
    names = ColumnNames(tree, session)
    blocks = bind(tree, session.check(tree))
    fix_clock(blocks, as_of)
    set_time_zone(blocks, [item.relation for block in blocks for item in block.from_items if item.relation], session)
    columns = {origin.column.name.casefold() for origin in used_columns(blocks)}
    hidden, (block, _) = HiddenColumns(session, blocks[-1]), reading_block(blocks[-1])
    paths = [path for item in (block.from_items if block else ()) if item.visible and (path := single_table(item))]
    row_ids = [(path[-1].relation, hidden.expose(path[:-1], hidden.row_id(path[-1]))) for path in paths]
    make_exact(blocks, names, session, Precision.USUAL)  # so that the filters compare as the query's did
    names.restore_all()

    rows: dict[NamedTable, pa.Array] = {}
    for relation, row_id in row_ids:
        if block and relation and row_id:
            batches = session.batches(session.compile(block.over_matches([row_id])), _BATCH)
            places = pa.chunked_array([batch[0] for batch in batches]).cast(pa.int64()).drop_null().unique().sort()
            starts = pa.array(range(0, (len(relation.members) + 1) * MEMBER_STRIDE, MEMBER_STRIDE), pa.int64())
            bounds, numbers = pc.search_sorted(places, starts).to_pylist(), pc.bit_wise_and(places, MEMBER_STRIDE - 1)
            for member, start, stop in zip(relation.members, bounds, bounds[1:], strict=False):
                own = numbers[start:stop]
                rows[member] = pa.concat_arrays([rows[member], own]).unique().sort() if member in rows else own
    return RowsBehind(rows, columns)
