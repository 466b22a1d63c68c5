"""`/v1/collection`: the drive as tablehit understands it."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.collection.overview import Overview
from tablehit.server.caller import user_of
from tablehit.server.errors import RefusalError
from tablehit.server.routes.json_bodies import JsonReply

_WAIT_SECONDS = 1.0


class OverviewFilters(BaseModel):
    """Which tables to list: in the order of their paths or, with a query, best first."""

    query: str = ""
    folder: str = ""
    offset: Annotated[int, Query(ge=0, le=1 << 31)] = 0
    limit: Annotated[int, Query(ge=1, le=1000)] = 100


def add_overview_route(router: APIRouter, analyst: Analyst, collection: Collection | None) -> None:
    @router.get("/v1/collection", response_model=Overview)
    async def show_collection(filters: Annotated[OverviewFilters, Query()], request: Request) -> JsonReply:
        """Lists the collection's tables and series, with their periods, gaps, copies and doubts, and unreadable files.

        If the index is not up to date within a second, it says how far that has come.
        """
        if collection is None:
            raise RefusalError("not_configured", "There is no collection. Start the server with --collection.")
        page = await analyst.overview_async(
            collection.within(filters.folder),
            query=filters.query,
            offset=filters.offset,
            limit=filters.limit,
            wait=_WAIT_SECONDS,
            user=user_of(request),
        )
        return JsonReply(page)
