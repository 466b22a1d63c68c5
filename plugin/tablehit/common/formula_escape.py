"""Writing text into a spreadsheet so that it stays text."""

import re
from typing import Any

_FORMULA = re.compile(r"(?![-+]?[\d,]*+\.?\d*+\Z)\s*[-=+@]|[\t\r]")


def csv_text(cell: str) -> str:
    """Put an apostrophe before a CSV cell that starts like a formula, which a spreadsheet would otherwise run.

    >>> csv_text("=1+1"), csv_text("-5")
    ("'=1+1", '-5')
    """
    return f"'{cell}" if _FORMULA.match(cell) else cell


def write_text(sheet: Any, at: tuple[int, int], cell: str, *style: Any) -> None:
    """Write `cell` as text at a row and column of an xlsxwriter worksheet."""
    if cell.startswith("<r>") and cell.endswith("</r>"):  # in one piece, xlsxwriter would copy it in as XML
        sheet.write_rich_string(*at, cell[0], cell[1], cell[2:], *style)
    else:
        sheet.write_string(*at, cell, *style)
