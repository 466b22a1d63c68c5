"""Lets through one read-only query over the listed tables, judged on DuckDB's own parse tree.

Statements, table references and table functions are allowed by kind, so anything new is refused.
"""

from collections.abc import Callable
from typing import NoReturn

from tablehit.errors import TablehitError
from tablehit.worker.engine.error_hints import list_names, with_hint
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.tree import Expression, Node, QueryNode, TableRef, fold, quote
from tablehit.worker.engine.tree.functions import GENERATORS, looks_outside
from tablehit.worker.engine.tree.serialize import Parsed

ONLY_SELECT = "Only one read-only SELECT can run."


def refuse(message: str) -> NoReturn:
    """Raise `sql_refused` with this message."""
    raise TablehitError("sql_refused", message)


def sole_query(parsed: Parsed, sql: str) -> QueryNode:
    """Return the one query in DuckDB's reading of some text. Raises if it holds anything else."""
    if parsed.is_other_statement:
        refuse(with_hint(ONLY_SELECT, sql))
    if parsed.error:
        raise TablehitError("sql_error", with_hint(f"The SQL does not parse: {parsed.error}.", sql))
    if (count := len(parsed.queries)) != 1:
        refuse(f"{ONLY_SELECT} This text has {count} statements; combine queries with UNION ALL or WITH.")
    return parsed.queries[0]


def check_tree(query: QueryNode, find: Callable[[str], Relation | None], listed: list[str]) -> dict[str, Relation]:
    """Refuse a tree that could do more than read its tables. Returns those, under the names that it uses.

    `find` looks a table up by name, and `listed` are the names to offer when there is none.
    """
    tables: dict[str, Relation] = {}

    def visit(node: Node, ctes: frozenset[str]) -> None:
        if isinstance(node, QueryNode):
            visit_query(node, ctes)
            return
        if isinstance(node, Expression):
            _check_expression(node)
        elif isinstance(node, TableRef):
            _check_table_kind(node)
            admit(node.path, ctes)
        for child in node.children:
            visit(child, ctes)

    def visit_query(node: QueryNode, ctes: frozenset[str]) -> None:
        if node.kind == "other":  # a WITH clause can hold DELETE, INSERT or COPY
            refuse(f"{ONLY_SELECT} This one holds {node.keyword}.")
        for cte in node.ctes:
            visit(cte, ctes)  # a CTE sees those before it, and not itself
            ctes |= {fold(cte.name)}
        step = node.branches[1] if node.kind == "recursive_cte" else None
        for child in node.body:
            visit(child, ctes | {fold(node.recursive_name)} if child is step else ctes)

    def admit(path: list[str], ctes: frozenset[str]) -> None:
        if not path or (len(path) == 1 and fold(path[0]) in ctes):
            return
        relation = find(path[0]) if len(path) == 1 else None
        if relation is None:
            known = list_names(listed)
            refuse(f"There is no table {quote('.'.join(path))}. Only these tables can be read: {known}.")
        tables[path[0]] = relation

    visit(query, frozenset())
    return tables


def _check_table_kind(table: TableRef) -> None:
    if table.kind == "other":
        refuse(f"{ONLY_SELECT} To see a table's columns, write DESCRIBE and its name.")
    if table.function and (name := table.function.function) not in GENERATORS:
        allowed = ", ".join(sorted(GENERATORS))
        refuse(f"The table function {name}() is not allowed. FROM takes the given tables by name, and {allowed}.")


def _check_expression(node: Expression) -> None:
    if node.function and looks_outside(node.function):
        refuse(f"The function {node.function}() is not allowed, since it reaches outside the tables.")
    if node.kind == "parameter":
        refuse("The query has a parameter. Write its value in the SQL.")
