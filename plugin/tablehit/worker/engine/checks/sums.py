"""The sums and averages in a query, for the checks that ask whether they add up the right things."""

from collections.abc import Callable
from typing import NamedTuple

from tablehit.worker.engine.binding.lineage import Trail, trails
from tablehit.worker.engine.binding.scopes import Block, Field
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.functions import ADDING
from tablehit.worker.engine.tree.nodes import Node, arguments, function_name, order_keys

Check = Callable[[Session], str | None]
"""Runs after the query, and gives a warning if one is due."""


class Sum(NamedTuple):
    block: Block
    call: Node
    value: Node
    trails: list[Trail]

    @property
    def columns(self) -> str:
        return column_names(self.trails)

    @property
    def is_window(self) -> bool:
        return bool(self.call["class"] == "WINDOW")

    @property
    def keys(self) -> list[Field]:
        """The columns that have one value in all the rows being added. A ROLLUP's do not."""
        if self.is_window:
            return [key.field for key in self.call.get("partitions", ()) if key.field]
        return [] if self.block.has_subtotals else self.block.keys

    @property
    def moves(self) -> Node:
        """Holds in the rows that move the sum."""
        return build.compare(self.value, "NOTEQUAL", build.number(0))

    def counting(self, expression: Node, rows: Node | None, distinct: bool) -> Node:
        """Counts something over some of the rows being added."""
        clause = "filter_expr" if self.is_window else "filter"
        count = build.instead(self.call, "count", expression)
        count.update({clause: build.all_of(self.call.get(clause), rows), "distinct": distinct})
        count["order_bys"] = build.order_by([])
        return count

    def varies(self, expression: Node) -> Node:
        """Whether something differs between the rows that move the sum."""
        return build.compare(self.counting(expression, self.moves, distinct=True), "GREATERTHAN", build.number(1))

    def warn_if(self, condition: Node | None, warning: str) -> Check:
        """A check that warns if the condition holds in any of the block's groups, or of the window's frames."""

        def check(session: Session) -> str | None:
            clause = "qualify" if self.is_window else "having"
            clauses = {"qualify": None, clause: build.all_of(self.block.node.get(clause), condition)}
            groups = self.block.variant(**clauses, modifiers=[build.limit(1)])
            return warning if session.attempt(build.select([build.number(1)], groups)) else None

        return check


def column_names(columns: list[Trail]) -> str:
    return " and ".join(dict.fromkeys(trail.field.name or "a column" for trail in columns))


def find_sums(blocks: list[Block], functions: frozenset[str] = ADDING) -> list[Sum]:
    return [
        Sum(block, call.bare(), value, list(trails(value)))
        for block in blocks
        for call in block.aggregates + block.windows
        if block.is_select and function_name(call) in functions
        for value in _aggregated(call)[:1]
    ]


def _aggregated(call: Node) -> list[Node]:
    given = arguments(call)
    if function_name(call).startswith("quantile") and len(given) == 1:  # WITHIN GROUP (ORDER BY value)
        return order_keys(call)
    return given
