"""The worker's side of a review: what a model is shown of a doubtful sheet, and the check of its reply."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from itertools import groupby
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.options import RowLayout, TableLayout
from tablehit.worker.reading.values.shapes import shape_of_cell
from tablehit.worker.tables import ROW, ParsedFile, Table

_WHOLE = 220
"""A sheet of up to this many rows is shown whole."""
_TOP, _BOTTOM, _MOST_ODD = 25, 15, 40
_MOST_COLUMNS = 12
_LONGEST_LABEL, _LONGEST_CELL = 60, 18
_FIRM = ("declared", "arithmetic")
_ROLES = ("data", "total", "subtotal", "result", "of_which", "ratio", "section", "footnote", "header", "title")


class _Sheet:
    """The rows of one sheet that a review sees, with the roles that they have now."""

    def __init__(self, tables: list[Table]) -> None:
        self.tables, cells = tables, tables[0].cells
        self.numbers = cells[ROW]
        self.known = {row.row: row for table in tables for row in table.layout.rows if row.row}
        everything = range(len(cells))
        places = set(everything if len(cells) <= _WHOLE else (*everything[:_TOP], *everything[-_BOTTOM:]))
        odd = [number for table in tables for note in table.doubts for number in note.rows]
        edges = [number for table in tables for number in (table.layout.first_row, table.layout.last_row) if number]
        for place in self._places([*odd[:_MOST_ODD], *edges[:_MOST_ODD], *list(self.known)[:_MOST_ODD]]):
            places.update(range(max(place - 1, 0), min(place + 2, len(cells))))
        self.rows = {row.pop(ROW): row for row in cells.take(sorted(places)).to_pylist()}
        self.roles = dict.fromkeys(self.rows, "data")
        for given in self.known.values():
            first = given.row or 0
            within = [n for n in self.rows if first <= n <= given.last_row] if given.last_row else [first]
            self.roles |= {n: given.role + " (fixed)" * (given.evidence in _FIRM) for n in within if n in self.rows}

    def _places(self, numbers: Iterable[int]) -> list[int]:
        places: list[int] = pc.search_sorted(self.numbers, pa.array(numbers, pa.int32())).to_pylist()
        return places

    def label(self, number: int) -> str | None:
        """Return a row's first cell with a letter in it."""
        return next((text.strip() for text in self.rows[number].values() if text and re.search(r"[^\W\d]", text)), None)

    def text(self) -> str:
        letters = self.tables[0].cells.column_names[1:]
        used = [letter for letter in letters if any(row[letter] for row in self.rows.values())]
        shown = used if len(used) <= _MOST_COLUMNS else [*used[: _MOST_COLUMNS - 2], *used[-2:]]
        lines = []
        for at, table in enumerate(self.tables, 1):
            layout = table.layout
            extent = f"first_row {layout.first_row}, last_row {layout.last_row}, columns {layout.columns or 'all'}"
            lines.append(f"Table {at}: header_rows {list(layout.header_rows or ())}, {extent}")
            lines += (f"  Doubt (rows {', '.join(map(str, note.rows))}): {note.text}" for note in table.doubts)
        unshown = f"   ({len(used) - len(shown)} more columns not shown)" if shown != used else ""
        lines.append(f"row | role | {' | '.join(shown)}{unshown}")
        last = -1
        for place, (number, row) in zip(self._places(self.rows), self.rows.items(), strict=True):
            lines += [f"... {place - last - 1} rows not shown"] * (place > last + 1)
            label = next((letter for letter in used if row[letter]), None)
            cells = [_cell(row[letter], _LONGEST_LABEL if letter == label else _LONGEST_CELL) for letter in shown]
            lines.append(f"{number} | {self.roles[number]} | {' | '.join(cells)}".rstrip(" |"))
            last = place
        return "\n".join(lines)

    def key(self) -> str:
        """Return a digest of the header and the doubts, which a series' sheets share whatever their length."""
        notes = [note for table in self.tables for note in table.doubts]
        doubted = [(note.code, self.label(number)) for note in notes for number in note.rows if number in self.rows]
        names = [[re.sub(r"\d", "", column.name) for column in table.columns] for table in self.tables]
        shape = [(table.layout.header_rows, table.layout.columns) for table in self.tables], names
        by_label = len(self.tables) == 1 and self.tables[0].layout.header_rows and all(label for _, label in doubted)
        return hashlib.sha256(repr((shape, doubted, by_label or self.text())).encode()).hexdigest()[:32]


