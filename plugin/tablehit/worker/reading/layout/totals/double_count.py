"""Rows that stay data though their label says that they take in others."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import count
from tablehit.worker.reading.labels import GROUP, RESULT, Label
from tablehit.worker.reading.layout.region import Remark, TableRegion
from tablehit.worker.reading.layout.totals.arithmetic import Sums
from tablehit.worker.reading.layout.totals.statistics import STATEMENT_ROWS, labelled_rows
from tablehit.worker.reading.note_text import examples, rows_named
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.shapes import Kind

_BALANCE_HEADER = Pattern(r"(?i)balance|\bbal\b|saldo|solde|kontostand|余额")
_MOST_LABEL_COLUMNS = 4


def groups(frame: TableRegion, sums: Sums) -> None:
    """`Euro area` among some of its countries. Evidence: the label and the size, since `World` is also a news desk."""
    for at, mask in _labelled(frame, sums, GROUP):
        others = pc.and_not(frame.data_mask(), mask)
        peaks = [(pc.max(array.filter(mask)).as_py(), pc.max(array.filter(others)).as_py()) for array in sums.arrays]
        if 2 * sum(bool(rest and own > 1.5 * rest > 0) for own, rest in peaks) >= len(peaks):
            _point_out(frame, at, mask, "labelled and sized like a group of other rows")
            return


def results(frame: TableRegion, sums: Sums) -> None:
    """`Gross profit` in a statement, among the lines that it comes from."""
    if len(frame.body) <= STATEMENT_ROWS and not frame.of_kind(Kind.DATE):
        for at, mask in _labelled(frame, sums, RESULT):
            if count(mask) < len(frame.body) - len(frame.aside) and not frame.pointed_out >= set(frame.found(mask)):
                _point_out(frame, at, mask, "labelled as a result of other rows")


def dated_balances(frame: TableRegion, sums: Sums) -> None:
    """An opening or closing balance, with a date like any entry and a figure among the movements."""
    if not frame.of_kind(Kind.DATE):
        return
    moves = {at for at in sums.columns if not _BALANCE_HEADER.search(frame.names.get(at, ""))}
    labelled = labelled_rows(frame, Label.BALANCE)
    if rows := [row for row in frame.grid.rows(labelled) if moves.intersection(row.figures)]:
        columns = tuple(sorted(moves.intersection(at for row in rows for at in row.figures)))
        text = _warning([row.number for row in rows], "labelled as a balance and not a movement")
        frame.remarks.append(Remark(text, columns, examples(row.texts[labelled[row.index][0]] for row in rows)))


def _labelled(frame: TableRegion, sums: Sums, pattern: Pattern) -> Iterator[tuple[int, pa.Array]]:
    """The first columns of words that have such labels, each with a mask of the data rows that do."""
    for at in sorted(frame.profile.words)[:_MOST_LABEL_COLUMNS] if sums.columns else ():
        cells = frame.columns[at]
        if shapes := {shape for shape in cells.shapes if pattern.fullmatch(shape.text)}:
            mask = pc.and_(cells.mask(shapes.__contains__).fill_null(False), frame.data_mask())
            if count(mask):
                yield at, mask


def _point_out(frame: TableRegion, at: int, mask: pa.Array, what: str) -> None:
    numbers = frame.grid.numbers[frame.header.end : frame.stop].filter(mask).to_pylist()
    frame.remarks.append(Remark(_warning(numbers, what), (), examples(frame.columns[at].distinct(mask))))


def _warning(numbers: list[int], what: str) -> str:
    return f"The data includes {rows_named(numbers)}, {what}; a sum may count twice."
