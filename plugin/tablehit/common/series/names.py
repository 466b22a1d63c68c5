"""Naming series, and telling apart the tables of a collection that have one name."""

from collections import Counter
from collections.abc import Iterable, Sequence

from tablehit.common.series.version_marks import without_copy_of
from tablehit.common.series.vocabulary import folded
from tablehit.common.table_names import shared_length, split_path

_SEPARATORS = " _-.(,"
NOTHING_SHARED = "all_files"


def series_name(files: Iterable[str]) -> str:
    """Return what the files' names start with, up to the end of a word, then `_all`.

    >>> series_name(["sales_jan.csv", "sales_jun.csv"]), series_name(["march.csv", "may.csv"])
    ('sales_all', 'all_files')
    """
    stems = [without_copy_of(split_path(file)[-1]) for file in files]
    length = shared_length(map(folded, stems))
    prefix = Counter(stem[:length] for stem in stems).most_common(1)[0][0]
    while prefix and any(_splits_a_word(stem, len(prefix)) for stem in stems):
        prefix = prefix[:-1]
    prefix = prefix.rstrip(_SEPARATORS)
    return f"{prefix}_all" if prefix else NOTHING_SHARED


def _splits_a_word(name: str, at: int) -> bool:
    pair = name[at - 1 : at + 1]
    return len(pair) == 2 and (pair.isdigit() or (pair.isascii() and pair.isalpha()))


def qualified_names(wanted: Sequence[str], folders: Sequence[Sequence[str]], *, of_series: bool = False) -> list[str]:
    """Add to each name that is wanted more than once the innermost of its folders that tell it from the others.

    >>> qualified_names(["costs", "costs", "pay"], [["uk", "2025"], ["uk", "2026"], ["uk"]])
    ['costs_2025', 'costs_2026', 'pay']
    """
    clashes: dict[str, list[int]] = {}
    for at, name in enumerate(wanted):
        clashes.setdefault(name.casefold(), []).append(at)
    names = list(wanted)
    for clash in (clash for clash in clashes.values() if len(clash) > 1):
        shared = set.intersection(*(set(folders[at]) for at in clash))
        own = {at: tuple(folder for folder in folders[at] if folder not in shared) for at in clash}
        depth, distinct = 1, len(Counter(own.values()))
        while len({path[-depth:] for path in own.values()}) < distinct:
            depth += 1
        for at in (at for at in clash if own[at]):
            start = wanted[at].removesuffix("_all").removeprefix(NOTHING_SHARED) if of_series else wanted[at]
            names[at] = "_".join(filter(None, [start, *own[at][-depth:], "all" * of_series]))
    return names
