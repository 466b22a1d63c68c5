"""`/v1/analyze`, `/v1/ask`, `/v1/sql`, `/v1/inspect` and `/v1/search`."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from tablehit.collection.results import Match
from tablehit.pipeline.chat import ChatContext
from tablehit.results import AskResult, InspectResult, SqlResult
from tablehit.server.counted_toolbox import CountedToolbox
from tablehit.server.routes.json_bodies import JsonReply
from tablehit.server.served_files import ServedFiles
from tablehit.server.settings import ServerSettings
from tablehit.tools import Toolbox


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
        return JsonReply(await toolbox.call_async(name, await request.json()))

    tool = toolbox.tools[name]
    built = {"model_config": {"defer_build": False}}  # FastAPI warns, with a path, of a model whose build is deferred
    call.__annotations__["arguments"] = type(tool.arguments.__name__, (tool.arguments,), built)
    router.post(f"/v1/{name}", name=name, description=tool.description, response_model=_RESULTS[name])(call)
