"""Checks with a second parser, sqlglot, that a text is one read-only query."""

import logging

import sqlglot
from sqlglot import exp

from tablehit.worker.engine.guard.duckdb_tree import ONLY_SELECT, refuse

_WRITES = (exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.Command, exp.Into, exp.Set, exp.Pragma, exp.Attach, exp.Use)

logging.getLogger("sqlglot").disabled = True  # its warnings quote the SQL


def sqlglot_accepts(sql: str) -> bool:
    """Return whether sqlglot can parse the text. Refuses one that it reads as anything but a single query."""
    try:
        parsed = sqlglot.parse(sql, read="duckdb")
    except Exception:  # its function builders raise whatever an unexpected argument leads to
        return False
    statements = [statement for statement in parsed if statement and not isinstance(statement, exp.Semicolon)]
    if len(statements) != 1 or statements[0].find(*_WRITES):
        refuse(ONLY_SELECT)
    return True
