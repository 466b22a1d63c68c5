"""Lists the checks, and runs them around a query."""

from tablehit.common.notes import Note
from tablehit.worker.engine.checks import estimates, table_notes
from tablehit.worker.engine.checks.check import BoundQuery, Check
from tablehit.worker.engine.checks.filters import dates, not_in_null
from tablehit.worker.engine.checks.sums import join_fanout, mixed_currency, mixed_kinds, unchecked

CHECKS: tuple[Check, ...] = (
    join_fanout.repeated_rows,
    mixed_currency.mixed_currencies,
    mixed_kinds.mixed_kinds,
    unchecked.unchecked_sums,
    not_in_null.blank_in_not_in,
    table_notes.overlapping_sources,
    dates.day_cut_at_midnight,
    estimates.estimates,
    table_notes.rows_set_aside,
    table_notes.reader_caveats,
    table_notes.column_units,
)
"""Every check, in the order of their notes: what makes a figure wrong comes before what only qualifies it."""


class Checker:
    """Runs every check on one query. Make it before the query is rewritten, and ask for `notes` after it has run."""

    def __init__(self, query: BoundQuery) -> None:
        self._found = [found for check in CHECKS for found in check(query)]

    def notes(self) -> list[Note]:
        """Run the probes, and return what all the checks have to say."""
        return [note for found in self._found for note in ([found] if isinstance(found, Note) else found())]
