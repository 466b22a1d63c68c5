"""One table's place on a grid, and what the layout steps have decided about its rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.common.text import counted
from tablehit.options import Evidence, Role
from tablehit.worker.arrays import all_but, where
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.column_names import column_names
from tablehit.worker.reading.grid import Grid, Row
from tablehit.worker.reading.labels import Label, row_label
from tablehit.worker.reading.layout.row_sample import RowSample
from tablehit.worker.reading.note_text import examples, letter
from tablehit.worker.reading.values.shapes import Kind
from tablehit.worker.reading.values.vocabulary import KEY_HEADER

_SAMPLE = 40
_MOST_NOTED = 50
_INDENT_PER_COLUMN = 100
_ADVICE = {
    "no_header": "Set header_row if there is one.",
    "doubtful_header": "Set header_row (0 for none) and header_rows; for a file of one column, set delimiter to tab.",
    "inferred_total": "Set totals to false, or give a layout, to keep such rows as data.",
    "hidden_rows": "Set hidden_rows to false to leave them out.",
}


class Header(NamedTuple):
    """A table's header. Rows before `top` are titles, and the body starts at `end`."""

    rows: list[Row]
    """The rows that name the columns: none if there is no header."""
    top: int
    end: int
    doubtful: bool = False
    evidence: Evidence = "wording"


