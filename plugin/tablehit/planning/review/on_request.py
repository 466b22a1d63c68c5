"""`Analyst.review`: every doubtful sheet of some files."""

import asyncio
from collections.abc import Callable

from tablehit.common.notes import Note
from tablehit.common.protocol.inspect import INSPECT
from tablehit.common.protocol.job import Empty
from tablehit.common.protocol.review import SheetView
from tablehit.planning.calls.model_calls import ModelCalls, side_by_side
from tablehit.planning.review.reviewer import Reviewer, why_not_reviewed
from tablehit.results import InspectResult
from tablehit.storage.file_set import FileSet

_MOST_AT_ONCE = 8


async def review_files(file_set: FileSet, new_calls: Callable[[], ModelCalls]) -> InspectResult:
    """Review the open files, and return their tables as they are then. Each series has its own deadline."""
    reviewer, reason, slots = Reviewer(file_set), why_not_reviewed(file_set.settings), asyncio.Semaphore(_MOST_AT_ONCE)

    async def review(series: list[SheetView]) -> None:
        async with slots:
            calls = new_calls()
            async with calls.deadline.enforced():
                await reviewer.review(series, calls)

    if not reason and (doubtful := reviewer.by_series((await reviewer.look())["views"])):
        await side_by_side(map(review, doubtful))
        await file_set.refresh()
    result = InspectResult.model_validate(await file_set.run(INSPECT, Empty()))
    text = f"Its layout was not reviewed: {reason}." if reason else "No review has settled its layout."
    for table in result.tables:
        if table.layout and table.layout.doubts:
            table.notes.append(text)
            table.note_details.append(Note(text, code="not_reviewed", severity="detail", table=table.name))
    return result
