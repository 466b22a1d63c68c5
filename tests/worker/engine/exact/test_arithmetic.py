"""Arithmetic on exact columns agrees with integer arithmetic on their smallest units."""

import random
import statistics
from decimal import Decimal
from fractions import Fraction

import pytest

from worker.engine import made
from worker.engine.made import half_up


def average(values):
    return half_up(sum(values) / len(values), 12)


AGGREGATES = {"sum": sum, "avg": average, "median": statistics.median}


def ledger(seed):
    """Up to 22 digits before the point, with blanks, repeats and both signs."""
    draw = random.Random(seed)
    scale, size = draw.choice([0, 2, 2, 4]), draw.choice([1, 3, 9, 14, 22])
    pool = [draw.randint(-(10 ** (size + scale)) + 1, 10 ** (size + scale) - 1) for _ in range(12)]
    units = [None if draw.random() < 0.15 else draw.choice(pool) for _ in range(draw.randint(8, 30))]
    cells = [None if unit is None else f"{unit}e-{scale}" for unit in units]
    whole = scale == 0 and size <= 18
    columns = {
        "id": list(range(len(units))),
        "part": [draw.randrange(3) for _ in units],
        "x": units if whole else made.money(*cells, scale=scale, digits=18 if size + scale <= 18 else 38),
        "rate": made.money(*(f"{draw.randrange(10**7)}e-3" for _ in units), scale=3),
    }
    values = [None if unit is None else Fraction(unit, 10**scale) for unit in units]
    return made.catalog(t=columns), values, columns


def numbers(result):
    assert result.notes == []
    return [[cell and Fraction(Decimal(cell)) for cell in row] for row in result.rows]


def over(values, distinct=False):
    present = [value for value in values if value is not None]
    present = list(set(present)) if distinct else present
    return [aggregate(present) if present else None for aggregate in AGGREGATES.values()]


def each(template):
    return ", ".join(template.format(name) for name in AGGREGATES)


@pytest.mark.parametrize("seed", range(25))
def test_sums_averages_and_medians_are_exact_in_every_form(run, seed):
    tables, values, columns = ledger(seed)
    parts = {part: [x for x, at in zip(values, columns["part"], strict=True) if at == part] for part in range(3)}
    forms = {
        f"SELECT {each('{}(x)')} FROM t GROUP BY part ORDER BY part": [over(part) for part in parts.values() if part],
        f"SELECT {each('{}(x) FILTER (part = 1)')} FROM t": [over(parts[1])],
        f"SELECT {each('{}(DISTINCT x)')} FROM t": [over(values, distinct=True)],
        f"SELECT {each('{}(x) OVER (ORDER BY id ROWS 3 PRECEDING)')} FROM t ORDER BY id": [
            over(values[max(0, at - 3) : at + 1]) for at in range(len(values))
        ],
        f"SELECT {each('(SELECT {}(y) FROM (SELECT x AS y FROM t WHERE part = 2))')}": [over(parts[2])],
        " UNION ALL ".join(f"SELECT {name}(x) FROM t" for name in AGGREGATES): [[value] for value in over(values)],
        f"SELECT {each('round({}(x), 1)')} FROM t": [[half_up(value, 1) for value in over(values)]],
    }
    for sql, rows in forms.items():
        assert numbers(run(sql, tables)) == rows, sql


@pytest.mark.parametrize("seed", range(25))
def test_products_are_exact_past_18_digits(run, seed):
    tables, values, columns = ledger(seed)
    rates = [Fraction(rate) for rate in columns["rate"].to_pylist()]
    products = [x * rate for x, rate in zip(values, rates, strict=True) if x is not None]
    million = sum(x * 1000000 for x in values if x is not None)
    sql = "SELECT sum(x * rate), max(TRY(rate * x)), sum(round(x * rate, 2)), sum(x * 1000000) FROM t"
    wanted = [sum(products), max(products), sum(half_up(product, 2) for product in products), million]
    assert numbers(run(sql, tables)) == [wanted]


