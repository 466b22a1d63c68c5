"""Strands: tables whose paths are the same but for periods, numbers and version marks, and whose columns line up."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple, TypeVar

from tablehit.common.series.columns import pooled, renamed_columns
from tablehit.common.series.paths import Place
from tablehit.common.series.periods.period import NamedPeriod
from tablehit.common.series.shapes import TableShape
from tablehit.common.series.vocabulary import FILLERS, PLANS, SITES, is_generic_column

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

Words = tuple[str, ...]

_MOST_LAYOUTS = 30
"""How many other layouts under the same name a table's columns are compared with."""
MANY_FILES = 8
"""So many files with the same columns, and little else, in one folder are a series, however plain the columns are."""


class Pattern(NamedTuple):
    """A table's path without periods, numbers and version marks."""

    folders: tuple[Words, ...]
    stem: Words
    plans: frozenset[str]
    """Words such as `budget` in its path or sheet."""


@dataclass(eq=False)
class Strand:
    """Tables with one pattern whose columns line up."""

    pattern: Pattern
    tables: list[int] = field(default_factory=list)
    shapes: list[TableShape] = field(default_factory=list)
    periods: set[NamedPeriod | None] = field(default_factory=set)

    @cached_property
    def signatures(self) -> list[frozenset[str]]:
        return list(dict.fromkeys(shape.signature for shape in self.shapes))

    @cached_property
    def subject(self) -> Words:
        """The words of its stem that say something."""
        return tuple(word for word in self.pattern.stem if word not in FILLERS)

    @cached_property
    def words(self) -> set[str]:
        return {word for words in (*self.pattern.folders, self.pattern.stem) for word in words}

    @property
    def layout(self) -> TableShape:
        """Its latest columns, with the measures of the tables that have them."""
        return pooled([shape for shape in self.shapes if shape.signature == self.shapes[-1].signature])

    @property
    def specific_columns(self) -> int:
        return sum(not is_generic_column(column.name) for column in self.shapes[-1].columns)

    @property
    def files(self) -> set[str]:
        return {shape.file for shape in self.shapes}


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def pattern_of(place: Place) -> Pattern:
    """Return a table's pattern. A folder whose words the file's name repeats is left out: `Leeds/Leeds sales.csv`."""
    stem = place.stem.pattern
    folders = tuple(folder.pattern for folder in place.folders if not set(folder.pattern) <= set(stem))
    return Pattern(folders, stem, PLANS.found_in(word for part in place.parts for word in part.pattern))


def split_by_columns(
    pattern: Pattern, tables: list[int], shapes: Sequence[TableShape], places: Sequence[Place], neighbours: int
) -> list[Strand]:
    """Split the tables of one pattern, in a folder of `neighbours` files, by their columns."""
    periods = {at: places[at].period or places[at].title.period for at in tables}
    tables = sorted(
        tables, key=lambda at: (period.days.first if (period := periods[at]) else date.max, shapes[at].file)
    )
    strands: list[Strand] = []
    apart: list[Strand] = []
    for alike in grouped(tables, lambda at: shapes[at].signature).values():
        strand = Strand(pattern, alike, [shapes[at] for at in alike], {periods[at] for at in alike} - {None})
        if not strand.shapes[0].columns:
            continue
        if len(alike) > 1 and not _holds_together(strand, neighbours):
            files = grouped(alike, lambda at: shapes[at].file).values()
            apart += [Strand(pattern, own, [shapes[at] for at in own]) for own in files]
        elif earlier := next((e for e in reversed(strands[-_MOST_LAYOUTS:]) if _continues(e, strand)), None):
            earlier.tables += strand.tables
            earlier.shapes += strand.shapes
            earlier.periods |= strand.periods
        else:
            strands.append(strand)
    return strands + apart


def _holds_together(strand: Strand, neighbours: int) -> bool:
    """Return whether tables with one pattern and the same columns are related. `Book1` and `Book2` need not be."""
    files, specific = len(strand.files), strand.specific_columns
    if strand.subject or files == 1 or len(strand.periods) > 1 or (strand.pattern.stem and specific > 1):
        return True
    return 2 * files >= neighbours and suffice(files, files == neighbours, specific, strand.pattern.folders)


def suffice(names: int, are_all: bool, specific_columns: int, folders: tuple[Words, ...]) -> bool:
    """Return whether so many unrelated names with the same columns, being most of their folder, are a series."""
    if folders and (SITES.found_in(folders[-1]) or "by" in folders[-1]):
        return True
    return names >= MANY_FILES or bool(specific_columns and (names > 2 or are_all))


def _continues(earlier: Strand, later: Strand) -> bool:
    """Return whether `later` is `earlier` with columns added, dropped or renamed."""
    old, new = earlier.layout, later.layout
    shared = len(old.signature & new.signature)
    fewer, more = sorted((len(old.columns), len(new.columns)))
    are_periods = bool(earlier.periods and later.periods and len(earlier.periods | later.periods) > 1)
    if not are_periods and not later.subject:
        return False
    is_later = are_periods and earlier.periods.isdisjoint(later.periods)
    if not is_later and not earlier.files.isdisjoint(later.files):
        return False  # they are different tables of one report
    if not later.subject and not later.pattern.folders:
        return 3 * (shared + len(renamed_columns(old, new, by_place=False))) >= 2 * more
    if shared == fewer and (fewer > 1 or more == 2):
        return are_periods or 2 * fewer > more
    matched = shared + len(renamed_columns(old, new, by_place=are_periods))
    return 3 * matched >= 2 * fewer and 2 * matched >= more and (shared > 0 or matched == more)
