"""Translates DuckDB's errors into tablehit's."""

import re

import duckdb

from tablehit.errors import TablehitError
from tablehit.worker.engine.error_hints import find_hint, list_names
from tablehit.worker.engine.query import Query
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.tree import quote

BEFORE_DATA = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)
"""Errors raised before any row is read, which therefore quote no cell."""
LONGEST_MESSAGE = 600

_NOISE = re.compile(r"\n\s*(LINE \d+:|Candidate (functions|bindings):|Use \"?SET |Stack Trace:).*", re.DOTALL)
_OVERFLOW = re.compile(r"Out of Range Error: (Overflow|Needed scale)|DECIMAL\(38,|decimal_division", re.IGNORECASE)


def is_overflow(error: duckdb.Error) -> bool:
    """Return whether an error says that a number outgrew its type."""
    message = _message(error)
    return not isinstance(error, BEFORE_DATA) and "string" not in message and bool(_OVERFLOW.search(message))


def out_of_memory() -> TablehitError:
    """Return the error for a query that did not fit in memory."""
    return TablehitError("limit_exceeded", "The query ran out of memory. Filter or group before joining or sorting.")


def translate(error: duckdb.Error, query: Query, tables: list[Relation]) -> TablehitError:
    """Return the error to raise for one of DuckDB's, with a hint. `tables` are those that the query names."""
    if isinstance(error, duckdb.InterruptException) or "exceeded maximum execution time" in str(error):
        advice = "Check that every join has a condition, or raise query_timeout."
        return TablehitError("timeout", f"The query was stopped after {query.timeout:g} s. {advice}")
    if isinstance(error, duckdb.OutOfMemoryException) or re.search("bad_alloc|^Out of Memory", str(error)):
        return out_of_memory()
    message = _message(error)
    hint = find_hint(message, query.sql)
    if not isinstance(error, BEFORE_DATA):
        redacted = f"The query failed on a value ({type(error).__name__}).{hint}"
        return TablehitError("sql_error", message + hint, redacted)
    if re.search(r"column .* not found|does not have a column|Column .* does not exist", message):
        for table in tables:
            hint += f" {quote(table.name)} has {list_names([column.name for column in table.columns])}."
    return TablehitError("sql_error", message + hint)


def _message(error: duckdb.Error) -> str:
    text = " ".join(_NOISE.sub("", str(error)).split())[:LONGEST_MESSAGE]
    return text if text.endswith((".", "!", "?")) else f"{text}."
