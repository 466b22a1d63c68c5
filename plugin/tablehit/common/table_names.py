"""The names by which queries know tables."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

ROWS = "__rows"
CELLS = "__cells"
LONG = "__long"
COMPANIONS = ("", ROWS, CELLS, LONG)
"""The endings that make of a table's name those of the relations that go with it."""


class TableName(NamedTuple):
    """What a collection calls one table of a file. A worker that opens the file uses the same names."""

    sheet: str | None
    name: str
    series: str | None = None
    series_size: int = 0
    """How many tables the series has, so that a part of it is never taken for the whole."""


def split_path(file: str) -> list[str]:
    """Return the names of a file's folders, then its own without the suffix."""
    *folders, name = file.split("/")
    return [*folders, name.rpartition(".")[0] or name]


def natural_names(file: str, sheets: Sequence[str | None]) -> list[str]:
    """Return the name of each table of a file, given their sheets: its stem, and the sheet if there are several.

    >>> natural_names("2026/plan.xlsx", ["Q1", "Q2"]), natural_names("plan.xlsx", ["Q1"])
    (['plan_Q1', 'plan_Q2'], ['plan'])
    """
    stem, several = split_path(file)[-1], len(set(sheets)) > 1
    return [f"{stem}_{sheet}" if several else stem for sheet in sheets]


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


def shared_length(sequences: Iterable[Sequence[str]]) -> int:
    """Return how many items all the sequences start with alike: the letters of names, or the parts of paths.

    >>> shared_length(["sales_jan", "sales_jun"]), shared_length([["2026", "UK"], ["2026"]])
    (7, 1)
    """
    return sum(1 for _ in takewhile(lambda items: len(set(items)) == 1, zip(*sequences, strict=False)))
