"""Lets through one read-only query over the listed tables, judged on DuckDB's own parse tree.

Statements, table sources and table functions are allowed by kind, so anything new is refused.
"""

from collections.abc import Callable
from typing import Any, NoReturn

from tablehit.errors import TablehitError
from tablehit.worker.engine.error_hints import listing, with_remedy
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.tree.functions import GENERATORS, looks_outside
from tablehit.worker.engine.tree.nodes import Node, fold, function_name, quote

ONLY_SELECT = "Only one read-only SELECT can run."

_QUERIES = ("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE")
_SOURCES = frozenset({"BASE_TABLE", "SUBQUERY", "JOIN", "TABLE_FUNCTION", "EXPRESSION_LIST", "EMPTY", "PIVOT"})
_SOURCE_KEYS = {"SELECT_NODE": ("from_table",), "JOIN": ("left", "right"), "PIVOT": ("source",)}
_LEAVES = ("COLUMN_REF", "VALUE_CONSTANT")


def refuse(message: str) -> NoReturn:
    raise TablehitError("sql_refused", message)


def sole_query(parsed: Node, sql: str) -> Node:
    """The one query in DuckDB's reading of some text."""
    if parsed.get("error"):
        if parsed.get("error_type") == "not implemented" and "SELECT" in parsed["error_message"]:
            refuse(with_remedy(ONLY_SELECT, sql))
        raise TablehitError("sql_error", with_remedy(f"The SQL does not parse: {parsed['error_message']}.", sql))
    statements = parsed.get("statements", [])
    if len(statements) != 1:
        refuse(f"{ONLY_SELECT} This text has {len(statements)} statements; combine queries with UNION ALL or WITH.")
    query: Node = statements[0]["node"]
    return query


def check_tree(query: Node, find: Callable[[str], Relation | None], listed: list[str]) -> dict[str, Relation]:
    """Refuses a tree that could do more than read its tables. Gives those, under the names that it uses."""
    tables: dict[str, Relation] = {}

    def visit(value: Any, ctes: frozenset[str]) -> None:
        children = value
        if isinstance(value, dict):
            kind = value.get("type")
            for check in _CHECKS if isinstance(kind, str) else ():
                check(value)
            if kind == "BASE_TABLE":
                admit(value, ctes)
            if kind in _QUERIES:
                for cte in value.get("cte_map", {}).get("map", ()):
                    visit(cte["value"], ctes)  # a CTE sees those before it, and not itself
                    ctes |= {fold(cte["key"])}
                value = {key: child for key, child in value.items() if key != "cte_map"}
            if kind == "RECURSIVE_CTE_NODE":
                visit(value.pop("right"), ctes | {fold(value["cte_name"])})
            children = () if kind in _LEAVES else value.values()
        for child in children:
            if isinstance(child, (list, dict)):
                visit(child, ctes)

    def admit(source: Any, ctes: frozenset[str]) -> None:
        path = source["qualified_name"]["path"]
        if len(path) == 1 and fold(path[0]) in ctes:
            return
        relation = find(path[0]) if len(path) == 1 else None
        if relation is None:
            known = listing([quote(name) for name in listed])
            refuse(f"There is no table {quote('.'.join(path))}. Only these tables can be read: {known}.")
        tables[path[0]] = relation

    visit(query, frozenset())
    return tables


def _only_queries(node: Any) -> None:
    """A WITH clause can hold DELETE, INSERT or COPY."""
    kind = node["type"]
    if kind.endswith("_NODE") and kind not in _QUERIES:
        refuse(f"{ONLY_SELECT} This one holds {kind.partition('_')[0]}.")


def _only_plain_sources(node: Any) -> None:
    for key in _SOURCE_KEYS.get(node["type"], ()):
        source = node[key]
        describes = source.get("show_type") in ("DESCRIBE", "SUMMARY") and source.get("query")
        if source["type"] not in _SOURCES and not describes:
            refuse(f"{ONLY_SELECT} To see a table's columns, write DESCRIBE and its name.")


def _only_generators(node: Any) -> None:
    if node.get("type") == "TABLE_FUNCTION" and (name := function_name(node["function"])) not in GENERATORS:
        allowed = listing(sorted(GENERATORS))
        refuse(f"The table function {name}() is not allowed. FROM takes the given tables by name, and {allowed}.")


def _only_pure_functions(node: Any) -> None:
    if "function_name" in node and looks_outside(name := function_name(node)):
        refuse(f"The function {name}() is not allowed, since it reaches outside the tables.")


def _no_parameters(node: Any) -> None:
    if node.get("class") == "PARAMETER":
        refuse("The query has a parameter. Write its value in the SQL.")


_CHECKS = (_only_queries, _only_plain_sources, _only_generators, _only_pure_functions, _no_parameters)
