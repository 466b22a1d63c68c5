"""Likely join keys: a column whose values are found in another table's key."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.name_words import words
from tablehit.worker.catalog import NamedTable
from tablehit.worker.profile.columns import ColumnProfile, profile_of

_TABLES = 30
_COLUMNS = 40
_KEYS = 4
_PROBES = 100
_MOST_JOINS = 30
_GENERIC = {"id", "code", "no", "number", "key", "name"}


@dataclass
class _Side:
    """A column that may be one end of a join."""

    named: NamedTable
    profile: ColumnProfile

    @cached_property
    def distinct(self) -> pa.Array:
        return self.profile.sample.unique()

    @cached_property
    def is_key(self) -> bool:
        return len(self.distinct) == len(self.profile.sample) and not self.profile.column.null_count

    @property
    def is_first(self) -> bool:
        return self.profile.column is self.named.table.columns[0]

    @cached_property
    def is_own_id(self) -> bool:
        return self.is_first and self.is_key and self.words - _GENERIC == self.table_words

    @cached_property
    def probes(self) -> set[object]:
        return set(self.distinct[:_PROBES].to_pylist())

    @cached_property
    def table_words(self) -> set[str]:
        return _words(self.named.name)

    def share_held(self, other: "_Side") -> float:
        """Return the share of the other column's values that are in this one, from 0 to 1."""
        data = self.profile.data
        if len(data) <= _PROBES:
            return len(self.probes & other.probes) / len(other.probes)
        return len(data.filter(pc.is_in(data, other.distinct[:_PROBES])).unique()) / len(other.probes)

    @cached_property
    def words(self) -> set[str]:
        return _words(self.profile.column.name)


def likely_joins(among: list[NamedTable]) -> list[list[str]]:
    """Return likely joins, each a table and its column, then the table and key that the column refers to."""
    kinds = {frozenset(column.name for column in named.table.columns): named for named in reversed(among)}
    firsts = set(kinds.values())  # tables with the same columns are stacked, not joined
    tables = [named for named in among if named in firsts][:_TABLES]
    if len(tables) < 2:
        return []
    sides = {named: list(_sides(named)) for named in tables}
    keys = [key for named in sides for key in islice((side for side in sides[named] if side.is_key), _KEYS)]
    joins: dict[frozenset[tuple[str, str]], list[str]] = {}
    for side in (side for columns in sides.values() for side in columns):
        others = [key for key in keys if key.named is not side.named]
        score, key = max(((_fit(side, key), key) for key in others), key=lambda fit: fit[0], default=(0, side))
        if score:
            ends = [(end.named.name, end.profile.column.name) for end in (side, key)]
            joins.setdefault(frozenset(ends), [*ends[0], *ends[1]])
    return list(joins.values())[:_MOST_JOINS]


def _sides(named: NamedTable) -> Iterator[_Side]:
    for profile in islice(profile_of(named.table).columns.values(), _COLUMNS):
        if profile.column.type in ("integer", "text") and len(profile.sample):
            yield _Side(named, profile)


def _fit(side: _Side, key: _Side) -> float:
    """Score how likely `side` is to refer to `key`; 0 if it does not.

    Small integers overlap by chance, so for them the names must agree as well. Text speaks for itself.
    """
    kind = side.profile.column.type
    if kind != key.profile.column.type:
        return 0
    shared_words = len(side.words & key.table_words) + len(side.words & key.words - _GENERIC)
    alike = side.words == key.words
    if kind == "integer" and not (shared_words and (key.words & _GENERIC or key.is_first or alike)):
        return 0
    if kind == "integer" and side.is_own_id and not alike:
        return 0
    if not shared_words and (len(side.distinct) < 2 or len(key.profile.data) > len(key.profile.sample)):
        return 0
    share = key.share_held(side)
    return share + shared_words + alike if share >= (0.5 if shared_words else 0.9) else 0


def _words(name: str) -> set[str]:
    return {word.removesuffix("s") for word in words(name)}
