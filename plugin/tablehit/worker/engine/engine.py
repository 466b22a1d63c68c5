"""Runs a query: guards it, then makes attempts at it, each with less ambition than the last."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from tablehit.common.protocol.query import ExportFormat
from tablehit.common.text import encodable
from tablehit.errors import TablehitError
from tablehit.worker.catalog import Catalog
from tablehit.worker.engine.attempt import Attempt, AttemptOptions
from tablehit.worker.engine.database import open_database
from tablehit.worker.engine.dates.dialects import translate_dialects
from tablehit.worker.engine.errors import BEFORE_DATA, is_overflow, out_of_memory, translate
from tablehit.worker.engine.exact.rewriter import Precision
from tablehit.worker.engine.guard.duckdb_tree import refuse
from tablehit.worker.engine.guard.sqlglot_check import sqlglot_accepts
from tablehit.worker.engine.output.export import write_result
from tablehit.worker.engine.query import Outcome, Query
from tablehit.worker.engine.relations import RelationCache
from tablehit.worker.engine.session import Session, milliseconds
from tablehit.worker.engine.tree import QueryNode
from tablehit.worker.engine.tree.serialize import dump

RECURSION_LIMIT = 10_000
"""A sum of several hundred columns is a tree as deep, and each level takes a few frames."""


class Engine:
    """Runs queries in a locked DuckDB. Each worker process has one, and uses it for one job at a time."""

    def __init__(self, memory_bytes: int) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
        self._memory_bytes = memory_bytes
        self._relations = RelationCache()
        self._open()

    def run(self, catalog: Catalog, query: Query) -> Outcome:
        """Run a query over a catalog's tables, and return one page of its result."""
        with self._session(catalog, query) as session:
            return _answer(session, query)

    def export(self, catalog: Catalog, query: Query, path: str, format: ExportFormat) -> Outcome:
        """Write the whole result to a file, and return the page that `run` would."""
        with self._session(catalog, query) as session:
            return _answer(session, query, (path, format))

    def _open(self) -> None:
        self._database = open_database(self._memory_bytes)
        self._timeout: float | None = None

    @contextmanager
    def _session(self, catalog: Catalog, query: Query) -> Iterator[Session]:
        """Open a connection for one query, and translate the errors raised while it is in use."""
        if query.timeout != self._timeout:
            self._database.execute(f"SET GLOBAL max_execution_time = {milliseconds(query.timeout)}")
            self._timeout = query.timeout
        with self._database.cursor() as connection:
            session = Session(connection, self._relations.of(catalog), query.timeout)
            try:
                yield session
            except duckdb.Error as error:
                if isinstance(error, duckdb.FatalException | duckdb.InternalException):
                    self._open()  # DuckDB refuses all further work after these
                raise translate(error, query, session.tables) from error
            except MemoryError as error:
                raise out_of_memory() from error
            except RecursionError as error:
                raise TablehitError("sql_refused", "The query is nested too deeply. Split it with WITH.") from error


def _answer(session: Session, query: Query, target: tuple[str, ExportFormat] | None = None) -> Outcome:
    """Guard a query, and then make attempts at it until one succeeds or none is left."""
    sql, tree = _guarded(session, query.sql)
    options = AttemptOptions()
    while True:
        try:
            attempt = Attempt(tree, query, session, options)
            outcome, page = attempt.run()
            if target:
                write_result(session, session.compile(tree), page, attempt.exactness.padded, *target)
            return outcome
        except duckdb.Error as error:
            options = _next_options(options, error, session, sql)
            tree = session.parse(sql)  # the last attempt rewrote the old one


def _guarded(session: Session, sql: str) -> tuple[str, QueryNode]:
    """Return some SQL in DuckDB's dialect, and its tree, if both parsers read it as one read-only query."""
    if "\0" in sql or encodable(sql) != sql:
        refuse("The SQL holds a NUL or a character that is not valid Unicode.")
    sql, tree = translate_dialects(sql, session)
    session.check(tree)
    # sqlglot lacks some of DuckDB's shorthand, which DuckDB writes out when it turns the tree back into SQL.
    if not (sqlglot_accepts(sql) or sqlglot_accepts(session.to_sql(dump(tree)))):
        refuse("The query uses syntax that cannot be checked. Write it in plainer SQL.")
    return sql, tree


def _next_options(options: AttemptOptions, error: duckdb.Error, session: Session, sql: str) -> AttemptOptions:
    """Return what to try after an error. Raises it, in terms of the SQL as written, when nothing is left."""
    if is_overflow(error) and options.exact and options.precision < Precision.FLOAT:
        return options._replace(precision=Precision(options.precision + 1))
    if options.evidence and isinstance(error, duckdb.ConversionException) and not is_overflow(error):
        return options._replace(evidence=False)  # DuckDB runs a cast that evidence repeats on rows that do not need it
    if not isinstance(error, (*BEFORE_DATA, duckdb.NotImplementedException)) or not options.exact:
        raise error
    if options.precision == Precision.USUAL:
        session.register(session.parse(sql))
        session.bind(sql)
    return options._replace(evidence=False) if options.evidence else options._replace(exact=False)
