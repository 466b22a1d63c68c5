"""`/v1/export`: a query's whole result as a file."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from fastapi import APIRouter, Request
from starlette.responses import FileResponse
from starlette.types import Receive, Scope, Send

from tablehit.server.caller import user_of
from tablehit.server.routes.json_bodies import StrictBody
from tablehit.tools import Toolbox
from tablehit.tools.analyst_tools import FileArgument, resolve_files

_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
}


class ExportRequest(StrictBody):
    """With a collection, `files` may be left out."""

    sql: str
    files: list[str | FileArgument] = []
    format: Literal["csv", "xlsx", "parquet"] = "csv"
    user: dict[str, Any] | None = None


class _TemporaryFileResponse(FileResponse):
    """Removes its folder once it is sent, or its client has left."""

    folder: TemporaryDirectory[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self.folder:
            await super().__call__(scope, receive, send)


def add_export_route(router: APIRouter, toolbox: Toolbox) -> None:
    @router.post("/v1/export", response_class=FileResponse)
    async def export(given: ExportRequest, request: Request) -> FileResponse:
        """Returns the whole result of a query, as a CSV, Excel or Parquet file."""
        user, files = user_of(request, given.user), await resolve_files(toolbox.scope, given.files)
        folder = TemporaryDirectory(prefix="tablehit-export-", ignore_cleanup_errors=True)
        path = Path(folder.name, f"result.{given.format}")
        try:
            await toolbox.analyst.export_async(given.sql, files, path, limit=0, user=user)
        except BaseException:
            folder.cleanup()
            raise
        response = _TemporaryFileResponse(path, filename=path.name, media_type=_MEDIA_TYPES[given.format])
        response.folder = folder
        return response
