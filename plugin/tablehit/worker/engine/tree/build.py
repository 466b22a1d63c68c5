"""New pieces of DuckDB's parse tree."""

from typing import Any

from tablehit.worker.engine.tree.nodes import Node


def _expression(family: str, kind: str, **parts: Any) -> Node:
    return Node({"class": family, "type": kind}, **parts)


def _callee(name: str, arguments: tuple[Node, ...]) -> dict[str, Any]:
    return {
        "function_name": name,
        "qualified_name": Node(path=[name]),
        "arguments": [Node(expression=argument) for argument in arguments],
        "schema": "",
        "catalog": "",
    }


def _unordered() -> Node:
    return Node(type="ORDER_MODIFIER")


def number(value: int | str) -> Node:
    kind = "INTEGER" if isinstance(value, int) else "NUMERIC"
    return _expression("CONSTANT", "VALUE_CONSTANT", literal=Node(kind=kind, text=str(value)))


def text(value: str) -> Node:
    return _expression("CONSTANT", "VALUE_CONSTANT", literal=Node(kind="STRING", text=value))


def null() -> Node:
    return _expression("CONSTANT", "VALUE_CONSTANT", literal=Node(kind="NULL_LITERAL"))


def column(*path: str) -> Node:
    return _expression("COLUMN_REF", "COLUMN_REF", column_names=[name for name in path if name])


def position(index: int) -> Node:
    """`#1`: a column of FROM by its place."""
    return _expression("POSITIONAL_REFERENCE", "POSITIONAL_REFERENCE", index=index)


def star(**parts: Any) -> Node:
    return _expression("STAR", "STAR", **parts)


def call(name: str, *arguments: Node, where: Node | None = None, distinct: bool = False) -> Node:
    """A function, an aggregate or an operator such as `*`."""
    parts = {"is_operator": not name[0].isalpha(), "filter": where, "distinct": distinct, "order_bys": _unordered()}
    return _expression("FUNCTION", "FUNCTION", **_callee(name, arguments), **parts)


def instead(original: Node, name: str, *arguments: Node) -> Node:
    """Another call with the original's DISTINCT, FILTER and OVER."""
    other = original.bare()
    other.update(_callee(name, arguments))
    return other


def over_all(name: str, *arguments: Node) -> Node:
    """`name(arguments) OVER ()`."""
    frame = {"start": "UNBOUNDED_PRECEDING", "end": "CURRENT_ROW_RANGE", "exclude_clause": "NO_OTHER"}
    return _expression("WINDOW", "WINDOW_AGGREGATE", **_callee(name, arguments), **frame)


def cast(child: Node, name: str, *sizes: int) -> Node:
    target = _expression(
        "TYPE", "TYPE", type_name=name, qualified_name=Node(path=[name]), children=[number(size) for size in sizes]
    )
    return _expression("CAST", "OPERATOR_CAST", child=child, type_expr=target)


def compare(left: Node, how: str, right: Node) -> Node:
    return _expression("COMPARISON", f"COMPARE_{how}", left=left, right=right)


def not_null(child: Node) -> Node:
    return _expression("OPERATOR", "OPERATOR_IS_NOT_NULL", children=[child])


def all_of(*conditions: Node | None) -> Node | None:
    return _conjunction("CONJUNCTION_AND", conditions)


def any_of(*conditions: Node | None) -> Node | None:
    return _conjunction("CONJUNCTION_OR", conditions)


def _conjunction(kind: str, conditions: tuple[Node | None, ...]) -> Node | None:
    """Flat, since DuckDB reads a tree only so deep."""
    given = [part for each in conditions if each for part in (each["children"] if each["type"] == kind else [each])]
    return _expression("CONJUNCTION", kind, children=given) if given[1:] else next(iter(given), None)


def case(branches: list[tuple[Node, Node]], otherwise: Node) -> Node:
    checks = [Node(when_expr=condition, then_expr=outcome) for condition, outcome in branches]
    return _expression("CASE", "CASE_EXPR", case_checks=checks, else_expr=otherwise) if checks else otherwise


def sort_key(expression: Node) -> Node:
    return Node(type="ORDER_DEFAULT", null_order="ORDER_DEFAULT", expression=expression)


def order_by(keys: list[Node]) -> Node:
    return Node(_unordered(), orders=keys)


def limit(rows: int, offset: int = 0) -> Node:
    return Node(type="LIMIT_MODIFIER", limit=number(rows), offset=number(offset) if offset else None)


def select(items: list[Node], query: Node | None = None) -> Node:
    """`SELECT items FROM (query)`."""
    source = Node(type="SUBQUERY", subquery=Node(node=query)) if query else Node(type="EMPTY")
    return Node(
        type="SELECT_NODE", select_list=items, from_table=source, cte_map=Node(), aggregate_handling="STANDARD_HANDLING"
    )
