"""Parse trees to and from the JSON in which DuckDB takes and gives them."""

import json
import secrets
from typing import Any

from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.nodes import Node

DEEPEST = 150
"""DuckDB reads JSON only 256 levels deep, which a sum of 90 columns exceeds."""


def load(text: str) -> Node:
    parsed: Node = json.loads(text, object_hook=Node)
    return parsed


def dump(query: Node) -> str:
    return json.dumps({"statements": [{"node": query}]}, check_circular=False)


def split(saved: str) -> tuple[str, dict[str, str]]:
    """A saved query with made-up names in place of its deepest calls, and a query that selects each of those."""
    parts: dict[str, str] = {}

    def cut(value: Any, depth: int) -> Any:
        if isinstance(value, list):
            return [cut(item, depth + 1) for item in value]
        if not isinstance(value, Node):
            return value
        if depth > DEEPEST and value.get("class") in ("FUNCTION", "CASE") and not value.get("alias"):
            name = f"part_{secrets.token_hex(16)}"
            parts[name] = dump(build.select([value]))
            return build.column(name)
        return Node({key: cut(item, depth + 1) for key, item in value.items()})

    return json.dumps(cut(load(saved), 0)), parts
