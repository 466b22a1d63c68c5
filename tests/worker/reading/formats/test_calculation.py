"""Formulas that a program saved without results are calculated, or are missing. They are never a placeholder's 0."""

import io
from datetime import date
from decimal import Decimal

import openpyxl
import pytest
import xlwt

from steadiness.workbooks import members_of, ods_cell, ods_of, ods_row, zipped


def by_openpyxl(rows):
    """It saves no result at all, where XlsxWriter saves 0."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("placeholder", [False, True])
def test_formulas_are_calculated(read, xlsx, placeholder):
    rows = [["n", "net", "label", "big"], *([n, f"=A{n}*1.1", f'="no "&A{n}', f"=A{n}>2"] for n in (2, 3))]
    (table,) = read((xlsx if placeholder else by_openpyxl)(rows))
    assert table.data.drop_columns("_row").to_pydict() == {
        "n": [2, 3],
        "net": [Decimal("2.2"), Decimal("3.3")],
        "label": ["no 2", "no 3"],
        "big": [False, True],
    }
    assert [note.severity for note in table.notes] == ["detail"]


def test_results_take_their_format_and_read_other_sheets_and_names(read, xlsx):
    def formulas(book, sheet):
        rates = book.add_worksheet("Rates")
        rates.write("A1", "=1/5")
        rates.hide()
        book.define_name("vat", "=Rates!$A$1")
        for row in (2, 3):
            sheet.write_formula(f"B{row}", f"=A{row}*vat", book.add_format({"num_format": "0.00 €"}))
            sheet.write_formula(f"C{row}", f"=DATE(2024,1,A{row})", book.add_format({"num_format": "d/m/yy"}))
        sheet.write_array_formula("D2:D3", "{=A2:A3*2}")

    (table,) = read(xlsx([["n", "tax", "day", "twice"], [10], [25]], formulas))
    assert (table.data["tax"].to_pylist(), table.columns[1].unit) == ([2, 5], "€")
    assert table.data["day"].to_pylist() == [date(2024, 1, 10), date(2024, 1, 25)]
    assert table.data["twice"].null_count == 2


@pytest.mark.parametrize("unknown", ["MYMACRO(A2)", "nosuch", "[1]Prices!A1", "TODAY()", "C2"])
def test_what_cannot_be_calculated_is_missing_even_inside_iferror(read, xlsx, unknown):
    first = ["a", f"=IFERROR({unknown},0)", "=IFERROR(B2+1,0)"]
    (table,) = read(xlsx([["item", "x", "y"], first, ["b", "=2+3", "=B3+1"], ["c", "=IFERROR(1/0,0)", 7]]))
    assert (table.data["x"].to_pylist(), table.data["y"].to_pylist()) == ([None, 5, 0], [None, 6, 7])
    assert "unsaved_formulas" in [note.code for note in table.notes]


def test_zeros_that_a_spreadsheet_calculated_stand(read, xlsx):
    members = members_of(xlsx([["item", "x"], ["a", "=MYMACRO(1)"], ["b", 4]]))
    members["xl/workbook.xml"] = members["xl/workbook.xml"].replace(b'fullCalcOnLoad="1"', b"")
    link = b'<Relationship Id="c" Type="x/calcChain" Target="calcChain.xml"/></Relationships>'
    members["xl/_rels/workbook.xml.rels"] = members["xl/_rels/workbook.xml.rels"].replace(b"</Relationships>", link)
    assert read(zipped(members | {"xl/calcChain.xml": "<calcChain/>"}))[0].data["x"].to_pylist() == [0, 4]


def test_a_saved_zero_among_other_results_stands(read, xlsx):
    def formulas(book, sheet):
        sheet.write_formula("B2", "=MYMACRO(1)", None, 0)
        sheet.write_formula("B3", "=MYMACRO(2)", None, 8)

    assert read(xlsx([["item", "x"], ["a"], ["b"]], formulas))[0].data["x"].to_pylist() == [0, 8]


def test_xls_and_ods_say_which_formulas_have_no_result(read):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate([["item", "x"], ["a", 4], ["b", xlwt.Formula("B2*2")]]):
        for column, value in enumerate(cells):
            sheet.write(row, column, value)
    book.save(xls := io.BytesIO())
    cells = [ods_cell("x"), ods_cell(4), '<table:table-cell table:formula="of:=[.B2]*2"/>']
    ods = ods_of(
        "".join(ods_row(ods_cell(label) + cell) for label, cell in zip(["item", "a", "b"], cells, strict=True))
    )
    for data in (xls.getvalue(), ods):
        (table,) = read(data)
        assert (table.data["x"].to_pylist(), [note.code for note in table.notes]) == ([4, None], ["unsaved_formulas"])
