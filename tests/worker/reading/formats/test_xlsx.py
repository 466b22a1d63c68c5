"""An XLSX workbook is read as its user saw it."""

import io
import re
import zipfile
from datetime import date, datetime, time
from decimal import Decimal

import pytest

from tablehit import TablehitError


def values(table):
    return [list(row.values())[:-1] for row in table.data.to_pylist()]


def edited(data, change):
    """The workbook with a function applied to the XML of its sheet."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(file, "w") as target:
        for name in source.namelist():
            xml = source.read(name).decode()
            target.writestr(name, change(xml) if "worksheets/" in name else xml)
    return file.getvalue()


@pytest.mark.parametrize(
    ("stored", "code", "value", "unit"),
    [
        (0.1 + 0.2, "General", Decimal("0.3"), None),
        (1.234, "0.0", Decimal("1.234"), None),
        (0.00000012, "0.00E+00", Decimal("0.00000012"), None),
        (123, "00000", "00123", None),
        (0.07, "0%", Decimal("0.07"), "%"),
        (-5.5, "#,##0.00 [$€-407];[Red]-#,##0.00 [$€-407]", Decimal("-5.5"), "€"),
        (5, '_("$"* #,##0_)', 5, "$"),
        (5, '0 "days"', 5, "days"),
        (5, '0.0 "m"', 5, "m"),
        (1234567, "#,##0,", 1234567, None),
        (1234567, '$0.0,,"M"', 1234567, "$"),
        (12345, '0\\.0,"万"', 12345, None),
        (12.5, '0.0 "T€"', 12500, "€"),
        (45321.99999998, "yyyy-mm-dd hh:mm", date(2024, 1, 31), None),
        (45322.5000058, "yyyy-mm-dd hh:mm:ss.0", datetime(2024, 1, 31, 12, 0, 0, 501000), None),
        (45322, "[$-409]d-mmm-yy", date(2024, 1, 31), None),
        (45322, 'yyyy"年"m"月"d"日"', date(2024, 1, 31), None),
        (45322.4, "yyyy-mm-dd hh:mm", datetime(2024, 1, 31, 9, 36), None),
        (0.4, "h:mm AM/PM", time(9, 36), None),
        (1.5, "[h]:mm", 36, "h"),
        (0.25, "[h]:mm", 6, "h"),
        (True, "General", True, None),
        ("a < b & c_x000D_", "General", "a < b & c_x000D_", None),
    ],
)
def test_a_number_format_gives_a_cell_its_meaning(read, xlsx, stored, code, value, unit):
    data = xlsx(
        [["Item", "Value"], ["a"]], lambda book, sheet: sheet.write("B2", stored, book.add_format({"num_format": code}))
    )
    (table,) = read(data, ".xlsx")
    caveats = [note for note in table.notes if note.severity != "detail"]
    assert (values(table), table.columns[1].unit, caveats) == ([["a", value]], unit, [])


def test_dates_count_from_1904_when_the_workbook_says_so(read, xlsx):
    assert values(read(xlsx([["Day"], [date(2024, 2, 29)]], date_1904=True))[0]) == [[date(2024, 2, 29)]]


def test_stored_numbers_keep_their_point_among_text_with_decimal_commas(read, xlsx):
    (table,) = read(xlsx([["Item", "n"], ["a", 1.234], ["b", "1.234,5"]]))
    assert table.data["n"].to_pylist() == [Decimal("1.234"), Decimal("1234.5")]


def test_amounts_formatted_in_different_currencies_are_not_one_number_column(read, xlsx):
    def amounts(book, sheet):
        for row, code in enumerate(["[$€-2] 0", "[$£-809]0"], 1):
            sheet.write(row, 1, 5, book.add_format({"num_format": code}))

    (table,) = read(xlsx([["Item", "Price"], ["a"], ["b"]], amounts))
    assert values(table) == [["a", "5 €"], ["b", "5 £"]]


def test_a_merged_label_fills_its_rows_and_a_merged_amount_counts_once(read, xlsx):
    def merges(book, sheet):
        for cells, value in (("A2:A3", 1), ("B2:B3", "North"), ("D2:D3", 2000)):
            sheet.merge_range(cells, value)

    rows = [["No", "Region", "Shop", "Budget"], [None, None, "a"], [None, None, "b"], [2, "South", "c", 70]]
    (table,) = read(xlsx(rows, merges))
    assert values(table) == [[1, "North", "a", 2000], [1, "North", "b", None], [2, "South", "c", 70]]
    assert table.cells.to_pylist()[2] == {"_row": 3, "A": "1", "B": "North", "C": "b", "D": None}


def test_merged_titles_headers_headings_and_totals_are_laid_out(read, xlsx):
    def merges(book, sheet):
        texts = {
            "A1:D1": "销售表",
            "A2:B3": "门店",
            "C2:D2": "上半年",
            "A4:D4": "华北",
            "A7:D7": "华南",
            "A9:B9": "合计",
        }
        for cells, text in (texts | {"A5:B5": "甲", "A6:B6": "乙", "A8:B8": "丙"}).items():
            sheet.merge_range(cells, text)

    figures = [[], [], ["数量", "金额"], [], [1, 10], [2, 25], [], [4, 7], [7, 42]]
    (table,) = read(xlsx([[None, None, *row] for row in figures], merges))
    assert [column.name for column in table.columns] == ["门店", "上半年 数量", "上半年 金额", "section"]
    assert values(table) == [["甲", 1, 10, "华北"], ["乙", 2, 25, "华北"], ["丙", 4, 7, "华南"]]
    assert table.aside.to_pylist()[0]["上半年 金额"] == 42


def test_formulas_give_their_saved_values(read, xlsx):
    def formulas(book, sheet):
        sheet.write_formula("B2", "=A2*2", None, 6)
        sheet.write_formula("B3", "=1/0", None, "#DIV/0!")

    (table,) = read(xlsx([["n", "twice"], [3], [4]], formulas))
    assert values(table) == [[3, 6], [4, None]]


def test_hidden_rows_are_data_and_hidden_sheets_are_read_on_request(read, xlsx):
    def hide(book, sheet):
        sheet.set_row(1, options={"hidden": True})
        old = book.add_worksheet("Old")
        old.write_column(0, 0, ["n", 9])
        old.hide()

    data = xlsx([["n"], [1], [2]], hide)
    (table,) = read(data)
    assert values(table) == [[1], [2]]
    assert '"Old"' in table.notes[0].text
    assert [table.sheet for table in read(data, hidden_sheets=True)] == ["Data", "Old"]
    assert [table.sheet for table in read(data, sheet="Old")] == ["Old"]
    with pytest.raises(TablehitError, match='"Data", "Old"'):
        read(data, sheet="New")


def test_a_stray_cell_at_the_far_corner_is_a_footnote(read, xlsx):
    (table,) = read(xlsx([["Item", "n"], ["a", 1], ["b", 2]], lambda book, sheet: sheet.write("XFD1048576", "x1")))
    assert values(table) == [["a", 1], ["b", 2]]
    assert table.cells["XFD"].to_pylist() == [None, None, None, "x1"]


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub(r'<c (r="\w+")([^>]*)>', r"<c\2 \1>", xml),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
        lambda xml: xml.replace("><", ">\n  <"),
        lambda xml: xml.replace('"', "'"),
        lambda xml: xml.replace('="', ' = "').replace("<v>", "<v> "),
        lambda xml: xml.replace('<row r="3"', '<!-- <row r="9"><c r="B9"><v>7</v></c></row> --><?x <c ?><row r="3"'),
        lambda xml: xml.replace(' t="inlineStr"', "").replace("<t>a</t>", "<t><![CDATA[a]]></t>"),
        lambda xml: xml.replace("<t>a</t>", "<t>_x0061_</t>"),
        lambda xml: xml.replace("UTF-8", "UTF-16").encode("utf-16"),
    ],
    ids=[
        "no addresses",
        "address last",
        "prefixed",
        "indented",
        "single quotes",
        "spaces",
        "comments",
        "untyped",
        "escapes",
        "utf-16",
    ],
)
@pytest.mark.parametrize("inline", [False, True])
def test_the_xml_of_other_writers_is_read_alike(read, xlsx, change, inline):
    def rich(book, sheet):
        sheet.write_rich_string("A3", "tall ", book.add_format({"bold": True}), "& wide")

    data = xlsx([["Item", "n"], ["a", 1.5], [None, 2]], rich, constant_memory=inline)
    assert values(read(edited(data, change))[0]) == [["a", Decimal("1.5")], ["tall & wide", 2]]


def test_a_long_sheet_loses_no_row_between_stretches(read, xlsx):
    rows = [[f"order {n}", n] for n in range(40_000)]
    assert values(read(xlsx([["Order", "n"], *rows]))[0]) == rows


def test_a_form_with_no_table_still_gives_all_its_cells(read, xlsx):
    form = [["Leave request"], [], ["Name:", "A. Person", "Days:", 3], ["Reason:", "Moving house"], [], ["Signed"]]
    (table,) = read(xlsx(form))
    assert table.cells["_row"].to_pylist() == [1, 3, 4, 6]
    assert len(table.data)


def test_a_comment_may_span_chunks(read, xlsx, monkeypatch):
    monkeypatch.setattr("tablehit.worker.reading.formats.xlsx.xml._CHUNK_BYTES", 61)
    comment = "<!--" + '<row r="9"><c r="B9"><v>7</v></c></row>' * 9 + "--></sheetData>"
    data = edited(xlsx([["Item", "n"], ["a", 1]]), lambda xml: xml.replace("</sheetData>", comment))
    assert values(read(data)[0]) == [["a", 1]]


def test_booleans_may_be_words(read, xlsx):
    data = xlsx([["paid"], [True], [False]])
    data = edited(data, lambda xml: xml.replace('"b"><v>1', '"b"><v>true').replace('"b"><v>0', '"b"><v>false'))
    assert values(read(data)[0]) == [[True], [False]]


def test_superscripts_never_join_a_figure(read, xlsx):
    def rich(book, sheet):
        up = book.add_format({"font_script": 1})
        for cell, *runs in (
            ("A2", "R&D m", up, "2"),
            ("B2", "640", up, "1,2"),
            ("A3", "1", up, "st"),
            ("B3", "7", up, "e"),
        ):
            sheet.write_rich_string(cell, *runs)

    (table,) = read(xlsx([["Item", "n"], [], [], ["c", 5]], rich))
    assert values(table) == [["R&D m2", 640], ["1st", 7], ["c", 5]]
    assert [note.code for note in table.notes] == ["footnote_marks"]


def test_a_percentage_among_amounts_does_not_make_them_percentages(read, xlsx):
    rows = [["Item", "Value"], ["a", 500], ["b", 320], ["c"]]
    data = xlsx(rows, lambda book, sheet: sheet.write("B4", 0.07, book.add_format({"num_format": "0%"})))
    (table,) = read(data, totals=False)
    assert (table.data["Value"].to_pylist(), table.columns[1].unit) == ([500, 320, Decimal("0.07")], None)
