"""Converts parse trees to and from the JSON in which DuckDB gives and takes them."""

import json
import secrets
from operator import attrgetter
from typing import Any, NamedTuple

from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.expressions import Expression
from tablehit.worker.engine.tree.nodes import Node, Raw
from tablehit.worker.engine.tree.queries import MODIFIER_RANKS, QueryNode, TableRef

DEEPEST = 150
"""DuckDB reads JSON only 256 levels deep, which a sum of 90 columns exceeds."""

_encode = json.JSONEncoder(check_circular=False, default=attrgetter("raw")).encode


class Parsed(NamedTuple):
    """DuckDB's reading of some text."""

    queries: list[QueryNode]
    error: str = ""
    """Why it could not be read."""
    is_other_statement: bool = False
    """Whether the error is that it holds a statement other than SELECT."""


def load(text: str) -> Parsed:
    """Read what `json_serialize_sql` gave."""
    reply = json.loads(text, object_hook=_as_node)
    if reply["error"]:
        message = reply["error_message"]
        return Parsed([], message, reply["error_type"] == "not implemented" and "SELECT" in message)
    return Parsed([statement["node"] for statement in reply.get("statements", ())])


def dump(query: QueryNode) -> str:
    """Return a query as JSON for `json_deserialize_sql`."""
    return _encode({"statements": [{"node": query}]})


def split(dumped: str) -> tuple[str, dict[str, str]]:
    """Cut a dumped query that is too deep for DuckDB into shallower ones.

    Returns the query with made-up column names in place of its deepest calls, and for each name a dumped query that
    selects that call.
    """
    parts: dict[str, str] = {}

    def cut(value: Any, depth: int) -> Any:
        if isinstance(value, list):
            return [cut(item, depth + 1) for item in value]
        if not isinstance(value, dict):
            return value
        if depth > DEEPEST and value.get("class") in ("FUNCTION", "CASE") and not value.get("alias"):
            name = f"part_{secrets.token_hex(16)}"
            parts[name] = dump(build.select([Expression(value)]))
            return build.column(name)
        return {key: cut(item, depth + 1) for key, item in value.items()}

    return _encode(cut(json.loads(dumped), 0)), parts


def _as_node(raw: Raw) -> Node | Raw:
    """Wrap a JSON object in its node class, if it has one.

    An object with a tag that is not known here becomes a table reference of kind `other`, which the guard refuses.
    """
    tag = raw.get("type")
    if not isinstance(tag, str):
        return raw
    if "class" in raw:
        return Expression(raw)
    if tag.endswith("_NODE"):
        return _as_query(raw)
    return raw if tag.endswith(("_MODIFIER", "_TYPE_INFO")) or "null_order" in raw else TableRef(raw)


def _as_query(raw: Raw) -> QueryNode:
    """Wrap a query, giving `(... LIMIT 3) ORDER BY a` the subquery that its text has.

    DuckDB stacks both sets of clauses on one node, which it cannot then write as valid SQL.
    """
    modifiers = raw.get("modifiers", ())
    for at in range(len(modifiers) - 1, 0, -1):
        if MODIFIER_RANKS[modifiers[at]["type"]] <= MODIFIER_RANKS[modifiers[at - 1]["type"]]:
            inner = _as_query(raw | {"modifiers": modifiers[:at], "cte_map": {}})
            outer = build.select([build.star()], inner)
            return QueryNode(outer.raw | {"modifiers": modifiers[at:], "cte_map": raw["cte_map"]})
    return QueryNode(raw)
