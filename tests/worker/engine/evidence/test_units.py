"""A result column has the unit and scale that are certain, and a scaled figure never passes without a word."""

from dataclasses import replace

import pytest

from worker.engine import made

BUDGET = made.table(
    {
        "line": ["a", "b"],
        "apr": [75, 10],
        "may": [26, 20],
        "price": [4, 5],
        "discount": made.money("0.10", "0.25"),
        "qty": [2, 3],
        "hours": [8, 9],
        "factor": [7, 7],
    },
    units={"apr": "USD", "may": "USD", "price": "€", "discount": "%", "hours": "h"},
    scales={"apr": 1000, "may": 1000},
)
TABLES = made.catalog(t=BUDGET)


@pytest.mark.parametrize(
    ("value", "unit", "scale"),
    [
        ("sum(apr + may)", "USD", 1000),
        ("round(avg(coalesce(apr, 0)) - min(may), 1)", "USD", 1000),
        ("percentile_cont(0.5) WITHIN GROUP (ORDER BY apr)", "USD", 1000),
        ("sum(CASE WHEN line = 'a' THEN -apr ELSE 0 END)::DECIMAL(9, 1)", "USD", 1000),
        ("sum(apr) * 1000", "USD", 1),
        ("sum(1e3 * apr)", "USD", 1),
        ("sum(apr) / 1000", "USD", 10**6),
        ("sum(apr) / count(*)", "USD", 1000),
        ("sum(apr * (1 - discount))", "USD", 1000),
        ("sum(apr) * 1.2", None, 1000),
        ("sum(apr * factor / 100)", None, 1000),
        ("sum(apr) / 10 AS 万美元", "USD", 10**4),
        ("sum(apr) / sum(may)", None, 1),
        ("100.0 * (sum(may) - sum(apr)) / sum(apr)", "percent", 1),
        ("(SELECT max(apr) FROM t) - sum(may)", "USD", 1000),
        ("count(apr)", None, 1),
        ("corr(apr, may)", None, 1),
        ("sum(apr) > 5", None, 1),
        ("sum(qty * price)", "€", 1),
        ("sum(price) / 1000", "€", 1000),
        ("sum(price * factor)", None, 1),
        ("sum(price * 7.1)", None, 1),
        ("sum(hours * factor)", None, 1),
        ("sum(hours) / 1000", None, 1),
        ("sum(factor) / 1000 AS thousands", None, 1000),
        ("sum(factor) * 1000 / sum(hours)", None, 1),
        ("avg(discount)", "%", 1),
        ("avg(discount) * 100", "percent", 1),
        ("sum(qty * discount)", None, 1),
        ("count(*) FILTER (line = 'a') * 100.0 / count(*)", "percent", 1),
        ("100 * sum(factor) / max(factor) AS growth_pct", "percent", 1),
        ("100 * sum(price) / sum(hours)", None, 1),
        ("sum(apr) / 10", None, None),
        ("sum(apr) * 1200", None, None),
        ("sqrt(sum(apr))", None, None),
        ("variance(apr)", None, None),
        ("format('{:,}', sum(apr))", None, None),
    ],
)
def test_units_and_scales_follow_the_arithmetic(run, value, unit, scale):
    result = run(f"SELECT {value} FROM t", TABLES)
    assert (result.units, result.scales) == ([unit], [scale])
    assert any(note.code == "unclear_scale" for note in result.note_details) == (scale is None)


@pytest.mark.parametrize(
    ("sql", "scales"),
    [
        ("WITH s AS (SELECT line, sum(apr) AS x FROM t GROUP BY 1) SELECT *, lag(x) OVER () FROM s", [1, 1000, 1000]),
        ("SELECT 'apr', apr FROM t UNION ALL SELECT 'may', may FROM t UNION ALL SELECT 'none', 0", [1, 1000]),
        ("SELECT apr FROM t UNION ALL SELECT qty FROM t", [None]),
        ("SELECT m, sum(v) FROM (UNPIVOT t ON apr, may INTO NAME m VALUE v) GROUP BY 1", [1, 1000]),
        ("FROM (SELECT line, apr, may FROM t) UNPIVOT (v FOR m IN (apr, may))", [1, 1, 1000]),
        ("PIVOT t ON line IN ('a', 'b') USING sum(apr) GROUP BY qty", [1, 1000, 1000]),
        ("SELECT unnest([apr, may]) AS x FROM t", [1000]),
        ("SELECT sum(COLUMNS('apr|qty')) FROM t", [None, None]),
        ("SELECT apr FROM t__rows", [1000]),
    ],
)
def test_scales_pass_through_subqueries_unions_and_pivots(run, sql, scales):
    assert run(sql, TABLES).scales == scales


@pytest.mark.parametrize(
    ("sql", "notes"),
    [
        ("SELECT sum(apr) * 1000, avg(discount) FROM t", []),
        ("SELECT line FROM t WHERE apr > 50 AND may > 5", ["Values of apr, may are in thousands of USD."]),
        ("SELECT sum(apr) * 1.2 FROM t", ["Values of apr are in USD."]),
        ("SELECT sqrt(apr) AS x FROM t", ["The file gives apr in thousands of USD, so x may not be in full units."]),
    ],
)
def test_a_note_says_only_what_the_columns_do_not(run, sql, notes):
    assert run(sql, TABLES).notes == notes


def test_a_scaled_figure_read_from_the_raw_cells_is_not_in_full_units(run):
    table = made.table({"cost": [5]}, scales={"cost": 1000})
    tables = made.catalog(t=replace(table, columns=[replace(table.columns[0], letter="A")]))
    result = run("SELECT A AS cost FROM t__cells", tables)
    assert (result.scales, result.notes) == (
        [None],
        ["The file gives A in thousands, so cost may not be in full units."],
    )
