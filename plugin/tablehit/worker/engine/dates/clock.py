"""Makes `current_date`, `now()` and the like stand for a given day."""

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.scopes import Block, field_of
from tablehit.worker.engine.tree import Expression, build, fold
from tablehit.worker.engine.tree.functions import CLOCK


def fix_clock(blocks: list[Block], day: str | None) -> list[Note]:
    """Put a day in place of each reading of the clock. Returns a note that says so, if there was one.

    >>> before_and_after("current_date - 1", as_of="2024-03-01")
    2... -> 2024-02-29
    """
    changed = False
    for node in (node for block in blocks for node in block.nodes) if day else ():
        if day and (fixed := _fixed(node, day)):
            node.become(fixed)
            changed = True
    return [Note(f"Today is taken to be {day}.", code="today")] if changed else []


def keyword(node: Expression) -> str:
    """Return a bare name that is no column, which DuckDB takes for a function if it has one of that name."""
    return fold(node.path[0]) if len(node.path) == 1 and not field_of(node) else ""


def _fixed(node: Expression, day: str) -> Expression | None:
    name, given = node.function or keyword(node), node.arguments
    if name in CLOCK and not given:
        return build.cast(build.text(day), CLOCK[name])
    if name == "age" and len(given) == 1:
        return build.call("age", build.cast(build.text(day), "TIMESTAMP"), *given)
    if name == "ago" and len(given) == 1:
        return build.call("-", build.cast(build.text(day), "TIMESTAMPTZ"), build.cast(given[0], "INTERVAL"))
    return None
