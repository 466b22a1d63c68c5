"""One query's connection: the only way by which SQL reaches DuckDB."""

import time
from collections.abc import Iterator
from typing import Any

import duckdb
import pyarrow as pa

from tablehit.worker.engine.guard.duckdb_tree import check_tree, sole_query
from tablehit.worker.engine.relations import Relation, Relations
from tablehit.worker.engine.tree.nodes import Node, fold
from tablehit.worker.engine.tree.serialize import dump, load, split

Row = tuple[Any, ...]

SLACK = 0.1
"""Seconds by which a statement may outlast the deadline, which spares quick queries from setting it each time."""
LEAST_PATIENCE = 2.0
"""Seconds that a side query may take, however quick the query itself was."""

_PARSE = "SELECT json_serialize_sql($1, skip_default := true)"
_SPELL = "SELECT json_deserialize_sql($1)"
_SPELL_AND_PARSE = f"{_SPELL}, json_serialize_sql(json_deserialize_sql($1), skip_default := true)"
_statements: dict[str, duckdb.Statement] = {}
"""Those three, parsed once."""


class Session:
    """Holds the tables that its query names as temp objects, which go when the connection is closed."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, relations: Relations, timeout: float) -> None:
        self._connection = connection
        self._relations = relations
        self._started = time.monotonic()
        self._deadline = self._started + timeout
        self._allowance = timeout
        self._twins: dict[str, Relation] = {}
        self._places: dict[str, str] = {}
        self.tables: list[Relation] = []
        self._registered: set[str] = set()

    def parse(self, sql: str) -> Node:
        """DuckDB's own reading of some text."""
        return load(self._one(_PARSE, sql)[0])

    def spell(self, saved: str) -> str:
        """The SQL of a query that was saved with `dump`."""
        try:
            return str(self._one(_SPELL, saved)[0])
        except duckdb.SerializationException:
            shallow, parts = split(saved)
            if not parts:
                raise
        sql = self.spell(shallow)
        for name, part in parts.items():
            sql = sql.replace(name, self.spell(part).removeprefix("SELECT "))
        return sql

    def twin(self, relation: Relation, place: str) -> str:
        """Offers a relation with one more column, `place`, that holds each row's place. Gives its table name."""
        name = f"{place}:{relation.name}"
        self._twins[name], self._places[name] = relation, place
        return name

    def check(self, query: Node) -> dict[str, Relation]:
        """Guards a tree. Gives its tables, under the names that it uses."""
        relations = self._relations
        tables = check_tree(query, lambda name: self._twins.get(name) or relations.find(name), relations.listed)
        self.tables = list(dict.fromkeys([*self.tables, *tables.values()]))
        return tables

    def compile(self, query: Node) -> str:
        """A tree as SQL that is ready to run. It is parsed and checked again, so what runs is what was checked."""
        saved = dump(query)
        try:  # one trip, where that is possible
            sql, text = self._one(_SPELL_AND_PARSE, saved)
            parsed = load(text)
        except duckdb.SerializationException:
            sql = self.spell(saved)
            parsed = self.parse(sql)
        self.register(sole_query(parsed, sql))
        return str(sql)

    def register(self, query: Node) -> None:
        for name, relation in self.check(query).items():
            if fold(name) not in self._registered:
                self._connection.register(name, relation.arrow(self._places.get(name)))
                self._registered.add(fold(name))

    def bind(self, sql: str) -> tuple[list[str], list[str]]:
        """The names and types of a query's columns, without running it."""
        relation = self._connection.sql(sql)
        return relation.columns, [str(kind) for kind in relation.types]

    def execute(self, sql: str) -> duckdb.DuckDBPyConnection:
        self._allow(self.time_left())
        return self._connection.execute(sql)

    def batches(self, sql: str, rows: int) -> Iterator[pa.RecordBatch]:
        """A result as Arrow. The first batch is empty, so that there is always one to give the schema."""
        self._allow(self.time_left())
        reader = self._connection.sql(sql).to_arrow_reader(rows)
        yield pa.RecordBatch.from_pylist([], reader.schema)
        try:
            yield from reader
        except (OSError, pa.ArrowException) as error:  # Arrow passes on DuckDB's errors as its own
            raise duckdb.Error(str(error)) from error

    def attempt(self, query: Node | str) -> list[Row] | None:
        """The rows of a side query, or `None`: evidence that fails or is slow must not cost the answer."""
        try:
            patience = max(LEAST_PATIENCE, 3 * (time.monotonic() - self._started))
            sql = self.compile(sole_query(self.parse(query), query) if isinstance(query, str) else query)
            self._allow(min(patience, self.time_left()))
            return self._connection.execute(sql).fetchall()
        except (duckdb.Error, MemoryError):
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

    def _one(self, sql: str, parameter: str) -> Row:
        if sql not in _statements:
            [_statements[sql]] = self._connection.extract_statements(sql)
        return self._connection.execute(_statements[sql], [parameter]).fetchall()[0]


def milliseconds(seconds: float) -> int:
    """At least 1, since 0 means no limit."""
    return max(1, round(min(seconds, 1e6) * 1000))
