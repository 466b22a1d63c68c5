"""XLSB workbooks, and XLS workbooks that xlrd rejects, through calamine."""

import io
from collections.abc import Callable, Mapping
from datetime import datetime, time, timedelta

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading.formats.builder import PLAIN, CellStyle, SheetBuilder
from tablehit.worker.reading.formats.cell_text import CellFormat
from tablehit.worker.reading.formats.errors import damaged, encrypted
from tablehit.worker.reading.formats.facts import CellRange
from tablehit.worker.reading.formats.sheet import Spreadsheet, choose_sheets

Styles = Mapping[tuple[int, int], CellStyle]
"""The styles of a sheet's cells that are not plain, by row (from 1) and column."""

_ELAPSED = CellStyle(CellFormat(clock=True, elapsed=True))


def read_workbook(
    data: bytes, options: ReadOptions, limits: ReadLimits, prepare: Callable[[SheetBuilder], Styles] = lambda _: {}
) -> Spreadsheet:
    """Read the chosen sheets of a workbook. `prepare` may refuse a sheet, or give what calamine does not know of it."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError as error:
        raise encrypted() from error
    except CalamineError as error:
        raise damaged() from error
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names, notes = choose_sheets(((s.name, s.visible == SheetVisibleEnum.Visible) for s in worksheets), options)
    sheets = []
    for name in names:
        builder = SheetBuilder(name, limits)
        styles = prepare(builder)
        source = book.get_sheet_by_name(name, load_merged_cells=True)
        # calamine's rows start at the sheet's first row, but at the first column that holds something.
        rows = source.iter_rows(preserve_errors=True, empty_as_none=True) if source.start else ()
        for row, values in enumerate(rows, 1):
            for column, value in (
                enumerate(values, source.start[1]) if source.start and values.count(None) < len(values) else ()
            ):
                if isinstance(value, timedelta):
                    builder.add(row, column, value / timedelta(1), _ELAPSED)
                elif value is not None:
                    builder.add(row, column, _plain(value), styles.get((row, column), PLAIN))
        builder.merges = [CellRange(r0 + 1, c0, r1 + 1, c1) for (r0, c0), (r1, c1) in source.merged_cell_ranges]
        sheets.append(builder.build())
    return Spreadsheet(sheets, notes)


def _plain(value: object) -> str | float:
    """Return a number as a float, and any other value that calamine gives as text."""
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return float(value)
        case datetime():
            return str((value + timedelta(seconds=0.5)).replace(microsecond=0)).removesuffix(" 00:00:00")
        case time():
            return str(value)
    return str(getattr(value, "value", value))
