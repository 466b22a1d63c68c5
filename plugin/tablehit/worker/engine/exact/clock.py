"""Makes `current_date`, `now()` and the like stand for a given day."""

from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.functions import CLOCK
from tablehit.worker.engine.tree.nodes import Node, arguments, fold, function_name


def fix_clock(blocks: list[Block], day: str | None) -> bool:
    """Gives whether the query asks for the date."""
    changed = False
    for node in (node for block in blocks for node in block.nodes) if day else ():
        if day and (fixed := _fixed(node, day)):
            node.become(fixed)
            changed = True
    return changed


def keyword(node: Node) -> str:
    """A bare name that is no column, which DuckDB takes for a function if it has one of that name."""
    path = node.get("column_names", ())
    return fold(path[0]) if len(path) == 1 and node.field is None else ""


def _fixed(node: Node, day: str) -> Node | None:
    name, given = function_name(node) or keyword(node), arguments(node)
    if name in CLOCK and not given:
        return build.cast(build.text(day), CLOCK[name])
    if name == "age" and len(given) == 1:
        return build.call("age", build.cast(build.text(day), "TIMESTAMP"), *given)
    if name == "ago" and len(given) == 1:
        return build.call("-", build.cast(build.text(day), "TIMESTAMPTZ"), build.cast(given[0], "INTERVAL"))
    return None
