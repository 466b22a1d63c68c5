"""What the tables of one group are together: which count, for what period and site, with which columns and gaps."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from tablehit.common.series.columns import SeriesColumn, line_up
from tablehit.common.series.paths import Place, read_places
from tablehit.common.series.periods.gaps import Gap, Slot, find_gaps
from tablehit.common.series.periods.period import NamedPeriod, Period
from tablehit.common.series.periods.timeline import is_usual, settle_periods
from tablehit.common.series.shapes import TableShape
from tablehit.common.series.sites import as_sites, remarks_in_names, remarks_in_titles
from tablehit.common.series.snapshots import Snapshots, find_snapshots
from tablehit.common.series.versions import Compare, Duplicate, Duplicates
from tablehit.common.series.vocabulary import is_filler_name
from tablehit.common.table_names import distinct_names, split_path


class Member(NamedTuple):
    """One table of a series."""

    at: int
    """Its position among the series' shapes."""
    period: Period | None
    site: str | None


@dataclass(frozen=True)
class Series:
    """Tables of one shape, taken as one table."""

    tables: list[Member]
    """One for each shape, in their order."""
    members: list[Member]
    """Those whose rows count, by period if they have periods."""
    duplicates: list[Duplicate]
    columns: list[SeriesColumn]
    """The files' own columns, lined up. Those below follow them, if the series has them."""
    period_column: str | None
    start_column: str | None
    """Holds the first day of each period."""
    site_column: str | None
    source_column: str
    date_column: str | None
    """The one of `columns` whose dates move on from period to period."""
    gaps: list[Gap]
    snapshots: Snapshots | None
    quotes_cells: bool
    """Whether its periods or sites come from titles or dates, so that `share_values=False` must withhold them."""

    @property
    def file_columns(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def column_names(self) -> list[str]:
        added = (self.period_column, self.start_column, self.site_column, self.source_column)
        return [*self.file_columns, *filter(None, added)]

    @property
    def span(self) -> tuple[Period, Period] | None:
        """Its first and last period."""
        periods = [member.period for member in self.members if member.period]
        return (periods[0], periods[-1]) if periods else None


def build_series(shapes: Sequence[TableShape], compare: Compare | None = None) -> Series:
    """Return the series of these tables. Without `compare`, only names and hashes tell which are duplicates."""
    places = read_places(shapes)
    in_paths = _periods_in_paths(places)
    remarks = remarks_in_names(shapes, places, with_periods=any(in_paths) or not any(p.period for p in places))
    sites = as_sites(remarks)
    in_titles = [place.title.period for place in places]
    keys = list(zip(in_paths, in_titles, strict=True))
    are_unnamed = len(set(keys)) < len(keys) and all(map(is_filler_name, sites))  # as Book1 and Book2 are
    is_site_in_title = are_unnamed and any(titled := remarks_in_titles(places))
    if is_site_in_title:
        remarks = sites = titled

    by_name = sorted(range(len(shapes)), key=lambda at: (_start(in_paths[at] or in_titles[at]), shapes[at].file))
    timeline = settle_periods(in_paths, in_titles, line_up(shapes, by_name), sites)
    order = list(range(len(shapes)))
    if timeline.varies:
        order.sort(key=lambda at: (_start(timeline.periods[at]), sites[at] or "", shapes[at].file))
    columns = line_up(shapes, order if timeline.varies else _commonest_first(shapes))
    duplicates = Duplicates(shapes, places, remarks, sites, timeline, columns, compare).find()
    left_out = {duplicate.at for duplicate in duplicates if not duplicate.is_counted}
    counted = [at for at in order if at not in left_out]
    slots = [Slot(period, timeline.dates[at], sites[at]) for at in counted if (period := timeline.periods[at])]
    is_periodic = timeline.varies and len(slots) > 1
    snapshots = find_snapshots(shapes, places, timeline, columns, counted, compare) if is_periodic else None

    tables = [Member(at, timeline.period(at), sites[at]) for at in range(len(shapes))]
    wanted = {
        "period": timeline.varies,
        "period_start": timeline.varies and all(table.period.first_day for table in tables if table.period),
        "site": any(map(_says_more_than_source, sites, shapes)),
        "source": True,
    }
    names = dict(zip(wanted, distinct_names([*(c.name for c in columns), *wanted])[len(columns) :], strict=True))
    period_column, start_column, site_column, _ = (names[name] if wanted[name] else None for name in wanted)
    return Series(
        tables,
        [tables[at] for at in counted],
        duplicates,
        columns,
        period_column,
        start_column,
        site_column,
        names["source"],
        _column_holding(timeline.date_column, columns),
        find_gaps(slots, are_snapshots=bool(snapshots and snapshots.rows)) if is_periodic else [],
        snapshots,
        quotes_cells=timeline.is_from_cells or is_site_in_title,
    )


def _periods_in_paths(places: Sequence[Place]) -> list[NamedPeriod | None]:
    """Return the periods that paths give, if most give one. A rare one is more likely a store's number, or a Jan."""
    periods = [place.period for place in places]
    return periods if is_usual(periods) else [None] * len(periods)


def _says_more_than_source(site: str | None, shape: TableShape) -> bool:
    return site not in (None, split_path(shape.file)[-1], shape.sheet)


def _commonest_first(shapes: Sequence[TableShape]) -> list[int]:
    uses = Counter(shape.signature for shape in shapes)
    return sorted(range(len(shapes)), key=lambda at: -uses[shapes[at].signature])


def _start(period: NamedPeriod | None) -> date:
    return period.days.first if period else date.max


def _column_holding(name: str | None, columns: Sequence[SeriesColumn]) -> str | None:
    """Return the name of the series' column that some table calls `name`."""
    return next((c.name for c in columns if name and any(s and s.name == name for s in c.sources)), None)
