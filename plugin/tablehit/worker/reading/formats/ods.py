"""ODS workbooks, read from their XML: calamine gives neither number formats nor merged cells for them."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from xml.parsers import expat

from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading.formats.archive import Archive
from tablehit.worker.reading.formats.builder import CellStyle, SheetBuilder
from tablehit.worker.reading.formats.cell_text import CellFormat, joined_runs
from tablehit.worker.reading.formats.column_formulas import MOST_A_SHEET, WrittenFormula, column_formulas
from tablehit.worker.reading.formats.facts import CellRange
from tablehit.worker.reading.formats.sheet import Spreadsheet, check_allocation, check_unpacked, choose_sheets

Attributes = dict[str, str]

_CELLS = ("table:table-cell", "table:covered-table-cell")
_UNSEEN = ("office:annotation", "draw:frame", "draw:custom-shape", "table:shapes", "table:dde-links")
_NUMBER_STYLES = tuple(f"number:{kind}-style" for kind in ("number", "currency", "percentage", "time"))
_SPACING = {"text:s": " ", "text:tab": "\t", "text:line-break": "\n"}
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_CENTIMETRES = {"cm": 1, "mm": 0.1, "in": 2.54, "pt": 0.0353}
_INDENT_CENTIMETRES = 0.353
_MOST_COLUMNS = 1 << 14
_MOST_SPACES = 1000
_BYTES_A_COPY = 128


@dataclass
class _Style:
    """A named style's attributes, with those of the elements within it, and the format code of a number style."""

    attributes: Attributes
    code: str = ""


@dataclass
class _Cell:
    """The cell that is being read."""

    attributes: Attributes
    runs: list[tuple[str, bool]] = field(default_factory=list)
    paragraphs: int = 0


def read_ods(archive: Archive, options: ReadOptions, limits: ReadLimits) -> Spreadsheet:
    """Read the chosen sheets of a workbook."""
    reader, names = _ContentReader(limits), archive.namelist()
    for member in filter(names.__contains__, ("styles.xml", "content.xml")):
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
        parser.CharacterDataHandler = reader.text
        with archive.open(member) as xml:
            parser.ParseFile(xml)
    chosen, notes = choose_sheets(reader.visible.items(), options)
    return Spreadsheet([reader.sheets[name].build() for name in chosen], notes)


