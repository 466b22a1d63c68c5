"""Builders of new nodes."""

from typing import Any, Unpack

from tablehit.worker.engine.tree.expressions import COMPARISON_TAGS, Comparison, Expression, order_clause
from tablehit.worker.engine.tree.nodes import Raw
from tablehit.worker.engine.tree.queries import Clauses, QueryNode, TableRef


def _expression(family: str, tag: str, **parts: Any) -> Expression:
    return Expression({"class": family, "type": tag, **parts})


def _constant(**literal: str) -> Expression:
    return _expression("CONSTANT", "VALUE_CONSTANT", literal=literal)


def _callee(name: str, arguments: tuple[Expression, ...]) -> Raw:
    return {
        "function_name": name,
        "qualified_name": {"path": [name]},
        "arguments": [{"expression": argument} for argument in arguments],
        "schema": "",
    }


def number(value: int | str) -> Expression:
    """Return an integer constant, or a decimal one for text such as `"0.5"`."""
    return _constant(kind="INTEGER" if isinstance(value, int) else "NUMERIC", text=str(value))


def text(value: str) -> Expression:
    return _constant(kind="STRING", text=value)


def null() -> Expression:
    return _constant(kind="NULL_LITERAL")


def column(*path: str) -> Expression:
    """Return a reference to a column. Empty parts of the path are left out."""
    return _expression("COLUMN_REF", "COLUMN_REF", column_names=[name for name in path if name])


def position(index: int) -> Expression:
    """Return `#index`: a column of FROM by its position, from 1."""
    return _expression("POSITIONAL_REFERENCE", "POSITIONAL_REFERENCE", index=index)


def star() -> Expression:
    return _expression("STAR", "STAR")


def all_columns() -> Expression:
    """Return `COLUMNS(*)`, which as a sort key is `ORDER BY ALL`."""
    return _expression("STAR", "STAR", columns=True)


def call(name: str, *arguments: Expression, where: Expression | None = None, distinct: bool = False) -> Expression:
    """Return a call of a function, an aggregate or an operator such as `*`. `where` is an aggregate's FILTER."""
    parts = {"is_operator": not name[0].isalpha(), "filter": where, "distinct": distinct, "order_bys": order_clause([])}
    return _expression("FUNCTION", "FUNCTION", **_callee(name, arguments), **parts)


def struct(**members: Expression) -> Expression:
    """Return `struct_pack(name := value, ...)`."""
    packed = call("struct_pack")
    packed.raw["arguments"] = [{"name": name, "expression": value} for name, value in members.items()]
    return packed


def instead(original: Expression, name: str, *arguments: Expression) -> Expression:
    """Return a call of another function with the original's DISTINCT, FILTER, ORDER BY and OVER."""
    return Expression(original.copy().raw | _callee(name, arguments))


def unchained(chained: Expression) -> Expression:
    """Return `f(x, ...)` for `x.f(...)`."""
    plain = instead(chained, chained.function, column(*chained.receiver))
    plain.raw["arguments"] += chained.raw.get("arguments", ())
    return plain


def unordered(aggregate: Expression) -> Expression:
    """Return a copy of an aggregate without the ORDER BY among its arguments."""
    return Expression(aggregate.raw | {"order_bys": order_clause([])}) if aggregate.order_keys else aggregate.copy()


def restricted(aggregate: Expression, where: Expression | None, *, distinct: bool) -> Expression:
    """Return a copy of an aggregate or window call that takes only the rows which also meet a condition."""
    key = "filter_expr" if aggregate.kind == "window" else "filter"
    return Expression(aggregate.raw | {key: all_of(aggregate.filter, where), "distinct": distinct})


def over_all(name: str, *arguments: Expression) -> Expression:
    """Return `name(arguments) OVER ()`."""
    frame = {"start": "UNBOUNDED_PRECEDING", "end": "CURRENT_ROW_RANGE"}
    return _expression("WINDOW", "WINDOW_AGGREGATE", **_callee(name, arguments), **frame)


