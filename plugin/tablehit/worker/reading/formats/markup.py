"""HTML tables and Excel 2003 XML, which web applications save under a workbook's suffix."""

from collections import defaultdict
from html.parser import HTMLParser

import pyarrow as pa

from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading.formats.cell_text import number_text
from tablehit.worker.reading.formats.sheet import Merge, Sheet, Spreadsheet, check_size, choose_sheets, row_numbers

_CELLS = ("td", "th", "cell", "caption")
_UNSEEN = ("script", "style", "comment", "xml")


class _SheetBuilder:
    """The cells of one sheet. An HTML page is one sheet, with a blank row between its tables."""

    def __init__(self) -> None:
        self.texts: dict[int, dict[int, str]] = defaultdict(dict)
        self.stored: dict[int, set[int]] = defaultdict(set)
        self.merges: list[Merge] = []
        self.taken_until: dict[int, int] = {}
        self.row = self.column = 0

    def sheet(self, name: str | None) -> Sheet:
        rows = range(1, self.row + 1)
        columns = {at: pa.array([texts.get(row) for row in rows], pa.string()) for at, texts in self.texts.items()}
        stored = {at: pa.array([row in numbers for row in rows]) for at, numbers in self.stored.items()}
        return Sheet(name, row_numbers(self.row), columns, stored, self.merges)


class _TableParser(HTMLParser):
    """Collects the cells of HTML tables and of Excel 2003 worksheets, whose elements nest alike."""

    def __init__(self, limits: ReadLimits) -> None:
        super().__init__()
        self.limits = limits
        self.page = _SheetBuilder()
        self.pages: dict[str, _SheetBuilder] = {}
        self.parts: list[str] | None = None
        self.position = self.unseen = 0
        self.is_number = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag, page = tag.removeprefix("ss:"), self.page
        given = {name.removeprefix("ss:"): value or "" for name, value in attrs}
        sizes = {name: int(value) for name, value in given.items() if value.isdecimal()}
        if tag in (*_CELLS, "tr", "row", "table"):
            self._close_cell()
        if tag == "worksheet":
            self.page = self.pages[given.get("name", "")] = _SheetBuilder()
        elif tag in ("tr", "row", "caption") or (tag == "table" and page.row):
            page.row, page.column = sizes.get("index", page.row + 1), 0
        if tag in _CELLS:
            self._open_cell(sizes)
        elif tag == "data" and not self.unseen:
            self.is_number = given.get("type") == "Number"
        elif tag in ("br", "p", "div"):
            self.handle_data(" ")
        self.unseen += tag in _UNSEEN

    def handle_endtag(self, tag: str) -> None:
        tag = tag.removeprefix("ss:")
        if tag in (*_CELLS, "tr", "table"):
            self._close_cell()
        self.unseen -= tag in _UNSEEN and self.unseen > 0

    def handle_data(self, data: str) -> None:
        if self.parts is not None and not self.unseen:
            self.parts.append(data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def _open_cell(self, sizes: dict[str, int]) -> None:
        page = self.page
        page.row, left = max(page.row, 1), sizes.get("index", page.column + 1) - 1
        while page.taken_until.get(left, 0) >= page.row:
            left += 1
        right = left + max(sizes.get("colspan", 1) - 1, sizes.get("mergeacross", 0))
        bottom = page.row + max(sizes.get("rowspan", 1) - 1, sizes.get("mergedown", 0))
        check_size(page.row, right + 1, self.limits)
        if (bottom, right) != (page.row, left):
            page.merges.append(Merge(page.row, left, bottom, right))
            page.taken_until.update(dict.fromkeys(range(left, right + 1), bottom))
        self.parts, self.position, self.is_number, page.column = [], left, False, right + 1

    def _close_cell(self) -> None:
        if text := " ".join("".join(self.parts or ()).split()):
            self.page.texts[self.position][self.page.row] = number_text(float(text)) if self.is_number else text
            if self.is_number:
                self.page.stored[self.position].add(self.page.row)
        self.parts = None


def read_markup(text: bytes, spreadsheet: Spreadsheet, options: ReadOptions, limits: ReadLimits) -> Spreadsheet:
    """Add the sheets of some UTF-8 markup to `spreadsheet`, and return that."""
    parser = _TableParser(limits)
    parser.feed(text.decode())
    parser.handle_endtag("table")
    if parser.pages:
        names, _ = choose_sheets(((name, True) for name in parser.pages), options)
        spreadsheet.sheets += [parser.pages[name].sheet(name) for name in names]
    else:
        spreadsheet.sheets.append(parser.page.sheet(None))
    return spreadsheet
