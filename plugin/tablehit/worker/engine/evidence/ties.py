"""Finds a LIMIT that cuts between rows which tie: "the best seller" may be one of several."""

from typing import NamedTuple

from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.evidence.hidden_columns import Hidden
from tablehit.worker.engine.session import Row
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.nodes import Node, modifier, walk, whole_number


class Cutoff(NamedTuple):
    """A query's own limit. One more row is fetched, to compare its sort keys with the last one's."""

    rows: int
    keys: list[int]
    """Their positions among the result's columns, hidden ones included."""

    def with_one_more(self, query: Node) -> Node:
        longer = {"limit": build.number(self.rows + 1)}
        return Node(query, modifiers=[Node(m, **longer) if "limit" in m else m for m in query["modifiers"]])

    def splits_a_tie(self, rows: list[Row]) -> bool:
        return len(rows) > self.rows and all(rows[-2][key] == rows[-1][key] for key in self.keys)


def find_cutoff(root: Block, hidden: Hidden, page_size: int) -> Cutoff | None:
    order, limit = modifier(root.node, "ORDER"), modifier(root.node, "LIMIT")
    if not (order and limit and limit.get("limit") and root.complete) or limit.get("limit_type") == "PERCENTAGE":
        return None
    rows = whole_number(limit["limit"])
    if not (rows and 0 < rows < page_size):
        return None
    keys = [_position(key["expression"], root, hidden) for key in order["orders"]]
    return None if None in keys else Cutoff(rows, [key for key in keys if key is not None])


def _position(key: Node, root: Block, hidden: Hidden) -> int | None:
    if position := whole_number(key):
        return position - 1
    for index, output in enumerate(root.fields):
        if key.field and key.field in (output, output.passed):
            return index
    names = [part for part in walk(key) if part["class"] in ("COLUMN_REF", "STAR", "POSITIONAL_REFERENCE")]
    rider = hidden.ride(build.call("hash", key)) if all(name.field for name in names) else None
    return None if rider is None else len(root.fields) + rider
