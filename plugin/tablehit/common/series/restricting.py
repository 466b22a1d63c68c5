"""What is left of a table's shape for an asker who may see only part of it."""

from dataclasses import replace

from tablehit.common.restriction import Access
from tablehit.common.series.paths import read_places
from tablehit.common.series.shapes import TableShape
from tablehit.common.series.vocabulary import CUMULATIVE, FLOWS, LEVELS, LIKELY_LEVELS, MOMENTS, folded_words

_STAGES = {-2: "superseded", -1: "DRAFT", 1: "corrected", 2: "FINAL"}


def restricted_shape(shape: TableShape, access: Access) -> TableShape | None:
    """Return the shape without its hidden columns and its title's own words, or None if the table is withheld.

    Its measures stay those of all the rows, and must not be shown. They keep a month in which the asker has no row
    from being taken for a gap.
    """
    if not access.fits(column.names for column in shape.columns):
        return None
    columns = tuple(c for c in shape.columns if not access.hides(c.names, is_of_headings=c.is_of_headings))
    return replace(shape, title=bare_title(shape.title), columns=columns) if columns else None


def bare_title(title: str | None) -> str | None:
    """Return only what a series needs of a title: its period, its version, and whether it is a snapshot.

    >>> bare_title("Headcount as at 31 March 2026 - draft; Ada's pay is under review")
    'as at headcount 2026-03-31 DRAFT'
    """
    if not title:
        return None
    [place] = read_places([TableShape("", None, title, "", 0, ())])
    words, period, version = folded_words(title), place.title.period, place.title.version
    kinds = [word for kind in (MOMENTS, LEVELS, LIKELY_LEVELS, CUMULATIVE) for word in sorted(kind.found_in(words))]
    flows = sorted(FLOWS.found_in(words)) if kinds else []
    marks = [
        period.label if period else None,
        _STAGES.get(version.stage),
        f"v{version.number:g}" if version.number else None,
    ]
    return " ".join(filter(None, [*kinds, *flows, *marks])) or None
