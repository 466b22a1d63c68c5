"""Random aggregates, carried through random SQL and then used, agree with exact fractions.

Plain DuckDB gives floats for these queries, so where it agrees with the fractions this also shows that no rewrite makes
a result worse.
"""

import math
import random
import statistics
from decimal import Decimal
from fractions import Fraction

import pytest

from worker.engine import made
from worker.engine.made import half_up


def mean(values):
    return sum(values) / len(values)


AGGREGATES = {
    "avg(x)": mean,
    "-avg(x)": lambda x: -mean(x),
    "coalesce(avg(x), 0)": mean,
    "avg(x) + avg(x) + avg(x)": lambda x: 3 * mean(x),
    "avg(x) - min(x)": lambda x: mean(x) - min(x),
    "avg(x) * 3": lambda x: mean(x) * 3,
    "avg(x * 1.25)": lambda x: mean(x) * Fraction(5, 4),
    "round(avg(x), 3)": lambda x: half_up(mean(x), 3),
    "ceil(avg(x))": lambda x: math.ceil(mean(x)),
    "median(x)": statistics.median,
    "sum(x) / count(*)": mean,
    "sum(x * 0.125)": lambda x: sum(x) / 8,
    "sum(x::DECIMAL)": sum,
    "ceil(count(*))": len,
}

# Each selects the aggregate as `v`, in one row. Most make it meet `sum(w)`, which has one place and is over any `v`.
CARRIERS = [
    "SELECT {0} AS v FROM t",
    "SELECT * FROM (SELECT DISTINCT {0} AS v FROM t)",
    "SELECT (SELECT {0} FROM t) AS v",
    "SELECT least({0}, sum(w)) AS v FROM t",
    "SELECT CASE WHEN count(*) < 0 THEN sum(w) ELSE {0} END AS v FROM t",
    "SELECT min(v) AS v FROM (SELECT sum(w) AS v FROM t UNION ALL SELECT {0} FROM t)",
    "SELECT min(v) AS v FROM (SELECT * FROM (SELECT sum(w) AS v FROM t) UNION SELECT * FROM (SELECT {0} FROM t))",
    "WITH p AS (PIVOT (SELECT k, w FROM t) ON k IN ('a') USING sum(w))"
    " SELECT min(a) AS v FROM (FROM p UNION ALL SELECT {0} FROM t)",
    "SELECT min(w) AS v FROM (SELECT sum(COLUMNS('w')) FROM t UNION ALL BY NAME SELECT {0} AS w FROM t)",
    "SELECT min(v) AS v FROM (VALUES ((SELECT sum(w) FROM t)), ((SELECT {0} FROM t))) AS rows(v)",
    "SELECT min(v) AS v FROM (UNPIVOT (SELECT sum(w) AS a, {0} AS b FROM t) ON a, b INTO NAME n VALUE v)",
    "SELECT min(v) AS v FROM (SELECT sum(w) AS v FROM t) AS a FULL JOIN (SELECT {0} AS v FROM t) AS b USING (v)",
    "SELECT (ARRAY[sum(w), {0}])[2] AS v FROM t",
    "SELECT ([{{'n': sum(w)}}, {{'n': {0}}}])[2].n AS v FROM t",
    "SELECT lag(sum(w), 1, {0}) OVER () AS v FROM t",
    "WITH RECURSIVE r(n, v) AS (SELECT 0, sum(w) FROM t UNION ALL SELECT 1, (SELECT {0} FROM t) FROM r WHERE n = 0)"
    " SELECT min(v) AS v FROM r",
]

USES = {
    "v": lambda v, rows: v,
    "v / 7": lambda v, rows: v / 7,
    "v * 1000000": lambda v, rows: v * 1000000,
    "floor(v * {rows} * {unit})": lambda v, rows, unit: math.floor(v * rows * unit),
    "ceil(v * {rows} * {unit})": lambda v, rows, unit: math.ceil(v * rows * unit),
    "round(v * {unit}, 1)": lambda v, rows, unit: half_up(v * unit, 1),
    "(v = {top} / {bottom})::INT": lambda v, rows: 1,
    "(v IN (SELECT {top} / {bottom}))::INT": lambda v, rows: 1,
    "format('{{:.2f}}', v * {unit})": lambda v, rows, unit: half_up(v * unit, 2),
    "lag(v, 1, 0.5) OVER ()": lambda v, rows: Fraction(1, 2),
    "(WITH RECURSIVE g(n, u) AS (SELECT 0, v FROM c UNION ALL SELECT n + 1, u * 1.1 FROM g WHERE n < 3)"
    " SELECT u FROM g WHERE n = 3)": lambda v, rows: v * Fraction(1331, 1000),
}


@pytest.mark.parametrize("seed", range(128))
def test_a_figure_keeps_its_value_wherever_it_goes(run, seed):
    draw = random.Random(seed)
    scale, rows = draw.choice([0, 0, 2, 4, 9, 14]), draw.choice([3, 6, 7, 8])
    units = [draw.randint(0, draw.choice([1, 9, 9999])) for _ in range(rows)]
    column = made.money(*(f"{unit}e-{scale}" for unit in units), scale=scale) if scale else units
    tables = made.catalog(t={"x": column, "w": made.money(*["99999.5"] * rows, scale=1), "k": ["a"] * rows})
    aggregate, carrier, use = draw.choice(list(AGGREGATES)), CARRIERS[seed % len(CARRIERS)], draw.choice(list(USES))

    value = Fraction(AGGREGATES[aggregate]([Fraction(unit, 10**scale) for unit in units]))
    unit = 10**scale if abs(value) * 10**scale < 10**6 else 1
    wanted = USES[use](value, rows, *[unit] * ("{unit}" in use))
    used = use.format(rows=rows, unit=unit, top=value.numerator, bottom=value.denominator)
    sql = f"WITH c AS ({carrier.format(aggregate)}) SELECT {used} FROM c"
    result = run(sql, tables)

    [[cell]] = result.rows
    assert abs(Fraction(Decimal(cell)) - wanted) <= abs(wanted) / 10**9, sql
    assert "inexact" not in {note.code for note in result.note_details}, sql


@pytest.mark.parametrize("seed", range(10))
def test_equal_quotients_are_equal_everywhere(run, seed):
    draw = random.Random(seed)
    prices = [draw.randint(1, 999) for _ in range(4)]
    pairs = [(draw.choice(prices) * n, n) for n in (draw.randint(1, 40) for _ in range(60))]
    tables = made.catalog(t={"cost": made.money(*(f"{cents}e-2" for cents, _ in pairs)), "n": [n for _, n in pairs]})
    q = draw.choice(["cost / n", "cost::DOUBLE / nullif(n, 0)", "100 * (cost / n)", "1.0 * cost / (n * 0.5)"])
    distinct = len({Fraction(*pair) for pair in pairs})
    for sql in (
        f"SELECT count(DISTINCT {q}) FROM t",
        f"SELECT count(*) FROM (SELECT {q} FROM t GROUP BY {q})",
        f"SELECT count(*) FROM (SELECT {q} FROM t UNION SELECT {q} FROM t)",
        f"SELECT max(r) FROM (SELECT dense_rank() OVER (ORDER BY {q}) AS r FROM t)",
    ):
        assert run(sql, tables).rows == [[str(distinct)]], sql
