import pytest

from tablehit.errors import TablehitError
from tablehit.worker.engine import Engine, Query
from tablehit.worker.engine.exact import rewrites
from tablehit.worker.engine.exact.rewriter import Rewriter
from tablehit.worker.engine.tree import build
from worker.engine import made


@pytest.mark.parametrize(
    ("sql", "help_"),
    [
        ("FROM sales", '"orders", "products"'),
        ("SELECT avg(cost) FROM products", '"products" has "product", "price"'),
        ("SELECT list_transform([1], x -> x + 1)", "lambda x: x + 1"),
        ("PIVOT orders ON status USING sum(amount)", "list its values"),
        ("SELECT `unit price` FROM orders", "backticks"),
        ("SELECT [unit price] FROM orders", "double quotes"),
        ("SELECT TOP 3 id FROM orders", "LIMIT"),
        ('FROM orders WHERE status = "paid"', "single quotes"),
        ("SELECT to_char(day, 'CC') FROM orders", "strftime"),
        ("SELECT sum(region) FROM orders", "is text"),
        ("SELECT _row FROM orders WHERE id > 1", "__rows"),
        ("SELECT region, sum(amount) FROM orders WHERE id > 1 GROUP BY 1 ORDER BY 3", "between 1 and 2"),
        ("SELECT region, avg(amount) FROM orders WHERE id > 1", "GROUP BY"),
    ],
)
def test_an_error_says_how_to_repair_the_sql_as_it_was_written(fail, sql, help_):
    message = fail(sql).message
    assert help_ in message
    assert "tablehit" not in message


@pytest.mark.parametrize(
    "value", ["name::INT", "error(name)", "strptime(name, '%Y')", "regexp_matches('a', name || '(')"]
)
def test_a_cell_that_an_error_quotes_is_left_out_of_its_redacted_form(fail, value):
    error = fail(f"SELECT {value} FROM people", made.catalog(people={"name": ["Confidential"]}))
    assert error.code == "sql_error"
    assert "Confidential" in error.message
    assert "Confidential" not in error.redacted


def test_a_long_query_is_stopped_and_the_next_one_works(run, fail):
    assert fail("SELECT sum(hash(i)) FROM range(4000000000) t(i)", timeout=0.1).code == "timeout"
    assert run("SELECT count(*) FROM orders").rows == [["24"]]


def test_a_query_over_the_memory_limit_is_refused():
    with pytest.raises(TablehitError) as raised:
        Engine(8 << 20).run(made.catalog(), Query(sql="SELECT count(DISTINCT i) FROM range(3000000) t(i)"))
    assert raised.value.code == "limit_exceeded"


def test_a_page_over_the_byte_limit_is_refused(fail):
    assert fail("SELECT repeat('字', 100) FROM orders", max_result_bytes=5000).code == "limit_exceeded"


def test_a_valid_query_that_a_rewrite_would_break_runs_as_written_and_says_so(run, monkeypatch):
    monkeypatch.setattr(rewrites, "REWRITES", [lambda node, _: node.become(build.call("no_such_function"))])
    result = run("SELECT avg(price) FROM products")
    assert result.rows == [["33.585"]]
    assert "own arithmetic" in result.notes[0]


def test_the_average_of_a_condition_gets_a_hint_that_works(run, fail):
    assert "avg((condition)::INTEGER)" in str(fail("SELECT avg(id <= 6) FROM orders"))
    assert run("SELECT avg((id <= 6)::INTEGER) FROM orders").rows == [["0.25"]]


def test_a_type_that_cannot_be_found_leaves_a_note_beside_the_float(run, monkeypatch):
    sql = "SELECT avg(price % 7) FROM products"
    assert (run(sql).types, run(sql).notes) == (["decimal"], [])
    monkeypatch.setattr(Rewriter, "probe", lambda *_: None)
    assert (run(sql).types, [note.code for note in run(sql).note_details]) == (["float"], ["inexact"])
