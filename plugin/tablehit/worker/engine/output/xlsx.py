"""Writes a result as an XLSX workbook."""

import math
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import xlsxwriter

from tablehit.common.formula_escape import write_text
from tablehit.errors import TablehitError
from tablehit.options import NUMBER_TYPES, ColumnType
from tablehit.worker.engine.output.cell_text import Cell, column_type, float_text
from tablehit.worker.engine.output.paging import Page

MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
LONGEST_CELL = 32_767
FIRST_DAY = datetime(1900, 3, 1)
"""Spreadsheets disagree about earlier days."""

_DATE_FORMATS = {"date": "yyyy-mm-dd", "timestamp": "yyyy-mm-dd hh:mm:ss"}


def write_workbook(path: Path, page: Page, rows: Iterator[list[Cell]]) -> None:
    """Write rows to one sheet under the page's column names. Refuses a result that XLSX cannot hold."""
    _check_limit(page.total, MOST_ROWS, "rows")
    _check_limit(len(page.columns), MOST_COLUMNS, "columns")
    types = [column_type(name) for name in page.types]
    with TemporaryDirectory(dir=path.parent, prefix=".tablehit-") as scratch:
        try:
            with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book:
                sheet = book.add_worksheet("Result")
                styles = {kind: book.add_format({"num_format": form}) for kind, form in _DATE_FORMATS.items()}
                sheet.freeze_panes(1, 0)
                for position, (name, kind) in enumerate(zip(page.columns, types, strict=True)):
                    sheet.set_column(position, position, 20 if kind == "timestamp" else 14)
                    _write_cell(sheet, (0, position), name, "text", None)
                for number, row in enumerate(rows, 1):
                    for position, (cell, kind) in enumerate(zip(row, types, strict=True)):
                        if cell is not None:
                            _write_cell(sheet, (number, position), cell, kind, styles.get(kind))
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error


def _write_cell(sheet: Any, at: tuple[int, int], cell: str, kind: ColumnType, style: Any) -> None:
    """Write a cell with its type if a spreadsheet can hold its value exactly, and otherwise as text."""
    _check_limit(len(cell), LONGEST_CELL, "characters in a cell")
    if kind in NUMBER_TYPES and _fits_a_double(cell):
        sheet.write_number(*at, float(cell))
    elif kind == "boolean":
        sheet.write_boolean(*at, cell == "true")
    elif style and (moment := _as_datetime(cell)):
        sheet.write_datetime(*at, moment, style)
    else:
        write_text(sheet, at, cell)


def _fits_a_double(cell: str) -> bool:
    value = float(cell)
    return math.isfinite(value) and Decimal(float_text(value)) == Decimal(cell)


def _as_datetime(cell: str) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(cell)
        if moment.tzinfo is None and "." not in cell and moment >= FIRST_DAY:
            return moment
    return None


def _check_limit(count: int, most: int, what: str) -> None:
    if count > most:
        advice = "Export it as CSV or Parquet."
        raise TablehitError("limit_exceeded", f"The result has {count:,} {what}, and XLSX holds {most:,}. {advice}")