def test_a_quotient_rounds_as_its_digits_do(run):
    draw = random.Random(3)
    pairs = [(draw.randint(-(10**8), 10**8), draw.choice([2, 4, 8, 20, 3, 7])) for _ in range(2000)]
    tables = made.catalog(t={"x": made.money(*(f"{cents}e-2" for cents, _ in pairs)), "n": [n for _, n in pairs]})
    result = run("SELECT round(x / n, 2), (x / n)::DECIMAL(18, 2), printf('%.2f', x / n) FROM t", tables, limit=2000)
    assert numbers(result) == [[half_up(Fraction(cents, 100 * n), 2)] * 3 for cents, n in pairs]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("round(2.01 / 2, 2)", "1.01"),
        ("round((100.5 / 100 - 1) * 100)", "1"),
        ("1 - 999 / 1000 <= 0.001", "true"),
        ("round(5e0, 400)", "5"),
        ("floor(0.3 / 0.1)", "3"),
        ("0.3 / 3 >= 0.1", "true"),
        ("(5 / 2)::INT", "3"),
        ("7.5 // 2", "3"),
        ("1 / 0", None),
        ("1 // 0", None),
        ("1.23456::DECIMAL", "1.23456"),
        ("'1.23456'::NUMERIC", "1.23456"),
        ("16777217.25::FLOAT", "16777217.25"),
        ("100000 * 100000", "10000000000"),
        ("9000000000000000000 + 9000000000000000000", "18000000000000000000"),
        ("DATE '2024-01-01' + 2 * 7 || ' ' || 100000 * 100000", "2024-01-15 10000000000"),
        ("3 = '2.6'::VARCHAR::DOUBLE OR (SELECT 3) = '2.6'", "false"),
        ("coalesce(1.125::DECIMAL(38, 3), 0::DECIMAL(38, 1))", "1.125"),
        ("greatest(abs(1.126::DECIMAL(38, 3) % 2.000), 1::DECIMAL(38, 2))", "1.126"),
        ("1.25::DECIMAL(38, 2) IN (SELECT 1.254::DECIMAL(38, 3))", "false"),
        ("(SELECT avg(x) || ' or ' || (0.1 / 1 + 0.2) FROM (VALUES (1), (2)) t(x))", "1.5 or 0.3"),
        ("floor(12345678901234567) + 0.5", "12345678901234567.5"),
        ("list_median([0.10, 0.15])", "0.125"),
        ("(SELECT quantile_cont(x, 0.25) FROM (VALUES (0.10), (0.15)) t(x))", "0.1125"),
        ("(SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY x DESC) FROM (VALUES (0.10), (0.15)) t(x))", "0.125"),
        ("(SELECT median(COLUMNS(*)) FROM (VALUES (0.10), (0.15)) t(x))", "0.125"),
        ("(SELECT floor(avg(x) * 3) FROM (VALUES (1), (0), (0)) t(x))", "1"),
        ("(SELECT 100 * avg(x) * 1.5 FROM (VALUES (1), (0), (0)) t(x))", "50"),
        ("(SELECT avg(x) * 1000000 FROM (VALUES (1), (0), (0)) t(x))", "333333.333333333333"),
        ("(SELECT 1 / avg(x) FROM (VALUES (1), (0), (0)) t(x))", "3"),
        ("(SELECT avg(x) * avg(x) FROM (VALUES (1), (0), (0)) t(x))", "0.111111111111"),
        ("(SELECT avg(x * x) - avg(x) * avg(x) FROM (VALUES (100000000.10), (100000000.30)) t(x))", "0.01"),
        ("(SELECT -avg(x) * 3 FROM (VALUES (1), (2), (4)) t(x))", "-7"),
        ("(SELECT floor(coalesce(avg(x), 0) * 3) FROM (VALUES (1), (2), (4)) t(x))", "7"),
        ("(SELECT coalesce(avg(x), 0) * 3 + coalesce(avg(x), 0) / 2 FROM (VALUES (1)) t(x) WHERE x > 1)", "0"),
        ("(SELECT coalesce(avg(x) * 3, avg(x) / 2, 9) FROM (VALUES (1)) t(x) WHERE x > 1)", "9"),
        ("(SELECT avg(x) FROM (VALUES (0.000000000001), (0)) t(x))", "0.0000000000005"),
        ("(SELECT avg(x) FROM (VALUES (-0.000000000005), (0)) t(x))", "-0.0000000000025"),
        ("(SELECT avg(x) FROM (VALUES (0.000000001), (0), (0)) t(x))", "0.0000000003333333333"),
        ("(SELECT round(avg(x), count(*)::INT) FROM (VALUES (1), (0), (0)) t(x))", "0.333"),
        ("format('{:,.0f} {}', ceil(1000), floor(2))", "1,000 2"),
        ("format('{0:.1f}', ceil(3))", "3.0"),
        ("lag(1::DECIMAL, 1, 0.5) OVER ()", "0.5"),
        ("(SELECT sum(1 / 10) FROM range(100000))", "10000"),
    ],
)
def test_what_plain_duckdb_gets_wrong_or_refuses_is_right(run, expression, value):
    assert run(f"SELECT {expression}").rows == [[value]]


