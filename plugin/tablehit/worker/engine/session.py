"""One query's connection: the only way by which SQL reaches DuckDB."""

import time
from collections.abc import Iterator
from typing import Any

import duckdb
import pyarrow as pa

from tablehit.worker.engine.guard.duckdb_tree import check_tree, sole_query
from tablehit.worker.engine.relations import Relation, Relations
from tablehit.worker.engine.tree import QueryNode, fold
from tablehit.worker.engine.tree.serialize import Parsed, dump, load, split

Row = tuple[Any, ...]

SLACK = 0.1
"""Seconds by which a statement may outlast the deadline, which spares quick queries from setting it each time."""
LEAST_PATIENCE = 2.0
"""Seconds that a side query may take, however quick the query itself was."""

_PARSE = "SELECT json_serialize_sql($1, skip_default := true)"
_TO_SQL = "SELECT json_deserialize_sql($1)"
_TO_SQL_AND_PARSE = f"{_TO_SQL}, json_serialize_sql(json_deserialize_sql($1), skip_default := true)"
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
        self._with_row_ids: dict[str, Relation] = {}
        self._row_id_columns: dict[str, str] = {}
        self.tables: list[Relation] = []
        """The tables that its queries have named so far."""
        self._registered: set[str] = set()
        self.has_time_zone = False
        """Whether it runs in another time zone than UTC."""

    def parse(self, sql: str) -> QueryNode:
        """Return DuckDB's parse tree of some text. Raises unless it is one query."""
        return sole_query(self._parse(sql), sql)

    def to_sql(self, dumped: str) -> str:
        """Return the SQL of a query that `dump` gave as JSON."""
        try:
            return str(self._fetch_row(_TO_SQL, dumped)[0])
        except duckdb.SerializationException:
            shallow, parts = split(dumped)
            if not parts:
                raise
        sql = self.to_sql(shallow)
        for name, part in parts.items():
            sql = sql.replace(name, self.to_sql(part).removeprefix("SELECT "))
        return sql

    def with_row_ids(self, relation: Relation, column: str) -> str:
        """Offer a relation with one more column, which holds each row's id. Returns the table name to read it by."""
        name = f"{column}:{relation.name}"
        self._with_row_ids[name], self._row_id_columns[name] = relation, column
        return name

    def check(self, query: QueryNode) -> dict[str, Relation]:
        """Put a tree through the guard. Returns its tables, under the names that it uses."""
        relations = self._relations
        tables = check_tree(query, lambda name: self._with_row_ids.get(name) or relations.find(name), relations.listed)
        self.tables = list(dict.fromkeys([*self.tables, *tables.values()]))
        return tables

    def compile(self, query: QueryNode) -> str:
        """Return a tree as SQL that is ready to run. That text is parsed and checked, so what runs was checked."""
        dumped = dump(query)
        try:  # one trip, where that is possible
            sql, text = self._fetch_row(_TO_SQL_AND_PARSE, dumped)
            parsed = load(text)
        except duckdb.SerializationException:
            sql = self.to_sql(dumped)
            parsed = self._parse(sql)
        self.register(sole_query(parsed, sql))
        return str(sql)

    def register(self, query: QueryNode) -> None:
        """Check a tree, and make its tables known to the connection."""
        for name, relation in self.check(query).items():
            if fold(name) not in self._registered:
                self._connection.register(name, relation.arrow(self._row_id_columns.get(name)))
                self._registered.add(fold(name))

    def bind(self, sql: str) -> tuple[list[str], list[str]]:
        """Return the names and types of a query's columns, without running it."""
        relation = self._connection.sql(sql)
        return relation.columns, [str(kind) for kind in relation.types]

    def execute(self, sql: str) -> duckdb.DuckDBPyConnection:
        """Run compiled SQL within the deadline. Returns the cursor."""
        self._allow(self.time_left())
        return self._connection.execute(sql)

    def batches(self, sql: str, rows: int) -> Iterator[pa.RecordBatch]:
        """Yield a result as Arrow. The first batch is empty, so that there is always one to give the schema."""
        self._allow(self.time_left())
        reader = self._connection.sql(sql).to_arrow_reader(rows)
        yield pa.RecordBatch.from_pylist([], reader.schema)
        try:
            yield from reader
        except (OSError, pa.ArrowException) as error:  # Arrow passes on DuckDB's errors as its own
            raise duckdb.Error(str(error)) from error

    def side_query(self, query: QueryNode | str) -> list[Row] | None:
        """Return the rows of a query for evidence, or `None` if it fails or is slow, which must not cost the answer."""
        try:
            patience = max(LEAST_PATIENCE, 3 * (time.monotonic() - self._started))
            sql = self.compile(self.parse(query) if isinstance(query, str) else query)
            self._allow(min(patience, self.time_left()))
            return self._connection.execute(sql).fetchall()
        except (duckdb.Error, MemoryError):
            return None

    def define_look_up(self, name: str, texts: pa.Array, numbers: list[int]) -> None:
        """Define a function, for this connection alone, that gives each of some texts its number, and others null."""
        body = "NULL::INTEGER"
        if numbers:  # an enum is a hash table that a scalar expression can use
            self._connection.register(name, pa.table({"text": texts}))
            self._connection.execute(f"CREATE TEMP TYPE {name} AS ENUM (SELECT text FROM {name})")
            self._connection.unregister(name)
            body = f"('{numbers}'::INTEGER[])[enum_code(TRY_CAST(x::VARCHAR AS {name}))::INTEGER + 1]"
        self._connection.execute(f"CREATE TEMP MACRO {name}(x) AS {body}")

    def set_time_zone(self, zone: str) -> bool:
        """Set the time zone for this connection alone. Returns whether DuckDB knows it."""
        try:
            self._connection.execute("SET SESSION TimeZone = $1", [zone])
        except duckdb.NotImplementedException:
            return False
        self.has_time_zone = zone != "UTC"
        return True

    def time_left(self) -> float:
        """Return the seconds until the deadline. Raises once it has passed."""
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise duckdb.InterruptException("The deadline has passed.")
        return left

    def _allow(self, seconds: float) -> None:
        """Limit the next statement to about this long."""
        if abs(seconds - self._allowance) > SLACK:
            self._connection.execute(f"SET max_execution_time = {milliseconds(seconds)}")
            self._allowance = seconds

    def _parse(self, sql: str) -> Parsed:
        return load(self._fetch_row(_PARSE, sql)[0])

    def _fetch_row(self, sql: str, parameter: str) -> Row:
        if sql not in _statements:
            [_statements[sql]] = self._connection.extract_statements(sql)
        return self._connection.execute(_statements[sql], [parameter]).fetchall()[0]


def milliseconds(seconds: float) -> int:
    """Return a time limit in DuckDB's unit: at least 1, since 0 means no limit."""
    return max(1, round(min(seconds, 1e6) * 1000))
