"""The tables and series of a whole collection, each under a name of its own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from tablehit.common.name_words import words
from tablehit.common.series.grouping import find_series
from tablehit.common.series.names import NOTHING_SHARED, qualified_names, series_name
from tablehit.common.series.series import Series, build_series
from tablehit.common.series.shapes import TableShape
from tablehit.common.series.summary import lone_summary, series_summary
from tablehit.common.series.vocabulary import is_filler_name
from tablehit.common.table_names import COMPANIONS, TableName, distinct_names, natural_names, shared_length, split_path


@dataclass(frozen=True, eq=False)
class TableGroup:
    """A series, or a table that belongs to none."""

    name: str
    shapes: list[TableShape]
    """Its tables in the order of their paths, copies and earlier versions included."""
    table_names: list[str]
    """The name of each of `shapes`."""
    positions: list[int]
    """The place of each of `shapes` among the tables of its file."""

    @cached_property
    def series(self) -> Series | None:
        return build_series(self.shapes) if len(self.shapes) > 1 else None

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(shape.file for shape in self.shapes))

    @property
    def columns(self) -> list[str]:
        """The names of its columns once it is opened."""
        return self.series.column_names if self.series else [column.name for column in self.shapes[0].columns]

    @property
    def rows(self) -> int:
        """How many rows it has, as far as names and hashes tell which tables are duplicates."""
        return (
            sum(self.shapes[member.at].rows for member in self.series.members) if self.series else self.shapes[0].rows
        )

    def summary(self, share_values: bool) -> str:
        """Return a few words on what it covers. They may be none."""
        if self.series:
            return series_summary(self.series, len(self.files), share_values)
        return lone_summary(self.shapes[0]) if share_values else ""


def group_tables(shapes: Iterable[TableShape]) -> list[TableGroup]:
    """Return the series and the other tables of a collection, by path. Each file's shapes must be in its own order."""
    ordered = sorted(shapes, key=lambda shape: shape.file)
    natural: list[str] = []
    positions: list[int] = []
    for file, own in groupby(ordered, lambda shape: shape.file):
        names = natural_names(file, [shape.sheet for shape in own])
        natural += names
        positions += range(len(names))
    groups = find_series(ordered)
    series = [[ordered[at] for at in group] for group in groups if len(group) > 1]
    wanted = [series_name(shape.file for shape in tables) for tables in series]
    names = distinct_names(
        [
            *qualified_names(natural, [split_path(shape.file)[:-1] for shape in ordered]),
            *qualified_names(wanted, list(map(_shared_place, series)), of_series=True),
        ],
        COMPANIONS,
    )
    series_names = iter(names[len(ordered) :])
    return [
        TableGroup(
            next(series_names) if len(group) > 1 else names[group[0]],
            [ordered[at] for at in group],
            [names[at] for at in group],
            [positions[at] for at in group],
        )
        for group in groups
    ]


def _shared_place(shapes: Sequence[TableShape]) -> list[str]:
    """Return the folders that all these tables are in, or else the words in all their names; then any shared sheet."""
    sheets = {shape.sheet for shape in shapes}
    paths = [split_path(shape.file)[:-1] for shape in shapes]
    folders = paths[0][: shared_length(paths)]
    if not folders and series_name(shape.file for shape in shapes) == NOTHING_SHARED:
        names = [words(split_path(shape.file)[-1]) for shape in shapes]
        shared = set.intersection(*map(set, names))
        folders = [" ".join(word for word in names[0] if word in shared)] if shared else []
    has_telling_sheet = len(sheets) == 1 and not all(map(is_filler_name, sheets))
    return [*folders, *filter(None, sheets if has_telling_sheet else ())]


def table_names(groups: Iterable[TableGroup]) -> dict[str, tuple[TableName, ...]]:
    """Return, for each file, what its tables are called."""
    found: dict[str, dict[int, TableName]] = {}
    for group in groups:
        size = len(group.shapes)
        for shape, name, position in zip(group.shapes, group.table_names, group.positions, strict=True):
            named = TableName(shape.sheet, name, group.name, size) if size > 1 else TableName(shape.sheet, name)
            found.setdefault(shape.file, {})[position] = named
    return {file: tuple(names[position] for position in sorted(names)) for file, names in found.items()}
