"""`/v1/audit`: the record of each answer, for admins."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel

from tablehit.audit.log import AuditLog
from tablehit.audit.record import AuditRecord, RecordSummary, Status
from tablehit.audit.reruns import Rerun, rerun_async
from tablehit.common.event_loop import in_thread
from tablehit.server.caller import require_admin
from tablehit.server.errors import RefusalError
from tablehit.server.routes.json_bodies import JsonReply
from tablehit.server.routes.views import ShownAnswer, with_view
from tablehit.tools import Toolbox


class AuditFilters(BaseModel):
    """Which records to list. For the next page, give the last one's id as `before`."""

    user: str | None = None
    text: str | None = None
    status: Status | None = None
    since: date | None = None
    until: date | None = None
    before: str | None = None
    limit: Annotated[int, Query(ge=1, le=1000)] = 50


class AuditListing(BaseModel):
    records: list[RecordSummary]


class AuditRecordWithView(AuditRecord):
    view: ShownAnswer | None = None


def add_audit_routes(router: APIRouter, toolbox: Toolbox) -> None:
    analyst = toolbox.analyst

    def log() -> AuditLog:
        if not analyst.settings.audit_dir:
            raise RefusalError("not_configured", "No records are kept. Start the server with TABLEHIT_AUDIT_DIR set.")
        return AuditLog.of(analyst.settings)

    for_admins = [Depends(require_admin)]

    @router.get("/v1/audit", response_model=AuditListing, dependencies=for_admins)
    async def list_records(filters: Annotated[AuditFilters, Query()]) -> JsonReply:
        """Lists the records of answers, newest first."""
        return JsonReply({"records": await in_thread(lambda: log().list(**dict(filters)))})

    @router.get("/v1/audit/{answer_id}", response_model=AuditRecordWithView, dependencies=for_admins)
    async def show_record(answer_id: str, view: bool = False) -> JsonReply:
        """Returns all that is kept of one answer; with `view`, also the answer as it is shown."""
        record = await in_thread(log().get, answer_id)
        if not (view and record.answer):
            return JsonReply(record)
        return JsonReply(dict(record) | {"view": with_view(toolbox, "ask", record.answer.model_dump())["view"]})

    @router.post("/v1/audit/{answer_id}/rerun", response_model=Rerun, dependencies=for_admins)
    async def rerun_record(answer_id: str, ask: bool = False) -> JsonReply:
        """Runs an answer's SQL again, or with `ask` its question, as its user, and says what changed."""
        log()
        return JsonReply(await rerun_async(analyst, answer_id, ask=ask))
