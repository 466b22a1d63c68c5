"""The names by which queries know tables and series."""

from collections import Counter
from collections.abc import Iterable, Sequence
from os.path import commonprefix

from tablehit.common.series.paths import split_path
from tablehit.common.series.version_marks import without_copy_of

ROWS = "__rows"
CELLS = "__cells"
LONG = "__long"
COMPANIONS = ("", ROWS, CELLS, LONG)
"""The endings that make of a table's name those of the relations that go with it."""

_SEPARATORS = " _-.("
_NOTHING_SHARED = "all_files"


def natural_names(file: str, sheets: Sequence[str | None]) -> list[str]:
    """Return the name of each table of a file, given their sheets: its stem, and the sheet if there are several.

    >>> natural_names("2026/plan.xlsx", ["Q1", "Q2"]), natural_names("plan.xlsx", ["Q1"])
    (['plan_Q1', 'plan_Q2'], ['plan'])
    """
    stem, several = split_path(file)[-1], len(set(sheets)) > 1
    return [f"{stem}_{sheet}" if several else stem for sheet in sheets]


def series_name(files: Iterable[str]) -> str:
    """Return what the files' names start with, up to the end of a word, then `_all`.

    >>> series_name(["sales_jan.csv", "sales_jun.csv"]), series_name(["march.csv", "may.csv"])
    ('sales_all', 'all_files')
    """
    stems = [without_copy_of(split_path(file)[-1]) for file in files]
    prefix = stems[0][: len(commonprefix([stem.lower() for stem in stems]))]  # noqa: RUF071 - these are not paths
    while prefix and any(_splits_a_word(stem, len(prefix)) for stem in stems):
        prefix = prefix[:-1]
    prefix = prefix.rstrip(_SEPARATORS)
    return f"{prefix}_all" if prefix else _NOTHING_SHARED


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
            start = wanted[at].removesuffix("_all").removeprefix(_NOTHING_SHARED) if of_series else wanted[at]
            names[at] = "_".join(filter(None, [start, *own[at][-depth:], "all" * of_series]))
    return names


def distinct_names(wanted: Sequence[str], suffixes: Iterable[str] = ("",)) -> list[str]:
    """Return the names with each repeat numbered, never as another is called. Each also claims its `suffixes`.

    >>> distinct_names(["a", "A", "a_2"])
    ['a', 'A_3', 'a_2']
    """
    suffixes = tuple(suffixes)
    claimed = {(name + suffix).casefold() for name in wanted for suffix in suffixes if suffix}
    reserved = claimed | {name.casefold() for name in wanted}
    numbers: dict[str, int] = {}
    names = []
    for name in wanted:
        key = name.casefold()
        if key in claimed:
            number = numbers.get(key, 2)
            while not reserved.isdisjoint(f"{key}_{number}{suffix}" for suffix in suffixes):
                number += 1
            name, numbers[key] = f"{name}_{number}", number
            reserved.update((name + suffix).casefold() for suffix in suffixes)
        claimed.add(name.casefold())
        names.append(name)
    return names
