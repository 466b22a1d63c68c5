"""`/v1/files`: listing the root, and uploads. `/v1/collection/files`: adding a file for good."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import anyio
from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel
from starlette.datastructures import UploadFile

from tablehit.common.event_loop import in_thread
from tablehit.errors import TablehitError
from tablehit.server.caller import require_admin, user_of
from tablehit.server.errors import RefusalError
from tablehit.server.middleware.limits import NEW_FILE_PATH, UPLOAD_PATH, declared_size, too_large
from tablehit.server.new_files import save_in_collection
from tablehit.server.routes.json_bodies import JsonReply
from tablehit.server.settings import ServerSettings
from tablehit.server.uploads import Uploads
from tablehit.tools import Toolbox

_FORM = "multipart/form-data"
_FORM_SCHEMA = {"type": "object", "required": ["file"], "properties": {"file": {"type": "string", "format": "binary"}}}
_HOW = f'Send a {_FORM} body with the file in the field "file", as curl -F file=@sales.csv does.'


class UploadReceipt(BaseModel):
    id: str
    name: str
    bytes: int
    expires_at: datetime


class NewFile(BaseModel):
    path: str


def add_file_routes(router: APIRouter, toolbox: Toolbox, uploads: Uploads, settings: ServerSettings) -> None:
    listing = toolbox.tools["list_files"]
    parameters = [{"in": "query", "name": name, "schema": s} for name, s in listing.parameters["properties"].items()]

    @router.get(UPLOAD_PATH, openapi_extra={"parameters": parameters})
    async def list_files(request: Request) -> JsonReply:
        """Lists the data files under the root. Uploads are never listed."""
        return JsonReply(await toolbox.for_user(user_of(request)).call_async(listing.name, dict(request.query_params)))

    form = {"requestBody": {"required": True, "content": {_FORM: {"schema": _FORM_SCHEMA}}}}

    @asynccontextmanager
    async def received(request: Request) -> AsyncIterator[UploadFile]:
        """Yield the form's file. As a route's parameter, it would be read before room is found for it."""
        if not request.headers.get("content-type", "").lower().startswith(_FORM):
            raise RefusalError("wrong_content_type", _HOW)
        with uploads.reserve(min(declared_size(request.scope) or settings.max_upload_bytes, settings.max_upload_bytes)):
            async with request.form(max_files=1, max_fields=16) as fields:
                yield _checked_upload(fields.get("file"), settings)

    @router.post(NEW_FILE_PATH, status_code=201, openapi_extra=form, dependencies=[Depends(require_admin)])
    async def add_to_collection(request: Request, folder: str = "") -> NewFile:
        """Saves a file for good, in a folder of the collection. It never replaces one."""
        if not (collection := toolbox.scope.collection) or not collection.root:
            raise RefusalError("not_configured", "Files can be added only to a local folder served with --collection.")
        async with received(request) as file:
            with anyio.CancelScope(shield=True):  # the thread reads the form's file until it is done
                path = await in_thread(save_in_collection, collection, folder, file.filename or "", file.file)
        return NewFile(path=path)

    @router.post(UPLOAD_PATH, status_code=201, openapi_extra=form)
    async def upload(request: Request) -> UploadReceipt:
        """Stores a file until it is deleted or expires. Its id then stands wherever a file is named."""
        async with received(request) as file:
            kept = await uploads.add(file.filename or "", file.file)
        expires_at = datetime.fromtimestamp(int(kept.expires), UTC)
        return UploadReceipt(id=kept.id, name=kept.name, bytes=kept.size, expires_at=expires_at)

    @router.delete(UPLOAD_PATH + "/{upload_id}", status_code=204)
    async def delete_upload(upload_id: str) -> None:
        """Deletes an upload, and removes its tables and plans from the cache."""
        await uploads.delete(upload_id)


def _checked_upload(file: object, settings: ServerSettings) -> UploadFile:
    if not isinstance(file, UploadFile):
        raise TablehitError("invalid_argument", _HOW)
    if not file.size:
        raise TablehitError("file_empty", "The file is empty.")
    if file.size > settings.max_upload_bytes:
        raise too_large(settings, upload=True)
    return file
