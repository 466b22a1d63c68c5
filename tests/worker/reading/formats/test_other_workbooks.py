"""XLS, XLSB, ODS and markup give what their user saw, as XLSX does."""

import io
import struct
from datetime import date
from decimal import Decimal

import pytest
import xlwt
from msoffcrypto.format.ooxml import OOXMLFile

from steadiness.workbooks import PRICES, members_of, ods_cell, ods_of, ods_row, record, wide, xlsb, zipped
from tablehit import TablehitError


def second_column(tables):
    (table,) = tables
    return table.data.column(1).to_pylist(), table.columns[1].unit


def xls(*cells):
    """A workbook whose second column has these values, each with its number format."""
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, (value, code) in enumerate([("Value", "General"), *cells]):
        sheet.write(row, 0, "Item" if not row else "abc"[row])
        if isinstance(value, list):
            sheet.write_rich_text(row, 1, value)
        else:
            sheet.write(row, 1, value, xlwt.easyxf(num_format_str=code))
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        ([(5, "0.00 [$€-407]"), (7.5, '0.00 "€"')], [5, Decimal("7.5")], "€"),
        ([(5, "[$€-2] 0"), (700, "[$¥-411]0")], ["5 €", "700 JPY"], None),
        ([(5, "[$$-409]0"), (7, "[$$-C09]0")], ["5 $", "7 AUD"], None),
        ([(0.07, "0%")], [Decimal("0.07")], "%"),
        ([(417, "00000")], ["00417"], None),
        ([(45322, "D-MMM-YY")], [date(2024, 1, 31)], None),
        ([(["640", ("1", xlwt.easyfont("escapement superscript"))], ""), (5, "General")], [640, 5], None),
        ([(["64", ("0", xlwt.easyfont("bold on"))], ""), (5, "General")], [640, 5], None),
    ],
)
def test_xls_formats_give_cells_their_meaning(read, cells, values, unit):
    assert second_column(read(xls(*cells))) == (values, unit)


def test_xlsb_formats_give_cells_their_meaning(read):
    style = record(47, struct.pack("<HHH", 0, 164, 0) + bytes(10))
    formats = [record(615, struct.pack("<I", 1)), record(44, struct.pack("<H", 164) + wide("0.0 €")), record(616)]
    styles = b"".join([*formats, record(617, struct.pack("<I", 1)), style, record(618)])
    assert second_column(read(zipped(members_of(xlsb(PRICES)) | {"xl/styles.bin": styles}))) == (
        [Decimal("1.5"), 2],
        "€",
    )


ODS_STYLES = """<office:automatic-styles>
<number:number-style style:name="N1"><number:number number:min-integer-digits="5"/></number:number-style>
<number:currency-style style:name="N2">
  <number:currency-symbol>£</number:currency-symbol><number:number number:min-integer-digits="1"/>
</number:currency-style>
<style:style style:name="code" style:data-style-name="N1"/><style:style style:name="money" style:data-style-name="N2"/>
<style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>
</office:automatic-styles><office:body>"""


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (['"currency" office:currency="EUR" office:value="5">'], [5], "EUR"),
        (
            [f'"currency" office:currency="{code}" office:value="5">' for code in ("EUR", "JPY")],
            ["5 EUR", "5 JPY"],
            None,
        ),
        (['"float" table:style-name="money" office:value="5">'], [5], "£"),
        (['"float" table:style-name="code" office:value="417">'], ["00417"], None),
        (['"percentage" office:value="0.07"><text:p>7%</text:p>'], [Decimal("0.07")], "%"),
        (['"date" office:date-value="2024-01-31">'], [date(2024, 1, 31)], None),
        (['"boolean" office:boolean-value="false">'], [False], None),
        (['"string"><text:p>640<text:span text:style-name="up">1</text:span></text:p>'], [640], None),
        (['"string"><office:annotation><text:p>9</text:p></office:annotation><text:p>5</text:p>'], [5], None),
        (['"string"><text:p>a<text:s text:c="2"/>b</text:p><text:p>c</text:p>'], ["a  b\nc"], None),
    ],
)
def test_ods_types_and_styles_give_cells_their_meaning(read, cells, values, unit):
    rows = (ods_row(f"{ods_cell('a')}<table:table-cell office:value-type={cell}</table:table-cell>") for cell in cells)
    members = members_of(ods_of(ods_row(ods_cell("Item") + ods_cell("Value")) + "".join(rows)))
    members["content.xml"] = members["content.xml"].replace(b"<office:body>", ODS_STYLES.encode())
    assert second_column(read(zipped(members), header_row=1)) == (values, unit)


@pytest.mark.parametrize(
    "cell",
    [
        '<span style="DISPLAY: none"><b>00</b>2</span>950',
        "<span hidden>2</span>950",
        '<span class="sortkey">2</span>950',
        '<span class="a k">2</span>950',
        "950<sup>1</sup>",
        '950<sup class="reference"><a>[12]</a></sup>',
        '950<font class="font7">2)</font>',
        '<span class="d-none d-md-inline">950</span><script>7</script>',
        "<del>990</del> 950",
        '<span class="shown">9</span><b>5</b><img hidden>0',
    ],
)
def test_html_gives_the_figure_that_a_browser_shows(read, cell):
    style = "<style><!-- .k, .j {display:none} .shown {color:red} .font7 {vertical-align:super} --></style>"
    page = f"<html>{style}<table><tr><th>Depot<th>Parcels<tr><td>a<td>{cell}<tr><td>b<td>87</table>"
    assert second_column(read(page, ".xls")) == ([950, 87], None)


def test_excel_2003_xml_has_number_formats(read):
    styles = '<Styles><Style ss:ID="s1"><NumberFormat ss:Format="0\\ [$€-407]"/></Style></Styles>'
    head = "<Row><Cell><Data>Item</Data></Cell><Cell><Data>Price</Data></Cell></Row>"
    row = '<Row><Cell><Data>a</Data></Cell><Cell ss:StyleID="s1"><Data ss:Type="Number">2</Data></Cell></Row>'
    text = f'<?xml version="1.0"?><Workbook>{styles}<Worksheet ss:Name="A"><Table>{head}{row}</Table></Worksheet>'
    assert second_column(read(text, ".xls")) == ([2], "€")


def test_only_a_password_of_its_own_keeps_a_workbook_shut(read, xlsx):
    def locked(password):
        OOXMLFile(io.BytesIO(xlsx([["Item", "n"], ["a", 1]]))).encrypt(password, file := io.BytesIO())
        return file.getvalue()

    assert second_column(read(locked("VelvetSweatshop"))) == ([1], None)
    with pytest.raises(TablehitError, match="password") as raised:
        read(locked("own"))
    assert raised.value.code == "file_encrypted"
