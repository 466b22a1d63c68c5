"""Queries and table references of the parse tree."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple, TypedDict, Unpack

from tablehit.worker.engine.tree.expressions import Expression, SortKey, order_clause, read_sort_keys
from tablehit.worker.engine.tree.nodes import Node, Raw, nodes_in

QueryKind = Literal["select", "set_operation", "recursive_cte", "other"]
"""`other` is a statement such as DELETE, which a WITH clause can hold."""
TableKind = Literal[
    "table", "subquery", "join", "function", "values", "pivot", "describe", "summarize", "empty", "other"
]
"""`pivot` covers UNPIVOT. `empty` is what a SELECT without FROM reads."""
SetOperator = Literal["union", "union by name", "except", "intersect"]
JoinType = Literal["inner", "left", "right", "full", "semi", "anti", "other"]
Clause = Literal["distinct", "where", "group", "having", "qualify", "order", "limit", "sample"]

_QUERY_KINDS: dict[str, QueryKind] = {
    "SELECT_NODE": "select",
    "SET_OPERATION_NODE": "set_operation",
    "RECURSIVE_CTE_NODE": "recursive_cte",
}
_TABLE_KINDS: dict[str, TableKind] = {
    "BASE_TABLE": "table",
    "SUBQUERY": "subquery",
    "JOIN": "join",
    "TABLE_FUNCTION": "function",
    "EXPRESSION_LIST": "values",
    "PIVOT": "pivot",
    "EMPTY": "empty",
}
_SHOW_KINDS: dict[str, TableKind] = {"DESCRIBE": "describe", "SUMMARY": "summarize"}
_SET_OPERATORS: dict[str, SetOperator] = {
    "UNION": "union",
    "UNION_BY_NAME": "union by name",
    "EXCEPT": "except",
    "INTERSECT": "intersect",
}
_JOIN_TYPES: dict[str, JoinType] = {
    "INNER": "inner",
    "LEFT": "left",
    "RIGHT": "right",
    "FULL": "full",
    "SEMI": "semi",
    "ANTI": "anti",
}
_MODIFIER_TAGS = {"distinct": "DISTINCT_MODIFIER", "order": "ORDER_MODIFIER", "limit": "LIMIT_MODIFIER"}
MODIFIER_RANKS = {tag: rank for rank, tag in enumerate(_MODIFIER_TAGS.values())}
"""A query has each modifier once at most, in this order."""
_CLAUSE_KEYS = {
    "items": "select_list",
    "from_table": "from_table",
    "where": "where_clause",
    "group": "group_sets",
    "having": "having",
    "qualify": "qualify",
    "sample": "sample",
}


class Clauses(TypedDict, total=False):
    """The clauses of a query that can be replaced. `None`, `False` or an empty list removes one."""

    ctes: list[Cte]
    branches: list[QueryNode]
    distinct: bool
    items: list[Expression]
    from_table: TableRef
    where: Expression | None
    group_keys: list[Expression]
    having: Expression | None
    qualify: Expression | None
    order: list[SortKey]
    limit: Expression | None
    offset: Expression | None


WITHOUT_MODIFIERS: Clauses = {"distinct": False, "order": [], "limit": None, "offset": None}
"""Removes DISTINCT, ORDER BY, LIMIT and OFFSET."""


class Cte(Node):
    """One entry of a WITH clause."""

    __slots__ = ()

    @property
    def name(self) -> str:
        return str(self.raw["key"])

    @property
    def query(self) -> QueryNode:
        query: QueryNode = self.raw["value"]["query_node"]
        return query

    @property
    def column_aliases(self) -> list[str]:
        """The `a, b` of `WITH t(a, b)`."""
        return list(self.raw["value"].get("aliases", ()))


class QueryNode(Node):
    """A SELECT, a set operation or a recursive CTE. A clause that it lacks is empty, false or `None`."""

    __slots__ = ()

    @property
    def kind(self) -> QueryKind:
        return _QUERY_KINDS.get(self.raw["type"], "other")

    @property
    def keyword(self) -> str:
        """The word that the statement starts with, such as DELETE."""
        return str(self.raw["type"].partition("_")[0])

    def has(self, *clauses: Clause) -> bool:
        """Return whether the query has any of these clauses. `limit` covers OFFSET; `group` does not cover ALL."""
        return any(
            self._modifier(name) if name in _MODIFIER_TAGS else self.raw.get(_CLAUSE_KEYS[name]) for name in clauses
        )

    @property
    def ctes(self) -> list[Cte]:
        return [Cte(entry) for entry in self.raw["cte_map"].get("map", ())]

    @property
    def body(self) -> list[Node]:
        """The nodes directly under the query, but for those of its WITH clause."""
        return nodes_in(value for key, value in self.raw.items() if key != "cte_map")

    # SELECT

    @property
    def items(self) -> list[Expression]:
        """The select list."""
        return list(self.raw.get("select_list", ()))

    def add_item(self, item: Expression) -> None:
        """Add an item to the end of the select list."""
        self.raw["select_list"].append(item)

    @property
    def from_table(self) -> TableRef | None:
        return self.raw.get("from_table")

    @property
    def where(self) -> Expression | None:
        return self.raw.get("where_clause")

    @property
    def group_keys(self) -> list[Expression]:
        return list(self.raw.get("group_expressions", ()))

    @property
    def groups_by_all(self) -> bool:
        return self.raw.get("aggregate_handling") == "FORCE_AGGREGATES"

    @property
    def has_subtotals(self) -> bool:
        """Whether it has several grouping sets, as ROLLUP and CUBE give."""
        return len(self.raw.get("group_sets", ())) > 1

    @property
    def having(self) -> Expression | None:
        return self.raw.get("having")

    @property
    def qualify(self) -> Expression | None:
        return self.raw.get("qualify")

    # DISTINCT, ORDER BY and LIMIT

    @property
    def distinct_on(self) -> list[Expression]:
        return list(self._modifier("distinct").get("distinct_on_targets", ()))

    @property
    def order(self) -> list[SortKey]:
        """The keys of ORDER BY. `ORDER BY ALL` has one, a star."""
        return read_sort_keys(self._modifier("order"))

    @property
    def row_limit(self) -> int | None:
        """The number of rows after LIMIT, if it is a constant and no percentage."""
        clause = self._modifier("limit")
        rows: Expression | None = clause.get("limit")
        return rows.integer if rows and clause.get("limit_type") != "PERCENTAGE" else None

    @property
    def modifier_expressions(self) -> list[Expression]:
        """The outermost expressions of DISTINCT ON, ORDER BY, LIMIT and OFFSET."""
        return [node for node in nodes_in(self.raw.get("modifiers", ())) if isinstance(node, Expression)]

    def _modifier(self, name: str) -> Raw:
        tag = _MODIFIER_TAGS[name]
        return next((clause for clause in self.raw.get("modifiers", ()) if clause["type"] == tag), {})

    # Set operations and recursive CTEs

    @property
    def branches(self) -> list[QueryNode]:
        """The sides of a set operation, or the anchor and the step of a recursive CTE."""
        if self.kind == "recursive_cte":
            return [self.raw["left"], self.raw["right"]]
        return list(self.raw["children"]) if self.kind == "set_operation" else []

    @property
    def set_operator(self) -> SetOperator | None:
        return _SET_OPERATORS[self.raw["setop_type"]] if self.kind == "set_operation" else None

    @property
    def is_union_all(self) -> bool:
        return self.set_operator in ("union", "union by name") and bool(self.raw.get("setop_all", True))

    @property
    def recursive_name(self) -> str:
        """The name by which a recursive CTE's step reads it."""
        return str(self.raw["cte_name"]) if self.kind == "recursive_cte" else ""

    # Changes

    def with_clauses(self, **clauses: Unpack[Clauses]) -> QueryNode:
        """Return a copy with these clauses replaced. It shares the others."""
        other = QueryNode(dict(self.raw))
        other.update(**clauses)
        return other

    def update(self, **clauses: Unpack[Clauses]) -> None:
        """Replace these clauses in place."""
        self.raw.update((_CLAUSE_KEYS[name], value) for name, value in clauses.items() if name in _CLAUSE_KEYS)
        if "ctes" in clauses:
            self.raw["cte_map"] = {"map": [cte.raw for cte in clauses["ctes"]]}
        if "branches" in clauses and self.kind == "recursive_cte":
            self.raw["left"], self.raw["right"] = clauses["branches"]
        elif "branches" in clauses:
            self.raw["children"] = clauses["branches"]
        if "group_keys" in clauses:
            keys = clauses["group_keys"]
            self.raw["group_expressions"], self.raw["group_sets"] = keys, [list(range(len(keys)))] if keys else []
            self.raw["aggregate_handling"] = "STANDARD_HANDLING"
        if "distinct" in clauses:
            self._set_modifier("distinct", {} if clauses["distinct"] else None)
        if "order" in clauses:
            self._set_modifier("order", order_clause(clauses["order"]) if clauses["order"] else None)
        if "limit" in clauses or "offset" in clauses:
            window = self._modifier("limit") | {key: clauses.get(key) for key in ("limit", "offset") if key in clauses}
            self._set_modifier("limit", window if window.get("limit") or window.get("offset") else None)

    def _set_modifier(self, name: str, clause: Raw | None) -> None:
        """Replace, add or remove a modifier."""
        modifiers = [other for other in self.raw.get("modifiers", ()) if other["type"] != _MODIFIER_TAGS[name]]
        modifiers += [] if clause is None else [clause | {"type": _MODIFIER_TAGS[name]}]
        self.raw["modifiers"] = sorted(modifiers, key=lambda other: MODIFIER_RANKS[other["type"]])


