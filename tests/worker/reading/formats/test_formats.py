"""Each format is known by its content, and a file that cannot be read says why."""

import io
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

from steadiness.workbooks import zipped
from tablehit import TablehitError
from tablehit.options import ReadLimits

PRICES = [["Item", "Price"], ["Lamp, tall", Decimal("2.5")], ["Desk", Decimal(30)]]


def rows(table):
    return [[column.name for column in table.columns], *(list(row.values())[:-1] for row in table.data.to_pylist())]


def test_a_huge_file_is_read_as_a_smaller_one_would_be(read, monkeypatch):
    """Its repetitive columns are parsed another way, even those that stop repeating after the first rows."""
    kinds = ["paid", " paid", "", '"a, b"', "né"]
    lines = (
        f"{n},{kinds[n % 5]},{n % 7}.50,{'x' if n < 9000 else f'y{n}'},\n" + "\n" * (n == 50) for n in range(250_000)
    )
    text = f"Orders\nid,status,price,code,empty\n{''.join(lines)}Total,,,,\n"
    (usual,) = read(text)
    monkeypatch.setattr("tablehit.worker.reading.formats.delimited.reader.HUGE_FILE", 1)
    (huge,) = read(text)
    assert (huge.columns, huge.notes, huge.set_aside) == (usual.columns, usual.notes, usual.set_aside)
    assert (len(huge.data), huge.data.to_pydict()) == (250_000, usual.data.to_pydict())
    assert huge.cells.to_pydict() == usual.cells.to_pydict()


def ods(table_rows):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    table = f'<table:table table:name="Data">{table_rows}</table:table>'
    body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
        }
    )


def ods_row(*cells):
    return f"<table:table-row>{''.join(cells)}</table:table-row>"


def ods_cell(text, more=""):
    return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'


@pytest.mark.parametrize(
    "text",
    [
        'Item,Price\r\n"Lamp, tall",2.5\r\nDesk,30',
        'Item,Price\r"Lamp, tall",2.5\rDesk,30\r',
        'Item,Price\r\r\n"Lamp, tall",2.5\r\r\nDesk,30\r\r\n\x1a',
        "Item;Price\nLamp, tall;2,5\nDesk;30\n",
        "Item\tPrice\nLamp, tall\t2.5\nDesk\t30\n",
        "Item | Price\nLamp, tall | 2.5\nDesk | 30\n",
        "\ufeffsep=^\nItem^Price\nLamp, tall^2.5\nDesk^30\n",
        'Price, Item\n2.5, "Lamp, tall"\n30, "Desk"\n',
        '="Item"\t="Price"\n="Lamp, tall"\t2.5\n="Desk"\t30\n',
        "<html><style>td {}</style><table><tr><th>Item<th>Price<tr><td>Lamp,<br>tall<td>2.5<tr><td>Desk<td>30</table>",
        '<?xml version="1.0"?><Workbook><Worksheet ss:Name="A"><Table>'
        "<Row><Cell><Data>Item</Data></Cell><Cell><Data>Price</Data></Cell></Row>"
        '<Row><Cell><Data>Lamp, tall</Data></Cell><Cell><Data ss:Type="Number">2.5</Data></Cell></Row>'
        '<Row><Cell><Data>Desk</Data></Cell><Cell ss:Index="2"><Data ss:Type="Number">30</Data></Cell></Row>'
        "</Table></Worksheet></Workbook>",
    ],
)
@pytest.mark.parametrize("suffix", [".csv", ".xls"])
def test_text_is_read_in_any_dialect_under_any_suffix(read, text, suffix):
    (table,) = read(text, suffix)
    assert table.data.select(PRICES[0]).to_pylist() == [dict(zip(PRICES[0], row, strict=True)) for row in PRICES[1:]]


@pytest.mark.parametrize(
    ("text", "delimiter"),
    [
        ("a;1,5;2,5\nb;3,5;4,5\n", ";"),
        ("name,tags\nAna,a;b;c\nBo,d;e;f\n", ","),
        ("Sales, by region, 2024\nregion;n\nNorth;1\nSouth;2\n", ";"),
        ("name\taddress\nAna\t1, High St, Leeds\nBo\t2, Low St, York\n", "\t"),
        ("Remark\nfine\nlate, again\nfine\n", None),
    ],
)
def test_the_delimiter_is_the_one_that_makes_a_table(read, text, delimiter):
    assert read(text)[0].decisions.get("delimiter", None) == {"\t": "tab"}.get(delimiter, delimiter)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-16", "Zürich"),
        ("utf-8-sig", "Zürich"),
        ("cp1252", "Société Générale à Orléans"),
        ("gbk", "北京市朝阳区销售部"),
        ("cp932", "東京都のお客さま"),
        ("cp1251", "Новосибирская область"),
    ],
)
def test_the_usual_encodings_are_read(read, encoding, name):
    assert rows(read(f"name,n\n{name},1\n".encode(encoding))[0])[1] == [name, 1]


