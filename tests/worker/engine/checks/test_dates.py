"""Dates and lengths of time that are cut or stepped over, each beside the right queries that look most like it."""

from datetime import date, datetime, timedelta

import pytest

from worker.engine import made
from worker.engine.checks.examples import findings

TICKETS = made.catalog(
    t={
        "kind": ["a", "b", "b", "b"],
        "opened": [datetime(2024, 1, 31, 9), datetime(2024, 3, 5), datetime(2024, 6, 3, 8), datetime(2024, 12, 30, 8)],
        "closed": [datetime(2024, 2, 3, 11), datetime(2024, 3, 5, 2), datetime(2024, 6, 3, 9), None],
        "due": [date(2024, 2, 3), date(2024, 3, 9), date(2024, 6, 9), date(2025, 1, 9)],
    }
)


@pytest.mark.parametrize(
    ("test", "is_cut"),
    [
        ("opened BETWEEN '2024-01-01' AND '2024-01-31'", True),
        ("opened <= DATE '2024-01-31'", True),
        ("'2024-01-31' >= opened", True),
        ("opened > '2024-01-31'", True),
        ("opened = '2024-01-31'", True),
        ("opened <= last_day(DATE '2024-01-01')", True),
        ("closed > due", True),
        ("opened <= '2024-01-30'", False),
        ("opened <= '2024-03-05'", False),
        ("opened <= '2024-01-31' AND kind = 'b'", False),
        ("opened >= '2024-01-31' AND opened < '2024-02-01'", False),
        ("opened::DATE <= '2024-01-31'", False),
        ("opened <= '2024-01-31 23:59:59'", False),
        ("due <= '2024-02-03'", False),
    ],
)
def test_a_day_cut_at_midnight_is_pointed_out_if_rows_fall_in_it(run, test, is_cut):
    assert findings(run(f"FROM t WHERE {test}", TICKETS)) == ["day_cut_at_midnight suspicion"] * is_cut


@pytest.mark.parametrize(
    ("sql", "is_astray"),
    [
        ("SELECT year(opened), week(opened), count(*) FROM t GROUP BY ALL", True),
        ("SELECT strftime(opened, '%Y-W%V'), count(*) FROM t GROUP BY 1", True),
        ("SELECT extract(week FROM opened), count(*) FROM t WHERE extract(year FROM opened) = 2024 GROUP BY 1", True),
        ("SELECT count(*) FROM t WHERE year(opened) = 2025 AND week(opened) = 1", True),
        ("SELECT count(*) FROM t WHERE year(opened) = 2024 AND week(opened) = 10", False),
        ("SELECT year(opened), week(opened), count(*) FROM t WHERE kind = 'a' GROUP BY ALL", False),
        ("SELECT isoyear(opened), week(opened), count(*) FROM t GROUP BY ALL", False),
        ("SELECT strftime(opened, '%G-W%V'), strftime(opened, '%Y') FROM t", False),
    ],
)
def test_a_calendar_year_with_an_iso_week_is_pointed_out_around_new_year(run, sql, is_astray):
    assert findings(run(sql, TICKETS)) == ["year_with_week suspicion"] * is_astray


@pytest.mark.parametrize(
    ("sql", "is_cut"),
    [
        ("SELECT avg(extract(hour FROM closed - opened)) FROM t", True),
        ("SELECT count(*) FROM t WHERE hour(closed - opened) > 10", True),
        ("SELECT date_part('minutes', max(closed) - min(opened)) FROM t", True),
        ("SELECT month(age(TIMESTAMP '2026-01-01', opened)) FROM t", True),
        ("WITH s AS (SELECT closed - opened AS took FROM t) SELECT hour(took) FROM s", True),
        ("SELECT hour(closed - opened) FROM t WHERE kind = 'b'", False),
        ("SELECT day(closed - opened) * 24 + hour(closed - opened) FROM t", False),
        ("SELECT extract(epoch FROM closed - opened) / 3600 FROM t", False),
        ("SELECT hour(opened - INTERVAL 5 HOUR), month(due - 1) FROM t", False),
    ],
)
def test_one_part_of_an_interval_is_pointed_out_if_a_larger_one_is_lost(run, sql, is_cut):
    assert findings(run(sql, TICKETS)) == ["part_of_interval suspicion"] * is_cut


def days(*steps, start=date(2024, 1, 1)):
    return [start + timedelta(step) for step in steps]


@pytest.mark.parametrize(
    ("name", "periods", "gap"),
    [
        ("d", [date(2024, month, 1) for month in (1, 2, 4)], "2024-02-01 to 2024-04-01"),
        ("d", [date(2023, 12, 31), date(2024, 3, 31), date(2024, 9, 30)], "2024-03-31 to 2024-09-30"),
        ("d", days(0, 7, 21), "2024-01-08 to 2024-01-22"),
        ("d", days(*range(20), 21), "2024-01-20 to 2024-01-22"),
        ("p", ["2023-Q4", "2024-Q1", "2024-Q3"], "2024-Q1 to 2024-Q3"),
        ("year", [2019, 2020, 2022], "2020 to 2022"),
        ("month", [202312, 202401, 202403], "202401 to 202403"),
        ("month", [202311, 202312, 202401], None),
        ("d", [date(2024, month, 1) for month in (1, 2, 3)], None),
        ("d", days(*(day for day in range(30) if day % 7 < 5)), None),
        ("d", days(0, 1, 2, 9, 30, 31), None),
        ("year", [2008, 2012, 2020], None),
        ("id", [1, 2, 4], None),
    ],
)
def test_a_lag_across_a_missing_period_names_the_gap(run, name, periods, gap):
    tables = made.catalog(t={name: periods, "n": list(range(len(periods)))})
    result = run(f"SELECT n - lag(n) OVER (ORDER BY {name}) FROM t", tables)
    assert [note.examples for note in result.note_details] == [(gap,)] * bool(gap)


@pytest.mark.parametrize(
    ("sql", "has_gap"),
    [
        ("SELECT date_trunc('month', d) AS m, sum(n) - lag(sum(n)) OVER (ORDER BY m) FROM t GROUP BY 1", True),
        ("SELECT lead(sum(n)) OVER (ORDER BY year(d), month(d)) FROM t GROUP BY year(d), month(d)", True),
        ("SELECT n - lag(n) OVER (ORDER BY d DESC) FROM t WHERE d < '2024-03-01'", False),
        ("SELECT d - lag(d) OVER (ORDER BY d), lag(n) OVER (ORDER BY d) FROM t", False),
    ],
)
def test_gaps_are_looked_for_in_the_rows_that_the_window_sees(run, sql, has_gap):
    tables = made.catalog(t={"d": [date(2023, 12, 1), date(2024, 1, 1), date(2024, 3, 1)], "n": [1, 2, 3]})
    assert findings(run(sql, tables)) == ["lag_across_gap suspicion"] * has_gap
