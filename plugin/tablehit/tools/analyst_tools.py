"""The tools `inspect`, `sql` and `ask`: the Analyst's methods, on files named from outside."""

from typing import Any

from pydantic import Field

from tablehit.analyst import Analyst
from tablehit.common.protocol import Json
from tablehit.files import File, Folder
from tablehit.options import ReadOptions
from tablehit.pipeline.chat import HintsField
from tablehit.render.hit import IN_A_TOOL, answer_text, result_text
from tablehit.results import AskResult, SqlResult
from tablehit.settings import Settings
from tablehit.tools.arguments import OneOrMany
from tablehit.tools.tool import Arguments, Tool


class FileArgument(Arguments):
    """A file with reading options."""

    path: str
    options: ReadOptions | None = None


class InspectArguments(Arguments):
    files: OneOrMany[str | FileArgument]

    def resolve_files(self, folder: Folder) -> list[File]:
        return [folder.file(f) if isinstance(f, str) else folder.file(f.path, f.options) for f in self.files]


class SqlArguments(InspectArguments):
    sql: str
    limit: int = Field(100, ge=0)
    offset: int = Field(0, ge=0)


class AskArguments(InspectArguments):
    question: str
    history: list[dict[str, Any]] | None = None
    hints: HintsField = None


async def _inspect(analyst: Analyst, folder: Folder, given: InspectArguments) -> Json:
    return (await analyst.inspect_async(given.resolve_files(folder))).model_dump(mode="json")


async def _sql(analyst: Analyst, folder: Folder, given: SqlArguments) -> Json:
    result = await analyst.sql_async(given.sql, given.resolve_files(folder), limit=given.limit, offset=given.offset)
    return result.model_dump(mode="json")


async def _ask(analyst: Analyst, folder: Folder, given: AskArguments) -> Json:
    answer = await analyst.ask_async(
        given.question, given.resolve_files(folder), history=given.history, hints=given.hints
    )
    return answer.model_dump(mode="json")


def _ask_text(settings: Settings, data: Json) -> str:
    return answer_text(settings, AskResult.model_validate(data), for_the_rest=IN_A_TOOL)


INSPECT = Tool("inspect", InspectArguments, _inspect)
SQL = Tool("sql", SqlArguments, _sql, lambda settings, data: result_text(settings, SqlResult.model_validate(data)))
ASK = Tool("ask", AskArguments, _ask, _ask_text)