@pytest.mark.parametrize(
    ("encoding", "name"), [("utf-8", "Zürich"), ("gbk", "北京市朝阳区销售部"), ("cp1251", "Новосибирская область")]
)
def test_an_encoding_that_shows_only_late_in_a_file_is_read(read, encoding, name):
    (table,) = read(("name,n\n" + "Lamp,1\n" * 200_000 + f"{name},2\n" * 20).encode(encoding))
    assert table.data["name"][-1].as_py() == name


@pytest.mark.parametrize("before_the_end", range(0, 24, 3))
def test_a_late_line_break_within_a_field_is_kept_wherever_a_block_ends(read, before_the_end):
    start = 'note,n\n"a, b",1\n' + f"{'x' * 97},1\n" * 10_400
    padding = "y" * ((1 << 20) - len(start) - 3 - before_the_end)
    (table,) = read(f'{start}{padding},1\n"two, or\nmore lines",5\n' + "z,1\n" * 50)
    assert (len(table.data), table.data["note"][-51].as_py()) == (10_453, "two, or\nmore lines")


def test_an_encoding_that_was_guessed_is_stated_and_can_be_set(read):
    data = "Item,Price\nthé,£3\n".encode("cp1252")
    assert "set encoding" in read(data)[0].notes[0].text
    (table,) = read(data, encoding="cp1252")
    assert (rows(table)[1], table.notes) == (["thé", 3], [])


def test_a_late_wide_row_and_a_huge_field_are_kept(read):
    (table,) = read("a,b\n" + "x,1\n" * 300 + f'"{"y" * 2_500_000}",2,extra\n')
    assert (len(table.data), table.data["column_3"][-1].as_py()) == (301, "extra")


def test_short_rows_are_read_alike_where_pyarrow_cannot_pad_them(read, monkeypatch):
    text = 'Prices\n\nitem,n,note\n"two\nlines, é",1\r\n12" pizza,2,\n' + "x,1,y\n" * 200 + "z,3,y,extra\nSource: us"
    (usual,) = read(text)
    monkeypatch.setattr("tablehit.worker.reading.formats.delimited.reader._PADDING", {})
    (table,) = read(text)
    assert (len(table.data), table.cells) == (203, usual.cells)


def test_quotes_and_line_breaks_within_fields_are_kept(read):
    (table,) = read('a,b\n"two\nlines",1\n12" pizza,2\n"say \\"hi\\", ok",3\n')
    assert table.data["a"].to_pylist() == ["two\nlines", '12" pizza', 'say "hi", ok']


def test_cells_hold_the_untrimmed_text_under_the_files_row_numbers(read):
    (table,) = read("Title\n\n a ,,b\n1,,2.50\n")
    assert table.cells.to_pydict() == {
        "_row": [1, 3, 4],
        "A": ["Title", " a ", "1"],
        "B": [None] * 3,
        "C": [None, "b", "2.50"],
    }
    assert [column.letter for column in table.columns] == ["A", "C"]


def test_the_header_and_totals_can_be_set(read):
    text = "x,y\nItem,Price\n,GBP\nLamp,2\nDesk,3\nTotal,5\n"
    assert rows(read(text, header_row=2, header_rows=2)[0]) == [["Item", "Price GBP"], ["Lamp", 2], ["Desk", 3]]
    assert rows(read(text, header_row=2, header_rows=2, totals=False)[0])[-1] == ["Total", 5]
    assert len(read(text, header_row=0, totals=False)[0].data) == 6


def test_xls_gives_dates_merges_and_visible_sheets(read):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet, hidden = book.add_sheet("Data"), book.add_sheet("Old")
    for column, name in enumerate(["Region", "Day", "Amount"], 1):
        sheet.write(2, column, name)
    sheet.write_merge(3, 4, 1, 1, "North")
    for row, amount in ((3, 0.1 + 0.2), (4, 1.234)):
        sheet.write(row, 2, date(2024, 1, row), xlwt.easyxf(num_format_str="DD/MM/YY"))
        sheet.write(row, 3, amount)
    hidden.write(0, 0, "x")
    hidden.visibility = 1
    book.save(file)
    (table,) = read(file.getvalue(), ".xls")
    assert rows(table)[1:] == [
        ["North", date(2024, 1, 3), Decimal("0.3")],
        ["North", date(2024, 1, 4), Decimal("1.234")],
    ]
    assert table.data["_row"].to_pylist() == [4, 5]
    assert [note.text for note in table.notes] == [
        'Hidden sheets were left out ("Old"); set hidden_sheets to read them.'
    ]


