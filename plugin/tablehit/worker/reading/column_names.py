"""Column names, from the levels of a header."""

import re
from collections.abc import Sequence
from itertools import pairwise

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.note_text import one_line
from tablehit.worker.tables import KIND, ROW

_YEAR_AS_FLOAT = re.compile(r"^(\d{4})\.0$")


def column_names(levels: Sequence[Row]) -> dict[int, str]:
    """Return each column's levels, joined."""
    return {at: " ".join(texts) for at, texts in column_levels(levels).items()}


def column_levels(levels: Sequence[Row]) -> dict[int, list[str]]:
    """Return the header's cells over each column. An upper level reaches over the columns that it is merged with.

    CSV has no merges, so there it reaches to the next name in its row, unless it is only the first line of a name.
    """
    if not levels:
        return {}
    lowest = levels[-1]
    grouped = len(set(lowest.texts.values())) < len(lowest.texts) or levels[0].first not in lowest.texts
    parts: dict[int, list[str]] = {}
    borders: set[int] = set()
    named = sorted({at for level in levels for at in level.texts})
    for depth, level in enumerate(levels, 1):
        under = {at for lower in levels[depth:] for at in lower.texts}
        texts = dict(level.spread)
        borders |= level.texts.keys()
        if level is not lowest and grouped and not level.spans:
            for left, at in pairwise(named):
                if at not in borders and left in texts and left in under and at in under and left != _stub(levels):
                    texts[at] = texts[left]
        for at, text in texts.items():
            if text and text not in parts.setdefault(at, []) and not (parts[at] and text == "-"):
                parts[at].append(text)
    return {at: [_YEAR_AS_FLOAT.sub(r"\1", one_line(text)) for text in texts] for at, texts in parts.items()}


def _stub(levels: Sequence[Row]) -> int | None:
    """Return the first column, if it holds the rows' labels: its name does not start a group of repeated names."""
    lowest = levels[-1]
    return (
        lowest.first
        if list(lowest.texts.values()).count(lowest.texts[lowest.first]) == 1 and levels[0].first == lowest.first
        else None
    )


def unique_names(headers: Sequence[str | None]) -> list[str]:
    """Return names that differ: a blank header's by position, a repeated one's by a free number."""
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
