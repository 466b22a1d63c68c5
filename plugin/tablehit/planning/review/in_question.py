"""The reviews that a question sets off: of just the sheets whose doubts bear on its answer."""

import asyncio
import logging
import re
from typing import Literal

from tablehit.common.notes import Note
from tablehit.common.protocol.review import SheetId, SheetView, ViewsReply
from tablehit.errors import TablehitError
from tablehit.planning.calls.model_calls import ModelCalls, side_by_side
from tablehit.planning.candidate import Candidate
from tablehit.planning.review.reviewer import CALLS_A_SHEET, Reviewer, why_not_reviewed
from tablehit.results import SqlResult
from tablehit.storage.file_set import FileSet

ReviewOutcome = Literal["none", "confirmed", "changed"]
"""Nothing was reviewed; the tables are the same, with fewer doubts; or the tables are not what the model saw."""

_HEADER_DOUBTS = ["no_header", "doubtful_header", "maybe_header", "maybe_two_tables"]
_ROW_DOUBTS = ("maybe_total", "maybe_ratio", "maybe_balance", "maybe_heading", "second_breakdown")
"""They name the data rows that may be none."""
_MANY_ROWS = 20
"""A note with this many rows may be about more than it lists."""
_MOST_UNUSED_SERIES = 3
_SHARE_OF_TIME = 0.6
"""Of what is left of the deadline. The rest is for planning again."""

_log = logging.getLogger("tablehit")


class QuestionReviewer:
    """Reviews each sheet at most once in a question. A review that fails leaves the doubt in the answer."""

    def __init__(self, file_set: FileSet, calls: ModelCalls) -> None:
        self._file_set, self._calls, self._reviewer = file_set, calls, Reviewer(file_set)
        self._tried: set[tuple[str, str | None]] = set()

    async def review_for(self, candidate: Candidate) -> ReviewOutcome:
        """Review the sheets whose doubts a candidate's results repeat, and open the files again as reviewed.

        If the model found no answer, a misread header may be why, so a few sheets with such doubts are reviewed.
        """
        before = None if why_not_reviewed(self._file_set.settings) else await self._look(candidate)
        views = [view for view in before["views"] if self._is_new(view)] if before else []
        if not before or not views:
            return "none"
        room = (self._calls.left - self._file_set.settings.calls_allowed) // CALLS_A_SHEET
        series = self._reviewer.by_series(views)[: max(room, 0) if candidate.results else _MOST_UNUSED_SERIES]
        self._tried.update((view["sha256"], view["sheet"]) for view in views)
        await self._review(series)
        if not await self._file_set.refresh():
            return "none"
        return "confirmed" if (await self._reviewer.look([]))["tables"] == before["tables"] else "changed"

    async def _look(self, candidate: Candidate) -> ViewsReply | None:
        if candidate.plan.cannot_answer:
            return await self._reviewer.look(codes=_HEADER_DOUBTS)
        notes = ((result, note) for result in candidate.results for note in result.note_details)
        codes = sorted({note.code for result, note in notes if _could_change(note, result)})
        used = [SheetId(sha256=s.sha256, sheet=s.sheet) for result in candidate.results for s in result.sources]
        return await self._reviewer.look(used, codes) if codes else None

    def _is_new(self, view: SheetView) -> bool:
        return (view["sha256"], view["sheet"]) not in self._tried and not self._reviewer.has_failed(view)

    async def _review(self, series: list[list[SheetView]]) -> None:
        spare = self._file_set.settings.calls_allowed
        try:
            async with asyncio.timeout(self._calls.deadline.left * _SHARE_OF_TIME):
                await side_by_side(self._reviewer.review(own, self._calls, spare_calls=spare) for own in series)
        except (TimeoutError, TablehitError) as error:
            _log.warning("A layout was not reviewed: %s.", getattr(error, "code", "timeout"))


def _could_change(doubt: Note, result: SqlResult) -> bool:
    """Return whether settling a doubt could change a result.

    The roles of rows cannot change a look-up of one row, nor a query that matched none of the rows in doubt. With a
    join or a subquery, other rows may have had a part.
    """
    evidence = result.evidence
    is_plain = len(result.sources) == 1 and not evidence.joined and len(re.findall(r"(?i)\bfrom\b", result.sql)) == 1
    if doubt.code not in (*_ROW_DOUBTS, "total_mismatch") or not is_plain or evidence.matched_rows is None:
        return True
    if evidence.matched_rows <= 1:
        return False
    known = [each.ranges for each in evidence.matched_ranges if each.complete]
    if not known or doubt.code not in _ROW_DOUBTS or len(doubt.rows) >= _MANY_ROWS:
        return True
    return any(first <= row <= last for first, last in known[0] for row in doubt.rows)