def cast(value: Expression, name: str, *sizes: int) -> Expression:
    """Return `CAST(value AS name(sizes))`."""
    parts = {"type_name": name, "qualified_name": {"path": [name]}, "children": [number(size) for size in sizes]}
    return _expression("CAST", "OPERATOR_CAST", child=value, type_expr=_expression("TYPE", "TYPE", **parts))


def recast(original: Expression, name: str, *sizes: int) -> Expression:
    """Return a copy of a CAST or TRY_CAST that gives another type."""
    return Expression(original.raw | {"type_expr": cast(original, name, *sizes).raw["type_expr"]})


def compare(left: Expression, how: Comparison, right: Expression) -> Expression:
    """Return a comparison of two values."""
    return _expression("COMPARISON", COMPARISON_TAGS[how], left=left, right=right)


def is_null(value: Expression) -> Expression:
    return _expression("OPERATOR", "OPERATOR_IS_NULL", children=[value])


def not_null(value: Expression) -> Expression:
    return _expression("OPERATOR", "OPERATOR_IS_NOT_NULL", children=[value])


def negate(condition: Expression) -> Expression:
    return _expression("OPERATOR", "OPERATOR_NOT", children=[condition])


def coalesce(*values: Expression) -> Expression:
    return _expression("OPERATOR", "OPERATOR_COALESCE", children=list(values))


def all_of(*conditions: Expression | None) -> Expression | None:
    """Return the AND of those conditions that are given, or `None` if none is."""
    return _conjunction("CONJUNCTION_AND", conditions)


def any_of(*conditions: Expression | None) -> Expression | None:
    """Return the OR of those conditions that are given, or `None` if none is."""
    return _conjunction("CONJUNCTION_OR", conditions)


def _conjunction(tag: str, conditions: tuple[Expression | None, ...]) -> Expression | None:
    """Join conditions in one flat node, since DuckDB reads a tree only so deep."""
    given = [part for each in conditions if each for part in (each.operands if each.raw["type"] == tag else [each])]
    return _expression("CONJUNCTION", tag, children=given) if given[1:] else next(iter(given), None)


def case(branches: list[tuple[Expression, Expression]], otherwise: Expression) -> Expression:
    """Return a CASE of (condition, outcome) pairs."""
    checks = [{"when_expr": condition, "then_expr": outcome} for condition, outcome in branches]
    return _expression("CASE", "CASE_EXPR", case_checks=checks, else_expr=otherwise) if checks else otherwise


def conditions(choice: Expression) -> list[Expression] | None:
    """Return the condition that picks each of the `alternatives` but the last, to be tried in order.

    `None` for anything but a CASE, IF or COALESCE.
    """
    if choice.kind == "coalesce":
        return [not_null(value) for value in choice.operands[:-1]]
    if choice.function == "if" and len(choice.arguments) == 3:
        return choice.arguments[:1]
    return choice.whens or None


def exists(query: QueryNode) -> Expression:
    """Return `EXISTS (query)`."""
    return _expression(
        "SUBQUERY", "SUBQUERY", subquery_type="EXISTS", subquery={"node": query}, comparison_type="INVALID"
    )


def subquery(query: QueryNode, alias: str = "") -> TableRef:
    """Return `(query) AS alias`, for a FROM clause."""
    return TableRef({"type": "SUBQUERY", "alias": alias, "subquery": {"node": query}})


def select(items: list[Expression], query: QueryNode | None = None, /, **clauses: Unpack[Clauses]) -> QueryNode:
    """Return `SELECT items FROM (query)`, with any further clauses."""
    table = subquery(query) if query else TableRef({"type": "EMPTY"})
    parts = {"select_list": items, "from_table": table, "cte_map": {}, "aggregate_handling": "STANDARD_HANDLING"}
    return QueryNode({"type": "SELECT_NODE", **parts}).with_clauses(**clauses)