class PivotColumn(NamedTuple):
    """One `keys IN (entries)` of a PIVOT."""

    keys: list[Expression]
    entries: list[Expression | list[str]]
    """Each is an expression, or bare words, which stand for text."""


class TableRef(Node):
    """What FROM reads. A property that does not apply to its `kind` is empty or false."""

    __slots__ = ()

    @property
    def kind(self) -> TableKind:
        if self.raw["type"] == "SHOW_REF" and "query" in self.raw:
            return _SHOW_KINDS.get(self.raw["show_type"], "other")
        return _TABLE_KINDS.get(self.raw["type"], "other")

    @property
    def alias(self) -> str:
        return str(self.raw.get("alias", ""))

    @property
    def column_aliases(self) -> list[str]:
        """The `a, b` of `AS t(a, b)`."""
        return list(self.raw.get("column_name_alias", ()))

    @property
    def is_sampled(self) -> bool:
        return "sample" in self.raw

    @property
    def path(self) -> list[str]:
        """A table's name, after those that qualify it."""
        return self.raw["qualified_name"]["path"] if self.kind == "table" else []

    @property
    def name(self) -> str:
        """A table's name."""
        return str(self.raw["table_name"]) if self.kind == "table" else ""

    def redirect(self, name: str) -> None:
        """Read another table, under the name that the query uses for this one."""
        self.raw.update(alias=self.alias or self.name, table_name=name, qualified_name={"path": [name]})

    def read_through(self, around: Callable[[TableRef], QueryNode]) -> None:
        """Turn into a subquery of the same name, in place. `around` makes its query from what this was."""
        inner = TableRef(self.raw)
        self.raw = {"type": "SUBQUERY", "alias": inner.alias or inner.name, "subquery": {"node": around(inner)}}

    @property
    def query(self) -> QueryNode | None:
        """The query of a subquery, DESCRIBE or SUMMARIZE."""
        return self.raw["subquery"]["node"] if self.kind == "subquery" else self.raw.get("query")

    @property
    def function(self) -> Expression | None:
        """The call of a table function."""
        return self.raw["function"] if self.kind == "function" else None

    @property
    def rows(self) -> list[list[Expression]]:
        """The rows of VALUES."""
        return self.raw["values"] if self.kind == "values" else []

    @property
    def expressions(self) -> list[Expression]:
        """Its own outermost expressions: a join's condition, a function, values, or a pivot's aggregates and keys."""
        return [child for child in self.children if isinstance(child, Expression)]

    @property
    def inputs(self) -> list[TableRef]:
        """The two sides of a join, or what a pivot reads."""
        if self.kind == "join":
            return [self.raw["left"], self.raw["right"]]
        return [self.raw["source"]] if self.kind == "pivot" else []

    # Joins

    @property
    def join_type(self) -> JoinType | None:
        """A cross join, and a comma, is `inner`."""
        return _JOIN_TYPES.get(self.raw["join_type"], "other") if self.kind == "join" else None

    @property
    def is_natural(self) -> bool:
        return self.raw.get("ref_type") == "NATURAL"

    @property
    def pairs_by_order(self) -> bool:
        """Whether it is an ASOF or POSITIONAL join, which gives each left row one partner at most."""
        return self.raw.get("ref_type") in ("ASOF", "POSITIONAL")

    @property
    def condition(self) -> Expression | None:
        return self.raw.get("condition")

    @property
    def using(self) -> list[str]:
        return list(self.raw.get("using_columns", ()))

    # Pivots

    @property
    def is_unpivot(self) -> bool:
        return "unpivot_names" in self.raw

    @property
    def unpivot_values(self) -> list[str]:
        """The names that an UNPIVOT gives its columns of values."""
        return list(self.raw.get("unpivot_names", ()))

    @property
    def aggregates(self) -> list[Expression]:
        """What follows a PIVOT's USING."""
        return list(self.raw.get("aggregates", ()))

    @property
    def pivot_groups(self) -> list[str]:
        """The columns after a PIVOT's GROUP BY."""
        return list(self.raw.get("groups", ()))

    @property
    def pivot_columns(self) -> list[PivotColumn]:
        return [
            PivotColumn(column.get("pivot_expressions", []), list(map(_pivot_entry, column.get("entries", ()))))
            for column in self.raw.get("pivots", ())
        ]


def subquery_of(expression: Expression) -> QueryNode:
    """Return the query of an expression whose kind is `subquery`."""
    query: QueryNode = expression.raw["subquery"]["node"]
    return query


def _pivot_entry(entry: Raw) -> Expression | list[str]:
    return [str(word.get("value", "")) for word in entry.get("values", ())] or entry["star_expr"]
