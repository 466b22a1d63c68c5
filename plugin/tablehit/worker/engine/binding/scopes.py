"""The binder's picture of a query: its blocks, what each reads, and where each column comes from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple, Unpack

from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.tree import Cte, Expression, QueryNode, TableRef, build
from tablehit.worker.engine.tree.functions import UNNESTING, is_aggregate
from tablehit.worker.engine.tree.queries import WITHOUT_MODIFIERS, Clause, Clauses
from tablehit.worker.tables import Column


class Origin(NamedTuple):
    """A column of a table."""

    relation: Relation
    column: Column


@dataclass(eq=False)
class Field:
    """A column of a FROM item, or of a block's output."""

    name: str | None
    from_item: FromItem | None = None
    """The FROM item that it belongs to."""
    base: Origin | None = None
    """The column that it is, if that FROM item is a table."""
    expression: Expression | None = None
    """The select item that defines it."""
    inputs: list[Field] = field(default_factory=list)
    """The fields that it passes on: one of a subquery, or one for each side of a set operation."""

    @property
    def passed(self) -> Field | None:
        """The one field that it is another name for."""
        if self.expression is not None:
            return field_of(self.expression)
        return self.inputs[0] if len(self.inputs) == 1 else None

    @property
    def origin(self) -> Origin | None:
        """The table column that it passes on unchanged."""
        return self.base or (self.passed.origin if self.passed else None)


@dataclass(eq=False)
class FromItem:
    """An item of FROM: a table, a subquery or CTE, or something whose columns are not worked out here."""

    node: TableRef
    alias: str
    owner: Block
    """The block in whose FROM it stands."""
    relation: Relation | None = None
    """The table that it names."""
    block: Block | None = None
    """The subquery or CTE that it reads."""
    fields: list[Field] = field(default_factory=list)
    complete: bool = False
    """Whether `fields` are all of its columns, in order."""
    visible: bool = True
    """False for the right side of a semi or anti join."""


@dataclass(eq=False)
class Block:
    """One SELECT, set operation, recursive CTE or PIVOT."""

    node: QueryNode
    outer: Block | None
    """The block whose columns it may refer to."""
    ctes: tuple[list[Cte], ...]
    """The entries that it can see of each enclosing WITH clause, outermost first."""
    pivot: TableRef | None = None
    """The PIVOT or UNPIVOT that it stands for. `node` is then an empty SELECT."""
    from_items: list[FromItem] = field(default_factory=list)
    branches: list[Block] = field(default_factory=list)
    """The sides of a set operation, or the anchor and the step of a recursive CTE."""
    opaque: list[Block] = field(default_factory=list)
    """The PIVOT, DESCRIBE and SUMMARIZE blocks in its FROM, whose columns are not worked out."""
    fields: list[Field] = field(default_factory=list)
    """Its output columns."""
    complete: bool = True
    """Whether `fields` are all of its columns, in order."""
    roots: list[Expression] = field(default_factory=list)
    """Its outermost expressions."""
    nodes: list[Expression] = field(default_factory=list)
    """All its expressions, as written."""
    readers: list[FromItem] = field(default_factory=list)
    """The FROM items that read it. A CTE may have several."""
    joined: list[tuple[Field, Field]] = field(default_factory=list)
    """The pairs that USING and NATURAL equate."""
    sealed: bool = False
    """Whether it takes its inputs' columns wholesale (COLUMNS, NATURAL, PIVOT), so that an extra one would show."""

    def has(self, *clauses: Clause) -> bool:
        """Return whether the block has any of these clauses."""
        return self.node.has(*clauses)

    def calls(self, *functions: str) -> bool:
        """Return whether the block itself calls any of these functions."""
        return any(node.function in functions for node in self.nodes)

    @property
    def is_select(self) -> bool:
        return self.node.kind == "select" and self.pivot is None

    @property
    def aggregates(self) -> list[Expression]:
        return [node for node in self.nodes if is_aggregate(node)]

    @property
    def windows(self) -> list[Expression]:
        return [node for node in self.nodes if node.kind == "window"]

    @property
    def has_groups(self) -> bool:
        """Whether it has GROUP BY keys, listed or as ALL."""
        return self.node.groups_by_all or bool(self.node.group_keys)

    @property
    def is_grouped(self) -> bool:
        """Whether it aggregates its rows, in groups or all together."""
        return self.has_groups or self.has("having", "group") or bool(self.aggregates)

    @property
    def is_single_row(self) -> bool:
        """Whether it aggregates all its rows into one."""
        return self.is_select and self.is_grouped and not (self.has_groups or self.unnests or self.node.has_subtotals)

    @property
    def is_sampled(self) -> bool:
        return self.has("sample") or any(from_item.node.is_sampled for from_item in self.from_items)

    @property
    def unnests(self) -> bool:
        """Whether its select list turns one row into several."""
        return self.calls(*UNNESTING) and any(
            node.function in UNNESTING for item in self.node.items for node in item.walk()
        )

    @property
    def keeps_rows(self) -> bool:
        """Whether each row that it gives is one row of its FROM."""
        return self.is_select and not (self.is_grouped or self.unnests or self.has("distinct"))

    @property
    def keys(self) -> list[Field]:
        """The bare columns that it groups by."""
        if self.node.groups_by_all:
            return [output for output in self.fields if output.passed]
        found = []
        for key in self.node.group_keys:
            position = key.integer or 0
            known = self.complete and 0 < position <= len(self.fields)
            found.append(self.fields[position - 1] if known else field_of(key))
        return [key for key in found if key]

    def variant(self, **clauses: Unpack[Clauses]) -> QueryNode:
        """Return the block as a query of its own, inside the WITH clauses that it sees, with some clauses replaced."""
        query = self.node.with_clauses(**clauses)
        for entries in reversed(self.ctes):
            query = build.select([build.star()], query, ctes=entries)
        return query

    def over_matches(self, items: list[Expression], /, **clauses: Unpack[Clauses]) -> QueryNode:
        """Return a query of other items over the rows that pass the block's FROM and WHERE.

        `clauses` may give it an order and a limit.
        """
        aliases = [item for item in self.node.items if self._filters_on(item)]
        plain: Clauses = {"group_keys": [], "having": None, "qualify": None, "items": aliases + items}
        rows = self.variant(**(WITHOUT_MODIFIERS | plain))
        if aliases:
            rows = build.select([build.position(len(aliases) + at + 1) for at in range(len(items))], rows)
        return rows.with_clauses(**clauses)

    def _filters_on(self, item: Expression) -> bool:
        """Return whether WHERE uses a select item by its alias, directly or through another alias."""
        waiting = [self.node.where] if self.node.where else []
        for root in waiting:
            waiting += [used.expression for used in fields_in(root) if used.expression]
        return item in waiting


def field_of(node: Expression) -> Field | None:
    """Return the field that a column reference stands for, where the binder found one."""
    return node.binding if isinstance(node.binding, Field) else None


def origin_of(node: Expression) -> Origin | None:
    """Return the table column that a column reference stands for, if it reaches here unchanged."""
    return node.binding.origin if isinstance(node.binding, Field) else None


def block_of(node: Expression) -> Block | None:
    """Return the block of a subquery expression."""
    return node.binding if isinstance(node.binding, Block) else None


def fields_in(node: Expression) -> list[Field]:
    """Return the fields that an expression refers to, outside its subqueries."""
    return [part.binding for part in node.walk() if isinstance(part.binding, Field)]
