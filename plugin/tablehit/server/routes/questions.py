"""`/v1/analyze`, `/v1/ask`, `/v1/sql`, `/v1/inspect` and `/v1/search`."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, create_model

from tablehit.collection.results import Match
from tablehit.pipeline.chat import ChatContext
from tablehit.results import AskResult, InspectResult, SqlResult
from tablehit.server.caller import user_of
from tablehit.server.counted_toolbox import CountedToolbox
from tablehit.server.routes.json_bodies import JsonReply
from tablehit.server.served_files import ServedFiles
from tablehit.server.settings import ServerSettings
from tablehit.tools import Toolbox


class _AsUser(BaseModel):
    model_config = ConfigDict(defer_build=False)  # FastAPI warns, with a path, of a model whose build is deferred

    user: dict[str, Any] | None = None


class Matches(BaseModel):
    tables: list[Match]


_RESULTS: dict[str, type[BaseModel]] = {"ask": AskResult, "sql": SqlResult, "inspect": InspectResult, "search": Matches}


def add_question_routes(
    router: APIRouter, toolbox: CountedToolbox, files: ServedFiles, settings: ServerSettings
) -> None:
    passages = bool(files.collection) if settings.passages is None else settings.passages

    @router.post("/v1/analyze", response_model=ChatContext)
    async def analyze(chat: ChatContext, request: Request) -> JsonReply:
        """Returns the chat with one more hit: the answer computed over whole data files, or why there is none."""
        given = await request.json()
        # With no access rule, a `user` that cannot be trusted is only one more field that passes through.
        is_used = toolbox.analyst.has_access_rule or request.scope["caller"].may_name_user
        chat.user = user_of(request, chat.user if is_used else None)
        hits = await toolbox.analyse(chat, files.source_for(chat), passages)
        if hits is chat.merge_result:
            return JsonReply(given)
        as_sent = dict(zip(map(id, chat.merge_result), given.get("merge_result") or [], strict=True))
        return JsonReply(given | {"merge_result": [as_sent.get(id(hit), hit) for hit in hits]})

    for name in filter(toolbox.tools.__contains__, _RESULTS):
        _add_tool(router, toolbox, name)


def _add_tool(router: APIRouter, toolbox: Toolbox, name: str) -> None:
    """Add the route `/v1/<name>`, which calls that tool and is documented by its arguments and result."""

    async def call(request: Request, arguments: BaseModel) -> JsonReply:
        given = dict(await request.json())
        return JsonReply(await toolbox.for_user(user_of(request, given.pop("user", None))).call_async(name, given))

    tool = toolbox.tools[name]
    call.__annotations__["arguments"] = create_model(tool.arguments.__name__, __base__=(tool.arguments, _AsUser))
    router.post(f"/v1/{name}", name=name, description=tool.description, response_model=_RESULTS[name])(call)
