"""A zero that a query puts in for a blank is not a value."""

import pytest

from tablehit.render.evidence_text import display_rows
from worker.engine import made

LEDGER = made.catalog(
    t={
        "account": ["even", "even", "even", "idle", "idle"],
        "a": made.money("3.00", None, None, None, None),
        "b": made.money(None, "3.00", None, None, None),
        "n": [2, 2, 2, 2, 2],
    }
)


@pytest.mark.parametrize(
    ("value", "count", "shown"),
    [
        ("sum(coalesce(a, 0) - coalesce(b, 0))", 2, "0.00"),
        ("sum(round(-ifnull(a, 0) * n, 1)::INT)", 1, "-6"),
        ("sum(coalesce(a, 0) * coalesce(b, 0))", 0, "no values"),
        ("sum(CASE WHEN a IS NULL THEN 0 ELSE a END + if(b IS NULL, 0, b))", 2, "6.00"),
        ("sum(CASE WHEN n > 1 THEN coalesce(a, 0) ELSE -coalesce(a, 0) END)", 1, "3.00"),
        ("sum(greatest(a - 5, 0))", 1, "0.00"),
        ("sum(net)", 2, "0.00"),
        ("sum(coalesce(net, 0))", 2, "0.00"),
        ("coalesce(sum(a), 0) - coalesce(sum(b), 0)", 2, "0.00"),
        ("sum(coalesce(a, 0)) + sum(coalesce(b, 0))", 2, "6.00"),
        ("avg(coalesce(a, 0))", 3, "1"),
        ("max(coalesce(a, 0) + coalesce(b, 0))", 3, "3.00"),
    ],
)
def test_a_zero_made_of_blanks_is_told_from_a_true_one(run, value, count, shown):
    rows = "SELECT *, coalesce(a, 0) - coalesce(b, 0) AS net FROM t"
    result = run(f"WITH r AS ({rows}) SELECT account, {value} AS x FROM r GROUP BY ALL", LEDGER)
    assert result.evidence.contributing_rows == {"x": [count, 0]}
    assert display_rows(result) == [["even", shown], ["idle", "no values"]]


@pytest.mark.parametrize(
    ("sql", "figure", "count"),
    [
        ("SELECT sum(n - coalesce(a, 0)) AS x FROM t", "7.00", 5),
        ("SELECT count(coalesce(a, 0)) AS x FROM t", "5", 5),
        ("SELECT sum(s) AS x FROM (SELECT account, coalesce(sum(a), 0) AS s FROM t GROUP BY ALL)", "3.00", 1),
        ("SELECT sum(k) AS x FROM (SELECT coalesce(a, 0) AS k, count(*) FROM t GROUP BY ALL)", "3.00", 2),
    ],
)
def test_counting_values_leaves_the_figure_alone(run, sql, figure, count):
    result = run(sql, LEDGER)
    assert (result.rows, result.evidence.contributing_rows) == ([[figure]], {"x": [count]})


def test_a_fallback_that_no_row_needs_cannot_fail_the_query(run):
    result = run("SELECT sum(coalesce(n, account::INT, 0)) FROM t", LEDGER)
    assert result.rows == [["10"]]
    assert any("could not be counted" in note for note in result.notes)


def test_hundreds_of_columns_of_blanks_have_no_values(run):
    columns = {f"c{at}": made.money(None, "1.00") for at in range(200)}
    total = " + ".join(f"coalesce({name}, 0)" for name in columns)
    result = run(f"SELECT k, sum({total}) AS x FROM t GROUP BY k", made.catalog(t={"k": [1, 2], **columns}))
    assert display_rows(result) == [["1", "no values"], ["2", "200.00"]]


@pytest.mark.parametrize(
    ("value", "figure", "counts"),
    [
        ("sum(n * (1 - coalesce(a, 0)))", "4.00", [5]),
        ("sum(coalesce(a, 0) + 1)", "8.00", [5]),
        ("sum(CASE WHEN n > 40 THEN n - 40 ELSE 0 END)", "0", [5]),
        ("sum(CASE WHEN n > 40 AND account = 'even' THEN n - 40 ELSE 0 END)", "0", None),
        ("3 - coalesce(sum(a) FILTER (n = 0), 3)", "0.00", None),
        ("100 - coalesce(sum(a) FILTER (n = 0), 0)", "100.00", None),
        ("count(*) - coalesce(sum(a + b), 0)", "5.00", None),
        ("(SELECT min(n) - 2 FROM t) + coalesce(sum(a + b), 0)", "0.00", None),
        ("1 - avg(a)", "-2", [1]),
    ],
)
def test_a_value_that_something_else_gives_is_never_said_to_have_none(run, value, figure, counts):
    result = run(f"SELECT {value} AS x FROM t", LEDGER)
    assert (display_rows(result), result.evidence.contributing_rows.get("x")) == ([[figure]], counts)


def test_a_plain_column_less_an_empty_sum_is_a_true_value(run):
    result = run("SELECT n - 2 - coalesce(sum(a), 0) AS x FROM t WHERE account = 'idle' GROUP BY n", LEDGER)
    assert (display_rows(result), result.evidence.contributing_rows) == ([["0.00"]], {})
