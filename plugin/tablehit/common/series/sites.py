"""The site of each table: the words of its path, sheet or title that the other tables of its series do not share."""

from collections import Counter
from collections.abc import Sequence

from tablehit.common.series.paths import Place
from tablehit.common.series.shapes import TableShape
from tablehit.common.series.vocabulary import FILLERS, folded

_LONGEST_IN_TITLE = 4
"""Titles that differ in more words than this say something else than a site."""

Piece = tuple[str, ...]
"""Words that are kept or dropped together: a folder's whole name, or one word of any other name."""


def remarks_in_names(shapes: Sequence[TableShape], places: Sequence[Place], *, with_periods: bool) -> list[str | None]:
    """Return the words that tell each table's path and sheet from the others'. They are its site, or a remark.

    Without `with_periods`, what looked like periods are not, and are among the words. Where each period's file has
    a folder to itself, as uploads do, the folders' names say nothing.
    """
    sheets: dict[str, set[str | None]] = {}
    for shape in shapes:
        sheets.setdefault(shape.file, set()).add(shape.sheet)
    periods = len({place.period for place in places})
    is_a_folder_each = len({file.rpartition("/")[0] for file in sheets}) == len(sheets)
    has_storage_folders = with_periods and is_a_folder_each and periods > 1 and 3 * periods >= 2 * len(sheets)
    names = []
    for shape, place in zip(shapes, places, strict=True):
        parts = place.parts if len(sheets[shape.file]) > 1 else place.parts[:-1]
        words = [part.words if with_periods else part.all_words for part in parts]
        folders = [] if has_storage_folders else words[: len(place.folders)]
        names.append([*folders, *((word,) for own in words[len(place.folders) :] for word in own)])
    return _differences(names)


def remarks_in_titles(places: Sequence[Place]) -> list[str | None]:
    """Return the words that tell each table's title from the others', if all of them could be sites."""
    remarks = _differences([[(word,) for word in place.title.words] for place in places])
    are_sites = all(remark and len(remark.split()) <= _LONGEST_IN_TITLE for remark in remarks)
    return remarks if are_sites and not any(place.version.is_explicit for place in places) else [None] * len(places)


def as_sites(remarks: list[str | None]) -> list[str | None]:
    """Return the remarks if they are sites. They are not if they only set off a stray file or two from plain ones."""
    uses = Counter(remarks)
    plain = uses.pop(None, 0)
    are_strays = 2 * plain >= len(remarks) and (max(uses.values(), default=0) <= 2 or 4 * uses.total() <= plain)
    return [None] * len(remarks) if are_strays else remarks


def _differences(names: list[list[Piece]]) -> list[str | None]:
    """Return each name without the pieces whose words all have. Spellings that differ in case or accents become one.

    >>> _differences([[("Line", "A"), ("Sales",)], [("Line", "B"), ("sales",)], [("LINE", "a"), ("sales",)]])
    ['Line A', 'Line B', 'Line A']
    """
    shared = set.intersection(*({folded(word) for piece in name for word in piece} for name in names))
    spellings: dict[str, str] = {}
    found = []
    for name in names:
        own: dict[str, str] = {}
        for piece in (piece for piece in name if not shared.issuperset(map(folded, piece))):
            own |= {folded(word): word for word in piece if folded(word) not in own}
        text = " ".join(_without_fillers(list(own.values())))
        found.append(spellings.setdefault(folded(text), text) or None)
    return found


def _without_fillers(words: list[str]) -> list[str]:
    """Drop the words at the end that say nothing, such as `export`. Before a name, `New` or `The` may be part of it."""
    while words and folded(words[-1]) in FILLERS:
        words = words[:-1]
    return words
