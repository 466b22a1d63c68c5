"""Points out a filter that cuts a day at its first instant."""

import re
from collections.abc import Iterator

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.scopes import origin_of
from tablehit.worker.engine.checks.check import BoundQuery

_UP_TO = ("between", "<=", "=", ">")


def day_cut_at_midnight(query: BoundQuery) -> Iterator[Note]:
    """Find timestamps compared with a bare date, which leaves out nearly all of that day.

    >>> from datetime import datetime
    >>> print_notes("FROM t WHERE seen <= '2024-01-31'", t={"seen": [datetime(2024, 1, 31, 9)]})
    seen has times of day, and 2024-01-31 is taken as midnight at its start. To treat that day as a whole, cast the
    column to DATE.
    """
    for node in (node for block in query.blocks for node in block.nodes if node.comparison in _UP_TO):
        value, *_, bound = node.operands
        origin = origin_of(value)
        day = bound.without_cast.text or ""
        if origin and origin.column.type == "timestamp" and re.fullmatch(r"\d{4}-\d\d-\d\d", day):
            text = (
                f"{origin.column.name} has times of day, and {day} is taken as midnight at its start. "
                "To treat that day as a whole, cast the column to DATE."
            )
            yield Note(text, (origin.column.name,), code="day_cut_at_midnight", table=origin.relation.name)
