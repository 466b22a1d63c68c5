"""`/v1/analyze`, `/v1/ask`, `/v1/sql`, `/v1/inspect` and `/v1/search`."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, create_model

from tablehit.collection.results import Match
from tablehit.common.protocol import Json
from tablehit.pipeline.chat import ChatContext
from tablehit.progress import OnProgress
from tablehit.results import InspectResult
from tablehit.server.caller import user_of
from tablehit.server.counted_toolbox import CountedToolbox
from tablehit.server.routes.json_bodies import JsonReply
from tablehit.server.routes.streaming import EventStream
from tablehit.server.routes.views import AskResultWithView, SqlResultWithView, with_view
from tablehit.server.served_files import ServedFiles
from tablehit.server.settings import ServerSettings
from tablehit.tools import Tool


class _AsUser(BaseModel):
    model_config = ConfigDict(defer_build=False)  # FastAPI warns, with a path, of a model whose build is deferred

    user: dict[str, Any] | None = None


class Matches(BaseModel):
    tables: list[Match]


_Route = TypeVar("_Route", bound=Callable[..., Any])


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

    _add_result_route(router, toolbox, "ask", AskResultWithView)
    _add_result_route(router, toolbox, "sql", SqlResultWithView)
    _add_tool_route(router, toolbox, "inspect", InspectResult)
    if "search" in toolbox.tools:
        _add_tool_route(router, toolbox, "search", Matches)

    @router.post("/v1/ask/stream", response_class=EventStream)
    @_takes(toolbox.tools["ask"])
    async def ask_stream(request: Request, arguments: BaseModel) -> EventStream:
        """Asks as `/v1/ask?view=true` does, and sends each stage as it begins. Closing the connection stops it."""
        asking, given = await _for_caller(toolbox, request)

        async def ask(progress: OnProgress) -> Json:
            return with_view(asking, "ask", await asking.reporting_to(progress).call_async("ask", given))

        return EventStream(ask)


def _add_tool_route(router: APIRouter, toolbox: CountedToolbox, name: str, result: type[BaseModel]) -> None:
    """Add the route `/v1/<name>`, which calls that tool."""

    @router.post(f"/v1/{name}", name=name, description=toolbox.tools[name].description, response_model=result)
    @_takes(toolbox.tools[name])
    async def call(request: Request, arguments: BaseModel) -> JsonReply:
        asking, given = await _for_caller(toolbox, request)
        return JsonReply(await asking.call_async(name, given))


def _add_result_route(router: APIRouter, toolbox: CountedToolbox, name: str, result: type[BaseModel]) -> None:
    """Add the route of a tool whose result can also be had as a page shows it."""

    @router.post(f"/v1/{name}", name=name, description=toolbox.tools[name].description, response_model=result)
    @_takes(toolbox.tools[name])
    async def call(request: Request, arguments: BaseModel, view: bool = False) -> JsonReply:
        asking, given = await _for_caller(toolbox, request)
        data = await asking.call_async(name, given)
        return JsonReply(with_view(asking, name, data) if view else data)


def _takes(tool: Tool) -> Callable[[_Route], _Route]:
    """Return a decorator that has FastAPI check and document a route's `arguments` as the tool's, with a `user`."""

    def annotate(route: _Route) -> _Route:
        route.__annotations__["arguments"] = body
        return route

    body = _with_user(tool.arguments)
    return annotate


@cache
def _with_user(arguments: type[BaseModel]) -> type[BaseModel]:
    return create_model(arguments.__name__, __base__=(arguments, _AsUser))


async def _for_caller(toolbox: CountedToolbox, request: Request) -> tuple[CountedToolbox, Json]:
    """Return the tools as the request's user, and the rest of its body."""
    given = dict(await request.json())
    return toolbox.for_user(user_of(request, given.pop("user", None))), given
