"""`/v1/sheet`: a window on a sheet's cells."""

from typing import Any

from fastapi import APIRouter, Request

from tablehit.server.caller import user_of
from tablehit.server.routes.json_bodies import JsonReply
from tablehit.sheets import Sheet, Window
from tablehit.tools import Toolbox
from tablehit.tools.analyst_tools import FileArgument, resolve_files


class SheetBody(Window):
    """With a collection and `sql`, `files` may be left out."""

    files: list[str | FileArgument] = []
    user: dict[str, Any] | None = None


def add_sheet_route(router: APIRouter, toolbox: Toolbox) -> None:
    @router.post("/v1/sheet", response_model=Sheet)
    async def sheet(given: SheetBody, request: Request) -> JsonReply:
        """Returns some rows of a sheet as the file has them, with the role of each, and its tables' types and sums."""
        user = user_of(request, given.user)
        files = await resolve_files(toolbox.for_user(user).scope, given.files)
        window = given.model_dump(exclude={"files", "user"})
        return JsonReply((await toolbox.analyst.sheet_async(files, user=user, **window)).model_dump(mode="json"))
