"""Gives each column of a result its unit and scale, and says in a note what the columns cannot carry."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tablehit.common.notes import Note
from tablehit.common.text import listing
from tablehit.options import NUMBER_TYPES, ColumnType
from tablehit.worker.engine.binding.scopes import Block, Origin
from tablehit.worker.engine.evidence.units.infer import Measures
from tablehit.worker.engine.evidence.units.measure import FRACTION, PLAIN, Measure, of_column, settle, unknown

MOST_LISTED = 8


class ResultUnits(NamedTuple):
    units: list[str | None]
    scales: list[int | None]
    notes: list[Note]


class OutputUnits:
    """Reads the measures of a query's columns. Make it before the query is rewritten.

    >>> t = make_table({"cost": [2], "staff": [4]}, units={"cost": "€"}, scales={"cost": 1000})
    >>> result = result_of("SELECT sum(cost), sum(cost) * 1000, sum(cost) / sum(staff) FROM t", t=t)
    >>> result.units, result.scales
    (['€', '€', None], [1000, 1, 1000])
    """

    def __init__(self, root: Block, measures: Measures, used: list[Origin]) -> None:
        self._root, self._measures, self._used = root, measures, used
        self._listed = [measures.of(field) for field in root.fields] if root.complete else None
        if not root.complete:
            measures.read_all()

    def collect(self, columns: list[str], types: list[ColumnType]) -> ResultUnits:
        """Return the unit and scale of each column, and the notes on them."""
        if self._listed is None or len(self._listed) != len(columns):
            found = [self._measures.of_unlisted(self._root, name) for name in columns]
        else:
            found = self._listed
        settled = list(map(for_column, found, columns, types))
        is_suspect = any(each.divides_across_scales for each in found)
        notes = [
            *_unclear_scales(columns, settled, is_suspect),
            *_units_not_carried(self._used, settled + self._measures.beside_result),
        ]
        return ResultUnits([each.unit for each in settled], list(map(whole_scale, settled)), notes)


def for_column(measure: Measure, name: str, kind: ColumnType) -> Measure:
    """Return what can be claimed for a column of this name and type. A scaled figure within text is unclear."""
    if kind in NUMBER_TYPES:
        return settle(measure, name)
    return unknown([measure]) if kind == "text" and measure.kind != "untraced" else PLAIN


def whole_scale(settled: Measure) -> int | None:
    return None if settled.scale is None else int(settled.scale)


def _unclear_scales(columns: list[str], settled: list[Measure], is_suspect: bool) -> Iterator[Note]:
    unclear = {name: each for name, each in zip(columns, settled, strict=True) if each.scale is None}
    scaled = [origin for each in unclear.values() for origin in each.columns if origin.column.scale != 1]
    if scaled:
        stated = "; ".join(f"{listing(names, MOST_LISTED)} in {words}" for words, names in _by_measure(scaled).items())
        text = f"The file gives {stated}, so {listing(list(unclear), MOST_LISTED)} may not be in full units."
        yield Note(
            text,
            tuple(sorted({origin.column.name for origin in scaled})),
            code="unclear_scale",
            severity="suspicion" if is_suspect else "caveat",
            advice="Multiply each into full units before dividing." if is_suspect else "",
        )


def _units_not_carried(used: list[Origin], settled: list[Measure]) -> Iterator[Note]:
    """Give the unit and scale of each column used, unless a column of the result speaks for it."""
    spoken_for = (each for each in settled if each.unit or each.kind == "ratio" or each.scale is None)
    with_unit = {origin for each in spoken_for for origin in each.columns}
    with_scale = {origin for each in settled for origin in each.columns}
    left = [
        Origin(origin.relation, replace(origin.column, scale=1)) if origin in with_scale else origin
        for origin in used
        if origin not in with_unit
    ]
    for words, names in _by_measure([each for each in left if of_column(each).columns]).items():
        listed = listing(names, MOST_LISTED)
        if words == FRACTION:
            yield Note(f"Percentages in {listed} are read as fractions: 0.25 is 25%.", tuple(names), code="unit")
        else:
            yield Note(f"Values of {listed} are in {words}.", tuple(names), code="unit")


def _by_measure(origins: list[Origin]) -> dict[str, list[str]]:
    """Group the names of columns by their scale and unit in words, in the order of the file's columns."""
    groups: dict[str, dict[str, None]] = {}
    for origin in sorted(
        origins, key=lambda each: (each.relation.name, len(each.column.letter), each.column.letter, each.column.name)
    ):
        groups.setdefault(str(of_column(origin)), {})[origin.column.name] = None
    return {words: list(names) for words, names in groups.items()}
