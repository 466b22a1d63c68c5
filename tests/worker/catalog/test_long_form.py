import pytest

from tablehit import TablehitError
from worker.engine import made


def test_periods_across_become_rows_and_totals_across_are_left_out(run):
    wide = {
        "Line": ["Rent", "Pay"],
        "Nov": [1, 2],
        "Dec": [3, None],
        "Jan": made.money("5.5", "6"),
        "Q4": [4, 2],
        "Total": [9, 8],
    }
    result = run("FROM costs__long WHERE Line = 'Rent' ORDER BY month_order", made.catalog(costs=wide))
    assert result.columns == ["Line", "month", "month_order", "value"]
    assert result.rows == [["Rent", "Nov", "1", "1.00"], ["Rent", "Dec", "2", "3.00"], ["Rent", "Jan", "3", "5.50"]]
    assert run("SELECT sum(value) FROM costs__long", made.catalog(costs=wide)).rows == [["17.50"]]


@pytest.mark.parametrize("months", [["6月", "7月", "8月"], ["Mai", "Juni", "Juli"], ["June", "July", "August"]])
def test_a_month_with_no_year_is_called_as_the_file_calls_it(run, months):
    wide = {"Line": ["Rent"]} | {month: [number] for number, month in enumerate(months)}
    assert run("SELECT month FROM t__long ORDER BY value", made.catalog(t=wide)).rows == [[month] for month in months]


def test_each_measure_keeps_its_own_column(run):
    wide = {"Account no": [4000]} | {
        f"{year} {kind}": [year + n] for year in (2024, 2025, 2026) for n, kind in enumerate(["Plan", "Actual"])
    }
    result = run("FROM t__long WHERE year = '2025'", made.catalog(t=wide))
    assert result.columns == ["Account no", "year", "year_start", "Plan", "Actual"]
    assert result.rows == [["4000", "2025", "2025-01-01", "2025", "2026"]]


def test_a_series_has_a_long_form_too(run):
    years = {f"costs_{year}": {"Line": ["Rent"], "Jan": [year], "Feb": [2], "Mar": [3]} for year in (2025, 2026)}
    result = run("SELECT period, value FROM costs_all__long WHERE month = 'Jan'", made.catalog(**years))
    assert result.rows == [["2025", "2025"], ["2026", "2026"]]


def test_other_tables_have_none(run):
    with pytest.raises(TablehitError, match="t__long"):
        run("FROM t__long", made.catalog(t={"a": [1], "b": [2], "c": [3]}))
