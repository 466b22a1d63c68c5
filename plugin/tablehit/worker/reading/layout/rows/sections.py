"""Single cells within a table that head the rows under them."""

import operator
from bisect import bisect
from collections import defaultdict

import pyarrow.compute as pc

from tablehit.options import Role
from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import FOOTNOTE, PAGE, Label, label_of
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.shapes import Kind

_PROBE = 200
_UNIT_LINE = Pattern(r"[(（].*[)）]")
_ANNOUNCING = Pattern(r"[:：](?: ?\\?\d)?$")


def sections(region: TableRegion) -> None:
    """Set aside the headings within a table.

    A record may have only its first cell filled, so a single cell is a heading only with evidence.

    >>> roles("Item,Cost / Fruit:, / Fig,1 / Plum,2 / Tools:, / Saw,10")
    header / section / data / data / section / data
    """
    if len(region.sample.used) < 2:
        return
    lone = _single_cell_rows(region)
    probed = region.grid.rows(lone[:_PROBE])
    patterned, spaced = _head_groups(region, probed), _are_set_off(region, probed)
    if any(_role(region, row, patterned, spaced) for row in probed):
        for row in region.grid.rows(lone):
            if role := _role(region, row, patterned, spaced):
                region.set_aside(row.index, role)
    if region.is_report and region.of_kind(Kind.NUMBER) and len(region.sample.always) > 1:
        left = [index for index in lone if index not in region.aside]
        region.doubt("maybe_heading", "The data includes {rows} that may be a heading or a note.", left)


def section_parts(region: TableRegion) -> None:
    """Give each heading the rows under it: up to the next that is no deeper, or to the total that closes them."""
    headings = region.grid.rows(sorted(index for index, role in region.aside.items() if role == "section"))
    headings = [row for row in headings if not _UNIT_LINE.fullmatch(row.text)]
    if headings and region.aside.get(headings[0].index + 1) == "header":
        headings[:0] = region.titles[-1:]  # the header is repeated under each heading, so this is the first
    elif headings and not headings[0].single_cell:
        headings[:0] = region.header.rows[-1:]
    indents = (region.grid.indent(row.index, row.first) for row in headings)
    depths = [(row.first, next(indents), region.aside.get(row.index + 1) != "section") for row in headings]
    closers, openers = defaultdict(list), []
    for index, (first, _) in sorted(region.parts.items()):
        if first < index and region.aside.get(index) != "result":
            closers[first].append(index)
        elif index in region.aside and first > index:
            openers.append(index)
    for place, row in enumerate(headings):
        no_deeper = (headings[at].index for at in range(place + 1, len(headings)) if depths[at] <= depths[place])
        stop = next(no_deeper, region.stop)
        under = range(max(row.index + 1, region.header.end), stop)
        first = next((index for index in under if index not in region.aside or index in region.parts), stop)
        ends = [index for index in closers[first] if index < stop]
        if _ANNOUNCING.search(row.text) and first not in region.parts:
            ends = ends or [index - 1 for index in openers[bisect(openers, first) :][:1] if index < stop]
        if first < stop:
            region.parts.setdefault(row.index, (row.index + 1, max(ends, default=stop - 1)))


def _single_cell_rows(region: TableRegion) -> list[int]:
    if sum(not cells.blanks for cells in region.columns.values()) > 1:
        return []
    return region.found(pc.equal(region.grid.widths[region.header.end : region.stop], 1))


def _role(region: TableRegion, row: Row, patterned: bool, spaced: bool) -> Role | None:
    """Return a single cell's role. A heading is merged across, misplaced, set off, or styled unlike a record."""
    text, table = row.texts[row.first], region.sample
    closing = label_of(text) in (Label.CERTAIN, Label.TOTAL) and row.index != region.header.end
    if row.shapes[row.first].kind == Kind.MISSING or row.continued or closing:
        return None
    if table.figures and (FOOTNOTE.match(text) or PAGE.search(text)) and not region.starts_like_a_record(row):
        return "footnote"
    merged = len(row.spread) > max(1, len(table.used) / 2) and not any(row.spans == other.spans for other in table.rows)
    if row.first > min(table.used):
        over_figures = table.clashes(row) and len(table.always) > 1 and row.index + 1 < region.stop
        announces = _ANNOUNCING.search(text) or over_figures
        return "section" if merged or (announces and region.is_report) else None
    misplaced = row.first in table.clashes(row) and len(table.always) > 2
    opens = row.after_gap or row.index == region.header.end or region.aside.get(row.index - 1) == "section"
    before, after = region.grid.rows([row.index - 1, min(row.index + 1, region.stop - 1)]) if row.index else (row, row)
    opens = opens or label_of(before.texts[before.first]) == Label.TOTAL
    usual = any(other.texts.get(row.first, "").isupper() for other in table.rows[:5])
    capitals = text.isupper() and len(text) > 4 and not usual
    indented = row.index + 1 < region.stop and operator.lt(*region.grid.indents([row.index, row.index + 1], row.first))
    styled = capitals or indented or region.stands_out(row.index)
    dense = region.is_report and any(at in table.always for at in table.figures if at != row.first)
    runs_on = text[0].isupper() and after.first == row.first and after.text[0].islower() and table.matches(after)
    if dense and runs_on and 2 * sum(other.text[0].islower() for other in table.rows) < len(table.rows):
        return "footnote"  # the first line of the next row's label, where labels have capitals
    announced = table.figures and not table.matches(row) and (_ANNOUNCING.search(text) or (opens and (spaced or dense)))
    telling = (table.figures or len(table.used) > 2) and not table.matches(row)
    looks = styled and (opens or dense or indented) and telling
    return "section" if merged or misplaced or announced or looks or patterned else None


def _are_set_off(region: TableRegion, lone: list[Row]) -> bool:
    """Return whether several follow a gap, and they are most of them or the body opens with one."""
    set_off = sum(row.after_gap or row.index == region.header.end for row in lone)
    return set_off > 1 and (2 * set_off >= len(lone) or lone[0].index == region.header.end)


def _head_groups(region: TableRegion, lone: list[Row]) -> bool:
    """Return whether the body opens with one, there are more, and each leads two or more rows of figures."""
    starts = [row.index for row in lone if row.first == lone[0].first and not region.sample.matches(row)]
    if len(starts) < 2 or starts[0] != region.header.end or not region.of_kind(Kind.NUMBER):
        return False
    sizes = [after - before - 1 for before, after in zip(starts, [*starts[1:], region.stop], strict=True)]
    if min(sizes) < 2:
        return False
    closers = region.grid.rows(index - 1 for index in starts[1:])
    return len(region.sample.always) > 2 or any(label_of(row.texts[row.first]) for row in closers)
