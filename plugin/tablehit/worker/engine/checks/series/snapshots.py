"""Points out snapshots, such as the stock or the staff at each month's end, that are added up over periods."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.lineage import ColumnPath, origins, single_table
from tablehit.worker.engine.binding.scopes import Field, FromItem, Origin
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.rows import nodes_behind, reference_to
from tablehit.worker.engine.checks.sums.find import Sum
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, build
from tablehit.worker.engine.tree.functions import SUMS

if TYPE_CHECKING:  # a worker starts sooner without these
    from tablehit.common.series import Series
MOST_SHOWN = 4


def snapshots_added(query: BoundQuery) -> Iterator[Probe]:
    """Find sums and counts that take in several periods of a series of snapshots.

    >>> months = {f"stock_2025-{month:02}": {"sku": ["a"], "on_hand": [month]} for month in (6, 7)}
    >>> print_notes("SELECT sum(on_hand) FROM stock_2025_all", **months)
    proven: Each period of stock_2025_all is a snapshot, and on_hand is added up over several:
    "2025-06", "2025-07".
    >>> print_notes("SELECT period, sum(on_hand) FROM stock_2025_all GROUP BY 1", **months)
    """
    for relation in query.coverages:
        series = query.coverages[relation][0].series
        if not (series.snapshots and query.can_extend):
            continue
        for total, place, is_certain in [*_sums(query, relation, series), *_counts(query, relation, series)]:
            period = _period_column(place.from_item, relation, series)
            if (
                period
                and not _is_divided(total, query)
                and (label := query.hidden.expose(place.path, reference_to(period)))
            ):
                is_certain = is_certain and series.snapshots.certain
                yield partial(_probe, total, label, relation.name, is_certain, query.session)


def _sums(query: BoundQuery, relation: Relation, series: Series) -> Iterator[tuple[Sum, ColumnPath, bool]]:
    """Yield the sums of a snapshot's columns, and whether each is a plain one. A difference may be a change."""
    levels = series.snapshots.columns if series.snapshots else ()
    for total in (total for total in query.sums if total.call.function in SUMS):
        behind = list(nodes_behind(total.value))
        nodes = [part for part in behind if isinstance(part, Expression)]
        if any(node.kind == "window" for node in nodes):
            continue
        is_plain = len({column.from_item for column in total.columns}) == 1 and all(n.function != "-" for n in nodes)
        for column in total.columns:
            read = (part.base for part in nodes_behind(column.field) if isinstance(part, Field) and part.base)
            if any(each.relation is relation and each.column.name in levels for each in read):
                yield total, column, is_plain
                break


def _counts(query: BoundQuery, relation: Relation, series: Series) -> Iterator[tuple[Sum, ColumnPath, bool]]:
    """Yield the counts of a snapshot's rows. With a filter, one may be meant to count periods."""
    for block in query.blocks if series.snapshots and series.snapshots.rows else ():
        counts = [
            call for call in block.aggregates if call.function in ("count", "count_star") and not call.is_distinct
        ]
        for path in (single_table(from_item) for from_item in block.from_items if counts and block.is_select):
            if path and path[-1].relation is relation:
                place = ColumnPath(tuple(path[:-1]), path[-1], path[-1].fields[0])
                is_plain = len(path) == 1 and not (block.has("where") or block.has_groups)
                yield from (
                    (Sum(block, call, build.number(1), []), place, is_plain and not call.filter) for call in counts
                )


def _period_column(from_item: FromItem, relation: Relation, series: Series) -> Field | None:
    def names(origin: Origin) -> bool:
        return origin.relation is relation and origin.column.name in (series.period_column, series.start_column)

    return next((field for field in from_item.fields if any(map(names, origins(field)))), None)


def _is_divided(total: Sum, query: BoundQuery) -> bool:
    """Return whether a sum is part of a quotient, as in an average over the periods or a share."""
    quotients = (node for block in query.blocks for node in block.nodes if node.function == "/")
    return any(part is total.value or part is total.call for node in quotients for part in nodes_behind(node))


def _probe(total: Sum, period: Expression, table: str, is_certain: bool, session: Session) -> Iterator[Note]:
    for periods in (total.mixtures(period, session) or [])[:1]:
        done = f"{' and '.join(total.column_names)} is added up" if total.columns else "its rows are counted"
        yield Note(
            f"Each period of {table} is a snapshot, and {done} over several.",
            total.column_names,
            tuple(periods[:MOST_SHOWN]),
            code="snapshots_added",
            severity=total.severity(is_certain),
            advice="Take one period, group by period, or average the periods' totals.",
            table=table,
        )
