"""Indexing a served collection from the start, so that the first question need not."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.errors import TablehitError
from tablehit.server.unexpected import report_unexpected

_log = logging.getLogger("tablehit.server")


@asynccontextmanager
async def indexing(analyst: Analyst, collection: Collection | None) -> AsyncIterator[None]:
    """Bring the collection's index up to date, if there is one, while the block runs."""
    task = asyncio.create_task(_index(analyst, collection)) if collection else None
    try:
        yield
    finally:
        if task:
            task.cancel()


async def _index(analyst: Analyst, collection: Collection) -> None:
    try:
        report = await analyst.index_async(collection)
    except Exception as error:
        known = error if isinstance(error, TablehitError) else report_unexpected(error)
        _log.warning("The collection could not be indexed (%s). `tablehit index` says why.", known.code)
    else:
        _log.info("Indexed: %d files, %d tables, %d unreadable", report.files, report.tables, len(report.unread))
