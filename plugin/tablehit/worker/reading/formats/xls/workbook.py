"""An XLS workbook's cells with their number formats, fonts and rows."""

import io
from functools import cache
from typing import Any

import xlrd

from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading.formats.builder import PLAIN, CellStyle, SheetBuilder
from tablehit.worker.reading.formats.cell_text import BUILT_IN_FORMATS, CellFormat, joined_runs
from tablehit.worker.reading.formats.column_formulas import column_formulas
from tablehit.worker.reading.formats.facts import CellRange
from tablehit.worker.reading.formats.sheet import EPOCH_1900, EPOCH_1904, Spreadsheet, choose_sheets
from tablehit.worker.reading.formats.xls.formulas import FormulaRecords

_BIFF8 = 80
_BOLD_WEIGHT = 600
_SUPERSCRIPT = 1
_RIGHT_ALIGNED = 3
_LOCAL_FORMATS = (5, 6, 7, 8, 41, 42, 43, 44)
"""Money in the currency of whoever opens the file. xlrd gives them dollar signs unless the file spells them out."""


def read_xls(data: bytes, options: ReadOptions, limits: ReadLimits) -> Spreadsheet:
    """Read the chosen sheets of a workbook. Raises xlrd's own errors."""
    book = xlrd.open_workbook(
        file_contents=data, logfile=io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
    )
    epoch = EPOCH_1904 if book.datemode else EPOCH_1900
    visible = [not hidden for hidden in book._sheet_visibility] or [True] * book.nsheets
    names, notes = choose_sheets(zip(book.sheet_names(), visible, strict=True), options)
    styles, sheets = _styles(book), []
    for name in names:
        builder = SheetBuilder(name, limits)
        _add_cells(book.sheet_by_name(name), styles, builder)
        _add_rows(book.sheet_by_name(name), builder)
        if book.biff_version >= _BIFF8:
            records = FormulaRecords(book.mem, book._sh_abs_posn[book.sheet_names().index(name)])
            builder.facts.formulas, builder.unsaved = column_formulas(records.written()), records.unsaved()
        book.unload_sheet(name)
        sheets.append(builder.build(epoch))
    return Spreadsheet(sheets, notes, epoch=epoch)


def _styles(book: Any) -> dict[int, CellStyle]:
    @cache
    def number_format(key: int) -> CellFormat:
        code = getattr(book.format_map.get(key), "format_str", None) or ""
        if key in _LOCAL_FORMATS and all(own.format_key != key for own in book.format_list):
            return CellFormat()
        return CellFormat.parse(BUILT_IN_FORMATS.get(key, code))

    bold = {at for at, font in enumerate(book.font_list) if font.bold or font.weight >= _BOLD_WEIGHT}
    return {
        at: CellStyle(
            number_format(style.format_key),
            style.font_index in bold,
            0 if style.alignment.hor_align == _RIGHT_ALIGNED else style.alignment.indent_level,
        )
        for at, style in enumerate(book.xf_list)
    }


def _add_cells(sheet: Any, styles: dict[int, CellStyle], builder: SheetBuilder) -> None:
    for row in range(sheet.nrows):
        cells = zip(sheet.row_types(row), sheet.row_values(row), sheet._cell_xf_indexes[row], strict=True)
        for column, (kind, value, style) in enumerate(cells):
            if value == "":
                continue
            if kind == xlrd.XL_CELL_BOOLEAN:
                value = "TRUE" if value else "FALSE"
            elif kind == xlrd.XL_CELL_ERROR:
                value = xlrd.error_text_from_code.get(value, "#N/A")
            elif kind == xlrd.XL_CELL_TEXT and (runs := sheet.rich_text_runlist_map.get((row, column))):
                value = _rich_text(value, runs, sheet.book.font_list)
            builder.add(row + 1, column, value, styles.get(style, PLAIN))


def _rich_text(text: str, runs: list[tuple[int, int]], fonts: list[Any]) -> str:
    """Return a text with its superscripts told apart. Each run gives where it starts, and its font."""
    starts = [(0, False), *((at, font < len(fonts) and fonts[font].escapement == _SUPERSCRIPT) for at, font in runs)]
    ends = [*(at for at, _ in runs), len(text)]
    return joined_runs([(text[start:end], is_raised) for (start, is_raised), end in zip(starts, ends, strict=True)])


def _add_rows(sheet: Any, builder: SheetBuilder) -> None:
    facts = builder.facts
    builder.merges = [CellRange(top + 1, left, bottom, right - 1) for top, bottom, left, right in sheet.merged_cells]
    facts.hidden_rows = {row + 1 for row, about in sheet.rowinfo_map.items() if about.hidden}
    facts.outline = {row + 1: about.outline_level for row, about in sheet.rowinfo_map.items() if about.outline_level}
    facts.frozen_rows = sheet.horz_split_pos if sheet.panes_are_frozen else 0
