from dataclasses import replace
from datetime import date, datetime

import pyarrow as pa
import pytest

from common.series import drives
from tablehit.worker.catalog import Catalog
from worker.engine import made


def test_sources_are_stacked_without_losing_a_digit(run):
    tables = made.catalog(
        pay_jan={
            "who": pa.array(["x", "y"]).dictionary_encode(),
            "sum": [9223372036854775807, 1],
            "on": [date(2024, 1, 5)] * 2,
        },
        pay_feb={"SUM": made.money("0.125", scale=3), "who": ["z"], "on": [datetime(2024, 2, 1, 9, 30)]},
        pay_mar={"who": ["x"], "sum": pa.nulls(1, pa.string()), "on": pa.nulls(1, pa.string())},
    )
    result = run("FROM pay_all", tables)
    assert result.rows == [
        ["x", "9223372036854775807.000", "2024-01-05 00:00:00", "2024-01", "2024-01-01", "pay_jan"],
        ["y", "1.000", "2024-01-05 00:00:00", "2024-01", "2024-01-01", "pay_jan"],
        ["z", "0.125", "2024-02-01 09:30:00", "2024-02", "2024-02-01", "pay_feb"],
        ["x", None, None, "2024-03", "2024-03-01", "pay_mar"],
    ]
    assert result.types == [column.type for column in tables.combined[0].columns]


def test_each_source_keeps_its_own_dictionary(run):
    months = {
        name: {"who": pa.array(cells).dictionary_encode()} for name, cells in (("a", ["x", "y"]), ("b", ["y", "z"]))
    }
    result = run("SELECT who, count(*) FROM all_files GROUP BY 1", made.catalog(**months))
    assert result.rows == [["x", "1"], ["y", "2"], ["z", "1"]]


def test_an_answer_gives_the_rows_of_each_source(run):
    sheets = made.book(made.table({"n": [1, 2, 3]}, sheet="Jan"), made.table({"n": [4]}, sheet="Feb"))
    result = run("SELECT sum(n) FROM sales_all WHERE n > 1", Catalog([("sales.xlsx", sheets)]))
    assert (result.rows, result.notes) == ([["9"]], [])
    assert [source.sheet for source in result.sources] == ["Jan", "Feb"]
    assert result.evidence.source_rows == {"sales_all": {"Jan": 3, "Feb": 1}}
    assert {each.table: each.ranges for each in result.evidence.matched_ranges} == {
        "sales_Jan": [(3, 4)],
        "sales_Feb": [(2, 2)],
    }


def test_identical_files_count_once(run):
    same = made.book({"n": [1, 2]})
    result = run("SELECT sum(n) FROM pay_all", Catalog([("pay.csv", same), ("pay (1).csv", same)]))
    assert result.rows == [["3"]]
    assert result.notes == ["pay (1) is a copy of pay, so pay_all counts it once."]


def test_sources_that_overlap_are_pointed_out(run):
    tables = made.catalog(a={"item": list("abc"), "n": [1, 2, 3]}, b={"item": list("abc"), "n": [1, 2, 9]})
    [overlap] = run("SELECT sum(n) FROM all_files", tables).notes
    assert "a and b have 2 identical rows" in overlap


def test_differing_units_and_types_are_said_with_answers_that_use_them(run):
    tables = made.catalog(
        us=made.table({"code": [1], "cost": [5]}, units={"cost": "$"}),
        eu=made.table({"code": ["007"], "cost": [6]}, units={"cost": "€"}),
    )
    assert run("SELECT cost FROM all_files", tables).notes == ["The unit of cost differs between the sources: $, €."]
    codes = run("SELECT code FROM all_files", tables)
    assert codes.rows == [["1"], ["007"]]
    assert "so it is text" in codes.notes[0]


def in_thousands(columns):
    table = made.table(columns)
    return replace(table, columns=[replace(column, scale=1000) for column in table.columns])


@pytest.mark.parametrize(("cost", "total"), [([496], "558000"), (made.money("496.25"), "558250.00"), ([0.5], "62500")])
def test_sources_on_different_scales_are_added_in_full_units(run, cost, total):
    tables = made.catalog(plan_hr={"cost": [62000]}, plan_it=in_thousands({"cost": cost}))
    result = run("SELECT sum(cost) FROM plan_all", tables)
    assert (result.rows, result.scales) == ([[total]], [1])


def test_sources_on_one_scale_keep_it(run):
    tables = made.catalog(plan_hr=in_thousands({"cost": [62]}), plan_it=in_thousands({"cost": [496]}))
    result = run("SELECT sum(cost) FROM plan_all", tables)
    assert (result.rows, result.scales) == ([["558"]], [1000])


def test_an_added_column_is_blank_before_and_an_answer_that_uses_it_says_so(run):
    tables = made.catalog(t_2026_01={"who": ["a"], "n": [1]}, t_2026_02={"who": ["b"], "n": [2], "fee": [5]})
    assert run("SELECT sum(n) FROM t_2026_all", tables).notes == []
    result = run("SELECT period, fee FROM t_2026_all", tables)
    assert result.rows == [["2026-01", None], ["2026-02", "5"]]
    assert result.notes == ["fee is blank for the files before 2026-02, where there is no such column."]


def test_a_series_has_the_rows_that_its_members_set_aside(run):
    years = {
        f"pnl_{year}": made.table({"n": [1, year]}, aside=[("total", 4, {"n": year + 1})]) for year in (2025, 2026)
    }
    result = run("SELECT period, _row, n FROM pnl_all__rows WHERE _kind = 'total'", made.catalog(**years))
    assert result.rows == [["2025", "4", "2026"], ["2026", "4", "2027"]]


def test_long_members_are_not_copied():
    tables = made.catalog(a={"n": range(50_000)}, b={"n": range(1, 50_001)})
    stacked = tables.combined[0].table.data["n"].chunks
    own = [named.table.data["n"].chunk(0) for named in tables.tables]
    assert [chunk.buffers()[1].address for chunk in stacked] == [chunk.buffers()[1].address for chunk in own]


def test_each_row_of_a_statement_knows_its_level_and_parent(run):
    statement = "Line,Amount\nRent,{}\nPower,20\nWater,7\nTotal,{}\n"
    tables = drives.catalog({f"pnl_{year}.csv": statement.format(year, year + 27) for year in (2025, 2026)})
    expected = [["Rent", "1", "5"], ["Power", "1", "5"], ["Water", "1", "5"], ["Total", "0", None]]
    assert run("SELECT Line, _level, _parent FROM pnl_2025__rows ORDER BY _row", tables).rows == expected
    assert run("SELECT Line, _level, _parent FROM pnl_all__rows ORDER BY period, _row", tables).rows == 2 * expected
