"""`/v1/files`: listing the root, and uploads."""

from datetime import UTC, datetime

from fastapi import APIRouter, Request
from pydantic import BaseModel
from starlette.datastructures import UploadFile

from tablehit.errors import TablehitError
from tablehit.server.caller import user_of
from tablehit.server.errors import RefusalError
from tablehit.server.middleware.limits import UPLOAD_PATH, declared_size, too_large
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


def add_file_routes(router: APIRouter, toolbox: Toolbox, uploads: Uploads, settings: ServerSettings) -> None:
    listing = toolbox.tools["list_files"]
    parameters = [{"in": "query", "name": name, "schema": s} for name, s in listing.parameters["properties"].items()]

    @router.get(UPLOAD_PATH, openapi_extra={"parameters": parameters})
    async def list_files(request: Request) -> JsonReply:
        """Lists the data files under the root. Uploads are never listed."""
        return JsonReply(await toolbox.for_user(user_of(request)).call_async(listing.name, dict(request.query_params)))

    form = {"requestBody": {"required": True, "content": {_FORM: {"schema": _FORM_SCHEMA}}}}

    @router.post(UPLOAD_PATH, status_code=201, openapi_extra=form)  # a parameter would be read before room is found
    async def upload(request: Request) -> UploadReceipt:
        """Stores a file until it is deleted or expires. Its id then stands wherever a file is named."""
        if not request.headers.get("content-type", "").lower().startswith(_FORM):
            raise RefusalError("wrong_content_type", _HOW)
        with uploads.reserve(min(declared_size(request.scope) or settings.max_upload_bytes, settings.max_upload_bytes)):
            async with request.form(max_files=1, max_fields=16) as fields:
                file = _checked_upload(fields.get("file"), settings)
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
