"""Points out a NOT IN whose list holds a blank, which by SQL's rules matches no row at all."""

from functools import partial

from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.checks.sums import Check
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import build


def blank_exclusions(blocks: list[Block]) -> list[Check]:
    negated = [node["children"][0] for block in blocks for node in block.nodes if node["type"] == "OPERATOR_NOT"]
    lists = [node.block for node in negated if node.block and node["subquery_type"] == "ANY"]
    origins = [(block, block.fields[0].origin) for block in lists if len(block.fields) == 1]
    return [
        partial(_check, block, origin.column.name) for block, origin in origins if origin and origin.column.null_count
    ]


def _check(block: Block, name: str, session: Session) -> str | None:
    counts = [build.call("count_star"), build.call("count", build.position(1))]
    for rows, values in session.attempt(build.select(counts, block.variant())) or ():
        if values < rows:
            return f"NOT IN matches no row, because its list has a blank {name}. Use NOT EXISTS, or leave blanks out."
    return None
