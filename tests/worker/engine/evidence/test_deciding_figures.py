"""Beside a "which", the evidence has the figure that decided it."""

import pytest

from worker.engine import made

SALES = made.catalog(
    t=made.table(
        {"shop": ["a", "b", "b", None], "amount": made.money("5.00", "3.00", "4.50", "0.25"), "n": [1, 2, 3, 9]},
        units={"amount": "€"},
        scales={"amount": 1000},
    )
)
TOTALS = "WITH s AS (SELECT shop, sum(amount) AS total FROM t GROUP BY 1)"


@pytest.mark.parametrize(
    ("sql", "rows", "name", "values"),
    [
        ("SELECT shop FROM t ORDER BY amount DESC LIMIT 2", "ab", "amount", ["5.00", "4.50"]),
        ("SELECT shop FROM t GROUP BY ALL ORDER BY shop LIMIT 1", "a", None, None),
        ("SELECT shop FROM t GROUP BY 1 ORDER BY sum(t.amount) DESC LIMIT 1", "b", "sum(amount)", ["7.50"]),
        ("SELECT shop FROM t GROUP BY 1 ORDER BY count(*) DESC LIMIT 1", "b", "count(*)", ["2"]),
        ("SELECT shop FROM t GROUP BY 1 ORDER BY avg(n) LIMIT 2", "ab", "avg(n)", ["1", "2.5"]),
        ("SELECT arg_max(shop, n) FROM t", "b", "n", ["3"]),
        ("SELECT first(shop ORDER BY n) FROM t", "a", "n", ["1"]),
        ("SELECT shop FROM t WHERE amount = (SELECT max(amount) FROM t)", "a", "amount", ["5.00"]),
        ("SELECT shop FROM t QUALIFY rank() OVER (ORDER BY amount DESC) = 1", "a", "amount", ["5.00"]),
        (f"{TOTALS} SELECT shop FROM s WHERE total = (SELECT max(total) FROM s)", "b", "total", ["7.50"]),
        (f"{TOTALS} SELECT shop FROM (FROM s ORDER BY total DESC LIMIT 1)", "b", "total", ["7.50"]),
        (
            "SELECT shop FROM (SELECT shop, rank() OVER (ORDER BY sum(amount) DESC) r FROM t GROUP BY 1) WHERE r = 1",
            "b",
            "sum(amount)",
            ["7.50"],
        ),
        (
            f"{TOTALS} SELECT shop FROM t GROUP BY 1 HAVING sum(amount) = (SELECT max(total) FROM s)",
            "b",
            "sum(amount)",
            ["7.50"],
        ),
        ("SELECT shop, round(sum(amount)) FROM t GROUP BY 1 ORDER BY sum(amount) DESC LIMIT 1", "b", None, None),
        ("SELECT shop, amount AS x FROM t ORDER BY x DESC LIMIT 1", "a", None, None),
        ("SELECT arg_max(shop, amount), max(amount) FROM t", "a", None, None),
        ("SELECT shop FROM t WHERE n < 3 ORDER BY amount", "ba", None, None),
    ],
)
def test_the_figure_is_given_unless_the_result_shows_it(run, sql, rows, name, values):
    result = run(sql, SALES)
    assert "".join(row[0] for row in result.rows) == rows
    assert [(figure.name, figure.values) for figure in result.evidence.deciding] == [(name, values)] * bool(name)


def test_the_figure_has_its_unit_and_scale_and_stays_out_of_the_rows(run):
    result = run("SELECT shop FROM t ORDER BY amount DESC LIMIT 1", SALES)
    [figure] = result.evidence.deciding
    assert (result.columns, figure.type, figure.unit, figure.scale) == (["shop"], "decimal", "€", 1000)
    assert result.notes == []
