"""What a workbook declares about its rows reaches the layout."""

import io

import pytest
import xlwt

from steadiness.workbooks import members_of, ods_cell, ods_of, ods_row, zipped
from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading.formats import read_spreadsheet
from tablehit.worker.reading.formats.column_formulas import WrittenFormula, column_formulas

ROWS = [["Item", "Jan", "Feb"], ["a", 1, 2], ["b", 3, 4], ["c", 5, 6]]


def facts(data):
    return read_spreadsheet(data, "", ReadOptions(), ReadLimits()).sheets[0].facts


def described(formulas):
    """Each formula as its column, function and signed rows."""
    return {
        row: [
            (f.column, f.function, [*(n for r in f.added for n in r), *(-n for r in f.subtracted for n in r)])
            for f in own
        ]
        for row, own in formulas.items()
    }


@pytest.mark.parametrize(
    ("text", "function", "rows"),
    [
        ("SUM(B2:B4)", "sum", [2, 3, 4]),
        ("+sum($B$2:B3, B5)", "sum", [2, 3, 5]),
        ("SUBTOTAL(109,B2:B3)", "sum", [2, 3]),
        ("_xlfn.AGGREGATE(9,6,B2:B3)", "sum", [2, 3]),
        ("B2+B3-(B4-B5)", "sum", [2, 3, 5, -4]),
        ("-SUM(B2:B3)", "sum", [-2, -3]),
        ("ROUND(IFERROR(B2-B3,0),2)", "sum", [2, -3]),
        ('IF(SUM(B2:B3)=0,"",SUM(B2:B3))', "sum", [2, 3]),
        ("SUM(B7:OFFSET(B9,-1,0))", "sum", [7, 8]),
        ("AVERAGE(B2:B3)", "statistic", [2, 3]),
        ("SUBTOTAL(1,B2:B3)", "statistic", [2, 3]),
        ("B2/B3", "other", [2, 3]),
        ("SUM(B2:B3)*0.2", "other", [2, 3]),
        ("SUM(B2:B3)/COUNT(B2:B3)", "other", [2, 3, 2, 3]),
        ("B8+1", "other", [8]),
        ("B8", "other", [8]),
    ],
)
def test_a_formula_over_its_own_column_gives_its_rows(text, function, rows):
    assert described(column_formulas([WrittenFormula(9, 1, text)])) == {9: [(1, function, rows)]}


@pytest.mark.parametrize(
    "text", ["SUM(A2:C4)", "B8+C9", "SUM(Jan!B2:B4)", "SUM(B:B)", "SUM(B2:B12)", "12+3", "SUM(AB2:AB4)", 'LEN("B2")']
)
def test_other_formulas_are_left_out(text):
    assert column_formulas([WrittenFormula(9, 1, text)]) == {}


def test_xlsx_shared_formulas_move_with_their_cell(xlsx):
    def totals(book, sheet):
        sheet.write_formula("B5", "=SUM(B2:B4)", None, 9)
        sheet.write_formula("C5", "=FOLLOW", None, 12)
        sheet.write_formula("D2", "=B2+C2", None, 3)

    members = members_of(xlsx(ROWS, totals))
    xml = members["xl/worksheets/sheet1.xml"].replace(b"<f>SUM", b'<f t="shared" ref="B5:C5" si="0">SUM')
    members["xl/worksheets/sheet1.xml"] = xml.replace(b"<f>FOLLOW</f>", b'<f t="shared" si="0"/>')
    assert described(facts(zipped(members)).formulas) == {5: [(1, "sum", [2, 3, 4]), (2, "sum", [2, 3, 4])]}


def test_xlsx_tables_give_their_rows_and_their_totals(xlsx):
    columns = [{"header": "Item"}, {"header": "Jan"}, {"header": "Feb", "total_function": "sum", "total_value": 12}]
    options = {"name": "Sales", "total_row": True, "columns": columns}
    found = facts(xlsx(ROWS, lambda book, sheet: sheet.add_table("A1:C5", options)))
    assert found.tables == [("Sales", 1, 0, 5, 2, 1, 1, ("Item", "Jan", "Feb"))]
    assert described(found.formulas) == {5: [(2, "sum", [2, 3, 4])]}


def test_xlsx_rows_and_styles(xlsx):
    def dress(book, sheet):
        sheet.write("A2", "a", book.add_format({"bold": True}))
        sheet.write("B3", 3, book.add_format({"bold": True, "indent": 1}))
        sheet.write("A4", "c", book.add_format({"indent": 2}))
        sheet.set_row(2, options={"level": 1})
        sheet.set_row(3, options={"level": 2, "hidden": True})
        sheet.set_column(1, 1, options={"level": 1, "hidden": True})
        sheet.autofilter("A1:C4")
        sheet.freeze_panes(1, 0)

    found = facts(xlsx(ROWS, dress))
    assert (found.bold, found.indents, found.outline, found.hidden_rows) == ({2}, {4: {0: 2}}, {3: 1, 4: 2}, {4})
    assert (found.filter, found.frozen_rows) == ((1, 0, 4, 2), 1)


def test_xls_formulas_rows_and_styles():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, style in enumerate(["", "font: bold on", "", "align: horz left, indent 2"]):
        for column, value in enumerate(ROWS[row]):
            sheet.write(row, column, value, xlwt.easyxf(style))
    sheet.write(4, 1, xlwt.Formula("SUM(B2:B4)"))
    sheet.write(4, 2, xlwt.Formula("ROUND(C2-C3,1)"))
    sheet.row(2).level, sheet.row(3).hidden = 1, True
    book.save(file := io.BytesIO())
    found = facts(file.getvalue())
    assert (found.bold, found.indents, found.outline, found.hidden_rows) == ({2}, {4: {0: 2}}, {3: 1}, {4})
    assert described(found.formulas) == {5: [(1, "sum", [2, 3, 4]), (2, "sum", [2, -3])]}


def test_ods_formulas_and_rows():
    hidden = ods_row(ods_cell(2)).replace(" ", ' table:visibility="filter" ', 1)
    total = ods_cell(3).replace(" ", ' table:formula="of:=SUM([.A2:.A3])" ', 1)
    group = f"<table:table-row-group>{ods_row(ods_cell(1))}{hidden}</table:table-row-group>"
    found = facts(ods_of(ods_row(ods_cell("n")) + group + ods_row(total)))
    assert (found.outline, found.hidden_rows) == ({2: 1, 3: 1}, {3})
    assert described(found.formulas) == {4: [(0, "sum", [2, 3])]}
