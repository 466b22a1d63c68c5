"""Headers and titles that come again at the top of each page."""

import pyarrow.compute as pc

from tablehit.worker.reading.labels import PAGE
from tablehit.worker.reading.layout.frame import Frame


def repeated_headers(frame: Frame) -> None:
    """Evidence: a row has the same cells as a row of the header, or as a title or page number just above one."""
    for level in frame.header.rows:
        cells = frame.columns.get(max(level.texts))
        if cells is None or (level.lone and len(frame.header.rows) == 1 and not frame.profile.figures):
            continue
        same = cells.spread(pc.equal(cells.texts, level.texts[max(level.texts)]))
        for row in frame.grid.rows(frame.found(same)):
            if row.texts == level.texts:
                frame.aside[row.index] = "header"
    titles = {row.text for row in frame.titles}
    reach = len(titles) + 1
    above = sorted({at for index in frame.aside for at in range(index - reach, index) if at in frame.body}, reverse=True)
    for row in frame.grid.rows(above):
        again = row.text in titles or (len(row.texts) <= 2 and PAGE.search(row.text) and not frame.profile.matches(row))
        if again and row.index + 1 in frame.aside:
            frame.aside.setdefault(row.index, "title")
