"""Points out a filter that cuts a day at its first instant."""

import re
from collections.abc import Iterator
from functools import partial

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.scopes import Origin, origin_of
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.rows import Condition, condition_around, definition, first_values
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, build
from tablehit.worker.engine.tree.functions import names

_ENDS_A_DAY = ("between", "<=", ">", "=", "<>", "in")
_MIRRORED = (">=", "<", "=", "<>")
"""The same, where the date is written first."""
_GIVE_DATES = names("last_day make_date")


def day_cut_at_midnight(query: BoundQuery) -> Iterator[Probe]:
    """Find timestamps compared with a bare date, where rows later in that day fall on the wrong side.

    >>> from datetime import datetime
    >>> print_notes("FROM t WHERE seen <= '2024-01-31'", t={"seen": [datetime(2024, 1, 31, 9)]})
    suspicion: seen is compared with a date, which stands for midnight at its start, so later times of that day are not
    taken as part of it: "2024-01-31 09:00:00".
    """
    if not any(column.type == "timestamp" for _, column in query.used):
        return
    for block in query.blocks:
        for node in (node for node in block.nodes if node.comparison):
            first, *_, last = node.operands
            for value, bound, comparisons in ((first, last, _ENDS_A_DAY), (last, first, _MIRRORED)):
                origin = origin_of(value)
                is_cut = origin and origin.column.type == "timestamp" and node.comparison in comparisons
                if origin and is_cut and _is_date(bound) and (condition := condition_around(node, block)):
                    yield partial(_probe, condition, value, origin, query.session)


def _is_date(value: Expression) -> bool:
    """Return whether a value is sure to be a day with no time."""
    value = definition(value)
    if origin := origin_of(value):
        return origin.column.type == "date"
    if value.cast_type[0] == "date" or value.function in _GIVE_DATES:
        return True
    return bool(re.fullmatch(r"\d{4}-\d\d?-\d\d?", value.without_cast.text or ""))


def _probe(condition: Condition, value: Expression, origin: Origin, session: Session) -> Iterator[Note]:
    whole_days = {value: build.cast(value.copy(), "DATE")}
    if times := first_values(condition.changed_rows(whole_days, [value]), session):
        name = origin.column.name
        yield Note(
            f"{name} is compared with a date, which stands for midnight at its start, "
            "so later times of that day are not taken as part of it.",
            (name,),
            times,
            code="day_cut_at_midnight",
            severity="suspicion",
            advice="To take whole days, cast the column to DATE.",
            table=origin.relation.name,
        )
