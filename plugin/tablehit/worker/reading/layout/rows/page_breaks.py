"""The furniture of a printed page: headers and titles that come again, and ruled lines."""

import pyarrow.compute as pc

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import PAGE, RULE
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.row_sample import is_rule


def repeated_headers(region: TableRegion) -> None:
    """Set aside headers and titles that come again.

    Evidence: a row has the same cells as a row of the header, or as a title or page number just above one.

    >>> roles("Item,Qty / Lamp,1 / Item,Qty / Desk,2")
    header / data / header / data
    """
    for level in region.header.rows:
        cells = region.columns.get(max(level.texts))
        if cells is None or (level.single_cell and len(region.header.rows) == 1 and not region.sample.figures):
            continue
        same = cells.by_row(pc.equal(cells.texts, level.texts[max(level.texts)]))
        for row in region.grid.rows(region.found(same)):
            if _plain(row) == _plain(level):
                region.set_aside(row.index, "header")
            elif len(row.texts) > 2 and region.sample.clashes(row) and _plain(row)[1:] == _plain(level)[1:]:
                region.set_aside(row.index, "section")  # the header again, with the name of its section in front
    titles = {row.text for row in region.titles}
    reach = len(titles) + 1
    above = sorted({at for index in region.aside for at in range(index - reach, index) if at in region.body})[::-1]
    for row in region.grid.rows(above):
        again = row.text in titles or (len(row.texts) <= 2 and PAGE.search(row.text) and not region.sample.matches(row))
        if again and row.index + 1 in region.aside and row.index not in region.aside:
            region.set_aside(row.index, "title")


def _plain(row: Row) -> list[tuple[int, str]]:
    """Return its cells without quotes, which a byte order mark leaves on where files were joined."""
    return [(at, text.strip('"')) for at, text in row.texts.items()]


def ruled_lines(region: TableRegion) -> None:
    """Set aside ruled lines.

    Evidence: a row has nothing but runs of dashes or the like.

    >>> roles("Item,Qty / ---,--- / Lamp,1 / Desk,2")
    header / footnote / data / data
    """
    for cells in list(region.columns.values())[:2]:  # the first is often as short as `id`
        if len(region.columns) > 1 and any(RULE.fullmatch(shape.text) for shape in cells.shapes):
            rows = region.grid.rows(region.found(cells.mask(lambda shape: RULE.fullmatch(shape.text))))
            for row in filter(is_rule, rows):
                region.set_aside(row.index, "footnote")
