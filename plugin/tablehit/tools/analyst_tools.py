"""The tools `inspect`, `sql` and `ask`: the Analyst's methods, on files named from outside."""

from dataclasses import replace
from typing import Any

from pydantic import Field

from tablehit.analyst import Analyst
from tablehit.collection.collection import FilesOrCollection
from tablehit.common.protocol import Json
from tablehit.options import ReadOptions
from tablehit.pipeline.chat import HintsField
from tablehit.render.hit import IN_A_TOOL, answer_text, result_text
from tablehit.render.templates import render
from tablehit.render.view import long_series_tables
from tablehit.results import AskResult, InspectResult, SqlResult
from tablehit.settings import Settings
from tablehit.tools.arguments import OneOrMany
from tablehit.tools.scope import FileScope
from tablehit.tools.tool import Arguments, Tool


class FileArgument(Arguments):
    """A file with reading options."""

    path: str
    options: ReadOptions | None = None


class PassageArgument(Arguments):
    """A piece of text, and the name of the document that it is from."""

    text: str
    source: str = ""


class FilesArguments(Arguments):
    files: OneOrMany[str | FileArgument]


class InspectArguments(FilesArguments):
    review: bool = False


class SqlArguments(FilesArguments):
    sql: str
    limit: int = Field(100, ge=0)
    offset: int = Field(0, ge=0)


class AskArguments(FilesArguments):
    question: str
    history: list[dict[str, Any]] | None = None
    hints: HintsField = None
    passages: OneOrMany[str | PassageArgument] = []


class CollectionSqlArguments(SqlArguments):
    files: OneOrMany[str | FileArgument] = []


class CollectionAskArguments(AskArguments):
    files: OneOrMany[str | FileArgument] = []


async def resolve_files(scope: FileScope, named: list[str | FileArgument]) -> FilesOrCollection:
    """Return the named files or, if there are none, the collection."""
    if scope.collection and not named:
        return scope.collection
    return [await (scope.file(f) if isinstance(f, str) else scope.file(f.path, f.options)) for f in named]


async def _inspect(analyst: Analyst, scope: FileScope, given: InspectArguments) -> Json:
    inspect = analyst.review_async if given.review else analyst.inspect_async
    return (await inspect(await resolve_files(scope, given.files))).model_dump(mode="json")


async def _sql(analyst: Analyst, scope: FileScope, given: SqlArguments) -> Json:
    result = await analyst.sql_async(
        given.sql, await resolve_files(scope, given.files), limit=given.limit, offset=given.offset
    )
    return result.model_dump(mode="json")


async def _ask(analyst: Analyst, scope: FileScope, given: AskArguments) -> Json:
    context = given.model_dump(include={"history", "hints", "passages"})
    answer = await analyst.ask_async(given.question, await resolve_files(scope, given.files), **context)
    return answer.model_dump(mode="json")


def _inspect_text(settings: Settings, data: Json) -> str:
    in_long_series = long_series_tables(InspectResult.model_validate(data))
    return render(settings.prompts_dir, "tools/results/inspect.j2", data=data, in_long_series=in_long_series)


def _sql_text(settings: Settings, data: Json) -> str:
    return result_text(settings, SqlResult.model_validate(data))


def _ask_text(settings: Settings, data: Json) -> str:
    return answer_text(settings, AskResult.model_validate(data), for_the_rest=IN_A_TOOL)


INSPECT = Tool("inspect", InspectArguments, _inspect, _inspect_text)
SQL = Tool("sql", SqlArguments, _sql, _sql_text)
ASK = Tool("ask", AskArguments, _ask, _ask_text)
COLLECTION_SQL = replace(SQL, arguments=CollectionSqlArguments, in_collection=True)
COLLECTION_ASK = replace(ASK, arguments=CollectionAskArguments, in_collection=True)
