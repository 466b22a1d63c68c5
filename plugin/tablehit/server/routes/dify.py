"""Dify's External Knowledge API."""

import os
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel

from tablehit.collection.collection import Collection
from tablehit.common.event_loop import in_thread
from tablehit.common.text import listing
from tablehit.errors import TablehitError
from tablehit.files import File, is_data_file
from tablehit.pipeline.chat import ChatContext, SearchResult
from tablehit.pipeline.hit import analysis_hit, files_read
from tablehit.server.caller import user_of
from tablehit.server.counted_toolbox import CountedToolbox
from tablehit.server.errors import DIFY_PATH
from tablehit.tools.scope import FileScope

_FILES_IN_A_TITLE = 5


class DifyRequest(BaseModel):
    """A question for a knowledge base.

    `retrieval_setting` and `metadata_condition` change nothing: there is one record at most, and it scores 1.
    """

    knowledge_id: str = ""
    query: str = ""


class DifyRecord(BaseModel):
    content: str
    score: float
    title: str
    metadata: dict[str, Any]


class DifyRecords(BaseModel):
    records: list[DifyRecord] = []


class DifyError(BaseModel):
    error_code: int
    error_msg: str


def add_dify_route(router: APIRouter, toolbox: CountedToolbox) -> None:
    @router.post(DIFY_PATH, responses={"default": {"model": DifyError}})
    async def retrieval(request: Request, asked: DifyRequest | None = None) -> DifyRecords:
        """Dify's External Knowledge API. `knowledge_id` names a file or a folder under the root, or an upload."""
        if asked is None or not asked.knowledge_id:  # the probe that Dify sends when an endpoint is saved
            return DifyRecords()
        return DifyRecords(
            records=list(
                map(_record, await _answer(toolbox.for_user(user_of(request)), asked.knowledge_id, asked.query))
            )
        )


async def _answer(toolbox: CountedToolbox, name: str, query: str) -> list[SearchResult]:
    """Return the hit, if there is one, for a question about the data file or the folder called `name`."""
    scope, settings = toolbox.scope, toolbox.analyst.settings
    if file := await _named_file(scope, name):
        return await _answer_from_files(toolbox, query, [file])
    if scope.collection:
        return await _answer_within(toolbox, query, scope.collection, name)
    paths = await _paths_in(toolbox, name, settings.max_files + 1)
    if len(paths) > settings.max_files:
        remedy = "Name a subfolder, raise the limit, or serve with --collection."
        message = f"{name}: it holds more than {settings.max_files} data files (max_files). {remedy}"
        raise TablehitError("limit_exceeded", message)
    return await _answer_from_files(toolbox, query, [await scope.file(path) for path in paths]) if paths else []


async def _answer_within(
    toolbox: CountedToolbox, query: str, collection: Collection, folder: str
) -> list[SearchResult]:
    """Dify has no search hits to go by, so the model sees every question, and the folder's tables."""
    settings = toolbox.analyst.settings
    if not settings.enabled or not query.strip():
        return []
    answer = await toolbox.ask(query, collection.within(folder))
    if answer.status == "not_needed" or (answer.error and not await _paths_in(toolbox, folder, 1)):
        return []
    return [analysis_hit(settings, answer, files_read(answer), None)]


async def _named_file(scope: FileScope, name: str) -> File | None:
    if not is_data_file(name):
        return None
    file = await scope.file(name)
    if scope.collection and file.path is None:
        return file if await in_thread(scope.collection.locate, name) == file.name else None
    return file if file.path and os.path.isfile(file.path) else None  # noqa: PTH113 (Path's raises on a long name)


async def _paths_in(toolbox: CountedToolbox, folder: str, most: int) -> list[str]:
    try:
        return [file["path"] for file in await toolbox.scope.visible_files(toolbox.analyst, folder, most=most)]
    except TablehitError as error:
        if error.code == "file_unavailable":
            raise
        raise TablehitError(error.code, f"{folder}: there is no such data file or folder under the root.") from None


async def _answer_from_files(toolbox: CountedToolbox, query: str, files: list[File]) -> list[SearchResult]:
    async def fetch(*_: object) -> list[File]:
        return files

    found = SearchResult(knowledge_filename=files[0].name)
    return [
        hit for hit in await toolbox.analyse(ChatContext(query=query, merge_result=[found]), fetch) if hit is not found
    ]


def _record(hit: SearchResult) -> DifyRecord:
    metadata = hit.metadata or {}
    title = listing(metadata["files"].split(", "), _FILES_IN_A_TITLE) or "tablehit"
    return DifyRecord(content=hit.content, score=1.0, title=title, metadata=metadata)
