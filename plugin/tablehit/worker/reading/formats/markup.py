"""HTML tables and Excel 2003 XML, which web applications save under a workbook's suffix."""

import re
from dataclasses import replace
from html.parser import HTMLParser
from typing import NamedTuple

from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading.formats.builder import PLAIN, CellStyle, SheetBuilder
from tablehit.worker.reading.formats.cell_text import CellFormat, joined_runs
from tablehit.worker.reading.formats.facts import CellRange
from tablehit.worker.reading.formats.sheet import Spreadsheet, check_size, choose_sheets

_CELLS = ("td", "th", "cell", "caption")
_NOT_TEXT = ("script", "style", "comment", "xml", "template", "svg")
_UNSEEN = (*_NOT_TEXT, "del", "s", "strike", "select", "button")
_VOID = ("br", "img", "input", "hr", "wbr", "meta", "link", "col")
_HIDING = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all|font-size\s*:\s*0(?![.\d])")
_RAISING = re.compile(r"(?i)vertical-align\s*:\s*super")
_USUAL_HIDING = ("sortkey", "sort-key", "sr-only", "visually-hidden", "screen-reader-text", "d-none", "hidden", "hide")
"""Classes that hide their text, by a style sheet that a saved page does not include."""
_CLASS_RULE = re.compile(r"(?:^|[},])\s*\w*\.([\w-]+)\s*(?=(?:,[^{}]{0,200})?\{([^{}]*)\})")
_NAMED_FORMATS = {"Percent": "0%", "Euro Currency": "0 €"}


class _Element(NamedTuple):
    """An element that is open within a cell."""

    tag: str
    hidden: bool
    raised: bool


_OUTERMOST = _Element("", hidden=False, raised=False)


class _Page:
    """One sheet, and the place of its next cell. An HTML page is one sheet, with a blank row between its tables."""

    def __init__(self, name: str | None, limits: ReadLimits) -> None:
        self.builder = SheetBuilder(name, limits)
        self.taken_until: dict[int, int] = {}
        self.row = self.column = 0

    def place_cell(self, sizes: dict[str, int]) -> int:
        """Return the column of the next cell, and note what it is merged over."""
        self.row, left = max(self.row, 1), sizes.get("index", self.column + 1) - 1
        while self.taken_until.get(left, 0) >= self.row:
            left += 1
        right = left + max(sizes.get("colspan", 1) - 1, sizes.get("mergeacross", 0))
        bottom = self.row + max(sizes.get("rowspan", 1) - 1, sizes.get("mergedown", 0))
        check_size(self.row, right + 1, self.builder.limits)
        if (bottom, right) != (self.row, left):
            self.builder.merges.append(CellRange(self.row, left, bottom, right))
            self.taken_until.update(dict.fromkeys(range(left, right + 1), bottom))
        self.column = right + 1
        return left


