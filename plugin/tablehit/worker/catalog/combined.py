"""Several tables, queried as one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from tablehit.common.notes import Note
from tablehit.common.series import Member, Period, Series, TableShape
from tablehit.common.series.columns import SeriesColumn
from tablehit.common.series.paths import read_names
from tablehit.common.series.series import build_series
from tablehit.common.series.summary import gap_labels, series_summary
from tablehit.common.series.versions import Overlap
from tablehit.common.table_names import shared_length, split_path
from tablehit.options import ColumnType
from tablehit.worker.catalog import series_notes, stacking
from tablehit.worker.catalog.named import NamedTable
from tablehit.worker.catalog.overlap import overlap
from tablehit.worker.tables import KIND, ROW, Column, Table

_WIDENINGS: tuple[tuple[ColumnType, set[str]], ...] = (
    ("decimal", {"integer", "decimal"}),
    ("float", {"integer", "decimal", "float"}),
    ("timestamp", {"date", "timestamp"}),
)


@dataclass(eq=False)
class Combined:
    """A series, or tables that just have the same columns. All is worked out when it is first needed."""

    name: str
    tables: list[NamedTable]
    """All of them, with the copies and earlier versions."""
    shapes: list[TableShape]
    joins_others: bool = False
    """Whether it holds a series that is also a combined table by itself."""

    @cached_property
    def series(self) -> Series:
        return build_series(self.shapes, self._compare)

    @cached_property
    def members(self) -> list[NamedTable]:
        """The tables whose rows it has, in the order of `series.members`."""
        return [self.tables[member.at] for member in self.series.members]

    @cached_property
    def labels(self) -> list[str]:
        """The value of the source column for each member: the shortest names that tell them apart."""
        one_file = len({named.file for named in self.tables}) == 1
        labels = [(member.table.sheet if one_file else None) or split_path(member.file)[-1] for member in self.members]
        return labels if len(set(labels)) == len(labels) else [member.name for member in self.members]

    @property
    def source_column(self) -> str:
        return self.series.source_column

    @cached_property
    def columns(self) -> list[Column]:
        """The members' columns, in types that hold all their values, then those that say where a row comes from."""
        rows = [member.table.data.num_rows for member in self.members]
        own = [
            unified(column.name, parts, rows) for column, parts in zip(self.series.columns, self._parts, strict=True)
        ]
        added = [
            Column(name, None, kind, sum(count for count, value in zip(rows, values, strict=True) if not value), "")
            for name, (kind, values) in self._added.items()
        ]
        return own + added

    @cached_property
    def note_periods(self) -> dict[Note, Period | None]:
        """Its own notes, the weightiest first, each with the period that it bears on if that is just one."""
        found = dict(series_notes.on_tables(self.name, self.series, self.tables))
        for column, parts in zip(self.columns, self._parts, strict=False):
            found |= dict.fromkeys(series_notes.on_column(column, parts, self.series, self.members))
        return found

    @property
    def notes(self) -> list[Note]:
        return list(self.note_periods)

    @cached_property
    def table(self) -> Table:
        """The members' rows one after another, with all their notes and the first and last title. It has no `cells`."""
        data, aside = self._stack(lambda table: table.data, [ROW]), self._stack(lambda table: table.aside, [ROW, KIND])
        notes = [*self.notes, *series_notes.of_members(self.series, self.members)]
        titles = list(dict.fromkeys(filter(None, (member.table.title for member in self.members))))
        title = " … ".join(dict.fromkeys([*titles[:1], *titles[-1:]])) or None
        return Table(None, self.columns, data, aside, pa.table({}), notes=notes, title=title)

    @cached_property
    def as_one(self) -> NamedTable:
        """It as if it were one file's table, with what its files' names start with for a file name."""
        files = sorted({member.file for member in self.members})
        file = files[0] if len(files) == 1 else re.sub(r"[^\W_]*$", "*", files[0][: shared_length(files)], count=1)
        return NamedTable(self.name, file, "", self.table)

    @property
    def missing(self) -> list[str]:
        """A label for each run of periods that is certainly missing."""
        return gap_labels([gap for gap in self.series.gaps if gap.certain])

    def summary(self, share_values: bool) -> str:
        """Return a few words on what it covers."""
        return series_summary(self.series, len({named.file for named in self.tables}), share_values)

    def places(self, part: Callable[[Table], pa.Table]) -> pa.ChunkedArray:
        """Return the place of each row in the members' `data` or `aside`, whichever `part` picks."""
        return stacking.places([part(member.table)[ROW] for member in self.members])

    def _compare(self, one: int, other: int) -> Overlap:
        """Compare two tables whole, so that every asker has the same versions left out."""
        pair = self.tables[one], self.tables[other]
        first, second = (named.cut.whole if named.cut else named.table for named in pair)
        if any(named.cut for named in pair) and first.title != second.title:  # their shapes no longer show that
            titles = read_names([first.title or "", second.title or ""])
            if titles[0].words != titles[1].words:
                return Overlap(0, None)
        return overlap(first, second)

    @cached_property
    def _parts(self) -> list[list[Column | None]]:
        """For each of the series' columns, what it is in each member."""
        by_name = [{column.name: column for column in member.table.columns} for member in self.members]

        def part(column: SeriesColumn, member: Member, columns: dict[str, Column]) -> Column | None:
            return columns[source.name] if (source := column.sources[member.at]) else None

        members = list(zip(self.series.members, by_name, strict=True))
        return [[part(column, *member) for member in members] for column in self.series.columns]

    @cached_property
    def _added(self) -> dict[str, tuple[ColumnType, Sequence[object]]]:
        """The type of each column that says where a row comes from, and its value for each member."""
        series, periods = self.series, [member.period for member in self.series.members]
        added: list[tuple[str | None, ColumnType, Sequence[object]]] = [
            (series.period_column, "text", [period and period.label for period in periods]),
            (series.start_column, "date", [period and period.first_day for period in periods]),
            (series.site_column, "text", [member.site for member in series.members]),
            (series.source_column, "text", self.labels),
        ]
        return {name: (kind, values) for name, kind, values in added if name}

    def _stack(self, part: Callable[[Table], pa.Table], last: list[str]) -> pa.Table:
        """Return `columns`, and then those named in `last`, of one part of every member."""
        tables = [part(member.table) for member in self.members]
        rows = [table.num_rows for table in tables]
        pairs = zip(self.columns, self._parts, strict=False)
        stacked = {column.name: stacking.stacked(column, parts, tables) for column, parts in pairs}
        stacked |= {name: stacking.repeated(values, rows, kind) for name, (kind, values) in self._added.items()}
        return pa.table(stacked | {name: stacking.concatenate([table[name] for table in tables]) for name in last})


def unified(name: str, parts: list[Column | None], rows: list[int]) -> Column:
    """Return one column that holds all of `parts`, in full units if their scales differ. A blank part has no say."""
    present = [part for part in parts if part] or [Column(name, name, "text", 0, "")]
    filled = [part for part, count in zip(parts, rows, strict=True) if part and part.null_count < count] or present[:1]
    types, units, scales = ({getattr(part, field) for part in filled} for field in ("type", "unit", "scale"))
    widened = (kind for kind, narrower in _WIDENINGS if types <= narrower)
    return replace(
        present[0],
        name=name,
        type=filled[0].type if len(types) == 1 else next(widened, "text"),
        null_count=sum(part.null_count if part else count for part, count in zip(parts, rows, strict=True)),
        unit=next(iter(units - {None})) if len(units - {None}) == 1 else None,
        scale=filled[0].scale if len(scales) == 1 else 1,
    )
