"""Rows that stay data though their label says that they take in others."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import count
from tablehit.worker.reading.labels import GROUP, RESULT, Label
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.totals.arithmetic import Sums
from tablehit.worker.reading.layout.totals.statistics import STATEMENT_ROWS, labelled_rows
from tablehit.worker.reading.note_text import rows_named
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.shapes import Kind

_BALANCE_HEADER = Pattern(r"(?i)balance|\bbal\b|saldo|solde|kontostand|余额")
_MOST_LABEL_COLUMNS = 4


def groups(region: TableRegion, sums: Sums) -> None:
    """Point out rows that are labelled as a group of others.

    `Euro area` among some of its countries. Evidence: the label and the size, since `World` is also a news desk.
    """
    for at, mask in _labelled(region, sums, GROUP):
        others = pc.and_not(region.data_mask(), mask)
        peaks = [(pc.max(array.filter(mask)).as_py(), pc.max(array.filter(others)).as_py()) for array in sums.arrays]
        if 2 * sum(bool(rest and own > 1.5 * rest > 0) for own, rest in peaks) >= len(peaks):
            _point_out(region, at, mask, "labelled and sized like a group of other rows")
            return


def results(region: TableRegion, sums: Sums) -> None:
    """Point out a statement's results.

    `Gross profit` in a statement, among the lines that it comes from.
    """
    if len(region.body) <= STATEMENT_ROWS and not region.of_kind(Kind.DATE):
        for at, mask in _labelled(region, sums, RESULT):
            if count(mask) < len(region.body) - len(region.aside) and not region.pointed_out >= set(region.found(mask)):
                _point_out(region, at, mask, "labelled as a result of other rows")


def dated_balances(region: TableRegion, sums: Sums) -> None:
    """Point out balances among dated records.

    An opening or closing balance, with a date like any entry and a figure among the movements.
    """
    if not region.of_kind(Kind.DATE):
        return
    moves = {at for at in sums.columns if not _BALANCE_HEADER.search(region.names.get(at, ""))}
    labelled = labelled_rows(region, Label.BALANCE)
    if rows := [row for row in region.grid.rows(labelled) if moves.intersection(row.typed_cells)]:
        columns = tuple(sorted(moves.intersection(at for row in rows for at in row.typed_cells)))
        text = _warning([row.number for row in rows], "labelled as a balance and not a movement")
        labels = (row.texts[labelled[row.index][0]] for row in rows)
        region.add_note("maybe_total", text, (row.number for row in rows), labels, columns)


def _labelled(region: TableRegion, sums: Sums, pattern: Pattern) -> Iterator[tuple[int, pa.Array]]:
    """The first columns of words that have such labels, each with a mask of the data rows that do."""
    for at in sorted(region.sample.words)[:_MOST_LABEL_COLUMNS] if sums.columns else ():
        cells = region.columns[at]
        if shapes := {shape for shape in cells.shapes if pattern.fullmatch(shape.text)}:
            mask = pc.and_(cells.mask(shapes.__contains__).fill_null(False), region.data_mask())
            if count(mask):
                yield at, mask


def _point_out(region: TableRegion, at: int, mask: pa.Array, what: str) -> None:
    numbers = region.grid.numbers[region.header.end : region.stop].filter(mask).to_pylist()
    region.add_note("maybe_total", _warning(numbers, what), numbers, region.columns[at].distinct(mask))


def _warning(numbers: list[int], what: str) -> str:
    return f"The data includes {rows_named(numbers)}, {what}; a sum may count twice."
