"""Calculates the formulas of a workbook that a program saved without their results."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import Any

import formualizer

from tablehit.worker.reading.formats.xlsx.cells import parse_range
from tablehit.worker.reading.formats.xlsx.formulas import SheetFormulas
from tablehit.worker.reading.note_text import letter

Place = tuple[str, int, int]
"""A sheet's name, a row from 1 and a column from 0."""

_CHANGING = ("TODAY", "NOW", "RAND", "RANDBETWEEN", "RANDARRAY", "CELL", "INFO")
"""Their result depends on when or where the file is opened, and a file is read only once."""
_LINK = re.compile(r"\[\d+\]|\[[^\]]*\.xl\w*\]", re.IGNORECASE)
_NOT_NAMES = re.compile(
    r""""[^"]*"|'[^']*'|[\w.]*\[(?:[^\[\]]|\[[^\]]*\])*\]|[\w.]+[!]|#[\w/]+|\b(?:TRUE|FALSE|_XLPM\.[\w.]+)\b"""
    r"|\$?\b[A-Z]{1,3}(?:\$?\d+|:\$?[A-Z]{1,3})\b(?!\()"
)
_NAME = re.compile(r"(?<![\w.])[^\W\d][\w.]*\(?")
_ERRORS = {"Div": "#DIV/0!", "Na": "#N/A", "Value": "#VALUE!", "Ref": "#REF!", "Num": "#NUM!", "Null": "#NULL!"}
"""The errors that a spreadsheet would show too. Any other is a failure of the calculation."""
_EVERYTHING = 1 << 31


class Calculator:
    """Gives the result of each formula that is certain.

    One that needs an unknown function or name, another workbook or today's date has none; nor has an array formula
    of several cells, or any that reads one of these. `IFERROR` would otherwise turn the failure into a figure.
    """

    def __init__(self, data: bytes, formulas: dict[str, SheetFormulas]) -> None:
        config = formualizer.EvaluationConfig()
        config.enable_parallel = False
        self._book = formualizer.Workbook.from_bytes(data, config=formualizer.WorkbookConfig(eval_config=config))
        self._book.set_temporal_egress("serial")
        unknown = [place for name, own in formulas.items() for place in self._prepare(name, own)]
        self._book.evaluate_all()
        for name, own in formulas.items():
            places = zip(own.cells["row"].to_pylist(), own.cells["column"].to_pylist(), strict=True)
            unknown += [(name, row, column) for row, column in places if _failed(self._value((name, row, column)))]
        self._unknown = self._with_dependents(unknown)

    def result(self, place: Place) -> float | str | None:
        """Return a cell's number or text, or None if it cannot be calculated."""
        match None if place in self._unknown else self._value(place):
            case bool(truth):
                return str(truth).upper()
            case int(number) | float(number):
                return float(number)
            case str(text):
                return text
            case {"kind": str(kind)}:
                return _ERRORS.get(kind)
        return None

    def _value(self, place: Place) -> Any:
        return self._book.get_value(place[0], place[1], place[2] + 1)

    def _prepare(self, sheet: str, formulas: SheetFormulas) -> Iterator[Place]:
        """Disarm and yield the formulas that cannot be trusted, and yield the cells that array formulas fill."""
        for cells in formulas.arrays():
            yield from product([sheet], range(cells.top, cells.bottom + 1), range(cells.left, cells.right + 1))
        names = {name["name"].upper() for name in self._book.get_named_ranges(sheet) if name["kind"] != "formula"}
        for row, column, text, _ in formulas.all():
            used = _NAME.findall(_NOT_NAMES.sub(" ", text.upper()))
            if _LINK.search(text) or not all(name in names or _is_known_function(name) for name in used):
                self._book.set_formula(sheet, row, column + 1, "=NA()")
                yield sheet, row, column

    def _with_dependents(self, places: Iterable[Place]) -> set[Place]:
        found = set(places)
        waiting = list(found)
        while waiting:
            for place in self._dependents(waiting.pop()):
                if place not in found:
                    found.add(place)
                    waiting.append(place)
        return found

    def _dependents(self, place: Place) -> Iterator[Place]:
        sheet, row, column = place
        address = "'{}'!{}{}".format(sheet.replace("'", "''"), letter(column), row)
        for dependent in self._book.dependents(address, max_results=_EVERYTHING, max_work=_EVERYTHING).dependents:
            name, _, reference = dependent.cell.rpartition("!")
            if cell := parse_range(reference):
                yield name[1:-1].replace("''", "'") if name.startswith("'") else name, cell.top, cell.left


def _failed(value: object) -> bool:
    return isinstance(value, dict) and value.get("kind") not in _ERRORS


@cache
def _is_known_function(opening: str) -> bool:
    """Tell whether a name with its opening bracket is a function that always gives the same result."""
    if not opening.endswith("(") or opening[:-1].rpartition(".")[2] in _CHANGING:
        return False
    scratch = formualizer.Workbook()
    scratch.add_sheet("S")
    scratch.set_formula("S", 1, 1, f"={opening})")
    result = scratch.evaluate_cell("S", 1, 1)
    return not (isinstance(result, dict) and result.get("kind") in ("Name", "NImpl"))
