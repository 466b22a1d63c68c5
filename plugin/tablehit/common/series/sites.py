"""The site of each table: the words of its path, sheet or title that the other tables of its series do not share."""

import re
from collections import Counter
from collections.abc import Sequence
from os.path import commonprefix

from tablehit.common.series.paths import Place
from tablehit.common.series.shapes import TableShape
from tablehit.common.series.vocabulary import FILLERS, UNSPACED, folded

_LONGEST_IN_TITLE = 4
"""Titles that differ in more words than this say something else than a site."""
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]{{2,}}")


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
        parts = parts[len(place.folders) :] if has_storage_folders else parts
        names.append([word for part in parts for word in (part.words if with_periods else part.all_words)])
    return _differences(names)


def remarks_in_titles(places: Sequence[Place]) -> list[str | None]:
    """Return the words that tell each table's title from the others', if all of them could be sites."""
    remarks = _differences([list(place.title.words) for place in places])
    are_sites = all(remark and len(remark.split()) <= _LONGEST_IN_TITLE for remark in remarks)
    return remarks if are_sites and not any(place.version.is_explicit for place in places) else [None] * len(places)


def as_sites(remarks: list[str | None]) -> list[str | None]:
    """Return the remarks if they are sites. They are not if they only set off a stray file or two from plain ones."""
    uses = Counter(remarks)
    plain = uses.pop(None, 0)
    are_strays = 2 * plain >= len(remarks) and (max(uses.values(), default=0) <= 2 or 4 * uses.total() <= plain)
    return [None] * len(remarks) if are_strays else remarks


def _differences(names: list[list[str]]) -> list[str | None]:
    """Return each name without the words that all have. Spellings that differ in case or accents become one.

    >>> _differences([["Sales", "Köln"], ["sales", "New", "York"], ["KOLN", "sales", "export"]])
    ['Köln', 'New York', 'Köln']
    """
    by_key = [{folded(word): word for word in name} for name in names]
    shared = set.intersection(*map(set, by_key))
    own = [[word for key, word in name.items() if key not in shared] for name in by_key]
    texts = [" ".join(_without_fillers(words)) for words in own]
    # In a script with no spaces, what all names share is the start or the end of one word.
    start = _UNSPACED_RUN.fullmatch(commonprefix(texts))  # noqa: RUF071 - these are not paths
    end = _UNSPACED_RUN.fullmatch(commonprefix([text[::-1] for text in texts]))  # noqa: RUF071
    texts = [text[len(start[0]) if start else 0 : -len(end[0]) if end else None].strip() for text in texts]
    spellings: dict[str, str] = {}
    return [spellings.setdefault(folded(text), text) or None for text in texts]


def _without_fillers(words: list[str]) -> list[str]:
    """Drop the words at the end that say nothing, such as `export`. Before a name, `New` or `The` may be part of it."""
    while words and folded(words[-1]) in FILLERS:
        words = words[:-1]
    return words
