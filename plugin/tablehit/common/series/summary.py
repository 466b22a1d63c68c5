"""What a table or a series covers, in a few words."""

from collections.abc import Sequence

from tablehit.common.series.paths import read_places
from tablehit.common.series.periods.gaps import Gap
from tablehit.common.series.periods.period import DAY
from tablehit.common.series.periods.reading import refined
from tablehit.common.series.series import Series
from tablehit.common.series.shapes import TableShape
from tablehit.common.text import counted, listing

_MOST_LISTED = 3


def series_summary(series: Series, files: int, share_values: bool) -> str:
    """Return, for example, `25 files, 2024-11 to 2026-12; none for 2025-08; 2 duplicates left out`."""
    may_quote = share_values or not series.quotes_cells
    parts = [counted(files, "file") if files > 1 else counted(len(series.tables), "table")]
    if series.span and may_quote:
        parts.append(" to ".join(dict.fromkeys(period.label for period in series.span)))
    if len(sites := list(dict.fromkeys(filter(None, (member.site for member in series.members))))) > 1:
        parts.append(f"for {listing(sites, _MOST_LISTED)}" if may_quote else counted(len(sites), "site"))
    if series.snapshots and series.snapshots.rows:
        parts.append("snapshots")
    remarks = [", ".join(parts)]
    if gaps := [gap for gap in series.gaps if gap.certain]:
        remarks.append(
            f"none for {listing(gap_labels(gaps), _MOST_LISTED)}" if may_quote else counted(len(gaps), "gap")
        )
    if left_out := len(series.tables) - len(series.members):
        remarks.append(f"{left_out:,} left out as copies, versions or totals")
    return "; ".join(remarks)


def gap_labels(gaps: Sequence[Gap]) -> list[str]:
    """Return a label for each run of gaps, such as `2025-08 to 2025-10` or `Leeds 2026-03`."""
    runs: list[list[Gap]] = []
    for gap in gaps:
        last = runs[-1][-1] if runs else None
        if (
            last
            and last.site == gap.site
            and last.period.last_day
            and last.period.last_day + DAY == gap.period.first_day
        ):
            runs[-1].append(gap)
        else:
            runs.append([gap])
    spans = [" to ".join(dict.fromkeys([run[0].period.label, run[-1].period.label])) for run in runs]
    return [f"{run[0].site} {span}" if run[0].site else span for run, span in zip(runs, spans, strict=True)]


def lone_summary(shape: TableShape) -> str:
    """Return roughly when the dates of a table's first column of dates lie."""
    dates = next((column.dates for column in shape.columns if column.dates), None)
    return "dates in " + " to ".join(dict.fromkeys(str(day.year) for day in dates)) if dates else ""


def stated_period(file: str, sheet: str | None, title: str | None) -> str | None:
    """Return the period that a table's title or name gives. A day in a name alone may be that of the export.

    >>> stated_period("2026/pay_mar.csv", None, None), stated_period("export 2026-04-02.csv", None, None)
    ('2026-03', None)
    """
    [place] = read_places([TableShape(file, sheet, title, "", 0, ())])
    is_named = place.stem.period or place.sheet.period or (place.folders and not place.folders[-1].words)
    named = place.period if is_named and place.period and place.period.grain != "day" else None
    period = refined(place.title.period, named)
    return period.label if period and period.year else None
