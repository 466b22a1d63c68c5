import csv
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest
from pyarrow import parquet

from tablehit.errors import TablehitError
from tablehit.worker.engine import Query
from worker.engine import made

FORMATS = ["csv", "xlsx", "parquet"]
TABLES = made.catalog(
    t={
        "=note": ["=1+1", "00123", "-5", "<r>广州</r>"],
        "amount": made.money("-0.10", "12345678901234567890.12", None, "3.00", digits=38),
        "day": [date(2024, 2, 29), date(1850, 1, 1), None, None],
    }
)


@pytest.fixture
def export(engine, tmp_path):
    def export(sql, format, **options):
        path = tmp_path / f"out.{format}"
        return path, engine.export(TABLES, Query(sql=sql, **options), str(path), format).result

    return export


def read(path):
    if path.suffix == ".parquet":
        table = parquet.read_table(path)
        return [table.column_names, *(list(row.values()) for row in table.to_pylist())]
    if path.suffix == ".xlsx":
        return [[cell.value for cell in row] for row in openpyxl.load_workbook(path, data_only=True).active.rows]
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_csv_keeps_every_digit_and_no_cell_starts_a_formula(export):
    assert read(export("FROM t", "csv")[0]) == [
        ["'=note", "amount", "day"],
        ["'=1+1", "-0.10", "2024-02-29"],
        ["00123", "12345678901234567890.12", "1850-01-01"],
        ["-5", "", ""],
        ["<r>广州</r>", "3.00", ""],
    ]


def test_xlsx_has_numbers_and_dates_where_they_are_exact_and_text_elsewhere(export):
    assert read(export("FROM t", "xlsx")[0]) == [
        ["=note", "amount", "day"],
        ["=1+1", -0.1, datetime(2024, 2, 29)],
        ["00123", "12345678901234567890.12", "1850-01-01"],
        ["-5", None, None],
        ["<r>广州</r>", 3, None],
    ]


def test_parquet_keeps_types_and_tells_repeated_names_apart(export):
    path, _ = export("SELECT sum(amount) AS x, min(day) AS x, INTERVAL 1 MONTH AS gap FROM t", "parquet")
    assert read(path) == [["x", "x_2", "gap"], [Decimal("12345678901234567893.02"), date(1850, 1, 1), "1 month"]]


@pytest.mark.parametrize("format", FORMATS)
def test_the_whole_result_is_written_and_one_page_returned(export, format):
    path, result = export("SELECT i, count(*) FROM t, range(3000) r(i) GROUP BY 1", format, limit=2, offset=1)
    assert (result["rows"], result["result_rows"]) == ([["1", "4"], ["2", "4"]], 3000)
    assert [[int(cell) for cell in row] for row in read(path)[1:]] == [[i, 4] for i in range(3000)]


@pytest.mark.parametrize("format", FORMATS)
def test_an_overflow_past_the_first_page_is_still_made_exact(export, format):
    path, _ = export("SELECT (i // 4999) * 10000000000 * 10000000000 FROM range(5000) r(i)", format, limit=1)
    assert Decimal(read(path)[-1][0]) == 10**20


@pytest.mark.parametrize("format", FORMATS)
def test_a_failure_leaves_the_old_file_and_nothing_else(export, tmp_path, format):
    (old := tmp_path / f"out.{format}").write_text("old")
    with pytest.raises(TablehitError) as raised:
        export("SELECT CASE WHEN i = 4999 THEN error('late') ELSE i END FROM range(5000) r(i)", format, limit=1)
    assert raised.value.code == "sql_error"
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


@pytest.mark.parametrize("sql", ["FROM range(1048576)", "SELECT repeat('x', 32768)"])
def test_a_result_that_xlsx_cannot_hold_is_refused(export, tmp_path, sql):
    with pytest.raises(TablehitError) as raised:
        export(sql, "xlsx")
    assert (raised.value.code, list(tmp_path.iterdir())) == ("limit_exceeded", [])


@pytest.mark.parametrize("format", FORMATS)
def test_a_path_that_cannot_be_written_is_named(engine, tmp_path, format):
    with pytest.raises(TablehitError, match="missing") as raised:
        engine.export(TABLES, Query(sql="FROM t"), str(tmp_path / "missing" / "out"), format)
    assert raised.value.code == "write_failed"
