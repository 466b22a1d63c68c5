"""XLS, XLSB and ODS workbooks, through calamine."""

import io
from collections.abc import Sequence

import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading.sources.failures import encrypted
from tablehit.worker.reading.sources.rendering import cell_text
from tablehit.worker.reading.sources.sheet import Document, Merge, Sheet, check_size, choose_sheets


def read_workbook(
    data: bytes, options: ReadOptions, limits: ReadLimits, merges: dict[str, list[Merge]] | None = None
) -> Document:
    """`merges` gives each sheet's merged cells for ODS, where calamine has none."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError as error:
        raise encrypted() from error
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names, notes = choose_sheets(((s.name, s.visible == SheetVisibleEnum.Visible) for s in worksheets), options)
    sheets = []
    for name in names:
        source = book.get_sheet_by_name(name, load_merged_cells=merges is None)
        sheet = _sheet(source, limits)
        if merges is None:
            sheet.merges = [Merge(r0 + 1, c0, r1 + 1, c1) for (r0, c0), (r1, c1) in source.merged_cell_ranges]
        else:
            sheet.merges = merges.get(name, [])
        sheets.append(sheet)
    return Document(sheets, notes)


def _sheet(source: CalamineSheet, limits: ReadLimits) -> Sheet:
    check_size(source.height, source.width, limits)
    top, left = source.start or (0, 0)
    cells = source.to_python(preserve_errors=True, empty_as_none=True)
    rows = {top + 1 + at: row for at, row in enumerate(cells) if row.count(None) < len(row)}
    sheet = Sheet(source.name, pa.array(list(rows), pa.int32()), {})
    columns: Sequence[tuple[object, ...]] = list(zip(*rows.values(), strict=True))
    for position, values in enumerate(columns, left):
        sheet.columns[position] = pa.array([None if v is None else cell_text(v) for v in values], pa.string())
        if any(stored := [type(value) in (int, float) for value in values]):
            sheet.stored[position] = pa.array(stored)
    return sheet
