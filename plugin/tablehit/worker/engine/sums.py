"""The sums and averages in a query, for the checks that ask whether they add up the right things."""

from collections.abc import Callable
from typing import NamedTuple

from tablehit.worker.engine import build
from tablehit.worker.engine.blocks import Block
from tablehit.worker.engine.functions import ADDING
from tablehit.worker.engine.lineage import Trail, trails
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Node, arguments, function_name

Check = Callable[[Session], str | None]
"""Runs after the query, and gives a warning if one is due."""


class Sum(NamedTuple):
    block: Block
    call: Node
    value: Node
    trails: list[Trail]

    @property
    def columns(self) -> str:
        return " and ".join(dict.fromkeys(trail.field.name or "a column" for trail in self.trails))

    def counting(self, expression: Node, distinct: bool) -> Node:
        """Counts something over the rows that move the sum."""
        moves = build.compare(self.value, "NOTEQUAL", build.number(0))
        return build.call("count", expression, where=build.all_of(self.call.get("filter"), moves), distinct=distinct)

    def warn_if(self, condition: Node | None, warning: str) -> Check:
        """A check that warns if the condition holds in any of the block's groups."""

        def check(session: Session) -> str | None:
            having = build.all_of(self.block.node.get("having"), condition)
            groups = self.block.variant(having=having, qualify=None, modifiers=[build.limit(1)])
            return warning if session.attempt(build.select([build.number(1)], groups)) else None

        return check


def find_sums(blocks: list[Block]) -> list[Sum]:
    return [
        Sum(block, call.bare(), value, list(trails(value)))
        for block in blocks
        for call in block.aggregates
        if block.is_select and function_name(call) in ADDING
        for value in arguments(call)[:1]
    ]
