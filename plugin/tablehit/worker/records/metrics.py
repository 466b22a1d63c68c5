"""Exact aggregates. Arrow computes them for every group, and only those of one page become text."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.records.decimals import Decimals, check_digits, column_decimals
from tablehit.worker.records.groups import Groups
from tablehit.worker.records.rows import trimmed

_WIDE = Context(prec=200, rounding=ROUND_HALF_UP)
_AVERAGE_STEP = Decimal("1e-12")


@dataclass(frozen=True)
class Metric:
    contributing: pa.Array
    """For each group, the cells that fed it."""
    order: Callable[[], pa.Array]
    """For each group, a value that sorts as the metric does."""
    text: Callable[[int], str | None]
    """The metric of one group."""


def metric(groups: Groups, op: str, name: str | None) -> Metric:
    rows = groups.rows
    if name is None or op == "count":
        counts = groups.reduce(groups.ids if name is None else trimmed(rows.text(rows.column(name))), "count")
        return Metric(counts, lambda: counts, lambda group: str(counts[group].as_py()))
    cells = column_decimals(rows, rows.column(name))
    counts = groups.reduce(cells.text, "count")
    if op in ("min", "max"):
        return _extreme(groups, cells, counts, op)
    carry = len(str(len(rows)))  # Arrow's sums wrap round silently, so the type must hold the largest there can be
    values = cells.values(whole=cells.whole + carry)
    sums = groups.reduce(values, "sum").fill_null(Decimal(0)).cast(values.type)
    return _sum(sums, counts, groups.reduce(cells.places, "max")) if op == "sum" else _average(sums, counts, carry)


def _sum(sums: pa.Array, counts: pa.Array, places: pa.Array) -> Metric:
    """With as many decimal places as its longest cell."""
    return Metric(counts, lambda: sums, lambda group: f"{sums[group].as_py():.{places[group].as_py() or 0}f}")


def _average(sums: pa.Array, counts: pa.Array, carry: int) -> Metric:
    def order() -> pa.Array:
        # A quotient gains the divisor's digits as places, and twice a count's digits tell any two averages apart.
        check_digits(sums.type.precision + max(2 * carry + 1, 4))
        divisors = pc.if_else(pc.equal(counts, 0), None, counts).cast(pa.string()).cast(pa.decimal256(2 * carry, 0))
        return pc.divide(sums.cast(pa.decimal256(sums.type.precision, sums.type.scale)), divisors)

    def text(group: int) -> str | None:
        if not (count := counts[group].as_py()):
            return None
        return f"{_WIDE.normalize(_WIDE.quantize(_WIDE.divide(sums[group].as_py(), count), _AVERAGE_STEP)):zf}"

    return Metric(counts, order, text)


def _extreme(groups: Groups, cells: Decimals, counts: pa.Array, op: str) -> Metric:
    """As the first cell with that value spells it."""
    values = cells.values()
    best = groups.reduce(values, op)
    holders = pc.if_else(pc.equal(values, best.take(groups.ids)), pa.arange(0, len(values)), None)
    spelled = cells.text.take(groups.reduce(holders, "min"))
    return Metric(counts, lambda: best, lambda group: spelled[group].as_py())
