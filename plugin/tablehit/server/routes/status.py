"""`/v1/status`: what the server has, and what the caller may do."""

from importlib.metadata import version
from pathlib import PurePath
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel

from tablehit.options import DATA_SUFFIXES
from tablehit.server.caller import user_of
from tablehit.server.settings import ServerSettings
from tablehit.tools import Toolbox


class ServerStatus(BaseModel):
    """`collection`, `knowledge`, `audit` and `access` say whether the server was started with each."""

    version: str
    root_name: str
    """The name of the folder that is served, without the path to it."""
    model: str | None
    collection: bool
    knowledge: bool
    audit: bool
    access: bool
    user: Any
    is_admin: bool
    may_add_files: bool
    max_upload_bytes: int
    suffixes: list[str]


def add_status_route(router: APIRouter, toolbox: Toolbox, settings: ServerSettings) -> None:
    analyst, collection, installed = toolbox.analyst, toolbox.scope.collection, version("tablehit")
    root_name = PurePath(toolbox.scope.root.root or (collection and collection.location) or "").name

    @router.get("/v1/status")
    async def status(request: Request) -> ServerStatus:
        """Says what the server has, who the caller is, and what they may do."""
        user, is_admin = user_of(request) or analyst.user, request.scope["caller"].is_admin
        return ServerStatus(
            version=installed,
            root_name=root_name,
            model=analyst.settings.model,
            collection=bool(collection),
            knowledge=bool(analyst.settings.knowledge_file),
            audit=bool(analyst.settings.audit_dir),
            access=analyst.has_access_rule,
            user=user,
            is_admin=is_admin,
            may_add_files=is_admin and bool(collection and collection.root),
            max_upload_bytes=settings.max_upload_bytes,
            suffixes=list(DATA_SUFFIXES),
        )
