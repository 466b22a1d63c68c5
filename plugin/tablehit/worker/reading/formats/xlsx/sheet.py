"""A worksheet's XML as its cells, and what it declares about its rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.compute as pc
import stringzilla

from tablehit.worker.arrays import threads
from tablehit.worker.reading.formats.facts import CellRange, Facts
from tablehit.worker.reading.formats.xlsx.cells import ChunkCells, Workbook, parse_range, position_of, read_cells
from tablehit.worker.reading.formats.xlsx.xml import attributes_of, xml_chunks
from tablehit.worker.reading.note_text import letter

_UNUSUAL_CELL = r'<c(?:[>\t\r\n/]| [^r]| r[^=]| r=[^"]| r="[^A-Z])'
_TAG = re.compile(rb"""<(row|c)(?=[\s>/])((?:[^>"']|"[^"]*"|'[^']*')*)>""")
_REFERENCE = re.compile(rb"""\sr\s*=\s*["']\$?([A-Za-z]*)\$?(\d+)["']""")
_HIDDEN = re.compile(rb"""hidden\s*=\s*["'][1t]""")
_LEVEL = re.compile(rb"""outlineLevel\s*=\s*["']([1-7])""")
_AROUND_CELLS = re.compile(r"(?s)<customSheetViews.*?</customSheetViews>|<(mergeCell|autoFilter|pane)(\s[^>]*)>")
_SMALL_BYTES = 1 << 20


@dataclass
class Worksheet:
    """All that one worksheet part holds."""

    cells: ChunkCells = field(default_factory=ChunkCells)
    merges: list[CellRange] = field(default_factory=list)
    facts: Facts = field(default_factory=Facts)


def read_worksheet(archive: ZipFile, path: str, book: Workbook) -> Worksheet:
    """Read the worksheet at `path` in the archive."""
    sheet = Worksheet()
    chunks = _cell_chunks(xml_chunks(archive, path, b"row"), sheet)
    if archive.getinfo(path).file_size < _SMALL_BYTES:
        parts = [read_cells(xml, book) for xml in chunks]
    else:
        with threads() as pool:
            parts = list(pool.map(lambda xml: read_cells(xml, book), chunks))
    for part in parts:
        sheet.cells.extend(part)
    return sheet


def _cell_chunks(chunks: Iterator[bytes], sheet: Worksheet) -> Iterator[bytes]:
    """Yield the rows with each cell's optional address as its first attribute, and note all else in `sheet`."""
    row = column = 0

    def address(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        given = _REFERENCE.search(tag[2])
        if tag[1] == b"row":
            row, column = int(given[2]) if given else row + 1, -1
            return tag[0] if given else b'<row r="%d"%s>' % (row, tag[2])
        if given:
            row, column = int(given[2]), position_of(given[1].decode().upper())
        else:
            column += 1
        return f'<c r="{letter(column)}{row}"'.encode() + _REFERENCE.sub(b"", tag[2]).replace(b">", b"") + b">"

    for xml in chunks:
        data = stringzilla.Str(xml)
        start, stop = max(data.find("<sheetData"), 0), data.find("</sheetData")
        stop = len(xml) if stop < 0 else stop
        _note_ranges((xml[:start] + xml[stop:]).decode(errors="replace"), sheet)
        rows = xml[start:stop]
        if pc.match_substring_regex(pa.array([rows], pa.binary()), _UNUSUAL_CELL)[0].as_py():
            rows = _TAG.sub(address, rows)
        elif last := _REFERENCE.search(rows, max(rows.rfind(b"<row"), 0)):
            row = int(last[2])
        if "hidden" in data:
            sheet.facts.hidden_rows.update(number for number, _ in _rows_with(_HIDDEN, rows))
        if "outlineLevel" in data:
            sheet.facts.outline.update((number, int(level[1])) for number, level in _rows_with(_LEVEL, rows))
        yield rows


def _rows_with(attribute: re.Pattern[bytes], xml: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
    """Yield the number of each row whose tag has an attribute, and the match."""
    for found in attribute.finditer(xml):
        tag = _TAG.match(xml, max(xml.rfind(b"<", 0, found.start()), 0))
        if tag and tag[1] == b"row" and tag.end() > found.end() and (number := _REFERENCE.search(xml, tag.start())):
            yield int(number[2]), found


def _note_ranges(xml: str, sheet: Worksheet) -> None:
    """Note the merged cells, the filter and the frozen rows, which stand before and after the cells."""
    for element, tag in _AROUND_CELLS.findall(xml):
        given = attributes_of(tag)
        if element == "pane" and given.get("state", "").startswith("frozen"):
            sheet.facts.frozen_rows = int(float(given.get("ySplit") or 0))
        elif cells := parse_range(given.get("ref", "")):
            if element == "autoFilter":
                sheet.facts.filter = cells
            else:
                sheet.merges.append(cells)
