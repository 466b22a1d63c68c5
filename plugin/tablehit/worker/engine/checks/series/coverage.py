"""Works out which periods of a series a query takes in, also those that have no file.

The query's own conditions on the period are run over a calendar, so they may be written in any way.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import astuple
from datetime import date, timedelta
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Literal, NamedTuple

from tablehit.common.text import one_line
from tablehit.worker.engine.binding.scopes import Block, Field, FromItem, field_of, fields_in
from tablehit.worker.engine.checks.joins.links import join_links
from tablehit.worker.engine.checks.rows import is_of_rows, names_a_period, nodes_behind
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, build
from tablehit.worker.engine.tree.functions import COUNTS
from tablehit.worker.engine.tree.serialize import dump

if TYPE_CHECKING:  # a worker starts sooner without these
    from tablehit.common.series import Period, Series
MOST_ROUTES = 8
SLACK = timedelta(7)
"""How far a range may reach past the dates of a series whose files are not for whole months."""
FAR = timedelta(28 * 365 + 7)
"""After this long the calendar repeats, so a condition that still holds puts no bound on that side."""

Role = Literal["held", "gap", "before", "after", "far before", "far after"]


class CalendarSlot(NamedTuple):
    """A period in the calendar: one that has a file, a gap, or one outside the series."""

    role: Role
    period: Period
    site: str | None
    is_certain: bool = True

    @property
    def start(self) -> date:
        """Its first day, or the earliest of all if that is not known."""
        return self.period.first_day or date.min


Groups = dict[CalendarSlot, set[int]]
"""The periods that one aggregate takes in, each with the groups of the result that it falls in."""


class Coverage:
    """One way from the top of a query down to a series. Make it before the query is rewritten."""

    def __init__(self, relation: Relation, series: Series, route: list[FromItem], blocks: list[Block]) -> None:
        self.relation, self.series, self.route = relation, series, route
        self._taken: list[Groups] | None = None
        aggregating = [block for block in blocks if block.aggregates]
        self.functions = {
            call.function for block in aggregating[-1:] for call in block.aggregates if not call.is_distinct
        }
        """What the outermost block that aggregates does with the rows. A count of groups is left out."""
        self.functions -= COUNTS if aggregating[1:] else set()
        clauses = [clause for block in blocks for clause in (block.node.where, block.node.having) if clause]
        tests = [test for clause in clauses for test in clause.conjuncts if is_of_rows(test)]
        restated = {test: self._restate(test) for test in tests}
        self._where = build.all_of(*restated.values())
        self.other_tests = [test for test in tests if restated[test] is None]
        """The conditions that the calendar cannot judge."""
        calls = aggregating[0].aggregates if aggregating else []
        self._feeds = [self._feeding(call) for call in calls] or [None]
        self._keys = self._group_keys(aggregating[-1]) if aggregating else []
        self.is_bounds_only = bool(calls) and all(map(self._is_a_bound, calls)) and not aggregating[0].has_groups
        """Whether it only asks for the first or last period."""

        picks = [pick for call in calls for part in call.walk() for pick in (*part.whens, part.filter) if pick]
        unjudged: list[Expression | Field] = [t for pick in picks for t in pick.conjuncts if not self._restate(t)]
        unjudged += self.other_tests
        unjudged += [key.field for block in blocks for link in join_links(block) for key in (link.left, link.right)]
        is_cut = any(block.has("limit", "qualify") for block in blocks[:-1])
        self.is_opaque = is_cut or any(map(self._may_pick_periods, unjudged))
        """Whether something that the calendar cannot judge may pick the periods, such as a list of files or a join."""

    @property
    def has_conditions(self) -> bool:
        """Whether the query has any condition on the period or the site."""
        return self._where is not None or any(self._feeds)

    @property
    def slots(self) -> list[CalendarSlot]:
        """Every period of the calendar: first those that have a file, in the order of time."""
        return self._calendar[0]

    @property
    def _calendar(self) -> tuple[list[CalendarSlot], str]:
        return self.relation.fact("calendar", partial(_calendar, self.relation, self.series))

    def taken(self, session: Session) -> list[Groups]:
        """Return the periods that each aggregate takes in, or that the query does if it has none. If unsure, all."""
        if self._taken is None:
            is_plain = not (self.has_conditions or self._keys)
            self._taken = (not is_plain and self._evaluate(session)) or [{slot: {0} for slot in self.slots}]
        return self._taken

    def _evaluate(self, session: Session) -> list[Groups] | None:
        slots, calendar = self._calendar
        group = build.call("hash", build.number(0), *self._keys)
        feeds = [build.all_of(self._where, feed) or build.number(1) for feed in self._feeds]
        items = [build.column("slot"), group, *(build.cast(feed, "BOOLEAN") for feed in feeds)]
        selected = session.to_sql(dump(build.select(items, distinct=True)))
        rows = session.side_query(f"{selected} FROM ({calendar})")
        if rows is None:
            return None
        found: list[Groups] = [{} for _ in feeds]
        for at, key, *passes in rows:
            for groups in (groups for groups, passed in zip(found, passes, strict=True) if passed):
                groups.setdefault(slots[at], set()).add(key)
        return found

    def _is_a_bound(self, call: Expression) -> bool:
        return call.function in ("min", "max") and all(map(self._restate, call.arguments))

    def _may_pick_periods(self, value: Expression | Field) -> bool:
        columns = (part.base.column for part in nodes_behind(value) if isinstance(part, Field) and part.base)
        named = (self.series.period_column, self.series.source_column)
        return any(
            each.name in named or each.type in ("date", "timestamp") or names_a_period(each.name) for each in columns
        )

    def _feeding(self, call: Expression) -> Expression | None:
        """Return the condition on the period under which a row feeds an aggregate, by its FILTER or a CASE."""
        tests = call.filter.conjuncts if call.filter else []
        value = call.arguments[0].without_cast if call.arguments else None
        feeding = build.all_of(*map(self._restate, tests))
        if value is None or value.kind == "coalesce" or not (picks := build.conditions(value)):
            return feeding
        *_, otherwise = value.alternatives
        branches = [build.all_of(*map(self._restate, pick.conjuncts)) for pick in picks]
        is_optional = (otherwise.is_null or otherwise.is_zero) and all(branches)
        return build.all_of(feeding, build.any_of(*branches)) if is_optional else feeding

    def _group_keys(self, block: Block) -> list[Expression]:
        """Return those of a block's group keys that depend on the period alone. A file's name stands for its period."""
        items = block.node.items
        keys = [
            items[key.integer - 1] if key.integer and key.integer <= len(items) else key
            for key in block.node.group_keys
        ]
        keys += [item for item in items if is_of_rows(item)] if block.node.groups_by_all else []
        by_file = any(
            each.origin and each.origin.column.name == self.series.source_column
            for key in keys
            for each in fields_in(key)
        )
        return [build.column("slot")] if by_file else list(filter(None, map(self._restate, keys)))

    def _restate(self, value: Expression) -> Expression | None:
        """Return a value in terms of the calendar's columns, or `None` if it reads none of them or anything else."""
        columns = [part for part in value.walk() if part.kind == "column"]
        restated = {part: self._restate_field(field_of(part)) for part in columns}
        if not columns or not all(restated.values()) or not is_of_rows(value) or value.contains("subquery"):
            return None
        return value.substitute(restated.get).copy()

    def _restate_field(self, field: Field | None) -> Expression | None:
        if field is None or (field.from_item and field.from_item not in self.route):
            return None
        if field.base:
            series = self.series
            names = {series.date_column: "day", series.start_column: "first_day"}
            names |= {series.period_column: "label", series.site_column: "site"}
            return build.column(name) if (name := names.get(field.base.column.name)) else None
        if field.expression:
            return self._restate(field.expression)
        return next(filter(None, map(self._restate_field, field.inputs)), None)


