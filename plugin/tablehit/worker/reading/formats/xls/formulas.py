"""The formulas of an XLS sheet, of which xlrd gives only the results."""

import struct
from collections.abc import Iterator
from itertools import islice

from xlrd.formula import func_defs

from tablehit.worker.reading.formats.column_formulas import MOST_A_SHEET, WrittenFormula
from tablehit.worker.reading.note_text import letter

_FORMULA, _SHARED_FORMULA, _END_OF_SHEET = 0x06, 0x4BC, 0x0A
_EMPTY_TEXT = b"\3\0\0\0\0\0\xff\xff"
_CALCULATE_ON_LOAD = 2
_ROWS, _COLUMNS = 1 << 16, 1 << 8
_OPERATORS = dict(zip(range(3, 15), ["+", "-", "*", "/", "^", "&", "<", "<=", "=", ">=", ">", "<>"], strict=True))
_WRAPPERS = {0x12: "+{}", 0x13: "-{}", 0x14: "{}%", 0x15: "({})"}
_SHARED, _TEXT, _ATTRIBUTE, _INTEGER, _NUMBER = 0x01, 0x17, 0x19, 0x1E, 0x1F
_FUNCTION, _FUNCTION_OF_MANY, _CELL, _AREA, _SHARED_CELL, _SHARED_AREA = 0x21, 0x22, 0x24, 0x25, 0x2C, 0x2D
_SUM_ATTRIBUTE = 0x10


class FormulaRecords:
    """Reads the formula records of the sheet that starts at an offset in the workbook's stream."""

    def __init__(self, stream: bytes, start: int) -> None:
        self._cells: dict[tuple[int, int], bytes] = {}
        self._shared: dict[tuple[int, int], bytes] = {}
        place = 0, 0
        while start + 4 <= len(stream):
            kind, size = struct.unpack_from("<HH", stream, start)
            start += 4 + size
            if kind == _FORMULA:
                self._cells[place := struct.unpack_from("<HH", stream, start - size)] = stream[start - size + 6 : start]
            elif kind == _SHARED_FORMULA:
                self._shared[place] = _tokens(stream[start - size + 8 : start])
            elif kind == _END_OF_SHEET:
                break

    def written(self) -> Iterator[WrittenFormula]:
        """Yield the formulas that are plain arithmetic and functions of cells, as text."""
        texts = ((place, self._text(place)) for place in islice(self._cells, 4 * MOST_A_SHEET))
        return (WrittenFormula(row + 1, column, text) for (row, column), text in texts if text)

    def unsaved(self) -> set[tuple[int, int]]:
        """Return the row and column of every formula, if a program gave them all a placeholder for a result."""
        records = self._cells.values()
        zeros = all(record[:8] == bytes(8) and record[8] & _CALCULATE_ON_LOAD for record in records)
        blanks = all(record[:8] == _EMPTY_TEXT for record in records)
        if zeros or (blanks and any('"' not in formula.text for formula in self.written())):
            return {(row + 1, column) for row, column in self._cells}
        return set()

    def _text(self, place: tuple[int, int]) -> str | None:
        tokens = _tokens(self._cells[place][14:])
        try:
            if tokens[0] == _SHARED:
                tokens = self._shared[struct.unpack_from("<HH", tokens, 1)]
            return _decompile(tokens, place)
        except (LookupError, struct.error):  # a token that no total needs
            return None


def _tokens(data: bytes) -> bytes:
    return data[2 : 2 + int.from_bytes(data[:2], "little")]


def _decompile(tokens: bytes, place: tuple[int, int]) -> str:
    """Turn tokens in postfix order into a formula's text. Constants lose their values, which do not matter here."""
    stack: list[str] = []
    at = 0
    while at < len(tokens):
        kind = tokens[at] if tokens[at] < 0x20 else tokens[at] & 0x1F | 0x20
        at, body = at + 1, tokens[at + 1 : at + 9]
        if kind in _OPERATORS:
            stack[-2:] = [stack[-2] + _OPERATORS[kind] + stack[-1]]
        elif kind in _WRAPPERS:
            stack[-1] = _WRAPPERS[kind].format(stack[-1])
        elif kind == _ATTRIBUTE:
            at, stack[-1:] = at + 3, [f"SUM({stack[-1]})"] if body[0] & _SUM_ATTRIBUTE else stack[-1:]
        elif kind in (_FUNCTION, _FUNCTION_OF_MANY):
            counted = kind == _FUNCTION_OF_MANY
            name, fewest = func_defs[int.from_bytes(body[counted : counted + 2], "little")][:2]
            first = len(stack) - (body[0] if counted else fewest)
            at, stack[first:] = at + 2 + counted, [f"{name}({','.join(stack[first:])})"]
        else:
            text, size = _operand(kind, body, place)
            at, stack = at + size, [*stack, text]
    return stack[0]


def _operand(kind: int, body: bytes, place: tuple[int, int]) -> tuple[str, int]:
    """Return the text of a reference or a constant, and the size of its token's body."""
    origin = place if kind in (_SHARED_CELL, _SHARED_AREA) else (0, 0)

    def address(row: int, column: int) -> str:
        row += origin[0] if column & 0x8000 else 0
        return f"{letter((column + (origin[1] if column & 0x4000 else 0)) % _COLUMNS)}{row % _ROWS + 1}"

    if kind in (_CELL, _SHARED_CELL):
        return address(*struct.unpack_from("<HH", body)), 4
    if kind in (_AREA, _SHARED_AREA):
        top, bottom, left, right = struct.unpack("<HHHH", body)
        return f"{address(top, left)}:{address(bottom, right)}", 8
    if kind == _TEXT:
        return '""', 2 + body[0] * (1 + (body[1] & 1))
    return {_INTEGER: (str(int.from_bytes(body[:2], "little")), 2), _NUMBER: ("0.5", 8)}[kind]
