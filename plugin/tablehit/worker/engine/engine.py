"""The engine's front door."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from tablehit.common.text import encodable
from tablehit.errors import TablehitError
from tablehit.worker.catalog import Catalog
from tablehit.worker.engine.attempt import Effort, Plan
from tablehit.worker.engine.database import open_database
from tablehit.worker.engine.errors import BEFORE_DATA, is_overflow, out_of_memory, translate
from tablehit.worker.engine.exact.rewriter import Room
from tablehit.worker.engine.guard.duckdb_tree import refuse, sole_query
from tablehit.worker.engine.guard.sqlglot_check import sqlglot_accepts
from tablehit.worker.engine.output.export import Format, write_result
from tablehit.worker.engine.query import Outcome, Query
from tablehit.worker.engine.relations import RelationCache
from tablehit.worker.engine.session import Session, milliseconds
from tablehit.worker.engine.tree.serialize import dump

RECURSION_LIMIT = 10_000
"""A sum of several hundred columns is a tree as deep, and each level takes a few frames."""


class Engine:
    """One for each worker process, used for one job at a time."""

    def __init__(self, memory_bytes: int) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
        self._memory_bytes = memory_bytes
        self._relations = RelationCache()
        self._open()

    def run(self, catalog: Catalog, query: Query) -> Outcome:
        with self._session(catalog, query) as session:
            return _answer(session, query)

    def export(self, catalog: Catalog, query: Query, path: str, format: Format) -> Outcome:
        """Writes the whole result to a file, and gives the page that `run` would."""
        with self._session(catalog, query) as session:
            return _answer(session, query, (path, format))

    def _open(self) -> None:
        self._database = open_database(self._memory_bytes)
        self._timeout: float | None = None

    @contextmanager
    def _session(self, catalog: Catalog, query: Query) -> Iterator[Session]:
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


def _answer(session: Session, query: Query, target: tuple[str, Format] | None = None) -> Outcome:
    if "\0" in query.sql or encodable(query.sql) != query.sql:
        refuse("The SQL holds a NUL or a character that is not valid Unicode.")
    effort: Effort | None = None
    while True:
        tree = sole_query(session.parse(query.sql), query.sql)
        tables = session.check(tree)
        if effort is None:
            # sqlglot lacks some of DuckDB's shorthand, which DuckDB's own spelling of the query writes out.
            if not (sqlglot_accepts(query.sql) or sqlglot_accepts(session.spell(dump(tree)))):
                refuse("The query uses syntax that cannot be checked. Write it in plainer SQL.")
            effort = Effort()
        try:
            plan = Plan(tree, tables, query, session, effort)
            outcome, page = plan.run()
            if target:
                write_result(session, session.compile(plan.tree), page, plan.padded, *target)
            return outcome
        except duckdb.Error as error:
            effort = _next_effort(effort, error, session, query)


def _next_effort(effort: Effort, error: duckdb.Error, session: Session, query: Query) -> Effort:
    """What to try after an error. Raises it, in terms of the SQL as written, when nothing is left."""
    if is_overflow(error) and effort.exact and effort.room < Room.FLOAT:
        return effort._replace(room=Room(effort.room + 1))
    if effort.evidence and isinstance(error, duckdb.ConversionException) and not is_overflow(error):
        return effort._replace(evidence=False)  # DuckDB runs a cast that evidence repeats on rows that do not need it
    if not isinstance(error, (*BEFORE_DATA, duckdb.NotImplementedException)) or not effort.exact:
        raise error
    if effort.room == Room.USUAL:
        session.register(sole_query(session.parse(query.sql), query.sql))
        session.bind(query.sql)
    return effort._replace(evidence=False) if effort.evidence else effort._replace(exact=False)