class _Styles:
    """Collects a workbook's styles from its elements, and resolves those of cells."""

    def __init__(self) -> None:
        self._named: dict[str, _Style] = {}
        self.open: _Style | None = None
        self.of_cell = cache(self._of_cell)

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "style:style" or tag in _NUMBER_STYLES:
            self.open = self._named[attributes.get("style:name", "")] = _Style(attributes)
        elif self.open:
            self.open.attributes = attributes | self.open.attributes
            if tag == "number:number":
                factor = attributes.get("number:display-factor", "1").partition(".")[0]
                digits = min(int(attributes.get("number:min-integer-digits", 1)), 40)
                self.open.code += "0" * max(digits, 1) + "," * (factor.count("0") // 3)

    def get(self, name: str | None, key: str) -> str:
        """Return an attribute of a style, or else of the nearest parent that has it."""
        for _ in self._named:
            if not (style := self._named.get(name or "")):
                break
            if key in style.attributes:
                return style.attributes[key]
            name = style.attributes.get("style:parent-style-name")
        return ""

    def _of_cell(self, name: str | None, value_type: str | None, currency: str | None) -> CellStyle:
        data = self._named.get(self.get(name, "style:data-style-name"), _Style({}))
        number_format = CellFormat.parse(data.code)
        if value_type == "time":
            elapsed = data.attributes.get("number:truncate-on-overflow") == "false"
            number_format = CellFormat(clock=True, elapsed=elapsed, fraction="number:decimal-places" in data.attributes)
        elif value_type == "percentage":
            number_format = CellFormat(percent=True)
        elif currency:
            number_format = replace(number_format, unit=CellFormat.parse(f"[${currency}]0").unit, width=0)
        margin = re.fullmatch(r"([\d.]+)(cm|mm|in|pt)", self.get(name, "fo:margin-left"))
        indent = round(float(margin[1]) * _CENTIMETRES[margin[2]] / _INDENT_CENTIMETRES) if margin else 0
        return CellStyle(number_format, self.get(name, "fo:font-weight") in ("bold", "700", "800", "900"), indent)


class _ContentReader:
    """Builds the sheets from a stream of XML events. Repeated blanks cost nothing, and repeated values are bounded."""

    def __init__(self, limits: ReadLimits) -> None:
        self.sheets: dict[str, SheetBuilder] = {}
        self.visible: dict[str, bool] = {}
        self._limits, self._styles = limits, _Styles()
        self._sheet = SheetBuilder(None, limits)
        self._column_styles: list[str | None] = []
        self._formulas: list[WrittenFormula] = []
        self._row: Attributes = {}
        self._row_cells: list[tuple[int, int, str | float, CellStyle]] = []
        self._cell: _Cell | None = None
        self._raised = [False]
        self._top = self._bottom = self._column = self._groups = self._unseen = 0
        self._copies = self._copied_text = 0

    def start(self, tag: str, attributes: Attributes) -> None:
        if self._unseen or tag in _UNSEEN:
            self._unseen += 1
        elif tag in _CELLS:
            self._cell, self._raised = _Cell(attributes), []
        elif self._cell:
            self._start_text(tag, attributes, self._cell)
        elif tag == "table:table-row":
            self._row, self._row_cells, self._column = attributes, [], 0
            self._top = self._bottom + 1
            self._bottom += int(attributes.get("table:number-rows-repeated", 1))
        elif tag == "table:table-column":
            times = min(
                int(attributes.get("table:number-columns-repeated", 1)), _MOST_COLUMNS - len(self._column_styles)
            )
            self._column_styles += [attributes.get("table:default-cell-style-name")] * times
        elif tag == "table:table":
            name = attributes.get("table:name", "")
            self._sheet = self.sheets[name] = SheetBuilder(name, self._limits)
            self.visible[name] = self._styles.get(attributes.get("table:style-name"), "table:display") != "false"
            self._column_styles, self._formulas, self._bottom = [], [], 0
        else:
            self._groups += tag == "table:table-row-group"
            self._styles.start(tag, attributes)

    def end(self, tag: str) -> None:
        if self._unseen:
            self._unseen -= 1
        elif self._cell and tag in _CELLS:
            self._end_cell(self._cell)
        elif self._cell:
            self._raised.pop()
        elif tag == "table:table-row":
            self._end_row()
        elif tag == "table:table":
            self._sheet.facts.formulas = column_formulas(self._formulas)
        elif tag == "style:style" or tag in _NUMBER_STYLES:
            self._styles.open = None
        else:
            self._groups -= tag == "table:table-row-group"

    def text(self, text: str) -> None:
        if self._cell and self._raised and not self._unseen:
            self._cell.runs.append((text, self._raised[-1]))
        elif self._styles.open and text.strip():
            self._styles.open.code += '"{}"'.format(text.replace('"', ""))

    def _start_text(self, tag: str, attributes: Attributes, cell: _Cell) -> None:
        position = self._styles.get(attributes.get("text:style-name"), "style:text-position") if attributes else ""
        self._raised.append(bool(re.match("super|[1-9]", position)))
        if tag == "text:p":
            cell.runs += [("\n", False)] if cell.paragraphs else []
            cell.paragraphs += 1
        elif tag in _SPACING:
            cell.runs.append((_SPACING[tag] * min(int(attributes.get("text:c", 1)), _MOST_SPACES), False))

    def _end_cell(self, cell: _Cell) -> None:
        given, left, self._cell = cell.attributes, self._column, None
        self._column += int(given.get("table:number-columns-repeated", 1))
        down, across = (int(given.get(f"table:number-{way}-spanned", 1)) - 1 for way in ("rows", "columns"))
        if down or across:
            self._sheet.merges.append(CellRange(self._top, left, self._top + down, left + across))
        value = _value(cell)
        if formula := given.get("table:formula"):
            if value == "" and not cell.paragraphs and "office:value-type" not in given:
                self._sheet.unsaved.add((self._top, left))
            text = re.sub(r"\[\.([$\w]+)(?:(:)\.([$\w]+))?\]", r"\1\2\3", formula.partition("=")[2]).replace(";", ",")
            self._formulas += [WrittenFormula(self._top, left, text)] if len(self._formulas) < 4 * MOST_A_SHEET else []
        if value != "":
            default = self._row.get("table:default-cell-style-name") or next(
                iter(self._column_styles[left : left + 1]), None
            )
            kind, currency = given.get("office:value-type"), given.get("office:currency")
            style = self._styles.of_cell(given.get("table:style-name", default), kind, currency)
            self._row_cells.append((left, self._column - 1, value, style))

    def _end_row(self) -> None:
        if not self._row_cells:
            return
        rows, facts = range(self._top, self._bottom + 1), self._sheet.facts
        width = sum(right - left + 1 for left, right, _, _ in self._row_cells)
        if copies := len(rows) * width - len(self._row_cells):
            self._copies += copies
            check_allocation(self._copies * _BYTES_A_COPY, len(rows), width, self._limits, "save it as XLSX")
            self._copied_text += len(rows) * sum((b - a + 1) * len(str(value)) for a, b, value, _ in self._row_cells)
            check_unpacked(self._copied_text, self._limits)
        for left, right, value, style in self._row_cells:
            self._sheet.fill(CellRange(self._top, left, self._bottom, right), value, style)
        if self._row.get("table:visibility") in ("collapse", "filter"):
            facts.hidden_rows.update(rows)
        if self._groups:
            facts.outline.update(dict.fromkeys(rows, self._groups))


def _value(cell: _Cell) -> str | float:
    """Return a cell's number, its time in days, or its text."""
    given = cell.attributes
    if "office:value" in given and given.get("calcext:value-type") != "error":
        return float(given["office:value"])
    if moment := given.get("office:date-value"):
        return moment.removesuffix("T00:00:00").replace("T", " ")
    if duration := _DURATION.fullmatch(given.get("office:time-value", "")):
        days, hours, minutes, seconds = (float(part or 0) for part in duration.groups()[1:])
        return (days + hours / 24 + minutes / 1440 + seconds / 86_400) * (-1 if duration[1] else 1)
    if truth := given.get("office:boolean-value"):
        return truth.upper()
    return joined_runs(cell.runs) or given.get("office:string-value", "")
