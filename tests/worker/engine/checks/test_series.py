"""Totals that take in a missing period, and snapshots that are added up, each beside right queries like them."""

from datetime import date

import pytest

from worker.engine import made
from worker.engine.checks.examples import findings


def month(year, number):
    return {"day": [date(year, number, 2), date(year, number, 27)], "item": ["tea", "jam"], "amount": [number, 1]}


SALES = made.catalog(
    **{f"sales_2025-{number:02}": month(2025, number) for number in range(1, 13) if number != 8},
    **{f"sales_2026-{number:02}": month(2026, number) for number in range(1, 10)},
)
PROVEN, SUSPECT, CAVEAT = (f"missing_periods {severity}" for severity in ("proven", "suspicion", "caveat"))
TOTAL = "SELECT sum(amount) FROM sales_all"


@pytest.mark.parametrize(
    ("sql", "found"),
    [
        (f"{TOTAL} WHERE year(day) = 2025", PROVEN),
        (f"{TOTAL} WHERE period LIKE '2025%' AND item = 'tea'", PROVEN),
        (f"{TOTAL} WHERE period_start BETWEEN '2025-07-01' AND '2025-09-30'", PROVEN),
        (f"{TOTAL} WHERE strftime(day, '%Y-%m') = '2025-08'", PROVEN),
        (f"{TOTAL} WHERE day >= DATE '2025-06-01'", PROVEN),
        ("SELECT item FROM sales_all WHERE day = '2025-08-14'", PROVEN),
        ("SELECT year(day), count(*) FROM sales_all WHERE day >= '2025-01-01' GROUP BY 1", PROVEN),
        (
            "SELECT sum(amount) FILTER (period = '2026-08') - sum(amount) FILTER (period = '2025-08') FROM sales_all",
            PROVEN,
        ),
        ("SELECT sum(CASE WHEN year(day) = 2025 THEN amount ELSE 0 END) FROM sales_all", PROVEN),
        ("WITH s AS (SELECT year(day) AS y, amount FROM sales_all) SELECT sum(amount) FROM s WHERE y = 2025", PROVEN),
        ("FROM (SELECT year(day) AS y, sum(amount) FROM sales_all GROUP BY 1) WHERE y = 2025", PROVEN),
        ("SELECT sum(a) FROM (SELECT period, sum(amount) a FROM sales_all WHERE year(day) = 2025 GROUP BY 1)", PROVEN),
        ("SELECT avg(amount) FROM sales_all WHERE year(day) = 2025", SUSPECT),
        (f"{TOTAL} WHERE source LIKE 'sales_2025%'", SUSPECT),
        ("SELECT sum(amount) FILTER (source LIKE '%-03') FROM sales_all WHERE year(day) = 2025", SUSPECT),
        (f"{TOTAL} WHERE period = (SELECT max(period) FROM sales_all)", None),
        (TOTAL, CAVEAT),
        (f"{TOTAL} WHERE year(day) = 2025 AND period <> '2025-08'", CAVEAT),
        ("SELECT period, sum(amount) FROM sales_all WHERE year(day) = 2025 GROUP BY 1", CAVEAT),
        ("SELECT month(day) AS m, sum(amount) FROM sales_all WHERE year(day) = 2025 GROUP BY m", CAVEAT),
        ("SELECT max(amount), count(DISTINCT period) FROM sales_all WHERE year(day) = 2025", CAVEAT),
        (f"{TOTAL} WHERE year(day) = 2026", "beyond_series suspicion"),
        (f"{TOTAL} WHERE period = '2024-12'", "beyond_series suspicion"),
        (f"{TOTAL} WHERE day >= '2026-01-01'", None),
        (f"{TOTAL} WHERE day < '2025-08-01'", None),
        (f"{TOTAL} WHERE month(day) = 3", None),
        (f"{TOTAL} WHERE period IN ('2025-03', '2026-03')", None),
        (f"{TOTAL} WHERE source = 'sales_2025-03'", None),
        (f"{TOTAL} WHERE period = (SELECT '2026-0' || 9)", None),
        ("SELECT period, sum(amount) FROM sales_all WHERE year(day) = 2026 GROUP BY 1", None),
        ("FROM (SELECT period, sum(amount) FROM sales_all GROUP BY 1) WHERE period = '2026-02'", None),
    ],
)
def test_a_missing_period_matters_as_far_as_the_query_takes_it_in(run, sql, found):
    assert findings(run(sql, SALES)) == [found] * bool(found)


def test_the_note_names_the_period(run):
    assert run(f"{TOTAL} WHERE year(day) = 2025", SALES).note_details[0].examples == ("2025-08",)


def test_a_note_on_one_period_is_left_out_of_an_answer_on_another(run):
    months = {f"sales_2025-{number:02}": month(2025, number) for number in (1, 2, 3)}
    tables = made.catalog(**months, **{"sales_2025-02 v2": month(2025, 2) | {"amount": [5, 1]}})
    february, march = (
        run(f"SELECT sum(amount) FROM sales_2025_all WHERE month(day) = {number}", tables) for number in (2, 3)
    )
    assert (february.rows, len(february.notes), march.notes) == ([["6"]], 1, [])


STOCK = made.catalog(
    **{f"stock_2025-{n:02}": {"sku": ["a", "b"], "on_hand": [n, 2 * n], "cost": [3, 4]} for n in (1, 2, 3)}
)


@pytest.mark.parametrize(
    ("sql", "severity"),
    [
        ("SELECT sum(on_hand) FROM stock_2025_all", "proven"),
        ("SELECT sku, sum(on_hand * cost) FROM stock_2025_all WHERE period > '2025-01' GROUP BY 1", "proven"),
        ("SELECT sum(n) FROM (SELECT period, sum(on_hand) AS n FROM stock_2025_all GROUP BY 1)", "proven"),
        ("SELECT count(*) FROM stock_2025_all", "proven"),
        ("SELECT count(*) FROM stock_2025_all WHERE on_hand < 3", "suspicion"),
        (
            "SELECT sum(CASE period WHEN '2025-03' THEN on_hand WHEN '2025-01' THEN -on_hand END) FROM stock_2025_all",
            "suspicion",
        ),
        (
            "SELECT sum(on_hand), count(*) FROM stock_2025_all WHERE period = (SELECT max(period) FROM stock_2025_all)",
            None,
        ),
        ("SELECT period_start, sum(on_hand), count(*) FROM stock_2025_all GROUP BY 1", None),
        ("SELECT avg(n) FROM (SELECT period, sum(on_hand) AS n FROM stock_2025_all GROUP BY 1)", None),
        ("SELECT sum(on_hand) / count(DISTINCT period) FROM stock_2025_all", None),
        (
            "SELECT sum(on_hand) FILTER (period = '2025-03') FROM stock_2025_all",
            None,
        ),
        ("SELECT count(DISTINCT sku), max(on_hand) FROM stock_2025_all", None),
    ],
)
def test_snapshots_are_not_added_over_periods(run, sql, severity):
    assert findings(run(sql, STOCK)) == [f"snapshots_added {severity}"] * bool(severity)
