"""Makes attempts at a query, each with more digits or less ambition than the last, until one succeeds."""

import duckdb

from tablehit.common.protocol.query import ExportFormat
from tablehit.worker.engine.attempt import Attempt, AttemptOptions
from tablehit.worker.engine.errors import BEFORE_DATA, is_overflow
from tablehit.worker.engine.exact.rewriter import Precision
from tablehit.worker.engine.output.export import write_result
from tablehit.worker.engine.query import Query, QueryOutcome
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import QueryNode

Target = tuple[str, ExportFormat]
"""The path and format of a file to write the whole result to."""


def run_with_retries(
    tree: QueryNode, sql: str, query: Query, session: Session, options: AttemptOptions, target: Target | None = None
) -> QueryOutcome:
    """Run the tree of `sql`, which is the query in DuckDB's dialect, starting with these options."""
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
