"""One query's connection: the only way by which SQL reaches DuckDB."""

import json
import time
from typing import Any

import duckdb

from tablehit.worker.engine.guard import check_tree, sole_query
from tablehit.worker.engine.relations import Relation, Relations
from tablehit.worker.engine.tree import Node, fold

Row = tuple[Any, ...]

SLACK = 0.1
"""Seconds by which a statement may outlast the deadline, which spares quick queries from setting it each time."""
LEAST_PATIENCE = 2.0


class Session:
    """Holds the tables that its query names as temp objects, which go when the connection is closed."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, relations: Relations, timeout: float) -> None:
        self._connection = connection
        self.relations = relations
        self._started = time.monotonic()
        self._deadline = self._started + timeout
        self._allowance = timeout
        self._twins: dict[str, Relation] = {}
        self.tables: list[Relation] = []
        self._registered: set[str] = set()

    def parse(self, sql: str) -> Node:
        """DuckDB's own reading of some text."""
        return _load(self._one("SELECT json_serialize_sql(?, skip_default := true)", sql)[0])

    def spell(self, queries: list[str]) -> list[str]:
        """The SQL of queries that were saved with `dump`."""
        return list(self._one("SELECT " + ", ".join(["json_deserialize_sql(?)"] * len(queries)), *queries))

    def twin(self, relation: Relation, name: str) -> str:
        """Offers a relation with one more column, `name`, that holds each row's place. Gives its table name."""
        table = f"{name}:{self.relations.listed.index(relation.entries[0].name)}:{relation.kind}"
        self._twins[table] = relation
        return table

    def check(self, query: Node) -> dict[str, Relation]:
        """Guards a tree. Gives its tables, under the names that it uses."""
        tables = check_tree(query, lambda name: self._twins.get(name) or self.relations.find(name), self.relations.listed)
        self.tables = list(dict.fromkeys([*self.tables, *tables.values()]))
        return tables

    def compile(self, query: Node) -> str:
        """A tree as SQL that is ready to run. It is parsed and checked again, so what runs is what was checked."""
        sql, parsed = self._one(
            "SELECT json_deserialize_sql($1), json_serialize_sql(json_deserialize_sql($1), skip_default := true)",
            dump(query),
        )
        self.register(sole_query(_load(parsed), sql))
        return str(sql)

    def register(self, query: Node) -> None:
        for name, relation in self.check(query).items():
            if fold(name) not in self._registered:
                place = name.rsplit(":", 2)[0] if name in self._twins else None
                self._connection.register(name, relation.arrow(place))
                self._registered.add(fold(name))

    def bind(self, sql: str) -> tuple[list[str], list[str]]:
        """The names and types of a query's columns, without running it."""
        relation = self._connection.sql(sql)
        return relation.columns, [str(kind) for kind in relation.types]

    def execute(self, sql: str) -> duckdb.DuckDBPyConnection:
        self._allow(self.time_left())
        return self._connection.execute(sql)

    def batches(self, sql: str, rows: int) -> Any:
        self._allow(self.time_left())
        return self._connection.sql(sql).to_arrow_reader(rows)

    def attempt(self, query: Node) -> list[Row] | None:
        """The rows of a side query, or `None`: evidence that fails or is slow must not cost the answer."""
        try:
            patience = max(LEAST_PATIENCE, 3 * (time.monotonic() - self._started))
            sql = self.compile(query)
            self._allow(min(patience, self.time_left()))
            return self._connection.execute(sql).fetchall()
        except duckdb.Error:
            return None

    def time_left(self) -> float:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise duckdb.InterruptException("The deadline has passed.")
        return left

    def _allow(self, seconds: float) -> None:
        if abs(seconds - self._allowance) > SLACK:
            self._connection.execute(f"SET max_execution_time = {milliseconds(seconds)}")
            self._allowance = seconds

    def _one(self, sql: str, *parameters: str) -> Row:
        return self._connection.execute(sql, parameters).fetchall()[0]


def milliseconds(seconds: float) -> int:
    """At least 1, since 0 means no limit."""
    return max(1, round(min(seconds, 1e6) * 1000))


def dump(query: Node) -> str:
    return json.dumps({"statements": [{"node": query}]}, check_circular=False)


def _load(text: str) -> Node:
    parsed: Node = json.loads(text, object_hook=Node)
    return parsed
