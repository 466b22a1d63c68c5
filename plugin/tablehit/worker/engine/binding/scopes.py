"""A query as blocks (each SELECT or set operation), what they read, and where each column comes from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.functions import UNNESTING, is_aggregate
from tablehit.worker.engine.tree.nodes import Node, function_name, modifier, walk, whole_number
from tablehit.worker.tables import Column


class Origin(NamedTuple):
    relation: Relation
    column: Column


@dataclass(eq=False)
class Field:
    """A column of a FROM item, or of a block's output."""

    name: str | None
    source: Source | None = None
    """The FROM item that it belongs to."""
    base: Origin | None = None
    expression: Node | None = None
    """The select item that defines it."""
    inputs: list[Field] = field(default_factory=list)
    """The fields that it passes on: one of a subquery, or one for each side of a set operation."""

    @property
    def passed(self) -> Field | None:
        """The one field that it is another name for."""
        if self.expression is not None:
            return self.expression.field
        return self.inputs[0] if len(self.inputs) == 1 else None

    @property
    def origin(self) -> Origin | None:
        """The table column that it is, unchanged."""
        return self.base or (self.passed.origin if self.passed else None)


@dataclass(eq=False)
class Source:
    """An item of FROM: a table, a subquery or CTE, or something whose columns are not worked out here."""

    node: Node
    alias: str
    owner: Block
    relation: Relation | None = None
    block: Block | None = None
    fields: list[Field] = field(default_factory=list)
    complete: bool = False
    """Whether `fields` are all of its columns, in order."""
    visible: bool = True
    """False for the right side of a semi or anti join."""


@dataclass(eq=False)
class Block:
    node: Node
    outer: Block | None
    """The block whose columns it may refer to."""
    ctes: tuple[list[Node], ...]
    """The entries that it can see of each enclosing WITH clause, outermost first."""
    sources: list[Source] = field(default_factory=list)
    branches: list[Block] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    complete: bool = True
    roots: list[Node] = field(default_factory=list)
    """Its outermost expressions."""
    nodes: list[Node] = field(default_factory=list)
    """All its expressions, as written."""
    readers: list[Source] = field(default_factory=list)
    joined: list[tuple[Field, Field]] = field(default_factory=list)
    """The pairs that USING and NATURAL equate."""
    sealed: bool = False
    """Whether it takes its sources' columns wholesale (COLUMNS, NATURAL, PIVOT), so that an extra one would show."""

    @property
    def is_select(self) -> bool:
        return bool(self.node["type"] == "SELECT_NODE")

    @property
    def aggregates(self) -> list[Node]:
        return [node for node in self.nodes if is_aggregate(node)]

    @property
    def windows(self) -> list[Node]:
        return [node for node in self.nodes if node["class"] == "WINDOW"]

    @property
    def groups_by_all(self) -> bool:
        return self.node.get("aggregate_handling") == "FORCE_AGGREGATES"

    @property
    def has_groups(self) -> bool:
        return self.groups_by_all or bool(self.node.get("group_expressions"))

    @property
    def is_grouped(self) -> bool:
        return self.has_groups or self.has("having", "group_sets") or bool(self.aggregates)

    @property
    def is_single_row(self) -> bool:
        return self.is_select and self.is_grouped and not (self.has_groups or self.unnests or self.has_subtotals)

    @property
    def has_subtotals(self) -> bool:
        return len(self.node.get("group_sets", ())) > 1

    @property
    def unnests(self) -> bool:
        items = self.node.get("select_list", ())
        return any(function_name(node) in UNNESTING for node in self.nodes) and any(
            function_name(node) in UNNESTING for item in items for node in walk(item)
        )

    @property
    def keeps_rows(self) -> bool:
        """Whether each row that it gives is one row of its FROM."""
        return self.is_select and not (self.is_grouped or self.unnests or self.has("DISTINCT"))

    @property
    def keys(self) -> list[Field]:
        """The bare columns that it groups by."""
        if self.groups_by_all:
            return [output for output in self.fields if output.passed]
        found = []
        for key in self.node.get("group_expressions", ()):
            position = whole_number(key)
            known = position is not None and self.complete and 0 < position <= len(self.fields)
            found.append(self.fields[position - 1] if position and known else key.field)
        return [key for key in found if key]

    def has(self, *clauses: str) -> bool:
        """Whether it has any of these clauses: a key of the node, or a modifier in capitals."""
        return any(modifier(self.node, name) if name.isupper() else self.node.get(name) for name in clauses)

    def variant(self, **changes: object) -> Node:
        """The block as a query of its own, with some clauses replaced."""
        query = Node(self.node, **changes)
        for entries in reversed(self.ctes):
            query = Node(build.select([build.star()], query), cte_map=Node(map=entries))
        return query

    def over_matches(self, items: list[Node], *modifiers: Node) -> Node:
        """Another select list over the rows that pass its FROM and WHERE, which may use its aliases."""
        plain: dict[str, object] = {"group_expressions": [], "group_sets": [], "having": None, "qualify": None}
        aliases = [item for item in self.node["select_list"] if self._filters_on(item)]
        rows = self.variant(select_list=aliases + items, modifiers=[], aggregate_handling="STANDARD_HANDLING", **plain)
        if aliases:
            kept = [build.position(len(aliases) + place + 1) for place in range(len(items))]
            rows = build.select(kept, rows)
        return Node(rows, modifiers=list(modifiers))

    def _filters_on(self, item: Node) -> bool:
        waiting = [self.node["where_clause"]] if self.has("where_clause") else []
        for root in waiting:
            waiting += [node.field.expression for node in walk(root) if node.field and node.field.expression]
        return any(root is item for root in waiting)

    def calls(self, *functions: str) -> bool:
        return any(function_name(node) in functions for node in self.nodes)

    @property
    def is_sampled(self) -> bool:
        return self.has("sample") or any(source.node.get("sample") for source in self.sources)
