"""Which of a catalog's tables are combined, and under what names."""

from collections.abc import Iterator

from tablehit.common.series import TableShape, restricted_shape
from tablehit.common.series.grouping import connected, find_series
from tablehit.common.series.names import series_name
from tablehit.common.series.vocabulary import PLANS, folded_words
from tablehit.common.table_names import COMPANIONS, distinct_names, split_path
from tablehit.worker.catalog.combined import Combined
from tablehit.worker.catalog.named import NamedTable
from tablehit.worker.shapes import shape_of


def combine(tables: list[NamedTable]) -> list[Combined]:
    """Return the series that a collection named, if all their tables are here, then those among the other tables."""
    given: dict[str, list[NamedTable]] = {}
    for named in sorted(tables, key=lambda named: named.location):
        if named.given and named.given.series:
            given.setdefault(named.given.series, []).append(named)
    groups = [
        (name, group, list(map(_shape, group)), False)
        for name, group in given.items()
        if group[0].given and len(group) >= group[0].given.series_size
    ]
    groups += _among([named for named in tables if not named.given and named.table.columns])
    names = distinct_names([*(named.name for named in tables), *(group[0] for group in groups)], COMPANIONS)
    return [Combined(name, *group[1:]) for name, group in zip(names[len(tables) :], groups, strict=True)]


def _shape(named: NamedTable) -> TableShape:
    cut = named.cut
    restricted = cut and restricted_shape(shape_of(cut.whole, named.sha256, named.location), cut.access)
    return restricted or shape_of(named.table, named.sha256, named.location)


def _among(tables: list[NamedTable]) -> Iterator[tuple[str, list[NamedTable], list[TableShape], bool]]:
    """Yield the name, tables and shapes of each combined table of a plain list, and whether it only joins others.

    Whoever hands files over together may query all that have the same columns as one, related or not. A series
    among them is offered by itself too.
    """
    shapes = list(map(_shape, tables))
    series = [group for group in find_series(shapes) if len(group) > 1]
    alike: dict[frozenset[str], list[int]] = {}
    for at, shape in enumerate(shapes):
        alike.setdefault(shape.signature, []).append(at)

    def name_of(group: list[int]) -> str:
        return series_name(tables[at].file for at in group)

    def plans_in(group: list[int]) -> set[frozenset[str]]:
        return {PLANS.found_in(folded_words(f"{split_path(shapes[at].file)[-1]} {shapes[at].sheet}")) for at in group}

    for whole in (group for group in connected(len(tables), [*series, *alike.values()]) if len(group) > 1):
        name, inside = name_of(whole), set(whole)
        parts = [
            part
            for part in series
            if part[0] in inside and part != whole and (name_of(part) != name or plans_in(part) != plans_in(whole))
        ]
        for group in [*parts, whole]:
            yield (
                name_of(group),
                [tables[at] for at in group],
                [shapes[at] for at in group],
                group is whole and bool(parts),
            )
