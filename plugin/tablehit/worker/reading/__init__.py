"""A file's bytes as typed tables: `formats` gives sheets of text, `layout` finds the tables, `values` types them."""

from dataclasses import replace

import pyarrow as pa

from tablehit.errors import TablehitError
from tablehit.options import ReadLimits, ReadOptions, TableLayout
from tablehit.worker.reading.assembly import apply_layout
from tablehit.worker.reading.formats import read_spreadsheet
from tablehit.worker.reading.formats.errors import damaged, empty
from tablehit.worker.reading.formats.sheet import Spreadsheet
from tablehit.worker.reading.grid import make_grid
from tablehit.worker.reading.layout import Detected, detect_layouts
from tablehit.worker.reading.values.conventions import Conventions
from tablehit.worker.tables import Table

__all__ = ["read_tables"]


def read_tables(data: bytes, suffix: str, options: ReadOptions, limits: ReadLimits) -> list[Table]:
    """Return every table of a file, in file order. The messages of its errors read on from the file's name."""
    if min(options.header_row or 0, options.header_rows or 0) < 0:
        raise TablehitError("invalid_argument", "header_row and header_rows cannot be negative.")
    if not data:
        raise empty()
    try:
        spreadsheet = _spreadsheet(data, suffix, options, limits)
        del data  # a caller that kept no reference has the memory back
        tables = _tables(spreadsheet, options)
    except (MemoryError, pa.ArrowCapacityError) as error:
        message = "it is too large to read within the worker's memory. Split it, or raise the memory limit."
        raise TablehitError("limit_exceeded", message) from error
    except pa.ArrowException as error:
        raise damaged() from error
    _check_options(tables, options)
    return tables


def _spreadsheet(data: bytes, suffix: str, options: ReadOptions, limits: ReadLimits) -> Spreadsheet:
    try:
        return read_spreadsheet(data, suffix, options, limits)
    except (TablehitError, MemoryError, pa.ArrowCapacityError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a parser fails in its own way, and calamine's panics are not Exceptions
        raise damaged() from error


def _tables(spreadsheet: Spreadsheet, options: ReadOptions) -> list[Table]:
    grids = [(sheet, grid) for sheet in spreadsheet.sheets if sheet.columns and (grid := make_grid(sheet)).columns]
    if not grids and any(sheet.unsaved for sheet in spreadsheet.sheets):
        raise empty("Its formulas have no saved values: open it and save it again.")
    if not grids:
        raise empty(*(note.text for note in spreadsheet.notes if "encoding" not in spreadsheet.decisions))
    columns = [cells for _, grid in grids for cells in grid.columns.values()]
    conventions = Conventions(options, columns, spreadsheet.delimiter, spreadsheet.epoch)
    tables = []
    for sheet, grid in grids:
        schema = [Detected(grid, TableLayout(sheet=sheet.name, header_rows=(), complete=True), [])]
        found = schema if sheet.declared else detect_layouts(grid, sheet.name, conventions)
        tables += [apply_layout(*detected, sheet, conventions) for detected in found]
    return [
        replace(t, notes=spreadsheet.notes + t.notes, decisions=spreadsheet.decisions | t.decisions) for t in tables
    ]


def _check_options(tables: list[Table], options: ReadOptions) -> None:
    if options.sheet is not None and tables[0].sheet is None:
        raise TablehitError("invalid_argument", "it has no sheets. Leave sheet unset.")
    if options.header_row and options.header_rows != 0 and not any(t.decisions.get("header_row") for t in tables):
        raise TablehitError(
            "invalid_argument", f"it has no row {options.header_row}. Set header_row to an earlier one."
        )
    sheets = {table.sheet.strip().casefold() for table in tables if table.sheet}
    for layout in options.layout or ():
        if layout.sheet and not layout.reviewed and not options.sheet and layout.sheet.strip().casefold() not in sheets:
            raise TablehitError(
                "invalid_argument", f'it has no sheet "{layout.sheet}" with cells for the layout to apply to.'
            )
    names = dict.fromkeys(column.name for table in tables for column in table.columns)
    if unknown := next((name for name in options.types if name not in names), None):
        listed = ", ".join(f'"{name}"' for name in list(names)[:30])
        raise TablehitError("invalid_argument", f'it has no column "{unknown}". The keys of types can be {listed}.')
