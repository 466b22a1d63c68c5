"""The base class of the parse tree's nodes, and what can be done with a node of any kind."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Self

Raw = dict[str, Any]
"""One JSON object of DuckDB's tree. Keys that have their default value are left out."""


class Node:
    """An expression, a query or a table reference.

    Rewrites change a node in place, so that every query which shares it follows. Nodes compare by identity;
    `fingerprint` compares their meaning.
    """

    __slots__ = ("binding", "raw")

    def __init__(self, raw: Raw) -> None:
        self.raw = raw
        """For this package only."""
        self.binding: Hashable | None = None
        """What the binder found that the node refers to. It means nothing to this package."""

    @property
    def children(self) -> list[Node]:
        """The nodes of any kind directly under this one."""
        return nodes_in(self.raw.values())

    def descendants(self) -> Iterator[Node]:
        """Yield this node and every node under it, subqueries included."""
        waiting: list[Node] = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += node.children

    def deep_copy(self) -> Self:
        """Return a copy that shares nothing with this node, and has no bindings."""
        return type(self)(_deep_copy(self.raw))


def nodes_in(values: Iterable[Any]) -> list[Node]:
    """Return the outermost nodes among some JSON values."""
    found: list[Node] = []
    for value in values:
        if isinstance(value, Node):
            found.append(value)
        elif isinstance(value, list):
            found += nodes_in(value)
        elif isinstance(value, dict):
            found += nodes_in(value.values())
    return found


def fingerprint(value: Any) -> Hashable:
    """Return a key that is equal for nodes, or lists of them, that mean the same.

    Aliases, positions in the text and the way that a bound column is qualified make no difference.
    """
    if isinstance(value, Node):
        return value.binding or fingerprint(value.raw)
    if isinstance(value, dict):
        kept = (key for key in value if not key.startswith(("query_location", "alias")))
        return tuple((key, fingerprint(value[key])) for key in kept)
    plain: Hashable = tuple(map(fingerprint, value)) if isinstance(value, list) else value
    return plain


def _deep_copy(value: Any) -> Any:
    if isinstance(value, Node):
        return value.deep_copy()
    if isinstance(value, dict):
        return {key: _deep_copy(item) for key, item in value.items()}
    return [_deep_copy(item) for item in value] if isinstance(value, list) else value
