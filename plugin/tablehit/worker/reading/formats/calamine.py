"""XLS, XLSB and ODS workbooks, through calamine."""

import io
from collections.abc import Callable

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading.formats.cell_text import cell_text
from tablehit.worker.reading.formats.errors import damaged, encrypted
from tablehit.worker.reading.formats.sheet import Merge, Sheet, Spreadsheet, check_size, choose_sheets


def read_workbook(
    data: bytes,
    options: ReadOptions,
    limits: ReadLimits,
    merges: dict[str, list[Merge]] | None = None,
    check: Callable[[str], None] | None = None,
) -> Spreadsheet:
    """Read the chosen sheets of a workbook.

    `merges` gives each sheet's merged cells for ODS, where calamine has none. `check` may refuse a sheet by name.
    """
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
        if check:
            check(name)
        source = book.get_sheet_by_name(name, load_merged_cells=merges is None)
        sheet = _sheet(source, limits)
        if merges is None:
            sheet.merges = [Merge(r0 + 1, c0, r1 + 1, c1) for (r0, c0), (r1, c1) in source.merged_cell_ranges]
        else:
            sheet.merges = merges.get(name, [])
        sheets.append(sheet)
    return Spreadsheet(sheets, notes)


def _sheet(source: CalamineSheet, limits: ReadLimits) -> Sheet:
    """Convert calamine's sheet, whose rows start at the first row but at the first column that holds something."""
    cells = source.iter_rows(preserve_errors=True, empty_as_none=True) if source.start else ()
    rows = {number: row for number, row in enumerate(cells, 1) if row.count(None) < len(row)}
    sheet = Sheet(source.name, pa.array(list(rows), pa.int32()), {})
    every = enumerate(zip(*rows.values(), strict=True), source.start[1] if source.start else 0)
    columns = {position: values for position, values in every if values.count(None) < len(values)}
    check_size(len(rows), len(columns), limits)
    for position, values in columns.items():
        sheet.columns[position] = pa.array([None if v is None else cell_text(v) for v in values], pa.string())
        if any(stored := [type(value) in (int, float) for value in values]):
            sheet.stored[position] = pa.array(stored)
    return sheet