class _TableParser(HTMLParser):
    """Collects the visible text of the cells of HTML tables and Excel 2003 worksheets, whose elements nest alike."""

    def __init__(self, limits: ReadLimits) -> None:
        super().__init__()
        self.page = _Page(None, limits)
        self.pages: dict[str, _Page] = {}
        self._styles: dict[str, CellStyle] = {}
        self._hiding, self._raising = set(_USUAL_HIDING), set[str]()
        self._runs: list[tuple[str, bool]] | None = None
        self._hidden_runs: list[tuple[str, bool]] = []
        self._open: list[_Element] = []
        self._position, self._style, self._data_type, self._style_id = 0, PLAIN, "", ""

    def set_cdata_mode(self, elem: str, **options: bool) -> None:
        """Excel 2003's `Style` holds elements, where that of HTML holds text."""
        if elem != "style" or not self._style_id:
            super().set_cdata_mode(elem, **options)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag, page = tag.rpartition(":")[2], self.page
        given = {name.removeprefix("ss:"): value or "" for name, value in attrs}
        sizes = {name: int(value) for name, value in given.items() if value.isdecimal()}
        if tag in (*_CELLS, "tr", "row", "table"):
            self._close_cell()
        if tag == "worksheet":
            name = given.get("name", "")
            self.page = self.pages[name] = _Page(name, page.builder.limits)
        elif tag in ("tr", "row", "caption") or (tag == "table" and page.row):
            page.row, page.column = sizes.get("index", page.row + 1), 0
            if tag != "table" and self._hides(given):
                page.builder.facts.hidden_rows.add(page.row)
        if tag in _CELLS:
            self._runs, self._open, self._data_type = [], [], ""
            self._position, self._style = page.place_cell(sizes), self._styles.get(given.get("styleid", ""), PLAIN)
        elif self._runs is not None:
            self._open_element(tag, given)
        else:
            self._note_style(tag, given)

    def handle_endtag(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag in (*_CELLS, "tr", "table"):
            self._close_cell()
        elif tag in (tags := [element.tag for element in self._open]):
            del self._open[len(tags) - 1 - tags[::-1].index(tag) :]

    def handle_data(self, data: str) -> None:
        if self.cdata_elem == "style":
            rules = _CLASS_RULE.findall(re.sub(r"(?s)<!--|-->|/\*.*?\*/|@media print\s*\{.*?\}\s*\}", "", data))
            self._hiding.update(name for name, rule in rules if _HIDING.search(rule))
            self._raising.update(name for name, rule in rules if _RAISING.search(rule))
        elif self._runs is not None and not any(element.tag in _NOT_TEXT for element in self._open):
            inner = self._open[-1] if self._open else _OUTERMOST
            (self._hidden_runs if inner.hidden else self._runs).append((data, inner.raised))

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def _hides(self, given: dict[str, str]) -> bool:
        hidden = given.get("hidden", "0") != "0" or _HIDING.search(given.get("style", ""))
        return bool(hidden or self._hiding.intersection(given.get("class", "").split()))

    def _open_element(self, tag: str, given: dict[str, str]) -> None:
        outer = self._open[-1] if self._open else _OUTERMOST
        if tag in ("br", "p", "div"):
            self.handle_data(" ")
        elif tag == "data" and not outer.hidden:
            self._data_type = given.get("type", "")
        raised = _RAISING.search(given.get("style", "")) or self._raising.intersection(given.get("class", "").split())
        if tag not in _VOID:
            hidden = outer.hidden or tag in _UNSEEN or self._hides(given)
            self._open.append(_Element(tag, hidden, outer.raised or tag == "sup" or bool(raised)))

    def _note_style(self, tag: str, given: dict[str, str]) -> None:
        """Collect the cell styles of Excel 2003 XML."""
        if tag == "style":
            self._style_id = given.get("id", "") if "<workbook" in self.rawdata[:2000].lower() else ""
        elif self._style_id and tag in ("numberformat", "font", "alignment"):
            style, code = self._styles.get(self._style_id, PLAIN), given.get("format", "")
            if tag == "numberformat" and (
                code in _NAMED_FORMATS or not re.fullmatch("[A-Z][a-z]+(?:[ /][A-Z][a-z]+)*", code)
            ):
                style = replace(style, format=CellFormat.parse(_NAMED_FORMATS.get(code, code)))
            indent = int(given["indent"]) if given.get("indent", "").isdecimal() else style.indent
            self._styles[self._style_id] = replace(style, bold=style.bold or given.get("bold") == "1", indent=indent)

    def _close_cell(self) -> None:
        """Add the open cell. Hidden text counts if there is no other, as a page may show it on a wider screen."""
        if text := " ".join(joined_runs(self._runs or []).split() or joined_runs(self._hidden_runs).split()):
            value = {"0": "FALSE", "1": "TRUE"}.get(text, text) if self._data_type == "Boolean" else text
            number = self._data_type == "Number"
            self.page.builder.add(self.page.row, self._position, float(text) if number else value, self._style)
        self._runs, self._hidden_runs, self._open = None, [], []


def read_markup(text: bytes, spreadsheet: Spreadsheet, options: ReadOptions, limits: ReadLimits) -> Spreadsheet:
    """Add the sheets of some UTF-8 markup to `spreadsheet`, and return that."""
    parser = _TableParser(limits)
    parser.feed(text.decode())
    parser.handle_endtag("table")
    names = choose_sheets(((name, True) for name in parser.pages), options)[0] if parser.pages else []
    spreadsheet.sheets += [page.builder.build() for page in [parser.pages[name] for name in names] or [parser.page]]
    return spreadsheet
