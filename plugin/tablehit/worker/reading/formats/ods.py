"""What calamine does not say about an ODS workbook: its merged cells, and its size before that is allocated."""

from collections import defaultdict
from xml.parsers import expat
from zipfile import ZipFile

from tablehit.errors import TablehitError
from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading.formats.calamine import read_workbook
from tablehit.worker.reading.formats.sheet import Merge, Spreadsheet, check_span, check_unpacked

_MANY_CELLS = 1_000_000


class _ContentScan:
    """Finds the merged cells and checks the size. calamine loads all sheets at once, with every repeat written out."""

    def __init__(self, limits: ReadLimits) -> None:
        self.limits = limits
        self.merges: dict[str, list[Merge]] = defaultdict(list)
        self.sheet = ""
        self.row = self.last_row = self.column = self.width = 0
        self.first_row = self.span = self.earlier_spans = self.written = 0
        self.copies = self.copied_text = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self.cell(attributes)
        elif tag == "table:table-row":
            self.row, self.column = self.last_row + 1, 0
            self.last_row += int(attributes.get("table:number-rows-repeated", 1))
        elif tag == "table:table":
            self.sheet, self.last_row, self.width = attributes.get("table:name", ""), 0, 0
            self.first_row, self.span, self.earlier_spans = 0, 0, self.earlier_spans + self.span

    def cell(self, attributes: dict[str, str]) -> None:
        down = int(attributes.get("table:number-rows-spanned", 1)) - 1
        across = int(attributes.get("table:number-columns-spanned", 1)) - 1
        if down or across:
            self.merges[self.sheet].append(Merge(self.row, self.column, self.row + down, self.column + across))
        times = int(attributes.get("table:number-columns-repeated", 1))
        self.column += times
        self.copies = 0
        if "office:value-type" in attributes:
            self.written += 1
            self.copies = times * (self.last_row - self.row + 1) - 1
            self.text(attributes.get("office:string-value", ""))
            self.first_row, self.width = self.first_row or self.row, max(self.width, self.column)
            rows = self.last_row - self.first_row + 1
            if rows * self.width > self.span:
                self.span = rows * self.width
                check_span(rows, self.width, self.written - self.earlier_spans, self.limits)

    def text(self, text: str) -> None:
        if self.copies:
            self.copied_text += self.copies * len(text.strip())
            check_unpacked(self.copied_text, self.limits)


def read_ods(data: bytes, archive: ZipFile, options: ReadOptions, limits: ReadLimits) -> Spreadsheet:
    """Read an ODS workbook, unless it would take too much memory."""
    scan, parser = _ContentScan(limits), expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = scan.start, scan.text
    with archive.open("content.xml") as content:
        parser.ParseFile(content)
    try:
        return read_workbook(data, options, limits, scan.merges)
    except TablehitError as error:
        # calamine has one error for a file that it cannot parse and for one that it cannot allocate.
        if error.code == "file_unreadable" and scan.earlier_spans + scan.span > _MANY_CELLS:
            raise MemoryError from error
        raise
