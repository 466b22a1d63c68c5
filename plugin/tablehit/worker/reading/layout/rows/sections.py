"""Lone cells within a table that head the rows under them."""

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import FOOTNOTE, PAGE, Label, label_of
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.values.shapes import Kind

_PROBE = 200


def sections(region: TableRegion) -> None:
    """Set aside the headings within a table.

    A record may have only its first cell filled, so a lone cell is a heading only with evidence.

    >>> roles("Item,Cost / Fruit:, / Fig,1 / Plum,2 / Tools:, / Saw,10")
    header / section / data / data / section / data
    """
    if len(region.sample.used) < 2:
        return
    lone = region.single_cell_rows()
    probed = region.grid.rows(lone[:_PROBE])
    patterned = _head_groups(region, probed)
    spaced = _are_set_off(region, probed)
    if not any(_kind(region, row, patterned, spaced) for row in probed):
        return
    for row in region.grid.rows(lone):
        if kind := _kind(region, row, patterned, spaced):
            region.aside[row.index] = kind


def _kind(region: TableRegion, row: Row, patterned: bool, spaced: bool) -> str | None:
    """Evidence: it is merged across, stands among figures, follows a gap as others do, or ends with a colon."""
    text, table = row.texts[row.first], region.sample
    if row.shapes[row.first].kind == Kind.MISSING or row.continued or label_of(text) in (Label.CERTAIN, Label.TOTAL):
        return None
    if table.figures and (FOOTNOTE.match(text) or PAGE.search(text)) and not region.starts_like_a_record(row):
        return "footnote"
    merged = len(row.spread) > max(1, len(table.used) / 2) and not any(row.spans == other.spans for other in table.rows)
    if row.first > min(table.used):
        return "section" if merged else None
    misplaced = row.first in table.clashes(row) and len(table.always) > 2
    set_off = spaced and (row.after_gap or row.index == region.header.end)
    announced = bool(table.figures) and not table.matches(row) and (set_off or text.endswith((":", "：")))
    return "section" if merged or misplaced or announced or patterned else None


def _are_set_off(region: TableRegion, lone: list[Row]) -> bool:
    """Evidence: several follow a gap, and they are most of them or the body opens with one. Else it is chance."""
    set_off = sum(row.after_gap or row.index == region.header.end for row in lone)
    return set_off > 1 and (2 * set_off >= len(lone) or lone[0].index == region.header.end)


def _head_groups(region: TableRegion, lone: list[Row]) -> bool:
    """Evidence: the body opens with one, there are more, and each leads two or more rows of figures."""
    starts = [row.index for row in lone if row.first == lone[0].first and not region.sample.matches(row)]
    if len(starts) < 2 or starts[0] != region.header.end or not region.of_kind(Kind.NUMBER):
        return False
    sizes = [after - before - 1 for before, after in zip(starts, [*starts[1:], region.stop], strict=True)]
    if min(sizes) < 2:
        return False
    closers = region.grid.rows(index - 1 for index in starts[1:])
    return len(region.sample.always) > 2 or any(label_of(row.texts[row.first]) for row in closers)
