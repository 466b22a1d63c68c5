"""Totals that are a value of a column, as `Both sexes` or `Canada` is in a table with a row for each combination."""

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import count
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.labels import Label, label_of
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.tree.arithmetic import BEYOND_CHANCE, agreement, claims
from tablehit.worker.reading.layout.tree.lines import Figures, is_a_ledger

_MOST_COLUMNS = 8
_MOST_VALUES = 400


def total_categories(region: TableRegion, figures: Figures) -> set[int]:
    """Return the rows that share a value and add up to the same as all other rows do, wherever they stand.

    >>> roles("Sex,Age,People / All,young,30 / All,old,45 / Men,young,14 / Men,old,20 / Women,young,16 / Women,old,25")
    header / subtotal / subtotal / data / data / data / data
    """
    found: set[int] = set()
    columns = sorted(region.sample.words)[:_MOST_COLUMNS] if figures.columns and len(region.sample.used) > 2 else []
    for cells in (region.columns[at] for at in columns):
        shapes = {shape for shape in cells.shapes if label_of(shape.text) in (Label.TOTAL, Label.HINT)}
        labelled = cells.distinct(cells.mask(shapes.__contains__), 3) if shapes else []
        for text in labelled or ([] if is_a_ledger(region) else _suspects(region, figures, cells)):
            data = region.data_mask()
            own = pc.and_(data, cells.by_row(pc.equal(cells.texts, text)).fill_null(False))
            rest = pc.and_not(data, own)
            if count(own) > 1 and count(rest) >= 2 * count(own):
                sums = [[pc.sum(array.filter(mask)).as_py() or 0 for array in figures.arrays] for mask in (own, rest)]
                if agreement(claims(sums[0], sums[1:]), count(rest)) >= 0:
                    found.update(region.found(own))
    return found


def _suspects(region: TableRegion, figures: Figures, cells: Cells) -> list[str]:
    """Return a column's first or last value if, in the first round of its values, its row is the sum of the others."""
    values = cells.texts if cells.index is None else cells.index
    if cells.blanks or (cells.index is None and figures.sampled):
        return []
    stride = max(1, pc.index(pc.not_equal(values, values[0]), True).as_py())
    places = range(0, len(values), stride)[:_MOST_VALUES]
    chosen = cells.at(pa.array(places, pa.int32())).texts.to_pylist()
    size = chosen.index(chosen[0], 1) if chosen[0] in chosen[1:] else len(chosen)
    if size < 3 or len(set(chosen[:size])) < size or len(values) % size or len(values) == size:
        return []
    rows = figures.at([region.header.end + place for place in places[:size]])
    ends = {chosen[0]: (rows[0], rows[1:]), chosen[size - 1]: (rows[-1], rows[:-1])}
    return [text for text, (own, rest) in ends.items() if agreement(claims(own, rest), size - 1) >= BEYOND_CHANCE - 1]
