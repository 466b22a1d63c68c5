"""Compares the sum of a whole column with the total that the file itself states."""

from decimal import Decimal, localcontext

from tablehit.common.protocol.evidence import FileTotalData
from tablehit.options import NUMBER_TYPES
from tablehit.worker.engine.binding.lineage import is_unfiltered
from tablehit.worker.engine.binding.scopes import Block, Origin, origin_of
from tablehit.worker.engine.exact.number_types import MAX_DIGITS
from tablehit.worker.engine.output.cell_text import float_text
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import quote
from tablehit.worker.tables import KIND, ROW


def wholly_summed_columns(blocks: list[Block]) -> list[Origin]:
    """Find the columns of which every row is summed, in one sum or in groups."""
    calls = [call for block in blocks if block.is_select and is_unfiltered(block) for call in block.aggregates]
    plain = [call for call in calls if call.function == "sum" and not (call.filter or call.is_distinct)]
    origins = [origin_of(value) for call in plain for value in call.arguments[:1]]
    return list(dict.fromkeys(origin for origin in origins if origin and origin.relation.kind == "table"))


def compare_with_file_total(origin: Origin, session: Session) -> FileTotalData | None:
    """Return a column's `FileTotal`, or `None` if the file states no total for it.

    >>> t = make_table({"n": [1, 2]}, aside=[("total", 4, {"n": 9})])
    >>> evidence_of("SELECT sum(n) FROM t", t=t).file_totals
    [FileTotal(table='t', column='n', rows=[4], stated='9', computed='3', agrees=False)]
    """
    relation, column = origin
    aside = relation.members[0].table.aside
    if not aside.num_rows or column.type not in NUMBER_TYPES:
        return None
    rows = zip(aside[KIND].to_pylist(), aside[ROW].to_pylist(), aside[column.name].to_pylist(), strict=True)
    stated = [(row, _exact(value)) for kind, row, value in rows if kind == "total" and value is not None]
    summed = stated and session.side_query(f"SELECT sum({quote(column.name)}) FROM {quote(relation.name)}")
    if not summed or summed[0][0] is None:
        return None
    computed = _exact(summed[0][0])
    agreeing = [total for total in stated if total[1] == computed]
    with localcontext(prec=2 * MAX_DIGITS):
        parts_agree = sum(value for _, value in stated) == computed  # a total for each part of the sheet
    chosen = agreeing[-1:] or (stated if parts_agree else stated[-1:])
    return {
        "table": relation.name,
        "column": column.name,
        "rows": [row for row, _ in chosen],
        "stated": f"{computed if parts_agree else chosen[0][1]:f}",
        "computed": f"{computed:f}",
        "agrees": bool(agreeing) or parts_agree,
    }


def _exact(value: Decimal | int | float) -> Decimal:
    return Decimal(float_text(value) if isinstance(value, float) else value)
