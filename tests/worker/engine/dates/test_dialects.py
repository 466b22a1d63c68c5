"""Date functions of other SQL dialects give what their own databases document."""

from datetime import date, datetime

import pytest

from worker.engine import made

TABLES = made.catalog(
    t={"day": [date(2024, 2, 29)], "seen": [datetime(2024, 3, 9, 14, 5, 7)], "written": ["05/03/2024"], "n": [20240305]}
)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("to_date('2024-12-01', 'YYYY-MM-DD')", "2024-12-01"),
        ("to_date('2024-12-01', 'YYYY-DD-MM')", "2024-01-12"),
        ("to_date('2024-12-01')", "2024-12-01"),
        ("to_date(written, 'dd/mm/yyyy')", "2024-03-05"),
        ("to_date(written, 'MM/dd/yyyy')", "2024-05-03"),
        ("to_date(day, 'DD/MM/YYYY')", "2024-02-29"),
        ("to_date(n, 'YYYYMMDD')", "2024-03-05"),
        ("to_timestamp('5 Mar 2024 02:30 PM', 'DD Mon YYYY HH12:MI AM')", "2024-03-05 14:30:00"),
        ("str_to_date(written, '%d/%m/%Y')", "2024-03-05"),
        ("parse_date('%Y%m%d', '20240305')", "2024-03-05"),
        ("to_char(seen, 'YYYY-MM')", "2024-03"),
        ("to_char(seen, 'FMDD FMMonth YYYY HH24:MI:SS')", "9 March 2024 14:05:07"),
        ("to_char(seen, 'YYYY-\"Q\"Q')", "2024-Q1"),
        ("to_char(DATE '2024-12-30', 'IYYY-IW Dy')", "2025-01 Mon"),
        ("date_format(seen, '%Y-%m-%d %H:%i:%s, %M')", "2024-03-09 14:05:07, March"),
        ("date_format(seen, 'yyyy-MM-dd HH:mm')", "2024-03-09 14:05"),
        ("format_date('%F', day)", "2024-02-29"),
        ("dateadd(day, 2, day)::DATE", "2024-03-02"),
        ("dateadd(quarter, -1, '2024-05-31')::DATE", "2024-02-29"),
        ("date_add('month', 1, day)::DATE", "2024-03-29"),
        ("date_sub(day, INTERVAL 1 YEAR)::DATE", "2023-02-28"),
        ("add_months(day, 1)", "2024-03-31"),
        ("add_months('2024-01-15', -2)", "2023-11-15"),
        ("eomonth(seen, 1)", "2024-04-30"),
        ("months_between('2024-05-31', day)", "3"),
        ("datediff(seen, day)", "9"),
        ("datediff(month, day, seen)", "1"),
        ("datediff(day, seen, day)", "-9"),
        ("timestampdiff(MONTH, day, seen)", "0"),
        ("date_diff(seen::DATE, day, DAY)", "9"),
        ("julianday('2024-03-01') - julianday(day)", "1"),
        ("date_trunc(day, MONTH)::DATE", "2024-02-01"),
        ("date_trunc(day, WEEK)::DATE", "2024-02-25"),
        ("trunc(seen, 'MM')::DATE", "2024-03-01"),
        ("datepart(year, day) || datename(weekday, day)", "2024Thursday"),
        ("date(day, 'start of month', '+1 month', '-1 day') || ' date(é)'", "2024-02-29 date(é)"),
        ("date('now', '-7 days') || date('now') || date(2024, 1, 2)", "2024-06-032024-06-102024-01-02"),
        ("curdate() || getdate()", "2024-06-102024-06-10 00:00:00"),
        ("from_unixtime(unix_timestamp(seen))", "2024-03-09 14:05:07"),
        ("iif(n > 1, nvl(NULL, 'now'), isnull('a', 'b'))", "now"),
    ],
)
def test_a_foreign_function_runs(run, expression, value):
    assert run(f"SELECT {expression} FROM t", TABLES, as_of="2024-06-10").rows == [[value]]


def test_duckdbs_own_forms_keep_their_meaning_beside_a_column_named_like_a_unit(run):
    sql = "SELECT date_diff('day', seen, day), date_trunc('month', day)::DATE, date_part('year', day) FROM t"
    assert run(sql, TABLES).rows == [["-9", "2024-02-01", "2024"]]


def test_duckdbs_rarer_units_are_not_taken_for_dates(run):
    sql = "SELECT date_diff('d', seen, day), date_trunc('decade', day)::DATE, 'é' || date(day, '+1 day') FROM t"
    assert run(sql, TABLES).rows == [["-9", "2020-01-01", "é2024-03-01"]]


def test_a_translated_call_keeps_its_name_and_can_be_grouped_by(run):
    sql = "SELECT to_char(\"day\", 'YYYY'), count(*) FROM t GROUP BY to_char(\"day\", 'YYYY')"
    result = run(sql, TABLES)
    assert (result.sql, result.columns[0], result.rows) == (sql, "to_char(\"day\", 'YYYY')", [["2024", "1"]])


@pytest.mark.parametrize("pattern", ["YYYY-WW", "999.99"])
def test_a_pattern_that_is_not_understood_is_an_error(fail, pattern):
    assert "strftime" in fail(f"SELECT to_char(day, '{pattern}') FROM t", TABLES).message
