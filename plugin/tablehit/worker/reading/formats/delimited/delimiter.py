"""Which character separates the fields of a text file."""

import csv
import io
from collections import Counter
from itertools import islice

from tablehit.errors import TablehitError
from tablehit.worker.reading.values.shapes import FIGURES, shape_of_cell

NO_DELIMITER = "\x1f"
"""Stands for the delimiter of a file with one column."""

_CANDIDATES = "\t;|,"
_SAMPLE_ROWS = 120


def named_delimiter(name: str) -> str:
    """Return the character that the `delimiter` option stands for."""
    delimiter = "\t" if name.lower() in ("tab", "\\t") else name
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise TablehitError("invalid_argument", 'delimiter must be "tab" or one ASCII character, such as ";".')
    return delimiter


def split(sample: str, delimiter: str, most: int = _SAMPLE_ROWS) -> list[list[str]]:
    """Return the first non-blank rows of a sample, as fields."""
    rows = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True)
    return list(islice((row for row in rows if len(row) > 1 or "".join(row).strip()), most))


def find_delimiter(sample: str) -> str:
    """Return the character that splits most rows and leaves whole figures, or `NO_DELIMITER`.

    >>> find_delimiter("tea;1,5")
    ';'
    """
    tables = {mark: rows for mark in _CANDIDATES if mark in sample and _is_table(rows := split(sample, mark), mark)}
    if len(tables) <= 1:
        return next(iter(tables), NO_DELIMITER)
    reach = {mark: sum(len(row) > 1 for row in rows) / len(rows) for mark, rows in tables.items()}

    widespread = [mark for mark in tables if reach[mark] >= 0.7 * max(reach.values())]
    return max(widespread, key=lambda mark: _score(tables[mark], [other for other in tables if other != mark]))


def _score(rows: list[list[str]], rivals: list[str]) -> float:
    """Score a split: rows of one width, the first among them, and fields that are figures or hold no rival mark."""
    width, even = Counter(len(row) for row in rows if len(row) > 1).most_common(1)[0]
    fields = [cell for row in rows[-30:] for cell in row[:50] if cell.strip()]
    whole = sum(1 if is_figure(cell) else -any(rival in cell for rival in rivals) for cell in fields)
    return even / len(rows) + (len(rows[0]) == width) / 2 + whole / max(len(fields), 1)


def _is_table(rows: list[list[str]], mark: str) -> bool:
    """Tell a table from one column that holds the mark now and then: in a remark, or in `1,5` under a lone header."""
    wide = [row for row in rows if len(row) > 1]
    if not wide or len(rows[0]) > 1:
        return bool(wide)
    if mark == "," and all(is_figure(",".join(row)) for row in wide):
        return False
    width, alike = Counter(map(len, wide)).most_common(1)[0]
    run = rows[rows.index(wide[0]) :]
    return 2 * len(wide) > len(rows) or (alike > 1 and (width > 2 or 2 * len(wide) > len(run) + 1))


def is_figure(text: str) -> bool:
    """Tell whether a field is a number, a date or a boolean."""
    return shape_of_cell(text).kind in FIGURES
