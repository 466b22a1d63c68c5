"""Exact aggregates. Arrow computes them for every group, and only those of one page become text."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache, cached_property

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.protocol.csv_tools import CsvMetric
from tablehit.worker.csv_tools.decimals import check_digits, column_decimals
from tablehit.worker.csv_tools.groups import Groups
from tablehit.worker.csv_tools.rows import trimmed

_WIDE = Context(prec=200, rounding=ROUND_HALF_UP)
_AVERAGE_STEP = Decimal("1e-12")


@dataclass(frozen=True)
class GroupMetric:
    """One aggregate, computed for every group."""

    contributing: pa.Array
    """For each group, the cells that fed it."""
    order: Callable[[], pa.Array]
    """For each group, a value that sorts as the metric does."""
    text: Callable[[int], str | None]
    """The metric of one group."""


def compute_metrics(groups: Groups, wanted: list[CsvMetric]) -> dict[str, GroupMetric]:
    """Return each metric under its name. A column is parsed once, however many of them use it."""
    figures = cache(lambda name: _GroupedDecimals(groups, name))
    return {
        one["as"]: _count(groups, one["column"]) if one["op"] == "count" else figures(one["column"]).metric(one["op"])
        for one in wanted
    }


def _count(groups: Groups, name: str | None) -> GroupMetric:
    rows = groups.rows
    counts = groups.reduce(groups.ids if name is None else rows.map_text(rows.column(name), trimmed), "count")
    return GroupMetric(counts, lambda: counts, lambda group: str(counts[group].as_py()))


class _GroupedDecimals:
    """One column's numbers, by group."""

    def __init__(self, groups: Groups, name: str) -> None:
        self._groups = groups
        self._cells = column_decimals(groups.rows, groups.rows.column(name))
        # Arrow's sums wrap round silently, so the type must hold the largest that there can be.
        self._carry = len(str(len(groups.rows)))
        self._values = self._cells.values(whole=self._cells.whole + self._carry)
        self._counts = groups.reduce(self._values, "count")

    def metric(self, op: str) -> GroupMetric:
        if op == "avg":
            return GroupMetric(self._counts, self._quotients, self._average)
        return self._sum() if op == "sum" else self._extreme(op)

    @cached_property
    def _sums(self) -> pa.Array:
        return self._groups.reduce(self._values, "sum").fill_null(Decimal(0)).cast(self._values.type)

    def _sum(self) -> GroupMetric:
        """Return the sums, each with as many decimal places as its longest cell."""
        sums, places = self._sums, self._groups.reduce(self._cells.places, "max")
        return GroupMetric(self._counts, lambda: sums, lambda at: f"{sums[at].as_py():.{places[at].as_py() or 0}f}")

    def _average(self, group: int) -> str | None:
        if not (count := self._counts[group].as_py()):
            return None
        return f"{_WIDE.normalize(_WIDE.quantize(_WIDE.divide(self._sums[group].as_py(), count), _AVERAGE_STEP)):zf}"

    def _quotients(self) -> pa.Array:
        """Return averages to sort by. A quotient gains the divisor's digits as places; twice a count's are enough."""
        kind, digits = self._values.type, 2 * self._carry
        check_digits(kind.precision + max(digits + 1, 4))
        counts = pc.if_else(pc.equal(self._counts, 0), None, self._counts).cast(pa.string())
        sums = self._sums.cast(pa.decimal256(kind.precision, kind.scale))
        return pc.divide(sums, counts.cast(pa.decimal256(digits, 0)))

    def _extreme(self, op: str) -> GroupMetric:
        """Return the minimum or maximum, as the first cell with that value spells it."""
        groups, values = self._groups, self._values
        best = groups.reduce(values, op)
        holders = pc.if_else(pc.equal(values, best.take(groups.ids)), pa.arange(0, len(values)), None)
        spelled = self._cells.text.take(groups.reduce(holders, "min"))
        return GroupMetric(self._counts, lambda: best, lambda group: spelled[group].as_py())
