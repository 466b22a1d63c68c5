"""Column names, from the levels of a header."""

from collections.abc import Sequence

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.note_text import one_line
from tablehit.worker.tables import KIND, ROW


def column_names(levels: Sequence[Row]) -> dict[int, str]:
    """Each column's levels, joined. An upper level reaches over the columns that it is merged with.

    CSV has no merges, so there it reaches to the next name in its row, unless it is only the first line of a name.
    """
    if not levels:
        return {}
    lowest = levels[-1]
    grouped = len(set(lowest.texts.values())) < len(lowest.texts) or levels[0].first not in lowest.texts
    parts: dict[int, list[str]] = {}
    borders: set[int] = set()
    for level in levels:
        texts = dict(level.spread)
        borders |= level.texts.keys()
        if level is not lowest and grouped and not level.spans:
            for at in lowest.texts:
                if at not in borders and at - 1 in texts and at - 1 in lowest.texts and at - 1 != _stub(levels):
                    texts[at] = texts[at - 1]
        for at, text in texts.items():
            if text not in parts.setdefault(at, []) and not (parts[at] and text == "-"):
                parts[at].append(text)
    return {at: one_line(" ".join(texts)) for at, texts in parts.items()}


def _stub(levels: Sequence[Row]) -> int | None:
    """The first column, if it holds the rows' labels: its name does not start a group of repeated names."""
    lowest = levels[-1]
    return (
        lowest.first
        if list(lowest.texts.values()).count(lowest.texts[lowest.first]) == 1 and levels[0].first == lowest.first
        else None
    )


def unique_names(headers: Sequence[str | None]) -> list[str]:
    """Blank headers are named by position, and repeated ones numbered, without taking a name that the file uses."""
    wanted = [header or f"column_{place}" for place, header in enumerate(headers, 1)]
    reserved, taken, names = {name.lower() for name in wanted}, {ROW, KIND}, []
    for stem in wanted:
        name, number = stem, 1
        while name.lower() in taken or (number > 1 and name.lower() in reserved):
            number += 1
            name = f"{stem}_{number}"
        taken.add(name.lower())
        names.append(name)
    return names
