"""DuckDB's parse tree, as `json_serialize_sql` gives it with defaults left out: reading it and building more."""

from __future__ import annotations

import string
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tablehit.worker.engine.binding.scopes import Block, Field

_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_NO_OPERANDS = frozenset({"subquery", "type_expr", "qualified_name", "literal", "column_names"})


class Node(dict[str, Any]):
    """An object of the tree. Rewrites change it in place, so that every query which shares it follows."""

    field: Field | None = None
    """What a column reference stands for, where that is known."""
    block: Block | None = None
    """The query of a subquery expression."""

    def bare(self) -> Node:
        """A shallow copy without the alias."""
        copy = Node(self)
        copy.pop("alias", None)
        vars(copy).update(vars(self))
        return copy

    def become(self, other: Node) -> None:
        alias = self.get("alias")
        self.clear()
        self.update(other, **({"alias": alias} if alias else {}))
        self.field, self.block = other.field, other.block

    def wrap(self, build: Callable[[Node], Node]) -> None:
        self.become(build(self.bare()))


def fold(name: str) -> str:
    """A name as DuckDB compares it: only ASCII letters lose their case."""
    return name.lower() if name.isascii() else name.translate(_LOWER)


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def expressions(value: Any) -> Iterator[Node]:
    """The outermost expressions in any part of the tree."""
    if isinstance(value, list):
        for item in value:
            yield from expressions(item)
    elif isinstance(value, Node):
        if "class" in value:
            yield value
        else:
            yield from operands(value)


def order_keys(call: Node) -> list[Node]:
    """What an aggregate sorts by, which under WITHIN GROUP is also its value."""
    return [key["expression"] for key in call.get("order_bys", {}).get("orders", ())]


def operands(node: Node) -> Iterator[Node]:
    """The expressions directly under a node. A subquery's belong to its own block."""
    for key, value in node.items():
        if isinstance(value, (list, Node)) and key not in _NO_OPERANDS:
            yield from expressions(value)


def walk(node: Node) -> Iterator[Node]:
    """An expression and all those inside it."""
    yield node
    for operand in operands(node):
        yield from walk(operand)


def function_name(node: Node) -> str:
    """The name of a function, operator or window call; empty for any other node."""
    return fold(node.get("function_name", ""))


def arguments(call: Node) -> list[Node]:
    return [argument["expression"] for argument in call.get("arguments", ())]


def literal(node: Node, *kinds: str) -> str | None:
    """The text of a constant of one of these kinds."""
    value = node.get("literal")
    return value.get("text", "") if value and value["kind"] in kinds else None


def whole_number(node: Node) -> int | None:
    text = literal(node, "INTEGER")
    return None if text is None else int(text)


def modifier(query: Node, kind: str) -> Node | None:
    """A query's `ORDER`, `LIMIT` or `DISTINCT` clause."""
    return next((found for found in query.get("modifiers", ()) if found["type"] == f"{kind}_MODIFIER"), None)


def fingerprint(value: Any) -> Any:
    """Equal for expressions that mean the same, wherever they stand and however their columns are qualified."""
    if isinstance(value, list):
        return tuple(map(fingerprint, value))
    if not isinstance(value, Node):
        return value
    kept = ((key, item) for key, item in value.items() if not key.startswith(("query_location", "alias")))
    return value.field or value.block or tuple((key, fingerprint(item)) for key, item in kept)