def find_coverages(blocks: list[Block], relation: Relation) -> list[Coverage]:
    """Find the ways by which a query reads a series, or none if the relation is no series of periods."""
    if not (relation.combined and relation.combined.series.period_column):
        return []
    unions = {branch: block for block in blocks for branch in block.branches}

    def upwards(block: Block) -> Iterator[tuple[list[FromItem], list[Block]]]:
        while block in unions:
            block = unions[block]
        if not block.readers:
            yield [], []
        for reader in block.readers:
            yield from (([reader, *route], [reader.owner, *outer]) for route, outer in upwards(reader.owner))

    reads = [item for block in blocks for item in block.from_items if item.relation is relation]
    ways = (([item, *route], [item.owner, *outer]) for item in reads for route, outer in upwards(item.owner))
    found = [Coverage(relation, relation.combined.series, *way) for way in islice(ways, MOST_ROUTES)]
    return [each for each in found if not each.is_bounds_only] or found


def _calendar(relation: Relation, series: Series) -> tuple[list[CalendarSlot], str]:
    """Return the slots, and SQL for a row for each of their days."""
    sites = list(dict.fromkeys(member.site for member in series.members))
    slots = list(
        dict.fromkeys(CalendarSlot("held", member.period, member.site) for member in series.members if member.period)
    )
    slots += [
        CalendarSlot("gap", gap.period, site, gap.certain)
        for gap in series.gaps
        for site in ([gap.site] if gap.site else sites)
    ]
    slots += [CalendarSlot(role, period, site) for role, period in _outside(series) for site in sites]
    lines = ([str(at), *astuple(slot.period), slot.site] for at, slot in enumerate(slots))
    packed = "\n".join("\t".join(one_line(str(part or "")) for part in line) for line in lines).replace("'", "''")
    is_timed = any(column.name == series.date_column and column.type == "timestamp" for column in relation.columns)
    # One string is far quicker to parse and check than a VALUES list with a row for each of a thousand files.
    days = f"""
        SELECT * EXCLUDE (noon), noon::{"TIMESTAMP" if is_timed else "DATE"} AS day FROM (
            SELECT part[1]::INT AS slot, part[2] AS label, try_cast(part[3] AS DATE) AS first_day, part[5] AS site,
                unnest(coalesce(generate_series(first_day, try_cast(part[4] AS DATE), INTERVAL 1 DAY), [NULL]))
                    + INTERVAL 12 HOUR AS noon
            FROM (SELECT string_split(unnest(string_split('{packed}', chr(10))), chr(9)) AS part)
        )
    """
    return slots, days


def _outside(series: Series) -> Iterator[tuple[Role, Period]]:
    """Yield the periods just before and after a series, and one far off on each side."""
    from tablehit.common.series.periods.period import MONTHS_IN, holding, spanning
    from tablehit.common.series.shapes import DateRange

    first, last = series.span or (None, None)
    if not (first and first.first_day and last and last.first_day and last.last_day):
        return
    if not date.min + 2 * FAR < first.first_day <= last.last_day < date.max - 2 * FAR:
        return
    grain = spanning(DateRange(last.first_day, last.last_day)).grain
    grain, step = (grain, timedelta(1)) if grain in MONTHS_IN else ("day", SLACK)
    days: dict[Role, date] = {"before": first.first_day - step, "after": last.last_day + step}
    days |= {"far before": days["before"] - FAR, "far after": days["after"] + FAR}
    yield from ((role, holding(day, grain).period()) for role, day in days.items())
