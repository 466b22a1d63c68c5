"""`/v1/define`, `/v1/confirm`, `/v1/correct` and `/v1/knowledge`: the knowledge file, for admins."""

from typing import Any

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, JsonValue

from tablehit.common.event_loop import in_thread
from tablehit.errors import TablehitError
from tablehit.knowledge.entries import KnowledgeEntries, Section
from tablehit.options import ReadOptions
from tablehit.server.caller import require_admin, user_of
from tablehit.server.errors import RefusalError
from tablehit.server.routes.json_bodies import JsonReply, StrictBody
from tablehit.server.uploads import is_upload_id
from tablehit.tools import Toolbox
from tablehit.tools.analyst_tools import FileArgument, resolve_files


class DefineRequest(StrictBody):
    term: str
    meaning: str = ""
    sql: str | None = None
    table: str | None = None
    also: list[str] = []


class ConfirmRequest(StrictBody):
    """With a collection, `files` may be left out."""

    question: str
    sql: str
    files: list[str | FileArgument] = []
    user: dict[str, Any] | None = None


class ConfirmReply(BaseModel):
    question: str
    sql: str
    example_only: str | None
    """Why it will only be an example for the model, and never answer by itself."""


class CorrectRequest(StrictBody):
    path: str
    options: ReadOptions


class EntryRequest(StrictBody):
    """An entry, as the file would hold it."""

    key: str
    value: JsonValue = None


def add_knowledge_routes(router: APIRouter, toolbox: Toolbox) -> None:
    analyst = toolbox.analyst

    async def require_file() -> None:
        if not analyst.settings.knowledge_file:
            message = "There is no knowledge file. Start the server with TABLEHIT_KNOWLEDGE_FILE set."
            raise RefusalError("not_configured", message)

    checks = [Depends(require_admin), Depends(require_file)]

    @router.get("/v1/knowledge", response_model=KnowledgeEntries, dependencies=checks)
    async def show_knowledge() -> JsonReply:
        """Returns what the knowledge file holds."""
        return JsonReply(
            await in_thread(
                lambda: analyst.knowledge_file.load().entries.model_dump(mode="json", exclude_defaults=True)
            )
        )

    @router.post("/v1/define", status_code=204, dependencies=checks)
    async def define(given: DefineRequest) -> None:
        """Saves what a term means, in place of what it meant before."""
        await analyst.define_async(given.term, given.meaning, sql=given.sql, table=given.table, also=given.also)

    @router.post("/v1/confirm", dependencies=checks)
    async def confirm(given: ConfirmRequest, request: Request) -> ConfirmReply:
        """Runs a query, and saves it as the answer to a question."""
        files = await resolve_files(toolbox.scope, given.files)
        saved = await analyst.confirm_async(given.question, given.sql, files, user=user_of(request, given.user))
        return ConfirmReply(question=saved.question, sql=saved.sql, example_only=saved.example_only)

    @router.post("/v1/correct", status_code=204, dependencies=checks)
    async def correct(given: CorrectRequest) -> None:
        """Saves reading options, such as a layout or a column's type, for the files at a path."""
        if is_upload_id(given.path):
            raise TablehitError("invalid_argument", "An upload does not last. Give its options with each request.")
        await in_thread(analyst.knowledge_file.correct, given.path, given.options)

    @router.put("/v1/knowledge/{section}", status_code=204, dependencies=checks)
    async def put_entry(section: Section, given: EntryRequest) -> None:
        """Sets one entry of the knowledge file."""
        await in_thread(analyst.knowledge_file.put, section, given.key, given.value)

    @router.delete("/v1/knowledge/{section}", status_code=204, dependencies=checks)
    async def remove_entry(section: Section, key: str) -> None:
        """Removes one entry of the knowledge file."""
        if not await in_thread(analyst.knowledge_file.remove, section, key):
            raise RefusalError("no_such_entry", f"There is no such entry under {section}.")
