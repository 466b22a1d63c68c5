"""The tools `list_files` and `search`, which find what the other tools can be given."""

from pydantic import Field

from tablehit.analyst import Analyst
from tablehit.common.protocol import Json
from tablehit.tools.scope import FileScope
from tablehit.tools.tool import Arguments, Tool


class ListArguments(Arguments):
    folder: str = ""
    contains: str = ""
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=1 << 31)


class SearchArguments(Arguments):
    query: str
    folder: str = ""
    limit: int = Field(5, ge=1, le=100)


async def _list_files(analyst: Analyst, scope: FileScope, given: ListArguments) -> Json:
    found = await scope.visible_files(analyst, given.folder, given.contains, most=given.offset + given.limit + 1)
    files = found[given.offset :]
    return {"files": files[: given.limit], "offset": given.offset, "truncated": len(files) > given.limit}


async def _search(analyst: Analyst, scope: FileScope, given: SearchArguments) -> Json:
    assert scope.collection
    matches = await analyst.search_async(given.query, scope.collection.within(given.folder), limit=given.limit)
    return {"tables": [match.model_dump(mode="json") for match in matches]}


LIST_FILES = Tool("list_files", ListArguments, _list_files)
SEARCH = Tool("search", SearchArguments, _search)
