"""What calamine does not say about an ODS workbook: its merged cells, and its size before that is allocated."""

from collections import defaultdict
from xml.parsers import expat
from zipfile import ZipFile

from tablehit.options import ReadLimits
from tablehit.worker.reading.sources.sheet import Merge, check_size


class _Survey:
    def __init__(self, limits: ReadLimits) -> None:
        self.limits = limits
        self.merges: dict[str, list[Merge]] = defaultdict(list)
        self.sheet = ""
        self.row = self.last_row = self.column = self.width = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self.cell(attributes)
        elif tag == "table:table-row":
            self.row, self.column = self.last_row + 1, 0
            self.last_row += int(attributes.get("table:number-rows-repeated", 1))
        elif tag == "table:table":
            self.sheet, self.last_row, self.width = attributes.get("table:name", ""), 0, 0

    def cell(self, attributes: dict[str, str]) -> None:
        down = int(attributes.get("table:number-rows-spanned", 1)) - 1
        across = int(attributes.get("table:number-columns-spanned", 1)) - 1
        if down or across:
            self.merges[self.sheet].append(Merge(self.row, self.column, self.row + down, self.column + across))
        self.column += int(attributes.get("table:number-columns-repeated", 1))
        if "office:value-type" in attributes:
            self.width = max(self.width, self.column)
            check_size(self.last_row, self.width, self.limits)


def survey_ods(archive: ZipFile, limits: ReadLimits) -> dict[str, list[Merge]]:
    """Each sheet's merged cells. A sheet whose cells span too much is refused."""
    survey, parser = _Survey(limits), expat.ParserCreate()
    parser.StartElementHandler = survey.start
    with archive.open("content.xml") as content:
        parser.ParseFile(content)
    return survey.merges
