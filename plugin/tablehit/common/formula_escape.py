"""Writing text into a spreadsheet so that it stays text."""

import re
from typing import Any

_FORMULA = re.compile(r"(?![-+]?[\d,]*\.?\d*\Z)\s*[-=+@]|[\t\r]")


def csv_text(cell: str) -> str:
    """A spreadsheet runs a CSV cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def write_text(sheet: Any, at: tuple[int, int], cell: str, *style: Any) -> None:
    """`sheet` is xlsxwriter's."""
    if cell.startswith("<r>") and cell.endswith("</r>"):  # in one piece, xlsxwriter would copy it in as XML
        sheet.write_rich_string(*at, cell[0], cell[1], cell[2:], *style)
    else:
        sheet.write_string(*at, cell, *style)