def test_ods_fills_merged_labels(read):
    content = ods_row(ods_cell("Region"), ods_cell("n"))
    content += ods_row(ods_cell("North", 'table:number-rows-spanned="2"'), ods_cell("1"))
    content += ods_row("<table:covered-table-cell/>", ods_cell("2"))
    assert rows(read(ods(content), ".ods")[0]) == [["Region", "n"], ["North", 1], ["North", 2]]


def test_parquet_keeps_its_types_and_every_row(read):
    moment = datetime(2024, 1, 31, 9, 30)
    source = {
        "name": ["007", "Total", None],
        "id": [2**62, -1, None],
        "price": [1.234, 1e-7, float("nan")],
        "exact": [Decimal("1.10"), None, None],
        "at": [moment.replace(tzinfo=UTC), None, None],
        "ok": [True, False, None],
        "tags": [["a"], None, None],
        "never": pa.nulls(3, pa.date32()),
    }
    pq.write_table(pa.table(source), file := io.BytesIO())
    (table,) = read(file.getvalue(), ".parquet")
    assert rows(table)[1:] == [
        ["007", 2**62, Decimal("1.234"), Decimal("1.1"), moment.replace(tzinfo=UTC), True, '["a"]', None],
        ["Total", -1, Decimal("1e-7"), None, None, False, None, None],
        [None] * 8,
    ]
    assert table.columns[1].type == "integer"


FILLED_SHEET = ods_row(ods_cell("a", 'table:number-columns-repeated="4000"')).replace(
    ">", ' table:number-rows-repeated="99999">', 1
)


@pytest.mark.parametrize(
    ("content", "options", "code", "words"),
    [
        (b"", {}, "file_empty", "no cells"),
        (b" \n,,\n", {}, "file_empty", "no cells"),
        (bytes(range(256)) * 4, {}, "file_unreadable", "neither text nor a workbook"),
        (b"PK\x03\x04 cut short", {}, "file_unreadable", "damaged"),
        (zipped({"letter.txt": "hello"}), {}, "file_unreadable", "not a spreadsheet"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), {}, "file_unreadable", "damaged"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), {}, "file_encrypted", "password"),
        (b"<html><body>Please sign in</body></html>", {}, "file_unreadable", "web page"),
        (b'a,b\nx,1\n"open\ny,3\n', {}, "file_unreadable", "line 3"),
        (b'a,b\n"open,2\nand on\n"z",4\n', {}, "file_unreadable", "line 2"),
        (b"a,b\n\xff,1\n", {"encoding": "utf-8"}, "file_unreadable", "not valid utf-8"),
        (b"a,b\n", {"encoding": "klingon"}, "invalid_argument", "klingon"),
        (b"a,b\n", {"delimiter": "::"}, "invalid_argument", "delimiter"),
        (b"a,b\n", {"sheet": "Data"}, "invalid_argument", "no sheets"),
        (b"a,b\n", {"header_row": 9}, "invalid_argument", "no row 9"),
        (b"a,b\n", {"types": {"c": "text"}}, "invalid_argument", '"a", "b"'),
        (b"a,b,c\n", {"limits": ReadLimits(max_columns=2)}, "limit_exceeded", "max_columns"),
        (
            zipped({"xl/workbook.xml": " " * 9999}),
            {"limits": ReadLimits(max_file_bytes=999)},
            "limit_exceeded",
            "unpacks",
        ),
        (ods(FILLED_SHEET), {}, "limit_exceeded", "stray far cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(read, content, options, code, words):
    with pytest.raises(TablehitError, match=words) as raised:
        read(content, **options)
    assert raised.value.code == code


def test_parquet_periods_durations_and_uuids_are_what_they_stand_for(read):
    import pandas as pd

    day, uuid = pd.Timestamp("2024-01-31"), UUID(int=7)
    frame = pd.DataFrame({unit: [day.to_period(unit)] for unit in "MQYWD"} | {"took": [pd.Timedelta(hours=26.5)]})
    source = pa.Table.from_pandas(frame).append_column("id", pa.array([uuid.bytes], pa.uuid()))
    pq.write_table(source, file := io.BytesIO())
    expected = ["2024-01", "2024Q1", "2024", date(2024, 1, 29), date(2024, 1, 31), Decimal("26.5"), str(uuid)]
    assert rows(read(file.getvalue(), ".parquet")[0])[1] == expected