@dataclass(eq=False)
class TableRegion:
    """Rows `start` to `stop` of the grid. Those from the header's end are its body, and data unless set aside."""

    grid: Grid
    start: int
    stop: int
    header: Header
    aside: dict[int, Role] = field(default_factory=dict)
    """The role of each row of the body that is not data."""
    evidence: dict[int, Evidence] = field(default_factory=dict)
    parts: dict[int, tuple[int, int]] = field(default_factory=dict)
    """The first and last row under each parent."""
    pinned: dict[int, Role] = field(default_factory=dict)
    """The rows whose role was given, and which no step may change."""
    notes: list[Note] = field(default_factory=list)
    """Their `columns` are letters, since the columns have no names yet."""
    doubts: list[Note] = field(default_factory=list)

    @property
    def body(self) -> range:
        return range(self.header.end, self.stop)

    @cached_property
    def names(self) -> dict[int, str]:
        return column_names(self.header.rows)

    @cached_property
    def sample(self) -> RowSample:
        """Drawn from the first rows, except that a column which starts later is judged on all its cells."""
        sample = RowSample(self.grid.rows(self.body[:_SAMPLE]), body=True)
        if len(self.body) > len(sample.rows):
            for at in self.columns.keys() - sample.figures.keys() - sample.words:
                numbers, words = (self.columns[at].count(kind) for kind in (Kind.NUMBER, Kind.WORD))
                if numbers >= max(2, 2 * words):
                    sample.figures[at] = Kind.NUMBER
        return sample

    @cached_property
    def columns(self) -> dict[int, Cells]:
        """The body's cells, in the columns that it uses."""
        parts = {at: cells.between(self.header.end, self.stop) for at, cells in self.grid.columns.items()}
        return {at: cells for at, cells in parts.items() if cells.blanks < len(cells)}

    @cached_property
    def titles(self) -> list[Row]:
        return self.grid.rows(range(self.start, self.header.top))

    @property
    def is_report(self) -> bool:
        """Whether it is laid out for people to read. In a plain export, the signs of a total are likelier chance."""
        return bool(self.titles or len(self.header.rows) > 1 or {"section", "footnote"} & set(self.aside.values()))

    def of_kind(self, kind: Kind) -> list[int]:
        """Return the columns that hold figures of one kind."""
        return sorted(at for at, found in self.sample.figures.items() if found == kind)

    def is_key(self, at: int) -> bool:
        """Return whether a column's name says that its numbers are codes. Past the first, `No.` may head a count."""
        name = self.names.get(at, "")
        return bool(KEY_HEADER.search(name)) and (at == min(self.columns) or not name.lower().endswith(("no", "no.")))

    def found(self, mask: pa.Array) -> list[int]:
        """Return the rows that a mask over the body selects, less those already set aside."""
        return [index for at in where(mask) if (index := at + self.header.end) not in self.aside]

    def found_among(self, numbers: Iterable[int]) -> list[int]:
        """Return the rows of the body that have these numbers in the file, less those already set aside."""
        wanted = pa.array(numbers, pa.int32())
        return self.found(pc.is_in(self.grid.numbers[self.header.end : self.stop], wanted)) if len(wanted) else []

    def data_mask(self) -> pa.Array:
        return all_but(len(self.body), (index - self.header.end for index in self.aside))

    def labelled_rows(self, *wanted: Label) -> dict[int, tuple[int, Label]]:
        """Return the column and label of the data rows that have one of these labels."""
        return {index: found for index, found in self._labels.items() if found[1] in wanted and index not in self.aside}

    @cached_property
    def _labels(self) -> dict[int, tuple[int, Label]]:
        """Labels stand left of the figures, or in the first column of words. One that most rows have says nothing."""
        found: dict[int, tuple[int, Label]] = {}
        numbers, most = self.of_kind(Kind.NUMBER), max(2, 0.6 * len(self.body))
        last = max(numbers, default=min(self.columns))
        if numbers and not self.of_kind(Kind.DATE):
            last = max(last, min(self.sample.words, default=last))
        for at, cells in self.columns.items():
            name = {row.shapes.get(at) for row in self.header.rows if at in numbers}
            labels = {s: label for s in cells.shapes if at <= last and s not in name and (label := row_label(s.text))}
            for label in set(labels.values()):
                rare = {s for s in labels if labels[s] == label and 0 < cells.shape_counts.get(s, 0) <= most}
                places = where(cells.mask(rare.__contains__)) if rare else []
                for index in (self.header.end + place for place in places):
                    if index not in found or label.value < found[index][1].value:
                        found[index] = at, label
        return dict(sorted(found.items()))

    def label_of(self, row: Row) -> Label | None:
        return self._labels[row.index][1] if row.index in self._labels else None

    def label_column(self, row: Row) -> int:
        """Return the column of the cell that says what a row is."""
        word = min(row.words, key=lambda at: "999" in row.shapes[at].text, default=row.first)
        return self._labels[row.index][0] if row.index in self._labels else word

    def label_text(self, index: int) -> str:
        row = self.grid.row(index)
        return row.texts[self.label_column(row)]

    def indents(self, indices: list[int]) -> list[int]:
        """Return how deep these rows' labels stand: by spaces, format, outline, or the column that they start in."""
        stub = min(self.sample.words)
        staggered = stub + 1 in self.sample.words and all({stub, stub + 1} - r.texts.keys() for r in self.sample.rows)
        own, outline = self.grid.indents(indices, stub), self.grid.facts.outline
        if outline:
            numbers = self.grid.numbers.take(pa.array(indices, pa.int32())).to_pylist()
            own = [depth + 2 * outline.get(number, 0) for depth, number in zip(own, numbers, strict=True)]
        if not staggered:
            return own
        filled = self.grid.columns[stub].filled().take(pa.array(indices, pa.int32())).to_pylist()
        return [depth if has_label else _INDENT_PER_COLUMN for depth, has_label in zip(own, filled, strict=True)]

    def stands_out(self, index: int) -> bool:
        """Return whether a row is bold, or at an outer level of the outline, while a neighbour is not."""
        facts = self.grid.facts
        if not facts.bold and not facts.outline:
            return False
        own, *beside = (self.grid.numbers[at].as_py() for at in (index, index - 1, index + 1) if at in self.body)
        level = facts.outline.get(own, 0)
        return any((own in facts.bold and n not in facts.bold) or facts.outline.get(n, 0) > level for n in beside)

    def starts_like_a_record(self, row: Row) -> bool:
        """Return whether its first text is also in that column of an early row that is a record."""
        table, early = self.sample, self.grid.rows(self.body[:_SAMPLE])
        alike = (other for other in early if other is not row and other.texts.get(row.first) == row.texts[row.first])
        return any(table.matches(o) or (not o.single_cell and table.always <= o.texts.keys()) for o in alike)

    def ends_a_block(self, index: int) -> bool:
        return index + 1 == self.stop or index + 1 in self.aside or self.grid.gaps[index + 1].as_py()

    def is_dated(self, row: Row) -> bool:
        """Return whether a row has a date of its own, which makes it a record of something that happened."""
        return any(row.shapes[at].kind == Kind.DATE for at in self.sample.matches(row))

    def set_aside(
        self, index: int, role: Role, evidence: Evidence = "wording", parts: tuple[int, int] | None = None
    ) -> None:
        """Give a row a role other than data, unless its role was given."""
        if index not in self.pinned:
            self.aside[index], self.evidence[index] = role, evidence
        if parts and self.pinned.get(index) != "data":
            self.parts.setdefault(index, parts)

    def note(
        self, code: str, text: str, indices: Sequence[int], quoted: Iterable[str] = (), columns: Iterable[int] = ()
    ) -> None:
        """Add a note on some rows, if there are any. In the text, `{rows}` counts them and `{row}` is the first."""
        if indices:
            numbers = self.grid.numbers.take(pa.array(indices, pa.int32())).to_pylist()
            shown = examples(quoted) or examples(self._quote(row) for row in self.grid.rows(indices[:3]))
            text = text.replace("{rows}", counted(len(numbers), "row")).replace("{row}", f"row {numbers[0]}")
            letters, rows = tuple(map(letter, columns)), tuple(numbers[:_MOST_NOTED])
            self.notes.append(Note(text, letters, shown, code=code, advice=_ADVICE.get(code, ""), rows=rows))

    def doubt(
        self, code: str, text: str, indices: Sequence[int], quoted: Iterable[str] = (), columns: Iterable[int] = ()
    ) -> None:
        """Add a note that says where the layout may be wrong, unless the roles of its rows were given."""
        if unsettled := [index for index in indices if index not in self.pinned]:
            self.note(code, text, unsettled, quoted, columns)
            self.doubts.append(self.notes[-1])

    def _quote(self, row: Row) -> str:
        return self.label_text(row.index) if row.words and row.index in self.body else row.text
