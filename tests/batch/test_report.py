import csv

import openpyxl
import pytest

from tablehit import TablehitError


def rows_of(path):
    if path.suffix == ".csv":
        return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines(keepends=True)))
    header, *rows = openpyxl.load_workbook(path).active.iter_rows()
    assert {cell.data_type for row in rows for cell in row if cell.value} <= {"s", "inlineStr"}
    return [{name.value: cell.value or "" for name, cell in zip(header, row, strict=True)} for row in rows]


@pytest.mark.parametrize(("name", "formula"), [("report.xlsx", "=1+1"), ("report.csv", "'=1+1")])
def test_a_report_shows_every_question_and_keeps_cells_as_text(bench, name, formula):
    bench.ask(
        bench.line(1, question="=1+1", sql="SELECT '=1+1' FROM orders LIMIT 1"),
        bench.line(2, question="<r>&</r>", sql="SELECT min(amount) FROM orders"),
        bench.line(3, sql="SELECT region, count(*) AS n FROM orders GROUP BY 1 ORDER BY 2"),
        bench.line(4, files=["gone.csv"]),
        bench.line(5, sql="SELECT i FROM orders, range(20) AS t(i)"),
        6,
    )
    for _ in range(2):  # its own report can be replaced
        bench.run(report=bench.folder / name, export_requests=bench.requests)
    rows = rows_of(bench.folder / name)
    assert [row["status"] for row in rows] == ["answered"] * 3 + ["failed", "answered", "pending"]
    assert [row["answer"] for row in rows[:3]] == [formula, "-0.05", "region | n\n上海 | 2\n广州 | 3"]
    assert [row["question"] for row in rows[:2]] == [formula, "<r>&</r>"]
    assert "no such file" in rows[3]["notes"]
    assert (rows[4]["answer"].count("\n"), "100" in rows[4]["notes"]) == (50, True)


@pytest.mark.parametrize("name", ["report.pdf", "nowhere/report.csv", "budget.xlsx", "orders.csv"])
def test_a_report_that_cannot_be_written_is_refused_before_any_call(bench, name):
    openpyxl.Workbook().save(bench.folder / "budget.xlsx")
    bench.ask(1)
    with pytest.raises(TablehitError, match=name):
        bench.run(report=bench.folder / name)
    assert bench.model.requests == []
