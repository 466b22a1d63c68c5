"""The furniture of a printed page: headers and titles that come again, and ruled lines."""

import pyarrow.compute as pc

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import PAGE, RULE
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.row_sample import is_rule


def repeated_headers(frame: TableRegion) -> None:
    """Evidence: a row has the same cells as a row of the header, or as a title or page number just above one."""
    for level in frame.header.rows:
        cells = frame.columns.get(max(level.texts))
        if cells is None or (level.lone and len(frame.header.rows) == 1 and not frame.profile.figures):
            continue
        same = cells.spread(pc.equal(cells.texts, level.texts[max(level.texts)]))
        for row in frame.grid.rows(frame.found(same)):
            if _plain(row) == _plain(level):
                frame.aside[row.index] = "header"
    titles = {row.text for row in frame.titles}
    reach = len(titles) + 1
    above = sorted(
        {at for index in frame.aside for at in range(index - reach, index) if at in frame.body}, reverse=True
    )
    for row in frame.grid.rows(above):
        again = row.text in titles or (len(row.texts) <= 2 and PAGE.search(row.text) and not frame.profile.matches(row))
        if again and row.index + 1 in frame.aside:
            frame.aside.setdefault(row.index, "title")


def _plain(row: Row) -> dict[int, str]:
    """Where files were joined, a byte order mark keeps the first name's quotes from being read as quotes."""
    return {at: text.strip('"') for at, text in row.texts.items()}


def ruled_lines(frame: TableRegion) -> None:
    """Evidence: a row has nothing but runs of dashes or the like."""
    for cells in list(frame.columns.values())[:1]:
        if len(frame.columns) > 1 and any(RULE.fullmatch(shape.text) for shape in cells.shapes):
            rows = frame.grid.rows(frame.found(cells.mask(lambda shape: RULE.fullmatch(shape.text))))
            frame.aside.update({row.index: "footnote" for row in rows if is_rule(row)})
