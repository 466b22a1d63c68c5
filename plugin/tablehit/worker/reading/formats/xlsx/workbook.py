"""XLSX and XLSM workbooks.

These are read here rather than by calamine, which gives no number formats, cannot tell a formula with no saved value
from a blank, and allocates the whole rectangle up to a stray far cell.
"""

import re
from collections import defaultdict
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading.formats.archive import Archive
from tablehit.worker.reading.formats.builder import CellStyle, cell_table, gather_columns
from tablehit.worker.reading.formats.facts import CellRange
from tablehit.worker.reading.formats.sheet import EPOCH_1900, EPOCH_1904, Sheet, Spreadsheet, check_size, choose_sheets
from tablehit.worker.reading.formats.xlsx.cells import ChunkCells, Workbook
from tablehit.worker.reading.formats.xlsx.formulas import SheetFormulas
from tablehit.worker.reading.formats.xlsx.parts import read_declared_tables, read_styles, relationships
from tablehit.worker.reading.formats.xlsx.sheet import read_worksheet
from tablehit.worker.reading.formats.xlsx.xml import YES, rich_text, split_at, xml_chunks

if TYPE_CHECKING:
    from tablehit.worker.reading.formats.xlsx.calculator import Calculator

_STRING_TAG = re.compile(rb"<si[\s/][^>]*>")
_COLUMNS = 1 << 15


def main_part(archive: Archive) -> str | None:
    """Return the member that lists the sheets, if the archive is an XLSX workbook."""
    usual = next((name for path, name in archive.by_path.items() if re.fullmatch(r"xl/workbook\d*\.xml", path)), None)
    linked = (link.member for link in relationships(archive, "").values() if link.kind == "officeDocument")
    main = usual or next(linked, None)
    return main if main and main.lower().endswith(".xml") and not main.startswith(("word/", "ppt/")) else None


def read_xlsx(data: bytes, archive: Archive, main: str, options: ReadOptions, limits: ReadLimits) -> Spreadsheet:
    """Read the chosen sheets of the workbook whose main part is `main`."""
    reader = _WorkbookReader(data, archive, main, limits)
    names, notes = choose_sheets(reader.visible.items(), options)
    sheets = [reader.read(name) for name in names]
    if reader.calculated:
        text = "Formulas that were saved without their results were calculated."
        notes.append(Note(text, code="calculated_formulas", severity="detail"))
    return Spreadsheet(sheets, notes, epoch=reader.book.epoch)


class _WorkbookReader:
    """Reads the sheets of one workbook, and calculates it if one of them needs that."""

    def __init__(self, data: bytes, archive: Archive, main: str, limits: ReadLimits) -> None:
        self._data, self._archive = data, archive
        root, links = ElementTree.fromstring(archive.read(main)), relationships(archive, main)
        parts = dict(links.values())
        sheets = {sheet.attrib["name"]: sheet.attrib for sheet in root.iterfind("{*}sheets/{*}sheet")}
        ids = {name: next(v for key, v in given.items() if key.endswith("}id")) for name, given in sheets.items()}
        self.visible = {name: given.get("state", "visible") == "visible" for name, given in sheets.items()}
        self._members = {name: links[link].member for name, link in ids.items() if link in links}
        self.book = Workbook(
            strings=_shared_strings(archive, parts.get("sharedStrings")),
            styles=read_styles(archive, parts["styles"]) if "styles" in parts else [],
            epoch=EPOCH_1904 if any(e.get("date1904") in YES for e in root.iterfind("{*}workbookPr")) else EPOCH_1900,
            limits=limits,
        )
        asks_to_calculate = any(e.get("fullCalcOnLoad") in YES for e in root.iterfind("{*}calcPr"))
        self._was_calculated = "calcChain" in parts and not asks_to_calculate
        self.calculated = False

    def read(self, name: str) -> Sheet:
        worksheet = read_worksheet(self._archive, self._members[name], self.book)
        cells, facts, unsaved = worksheet.cells, worksheet.facts, {}
        facts.tables = read_declared_tables(self._archive, self._members[name])
        if cells.formulas:
            formulas = SheetFormulas(cells.formulas)
            facts.formulas = formulas.of_columns(facts.tables)
            if len(wanted := formulas.uncalculated(trust_zeros=self._was_calculated)):
                unsaved = self._calculate(name, wanted, formulas.arrays(), cells)
        sheet = gather_columns(name, cells.values, cells.styled, facts, self.book.limits)
        sheet.merges, sheet.unsaved = worksheet.merges, unsaved
        return sheet

    def _calculate(
        self, name: str, wanted: pa.Table, arrays: list[CellRange], cells: ChunkCells
    ) -> dict[int, list[int]]:
        """Put the results of some formulas among `cells`, and return the rows of those that have none, by column."""
        results: dict[tuple[CellStyle, bool], list[tuple[int, int, str]]] = defaultdict(list)
        unsaved: dict[int, list[int]] = defaultdict(list)
        places = zip(wanted["row"].to_pylist(), wanted["column"].to_pylist(), strict=True)
        styles = dict(zip(places, wanted["style"].to_pylist(), strict=True))
        for top, left, bottom, right in (array for array in arrays if array[:2] in styles):
            check_size(bottom - top, right - left, self.book.limits)
            styles |= dict.fromkeys(product(range(top, bottom + 1), range(left, right + 1)), 0)
        for (row, column), style in styles.items():
            result = self._calculator.result((name, row, column)) if self._calculator else None
            if result is None:
                unsaved[column].append(row)
            else:
                results[self.book.style(style), isinstance(result, float)].append((row, column, str(result)))
        replaced = pa.array([row * _COLUMNS + column for row, column in styles], pa.int64())
        cells.values = [_without(table, replaced) for table in cells.values]
        cells.styled = [(style, _without(table, replaced)) for style, table in cells.styled]
        for (style, numeric), found in results.items():
            cells.values.append(cell_table(found, style.format if numeric else None, self.book.epoch))
            cells.styled += [(style, cells.values[-1])] if style.is_telling else []
        self.calculated |= bool(results)
        return dict(unsaved)

    @cached_property
    def _calculator(self) -> "Calculator | None":
        """None if the library cannot load or calculate this workbook."""
        from tablehit.worker.reading.formats.xlsx.calculator import Calculator

        self._archive.verify()
        found = {
            name: read_worksheet(self._archive, at, self.book).cells.formulas for name, at in self._members.items()
        }
        try:
            return Calculator(self._data, {name: SheetFormulas(tables) for name, tables in found.items() if tables})
        except (MemoryError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException:  # it refuses in many ways, and its panics are not Exceptions
            return None


def _without(cells: pa.Table, places: pa.Array) -> pa.Table:
    own = pc.add(pc.multiply(cells["row"].cast(pa.int64()), _COLUMNS), cells["column"])
    return cells.filter(pc.invert(pc.is_in(own, places)))


def _shared_strings(archive: Archive, path: str | None) -> pa.Array:
    parts = xml_chunks(archive, path, b"si") if path else ()
    strings = (rich_text(split_at(_STRING_TAG.sub(b"<si>", xml), "<si>")) for xml in parts)
    return pa.concat_arrays([pa.array([], pa.string()), *strings])
