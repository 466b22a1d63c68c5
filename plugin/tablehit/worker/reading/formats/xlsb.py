"""What calamine does not say of an XLSB sheet: its styles, its rows, and its size before that is allocated."""

import struct
from collections.abc import Iterator
from functools import cached_property
from xml.etree import ElementTree

from tablehit.options import ReadLimits
from tablehit.worker.reading.formats.archive import Archive
from tablehit.worker.reading.formats.builder import PLAIN, CellStyle, SheetBuilder
from tablehit.worker.reading.formats.cell_text import BUILT_IN_FORMATS, CellFormat
from tablehit.worker.reading.formats.sheet import check_span, check_unpacked

_ROW, _SHARED_CELL, _STRING, _END_OF_CELLS, _SHEET = 0, 7, 19, 146, 156
_VALUE_CELLS = frozenset([*range(2, 19), 62]) - {12}
_FIRST_SHORT_CELL, _SHORT_SHARED_CELL = 12, 18
"""The kinds from one to the other have no column: such a cell follows the one before it."""
_FONT, _FORMAT, _STYLE, _CELL_STYLES = 43, 44, 47, 617
_HIDDEN = 0x10
_BOLD_WEIGHT = 600
_pair = struct.Struct("<HH").unpack_from
_number = struct.Struct("<I").unpack_from


class XlsbRecords:
    """Reads the binary records of one workbook."""

    def __init__(self, archive: Archive, limits: ReadLimits) -> None:
        self._archive, self._limits = archive, limits
        self._text = 0

    def prepare(self, sheet: SheetBuilder) -> dict[tuple[int, int], CellStyle]:
        """Note a sheet's hidden and grouped rows, and return the styles of its cells that are not plain.

        Refuses a sheet whose cells span too much, or whose shared strings come to too much. Its stated dimensions are
        of no use for that, since they count formatted blanks too.
        """
        data, lengths = self._read(self._paths.get(sheet.name or "", "")), self._string_lengths
        rows, columns, styles = set(), set(), {}
        row = column = cells = 0
        for kind, at in _records(data):
            if kind == _ROW:
                row, column = _number(data, at)[0], -1
                if level := data[at + 11] & 7:
                    sheet.facts.outline[row + 1] = level
                if data[at + 11] & _HIDDEN:
                    sheet.facts.hidden_rows.add(row + 1)
            elif kind < _STRING or kind in _VALUE_CELLS:
                short = _FIRST_SHORT_CELL <= kind <= _SHORT_SHARED_CELL
                column = column + 1 if short else _number(data, at)[0]
                if kind in _VALUE_CELLS:
                    rows.add(row)
                    columns.add(column)
                    cells += 1
                    if style := self._styles.get(_number(data, at + (0 if short else 4))[0] & 0xFFFFFF):
                        styles[row + 1, column] = style
                if kind in (_SHARED_CELL, _SHORT_SHARED_CELL):
                    self._text += lengths[_number(data, at + (4 if short else 8))[0]]
            elif kind == _END_OF_CELLS:
                break
        if cells:
            check_span(max(rows) - min(rows) + 1, max(columns) - min(columns) + 1, cells, self._limits)
        check_unpacked(self._text, self._limits)
        return styles

    @cached_property
    def _styles(self) -> dict[int, CellStyle]:
        """The cell styles that are not plain, by number. Dates are left to calamine."""
        data, codes, bold = self._read("xl/styles.bin"), dict(BUILT_IN_FORMATS), []
        styles: list[CellStyle] = []
        for kind, at in _records(data):
            if kind == _FORMAT:
                codes[_pair(data, at)[0]] = _wide_string(data, at + 2)[0]
            elif kind == _FONT:
                bold.append(_pair(data, at + 4)[0] >= _BOLD_WEIGHT)
            elif kind == _CELL_STYLES:
                styles = []  # those before were named styles, which cells do not refer to
            elif kind == _STYLE:
                number, font = _pair(data, at + 2)
                own = CellFormat.parse(codes.get(number, ""))
                own = CellFormat() if own.date or own.clock else own
                styles.append(CellStyle(own, any(bold[font : font + 1]), data[at + 11]))
        return {number: style for number, style in enumerate(styles) if style != PLAIN}

    @cached_property
    def _paths(self) -> dict[str, str]:
        links = ElementTree.fromstring(self._read("xl/_rels/workbook.bin.rels") or b"<none/>")
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        data, paths = self._read("xl/workbook.bin"), {}
        for kind, at in _records(data):
            if kind == _SHEET:
                link, at = _wide_string(data, at + 8)
                if target := targets.get(link):
                    paths[_wide_string(data, at)[0]] = target[1:] if target.startswith("/") else f"xl/{target}"
        return paths

    @cached_property
    def _string_lengths(self) -> list[int]:
        data = self._read("xl/sharedStrings.bin")
        return [_number(data, at + 1)[0] for kind, at in _records(data) if kind == _STRING]

    def _read(self, path: str) -> bytes:
        name = self._archive.by_path.get(path.lower())
        return self._archive.read(name) if name else b""


def _records(data: bytes) -> Iterator[tuple[int, int]]:
    """Yield each record's kind, and where its body starts. The kind and the body's size have seven bits to a byte."""
    at, end = 0, len(data) - 1
    while at < end:
        kind = data[at]
        if kind > 127:
            at += 1
            kind = kind & 127 | data[at] << 7
        at += 1
        size, shift = data[at] & 127, 7
        while data[at] > 127 and shift < 28:
            at += 1
            size, shift = size | (data[at] & 127) << shift, shift + 7
        yield kind, at + 1
        at += 1 + size


def _wide_string(data: bytes, at: int) -> tuple[str, int]:
    """Return the UTF-16 string at an offset, and where it ends."""
    end = at + 4 + 2 * _number(data, at)[0]
    return data[at + 4 : end].decode("utf-16-le", "replace"), end
