"""What the examples in the engine's docstrings use. Each keyword is a column of a table `t`; "0.10" is a decimal."""

import re
from decimal import Decimal

import duckdb

from tablehit.worker.engine import Query
from worker.engine import made

__all__ = ["before_and_after", "print_rows"]


def _catalog(columns):
    def cell(value):
        return Decimal(value) if isinstance(value, str) and re.fullmatch(r"-?\d+\.\d+", value) else value

    return made.catalog(t={name: list(map(cell, values)) for name, values in (columns or {"x": [1]}).items()})


def _text(rows, between):
    return between.join(", ".join("NULL" if cell is None else cell for cell in row) for row in rows)


def print_rows(sql, as_of=None, **columns):
    print(_text(made.engine().run(_catalog(columns), Query(sql=sql, as_of=as_of)).result["rows"], "\n"))


def before_and_after(sql, as_of=None, **columns):
    """Print what plain DuckDB gives for a query, or for an expression over `t`, and then what tablehit gives."""
    tables = _catalog(columns)
    sql = sql if sql.startswith(("SELECT", "WITH")) else f"SELECT {sql} FROM t"
    try:
        before = _text(made.plain_duckdb(tables).sql(f"SELECT COLUMNS(*)::VARCHAR FROM ({sql})").fetchall(), "; ")
    except duckdb.Error:
        before = "error"
    print(before, "->", _text(made.engine().run(tables, Query(sql=sql, as_of=as_of)).result["rows"], "; "))
