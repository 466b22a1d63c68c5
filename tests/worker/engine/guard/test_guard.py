import re

import duckdb
import pytest

from tablehit.errors import TablehitError
from tablehit.worker.engine.database import open_database
from tablehit.worker.engine.guard.sqlglot_check import sqlglot_accepts
from tablehit.worker.engine.tree.functions import AGGREGATES, looks_outside
from worker.engine import made


@pytest.mark.parametrize("sql", made.cases("refused.sql"))
def test_anything_but_reading_the_given_tables_is_refused(fail, sql):
    assert fail(sql).code == "sql_refused"


@pytest.mark.parametrize(
    "sql", ["SELECT 1\0; DROP TABLE orders", "SELECT '\ud800'", ""], ids=["nul", "surrogate", "empty"]
)
def test_text_that_is_not_sql_is_refused(fail, sql):
    assert fail(sql).code == "sql_refused"


def test_sqlglot_refuses_a_write_on_its_own():
    with pytest.raises(TablehitError, match="read-only"):
        sqlglot_accepts("WITH gone AS (DELETE FROM orders RETURNING *) SELECT 1")


def test_the_database_is_locked_even_without_the_guard(tmp_path):
    (tmp_path / "notes.csv").write_text("a\n1\n")
    with open_database(1 << 26) as database:
        for sql in (f"FROM '{tmp_path}/notes.csv'", f"COPY (SELECT 1) TO '{tmp_path}/out.csv'", "SET threads = 1"):
            with pytest.raises((duckdb.PermissionException, duckdb.InvalidInputException)):
                database.execute(sql)


def test_a_query_sees_nothing_of_an_earlier_one(run, fail):
    assert run("FROM secrets", made.catalog(secrets={"a": [1]})).rows == [["1"]]
    assert run("FROM secrets", made.catalog(secrets={"a": [2]})).rows == [["2"]]
    assert fail("FROM secrets").code == "sql_refused"


def test_a_table_may_have_any_name(run):
    tables = made.catalog(**{"duckdb_views": {"a": [1]}, 'Été "24".v2': {"select": [2], "a.b": [3]}})
    assert run("FROM duckdb_views", tables).rows == [["1"]]
    assert run('SELECT sum("select" + "a.b") FROM "été ""24"".v2" WHERE "a.b" > 0', tables).rows == [["5"]]


def test_the_function_lists_cover_this_version_of_duckdb():
    """A new DuckDB must not bring an aggregate that is not counted, or a function with effects that is allowed."""
    columns = "function_name, function_type, has_side_effects, coalesce(macro_definition, '')"
    functions = duckdb.connect().execute(f"SELECT {columns} FROM duckdb_functions()").fetchall()
    assert {name for name, kind, *_ in functions if kind == "aggregate"} <= AGGREGATES
    volatile = {name for name, kind, effects, _ in functions if kind == "scalar" and effects}
    reading = {name for name, kind, _, body in functions if kind == "macro" and re.search(r"duckdb_|sleep", body)}
    allowed = {name for name in volatile | reading if not looks_outside(name)}
    assert allowed <= {"random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid", "error"}


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1250.75 AS total",
        "WITH unused AS (FROM orders) SELECT 42",
        "SELECT 40 + 2 FROM orders LIMIT 1",
        "WITH guess AS (SELECT 42 AS n) SELECT n FROM guess, orders",
        "SELECT sum(n) FROM (VALUES (1), (2)) t(n)",
    ],
)
def test_a_result_written_in_the_sql_is_refused_when_a_table_is_needed(run, fail, sql):
    assert run(sql).rows
    assert fail(sql, needs_table=True).code == "sql_refused"


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*) FROM orders",
        "SELECT 'any', EXISTS (FROM orders)",
        "SELECT (SELECT max(id) FROM orders)",
        "SELECT k FROM (SELECT unnest(['a', 'b']) AS k, unnest([id, -id]) AS n FROM orders) ORDER BY n LIMIT 1",
        "SELECT k FROM (SELECT 'a' AS k, min(id) AS n FROM orders UNION SELECT 'b', max(id) FROM orders) WHERE n = 1",
    ],
)
def test_a_result_computed_from_a_table_is_no_guess(run, sql):
    assert run(sql, needs_table=True).result_rows == 1
