"""Dify's External Knowledge API."""

import os
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from tablehit.errors import TablehitError
from tablehit.files import File, is_data_file
from tablehit.pipeline.chat import ChatContext, SearchResult
from tablehit.server.counted_toolbox import CountedToolbox
from tablehit.server.errors import DIFY_PATH
from tablehit.tools import Toolbox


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
    async def retrieval(asked: DifyRequest | None = None) -> DifyRecords:
        """Dify's External Knowledge API. `knowledge_id` names a file or a folder under the root, or an upload."""
        if asked is None or not asked.knowledge_id:  # the probe that Dify sends when an endpoint is saved
            return DifyRecords()
        if not (files := await _files(toolbox, asked.knowledge_id)):
            return DifyRecords()
        found = SearchResult(knowledge_id=asked.knowledge_id, knowledge_filename=files[0].name)

        async def fetch(*_: object) -> list[File]:
            return files

        hits = await toolbox.analyse(ChatContext(query=asked.query, merge_result=[found]), fetch)
        return DifyRecords(records=[_record(hit) for hit in hits if hit is not found])


async def _files(toolbox: Toolbox, name: str) -> list[File]:
    """Return the data file that a knowledge base's id names, or those in the folder that it names."""
    if is_data_file(name) and (file := toolbox.folder.file(name)).path and os.path.isfile(file.path):  # noqa: PTH113
        return [file]
    most = toolbox.analyst.settings.max_files
    try:
        listing = await toolbox.call_async("list_files", {"folder": name, "limit": min(most, 1000)})
    except TablehitError as error:
        raise TablehitError(error.code, f"{name}: there is no such data file or folder under the root.") from None
    if listing["truncated"]:
        message = f"{name}: it holds more than {most} data files (max_files). Name a subfolder, or raise the limit."
        raise TablehitError("limit_exceeded", message)
    return [toolbox.folder.file(entry["path"]) for entry in listing["files"]]


def _record(hit: SearchResult) -> DifyRecord:
    metadata = hit.metadata or {}
    return DifyRecord(content=hit.content, score=1.0, title=metadata["files"], metadata=metadata)