def _cell(text: str | None, longest: int) -> str:
    """Return a cell on one line, cut short, with its indent kept."""
    text = re.sub(r"^(-?\d+\.\d{4})\d+$", r"\1", re.sub(r"\s", " ", text or "").rstrip()).replace("|", "/")
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _is_number(text: str | None) -> bool:
    return bool(text and shape_of_cell(text).number)


def _sheets(parsed: ParsedFile) -> dict[str | None, list[Table]]:
    return {sheet: list(tables) for sheet, tables in groupby(parsed.tables, lambda table: table.sheet)}


def views(parsed: ParsedFile) -> list[dict[str, Any]]:
    """Return the `sheet`, `key` and `text` of each sheet whose layout is in doubt."""
    doubtful = {name: _Sheet(own) for name, own in _sheets(parsed).items() if any(table.doubts for table in own)}
    return [{"sheet": name, "key": sheet.key(), "text": sheet.text()} for name, sheet in doubtful.items()]


def checked(parsed: ParsedFile, sheet: str | None, reply: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return a model's reply as layouts in JSON, or raise a `ValueError` that says why it does not fit the cells.

    Rows are named by their labels too, and the last table is left open below, so that it suits the rest of a series.
    A reply of no tables, as for a cover page, leaves the sheet as it is.
    """
    view = _Sheet(_sheets(parsed)[sheet])
    try:
        tables = sorted(
            reply["tables"] or [asdict(table.layout) | {"rows": ()} for table in view.tables],
            key=lambda table: int(table["first_row"]),
        )
        spans = [range(int(table["first_row"]), int(table["last_row"]) + 1) for table in tables]
        headers = [sorted(map(int, table.get("header_rows") or ())) for table in tables]
        roles = [{int(row["row"]): row["role"] for row in table.get("rows") or ()} for table in tables]
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(
            "Each table needs header_rows, first_row, last_row and rows, with whole row numbers."
        ) from error
    if any(role not in _ROLES for own in roles for role in own.values()):
        raise ValueError(f"Give only these roles: {', '.join(_ROLES)}.")
    _check_extent(view, spans, headers)
    layouts = []
    for table, span, header, own in zip(tables, spans, headers, roles, strict=True):
        if len(tables) == 1:
            own = {n: "footnote" for n in view.rows if n >= span.stop and view.roles[n] == "data"} | own
        changed = sorted(number for number in own if number in view.rows and number >= span.start)
        rows = [RowLayout(row=number, label=view.label(number), role=own[number]) for number in changed]
        last, columns = span[-1] if len(tables) > 1 else None, table.get("columns") or None
        layout = TableLayout(sheet=sheet, columns=columns, header_rows=tuple(header), rows=tuple(rows), reviewed=True)
        layouts.append(replace(layout, first_row=span.start, last_row=last))
    return [asdict(layout) for layout in layouts]


def _check_extent(view: _Sheet, spans: list[range], headers: list[list[int]]) -> None:
    """Refuse tables that are out of order, or that lose data which was not shown or which a proven total adds up."""
    for span, header in zip(spans, headers, strict=True):
        if not span or span.start < 1 or any(number not in view.rows or number >= span.start for number in header):
            raise ValueError(
                "header_rows must be rows that are shown, and come before first_row, and that before last_row."
            )
    sums = [row.parts for row in view.known.values() if row.evidence in _FIRM and row.parts]
    for table in view.tables:
        lost = table.data[ROW]
        for span in spans:
            lost = lost.filter(pc.or_(pc.less(lost, span.start), pc.greater_equal(lost, span.stop)))
        for number in lost[: len(view.rows) + 1].to_pylist():
            cells = view.rows.get(number, {}).values()
            is_summed = any(first <= number <= last for first, last in sums) and any(map(_is_number, cells))
            if number not in view.rows or is_summed:
                raise ValueError(f"Row {number} is data, and must lie between some table's first_row and last_row.")
