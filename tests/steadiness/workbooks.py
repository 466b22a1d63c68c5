"""Small files in each format that we read, and small files that stand for huge ones.

A sheet is given as `{(row, column): value}`, both from 0.
"""

import io
import struct
import zipfile
import zlib
from itertools import groupby

import pyarrow.parquet as pq
import xlsxwriter
import xlwt

PRICES = {(0, 0): "item", (0, 1): "amount", (1, 0): "tea", (1, 1): 1.5, (2, 0): "milk", (2, 1): 2}
MIB = 1 << 20


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def members_of(workbook):
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def padded(workbook, name, mebibytes, *, honest):
    """With spaces after one member's content. A dishonest directory gives the size and checksum without them."""
    members, file = members_of(workbook), io.BytesIO()
    content, packer = members.pop(name), zlib.compressobj(wbits=-15)
    start, spaces = (packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (content, b" " * MIB))
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, start + spaces * mebibytes + packer.flush())
        entry = archive.getinfo(name)
        entry.compress_type, entry.CRC = zipfile.ZIP_DEFLATED, zlib.crc32(content)
        entry.file_size = len(content) + honest * mebibytes * MIB
        for other, its_content in members.items():
            archive.writestr(other, its_content)
    return file.getvalue()


def xlsx(cells):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet("Data")
        for (row, column), value in cells.items():
            sheet.write(row, column, value)
    return file.getvalue()


def xls(cells):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Data")
    for (row, column), value in cells.items():
        sheet.write(row, column, value)
    book.save(file)
    return file.getvalue()


def xlsb(cells, hidden=None):
    """None is a cell with a format and no value. `hidden` is a second sheet."""
    sheets = {"Data": cells} | ({"Old": hidden} if hidden else {})
    texts = list({value: 0 for sheet in sheets.values() for value in sheet.values() if isinstance(value, str)})
    listed = links = b""
    members = {}
    for number, (name, sheet) in enumerate(sheets.items()):
        listed += record(156, struct.pack("<II", number, number + 1) + wide(f"rId{number}") + wide(name))
        links += b'<Relationship Id="rId%d" Target="worksheets/sheet%d.bin"/>' % (number, number)
        members[f"xl/worksheets/sheet{number}.bin"] = _xlsb_sheet(sheet, texts)
    book = [record(131), record(153, bytes(12)), record(143), listed, record(144), record(157, bytes(26))]
    strings = [
        record(159, struct.pack("<II", len(texts), len(texts))),
        *(record(19, b"\0" + wide(t)) for t in texts),
    ]
    package = '<Relationship Id="rId1" Target="xl/workbook.bin" Type="{}/relationships/officeDocument"/>'
    package = package.format("http://schemas.openxmlformats.org/officeDocument/2006")
    return zipped(
        {
            "_rels/.rels": f"<Relationships>{package}</Relationships>",
            "xl/workbook.bin": b"".join([*book, record(132)]),
            "xl/_rels/workbook.bin.rels": b"<Relationships>%s</Relationships>" % links,
            "xl/sharedStrings.bin": b"".join([*strings, record(160)]),
            **members,
        }
    )


def _xlsb_sheet(cells, texts):
    """Its stated dimensions are always A1, so that nothing can rely on them."""
    records = [record(129), record(148, bytes(16)), record(145)]
    for row, places in groupby(sorted(cells), key=lambda place: place[0]):
        records.append(record(0, struct.pack("<I", row) + bytes(13)))
        for place in places:
            value, cell = cells[place], struct.pack("<II", place[1], 0)
            if isinstance(value, str):
                records.append(record(7, cell + struct.pack("<I", texts.index(value))))
            else:
                records.append(record(1, cell) if value is None else record(5, cell + struct.pack("<d", value)))
    return b"".join([*records, record(146), record(130)])


def record(kind, body=b""):
    return _seven_bits_a_byte(kind) + _seven_bits_a_byte(len(body)) + body


def _seven_bits_a_byte(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _seven_bits_a_byte(number >> 7)


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def ods(cells):
    rows, next_row = [], 0
    for row, places in groupby(sorted(cells), key=lambda place: place[0]):
        parts, next_column = [], 0
        for _, column in places:
            parts += [ods_cell(None, column - next_column), ods_cell(cells[row, column])]
            next_column = column + 1
        rows += [ods_row(ods_cell(None), row - next_row), ods_row("".join(parts))]
        next_row = row + 1
    return ods_of("".join(rows))


def ods_of(*sheets):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    tables = "".join(f'<table:table table:name="S{n}">{rows}</table:table>' for n, rows in enumerate(sheets))
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
        }
    )


def ods_row(cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>' if times else ""


def ods_cell(value, times=1):
    start = f'<table:table-cell table:number-columns-repeated="{times}"'
    if value is None:
        return f"{start}/>" if times else ""
    kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    return f"{start} office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"


def parquet(table, times=1, **options):
    with pq.ParquetWriter(file := io.BytesIO(), table.schema, compression="zstd", **options) as writer:
        for _ in range(times):
            writer.write_table(table)
    return file.getvalue()