def test_columns_of_different_scales_keep_their_digits_when_stacked(run):
    tables = made.catalog(a={"x": made.money("1.5", scale=1, digits=38)}, b={"y": made.money("0.125", scale=3)})
    assert run("FROM a UNION ALL FROM b", tables).rows == [["1.500"], ["0.125"]]
    unpivoted = run("UNPIVOT (SELECT sum(x) AS x, sum(y) AS y FROM a, b) ON x, y", tables)
    assert unpivoted.rows == [["x", "1.500"], ["y", "0.125"]]


def test_a_product_past_38_digits_is_a_float_and_says_so_while_others_stay_exact(run):
    tables = made.catalog(t={"x": made.money("1234567890123456.78")})
    result = run("SELECT x * x * x, x * x FROM t", tables)
    assert result.rows == [["1.88167637235366e+45", "1524157875323883652796829976527.9684"]]
    assert result.types == ["float", "decimal"]
    assert "38 digits" in result.notes[0]


def test_hundreds_of_columns_can_be_added_up(run):
    columns = {f"day{number}": made.money("0.01") for number in range(200)}
    assert run(f"SELECT avg({' + '.join(columns)}) FROM t", made.catalog(t=columns)).rows == [["2"]]


def test_a_median_is_spelled_alike_beside_a_product_that_needs_room(run):
    tables = made.catalog(t={"x": made.money("999999999999999.98")})
    assert run("SELECT median(x), sum(x * x) FROM t", tables).rows == [
        ["999999999999999.98", "999999999999999960000000000000.0004"]
    ]


def test_nested_rounding_costs_in_proportion_to_its_depth(run):
    """A form that repeats its argument would never finish."""
    value = Fraction(100000)
    for _ in range(40):
        value = half_up(value / Fraction(105, 100), 2)
    assert numbers(run("SELECT " + "round(" * 40 + "100000" + " / 1.05, 2)" * 40)) == [[value]]


def test_a_running_balance_that_starts_from_a_whole_zero_keeps_its_cents(run):
    tables = made.catalog(t={"n": [1, 2], "x": made.money("1234567890123456.25", "0.10")})
    step = "SELECT t.n, b.x + t.x FROM b JOIN t ON t.n = b.n + 1"
    sql = f"WITH RECURSIVE b(n, x) AS (SELECT 0, 0 UNION ALL {step}) SELECT max(x) FROM b"
    assert run(sql, tables).rows == [["1234567890123456.35"]]
