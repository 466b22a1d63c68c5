"""Lists the checks, and runs them around a query."""

from tablehit.common.notes import Note
from tablehit.worker.engine.checks import estimates, table_notes, tied_picks
from tablehit.worker.engine.checks.check import BoundQuery, Check
from tablehit.worker.engine.checks.dates import midnight, parts, skipped_periods
from tablehit.worker.engine.checks.filters import blanks, not_in_null, quoted_names, spellings
from tablehit.worker.engine.checks.joins import unmatched_rows
from tablehit.worker.engine.checks.series import missing_periods, snapshots
from tablehit.worker.engine.checks.sums import (
    join_fanout,
    mixed_currency,
    mixed_kinds,
    mixed_units,
    row_units,
    unchecked,
)

CHECKS: tuple[Check, ...] = (
    quoted_names.name_in_single_quotes,
    join_fanout.repeated_rows,
    mixed_currency.mixed_currencies,
    mixed_units.mixed_units_in_row,
    mixed_units.mixed_units_in_sum,
    row_units.row_units,
    mixed_kinds.mixed_kinds,
    snapshots.snapshots_added,
    missing_periods.missing_periods,
    unmatched_rows.unmatched_rows,
    not_in_null.blank_in_not_in,
    blanks.blanks_dropped,
    spellings.filter_spellings,
    spellings.group_spellings,
    midnight.day_cut_at_midnight,
    parts.year_with_week,
    parts.part_of_interval,
    skipped_periods.lag_across_gap,
    unchecked.unchecked_sums,
    table_notes.overlapping_sources,
    tied_picks.tied_picks,
    estimates.estimates,
    table_notes.rows_set_aside,
    table_notes.reader_caveats,
)
"""Every check, in the order of their notes: what makes a figure wrong comes before what only qualifies it."""


class Checker:
    """Runs every check on one query. Make it before the query is rewritten, and ask for `notes` after it has run."""

    def __init__(self, query: BoundQuery) -> None:
        self._found = [found for check in CHECKS for found in check(query)]

    def notes(self) -> list[Note]:
        """Run the probes, and return what all the checks have to say."""
        return [note for found in self._found for note in ([found] if isinstance(found, Note) else found())]
