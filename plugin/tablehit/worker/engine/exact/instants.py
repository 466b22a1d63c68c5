"""Keeps the time between two instants exact across a clock change."""

from tablehit.worker.engine.exact.number_types import INSTANT, OTHER, Type
from tablehit.worker.engine.exact.rewriter import Rewriter
from tablehit.worker.engine.tree import Expression, build


def subtract_instants(node: Expression, types: Rewriter) -> Type | None:
    """Subtract instants in UTC. In a zone, DuckDB counts calendar days, and `epoch` then takes each for 24 hours.

    >>> from datetime import datetime
    >>> from zoneinfo import ZoneInfo
    >>> noons = [datetime(2025, 3, day, 12, tzinfo=ZoneInfo("Europe/Berlin")) for day in (29, 30)]
    >>> print_rows("SELECT max(x) - min(x) FROM t", x=noons)
    23:00:00
    """
    sides = node.arguments if node.function == "-" and types.session.has_time_zone else []
    if len(sides) != 2 or any(types.known(side) not in (None, INSTANT) for side in sides):
        return None
    if not all(types.ask(side) == INSTANT for side in sides):
        return None
    for side in sides:
        types.wrap(side, lambda instant: build.call("timezone", build.text("UTC"), instant), OTHER)
    return OTHER
