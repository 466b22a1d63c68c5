"""A worksheet's cells gathered into columns. Only cells that hold something cost time or memory."""

import re
from collections.abc import Iterator
from itertools import chain
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import NO_TEXT, count, threads, whole
from tablehit.worker.reading.formats.sheet import Merge, Sheet, check_size, check_unpacked, row_numbers
from tablehit.worker.reading.formats.xlsx.cells import Workbook, position_of, read_cells
from tablehit.worker.reading.formats.xlsx.xml import xml_chunks
from tablehit.worker.reading.note_text import letter

_MERGE = re.compile(rb"""<mergeCell\s+ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)""")
_UNUSUAL_CELL = r'<c(?:[>\t\r\n/]| [^r]| r[^=]| r=[^"])'
_TAG = re.compile(rb"<(row|c)(?=[\s>/])([^>]*)>")
_REFERENCE = re.compile(rb"""\sr=["']([A-Z]*)(\d+)["']""")
_SMALL_BYTES = 1 << 20


def read_sheet(name: str, archive: ZipFile, path: str, book: Workbook) -> Sheet:
    """Read the worksheet at `path` in the archive."""
    merges: list[Merge] = []
    parts = _with_addresses(xml_chunks(archive, path, b"row"), merges)
    if archive.getinfo(path).file_size < _SMALL_BYTES:
        tables = [table for xml in parts for table in read_cells(xml, book)]
    else:
        with threads() as pool:
            tables = list(chain.from_iterable(pool.map(lambda xml: read_cells(xml, book), parts)))
    if not any(map(len, tables)):
        return Sheet(name, row_numbers(0), {})
    cells = pa.concat_tables(tables)
    check_unpacked(cells["text"].nbytes, book.limits)
    cells = _without_placeholders(cells.combine_chunks(), book)
    numbers = pc.unique(cells["row"]).sort()
    sheet = Sheet(name, numbers, {}, merges=merges)
    order = pc.sort_indices(cells["column"])
    runs = pc.run_end_encode(whole(cells["column"].take(order)))
    check_size(len(numbers), len(runs.values), book.limits)
    rows, texts, stored = (cells[key].chunk(0) for key in ("row", "text", "stored"))
    places = pc.index_in(rows, numbers)
    ends = runs.run_ends.to_pylist()
    for position, start, end in zip(runs.values.to_pylist(), [0, *ends], ends, strict=False):
        own = order[start:end]
        by_row = pc.scatter(own, places.take(own), max_index=len(numbers) - 1)
        sheet.columns[position] = column = texts.take(by_row)
        if count(mask := stored.take(by_row)):
            sheet.stored[position] = mask
        if column.null_count > by_row.null_count:
            sheet.unsaved[position] = numbers.filter(pc.and_(column.is_null(), by_row.is_valid())).to_pylist()
    return sheet


def _without_placeholders(cells: pa.Table, book: Workbook) -> pa.Table:
    """Blank the formulas if all saved 0, as libraries do that cannot calculate and leave that to Excel."""
    results = cells["text"].filter(cells["formula"])
    if not book.uncalculated or not pc.all(pc.match_substring_regex(results, r"^(0+(%| .*)?|1899-12-31)$")).as_py():
        return cells
    text = whole(pc.if_else(cells["formula"], NO_TEXT, cells["text"]))
    return cells.drop_columns("text").append_column("text", text)


def _with_addresses(parts: Iterator[bytes], merges: list[Merge]) -> Iterator[bytes]:
    """Yield the chunks with each cell's optional address as its first attribute, and collect `merges` on the way."""
    row = column = 0

    def address(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        given = _REFERENCE.search(tag[2])
        if tag[1] == b"row":
            row, column = int(given[2]) if given else row + 1, -1
            return tag[0]
        column = position_of(given[1].decode()) if given else column + 1
        return f'<c r="{letter(column)}{row}"'.encode() + _REFERENCE.sub(b"", tag[2]) + b">"

    for xml in parts:
        cells, _, rest = xml.partition(b"</sheetData>")
        for left, top, right, bottom in _MERGE.findall(rest):
            merges.append(Merge(int(top), position_of(left.decode()), int(bottom), position_of(right.decode())))
        unusual = pc.match_substring_regex(pa.array([cells], pa.binary()), _UNUSUAL_CELL)[0].as_py()
        yield _TAG.sub(address, cells) if unusual else cells
