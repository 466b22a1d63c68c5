"""Sets a sum against the file's own totals: whether it agrees with them, and whether it takes them in."""

from decimal import Decimal, localcontext
from typing import Any

from tablehit.worker.engine.binding.lineage import is_unfiltered
from tablehit.worker.engine.binding.scopes import Origin
from tablehit.worker.engine.checks.sums import Check, Sum
from tablehit.worker.engine.evidence.hidden_columns import Hidden
from tablehit.worker.engine.exact.number_types import MAX_DIGITS
from tablehit.worker.engine.output.cell_text import float_text
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.nodes import function_name, quote
from tablehit.worker.tables import KIND, ROW


def mixed_kinds(total: Sum, hidden: Hidden) -> Check | None:
    """A sum over `<table>__rows` may add totals to the rows that they total."""
    for path, source, _ in total.trails:
        if source.relation and source.relation.kind == "rows":
            kind = hidden.lift(path, build.column(source.alias, source.fields[-1].name or KIND))
            if kind is None:
                return None
            return total.warn_if(
                total.varies(kind),
                f"Rows of {source.relation.name} of different kinds, such as data and totals, are added together, "
                f"so figures can count twice. Filter on {KIND}.",
            )
    return None


def summed_whole(sums: list[Sum]) -> list[Origin]:
    """The columns of which every row is summed, in one sum or in groups."""
    plain = [total for total in sums if not (total.is_window or total.call.get("filter") or total.call.get("distinct"))]
    fields = [total.value.field for total in plain if function_name(total.call) == "sum" and is_unfiltered(total.block)]
    origins = [field.origin for field in fields if field]
    return list(dict.fromkeys(origin for origin in origins if origin and origin.relation.kind == "table"))


def file_total(origin: Origin, session: Session) -> dict[str, Any] | None:
    relation, column = origin
    aside = relation.entries[0].table.aside
    if not aside.num_rows or column.type not in ("integer", "decimal", "float"):
        return None
    rows = zip(aside[KIND].to_pylist(), aside[ROW].to_pylist(), aside[column.name].to_pylist(), strict=True)
    stated = [(row, _exact(value)) for kind, row, value in rows if kind == "total" and value is not None]
    summed = stated and session.attempt(f"SELECT sum({quote(column.name)}) FROM {quote(relation.name)}")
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
