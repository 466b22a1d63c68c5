"""Finds the formulas that compute a cell from other rows of its column, as totals and results do."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tablehit.worker.reading.formats.facts import ColumnFormula, DeclaredTable
from tablehit.worker.reading.note_text import letter

MOST_A_COLUMN = 5000
"""More are a running series, which says nothing about the layout."""
MOST_A_SHEET = 50_000

_LONGEST = 4000
_TEXT = re.compile(r'"[^"]*"')
_TABLE_COLUMN = re.compile(r"([\w.]*)\[(?:\[#DATA\], ?)?\[?((?:[^\[\]']|'.)+)\]?\]")
_CELL_ABOVE = re.compile(r"OFFSET\(([A-Z]{1,3})(\d+),-1,0?\)")
_CELL = re.compile(r"(?<![\w.$])(\$?)([A-Z]{1,3})(\$?)(\d+)(?![\w(])")
_ROWS = re.compile(r"@(\d+)(?::@(\d+))?")
_CALL = re.compile(r"([\w.]*)\((.*)\)")
_STATISTIC = re.compile(
    r"(?:_XLFN\.)?(?:AVERAGEA?|COUNTA?|M(?:IN|AX)A?|MEDIAN|MODE|STDEV|VAR|SUBTOTAL|AGGREGATE)[.\w]*"
)
_PASSING_ON = ("", "ROUND", "ROUNDUP", "ROUNDDOWN", "IFERROR", "IFNA", "N")
_SUBTOTAL_OPTIONS = {"SUBTOTAL": 1, "AGGREGATE": 2, "_XLFN.AGGREGATE": 2}


class WrittenFormula(NamedTuple):
    """A cell's formula. A shared one is written once, for the cell at `origin`."""

    row: int
    column: int
    text: str
    origin: tuple[int, int] | None = None


class _NotASumError(Exception):
    pass


def column_formulas(
    formulas: Iterable[WrittenFormula], tables: Sequence[DeclaredTable] = ()
) -> dict[int, list[ColumnFormula]]:
    """Return, by row, those that read only other rows of their own column.

    >>> column_formulas([WrittenFormula(9, 1, "SUM(B2:B7)-B8"), WrittenFormula(2, 3, "B2*C2")])
    {9: [ColumnFormula(column=1, function='sum', added=(range(2, 8),), subtracted=(range(8, 9),), ...)]}
    """
    by_row = defaultdict(list)
    for written in formulas:
        if len(written.text) < _LONGEST and (formula := _parse(written, tables)):
            by_row[written.row].append(formula)
    return dict(by_row)


def _parse(formula: WrittenFormula, tables: Sequence[DeclaredTable]) -> ColumnFormula | None:
    text, column = _in_rows(formula, tables), formula.column
    read = tuple(map(_range, _ROWS.finditer(text)))
    if not read or re.search(r"[!\[]|[A-Z]:\$?[A-Z]", text) or any(formula.row in rows for rows in read):
        return None
    if _ROWS.fullmatch(text.lstrip("+")):  # a copy of one cell
        return ColumnFormula(column, "other", read)
    skips = "SUBTOTAL(" in text or "AGGREGATE(" in text
    try:
        terms = list(_terms(text, 1))
    except (_NotASumError, RecursionError):
        names = re.findall(r"([\w.]+)\(", text)
        inner = [name for name in names if name not in _PASSING_ON]
        statistic = len(inner) == 1 and _STATISTIC.fullmatch(inner[0]) and not re.search("[-+*/]", text.lstrip("+"))
        return ColumnFormula(column, "statistic" if statistic else "other", read, (), skips)
    added, subtracted = (tuple(rows for sign, rows in terms if sign == wanted) for wanted in (1, -1))
    return ColumnFormula(column, "sum", added, subtracted, skips)


def _in_rows(formula: WrittenFormula, tables: Sequence[DeclaredTable]) -> str:
    """Rewrite each reference to the formula's own column as `@row`, and any other as `!`."""
    first_row, first_column = formula.origin or (formula.row, formula.column)

    def table_rows(reference: re.Match[str]) -> str:
        for table in tables:
            inside = table.top <= formula.row <= table.bottom and not reference[1]
            if (inside or reference[1] == table.name.upper()) and table.left <= formula.column <= table.right:
                own = table.column_names[formula.column - table.left :][:1]
                if own and own[0].upper() == re.sub("'(.)", r"\1", reference[2]):
                    return f"@{table.top + table.header_rows}:@{table.bottom - table.totals_rows}"
        return "!"

    def row(cell: re.Match[str]) -> str:
        fixed_column, letters, fixed_row, number = cell.groups()
        if letters != letter(formula.column if fixed_column else first_column):
            return "!"
        return f"@{int(number) + (0 if fixed_row else formula.row - first_row)}"

    text = _TABLE_COLUMN.sub(table_rows, _TEXT.sub('""', formula.text.upper().removeprefix("=")))
    text = _CELL_ABOVE.sub(lambda cell: f"{cell[1]}{int(cell[2]) - 1}", "".join(text.split()))
    return _CELL.sub(row, text)


def _range(rows: re.Match[str]) -> range:
    first, last = sorted([int(rows[1]), int(rows[2] or rows[1])])
    return range(first, last + 1)


def _terms(text: str, sign: int) -> Iterator[tuple[int, range]]:
    """Yield the rows that an expression adds (1) and subtracts (-1), or raise if it does anything else."""
    for mark, term in _split(text, "+-"):
        own_sign = -sign if mark == "-" else sign
        if rows := _ROWS.fullmatch(term):
            yield own_sign, _range(rows)
        elif call := _CALL.fullmatch(term):
            for argument in _summed_arguments(call[1], [part for _, part in _split(call[2], ",")]):
                yield from _terms(argument, own_sign)
        elif term:
            raise _NotASumError


def _summed_arguments(function: str, arguments: list[str]) -> list[str]:
    """Return the arguments whose sum is a function's result, apart from rounding and a fallback value."""
    if function == "SUM":
        return arguments
    if function in _SUBTOTAL_OPTIONS and arguments[0].removesuffix(".0") in ("9", "109"):
        return arguments[_SUBTOTAL_OPTIONS[function] :]
    if function in _PASSING_ON:
        return arguments[:1]
    if function == "IF" and len(branches := [branch for branch in arguments[1:] if "@" in branch]) == 1:
        return branches
    raise _NotASumError


def _split(text: str, marks: str) -> Iterator[tuple[str, str]]:
    """Yield the parts between the marks that stand outside brackets, each with the mark before it."""
    depth, start, before = 0, 0, ""
    for at, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if depth < 0 or (not depth and before == "-" == character and start == at):
            raise _NotASumError
        if not depth and character in marks:
            yield before, text[start:at]
            start, before = at + 1, character
    yield before, text[start:]
