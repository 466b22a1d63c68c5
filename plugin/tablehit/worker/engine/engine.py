"""The engine's entry points: run a query, export it, or find the texts that it needs a model to judge."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import duckdb

from tablehit.common.protocol.query import ExportFormat, UnlabelledTexts, may_judge_text
from tablehit.common.text import encodable
from tablehit.errors import TablehitError
from tablehit.worker.catalog import Catalog
from tablehit.worker.engine.attempt import AttemptOptions
from tablehit.worker.engine.database import open_database
from tablehit.worker.engine.dates.dialects import translate_dialects
from tablehit.worker.engine.errors import out_of_memory, translate
from tablehit.worker.engine.evidence.rows_behind import RowsBehind, find_rows_behind
from tablehit.worker.engine.free_text.calls import with_look_ups
from tablehit.worker.engine.free_text.find import find_unlabelled
from tablehit.worker.engine.free_text.report import with_judging
from tablehit.worker.engine.guard.duckdb_tree import refuse
from tablehit.worker.engine.guard.sqlglot_check import sqlglot_accepts
from tablehit.worker.engine.query import Query, QueryOutcome
from tablehit.worker.engine.relations import RelationCache
from tablehit.worker.engine.retries import Target, run_with_retries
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

    def run(self, catalog: Catalog, query: Query) -> QueryOutcome:
        """Run a query over a catalog's tables, and return one page of its result."""
        with self._session(catalog, query) as session:
            return _answer(session, query)

    def export(self, catalog: Catalog, query: Query, path: str, format: ExportFormat) -> QueryOutcome:
        """Write the whole result to a file, and return the page that `run` would."""
        with self._session(catalog, query) as session:
            return _answer(session, query, (path, format))

    def find_texts(self, catalog: Catalog, query: Query, most: int) -> list[UnlabelledTexts]:
        """Return texts that the query needs labels for, and lacks. More may follow once these have theirs."""
        with self._session(catalog, query) as session:
            sql, criteria = with_look_ups(_guarded(session, query.sql)[1], query.labels, session)
            return find_unlabelled(sql, criteria, query, session, most)

    def rows_behind(self, catalog: Catalog, query: Query) -> RowsBehind:
        """Return all the rows that pass a query's filters. Those that a model would have to judge cannot be told."""
        with self._session(catalog, query) as session:
            sql, tree = _guarded(session, query.sql)
            return RowsBehind({}, set()) if may_judge_text(sql) else find_rows_behind(tree, session, query.as_of)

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


def _answer(session: Session, query: Query, target: Target | None = None) -> QueryOutcome:
    sql, tree = _guarded(session, query.sql)
    if not may_judge_text(sql):
        return run_with_retries(tree, sql, query, session, AttemptOptions(), target)
    sql, criteria = with_look_ups(tree, query.labels, session)
    if find_unlabelled(sql, criteria, query, session, sys.maxsize):
        refuse("ai_filter and ai_classify need a model to judge the texts, and cannot be used here.")
    outcome = run_with_retries(session.parse(sql), sql, query, session, AttemptOptions(), target)
    return replace(outcome, result=with_judging(outcome.result, query.labels))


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
