"""The data analysis stage: a chat's hits go in, and come out with the computed answer among them."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.common.event_loop import call_host
from tablehit.errors import TablehitError
from tablehit.pipeline.chat import DATA_ANALYSIS_MATCH, ChatContext, SearchResult
from tablehit.pipeline.find_files import FileFinder, FileSource, RetrievedFile, retrieved_files
from tablehit.pipeline.hit import analysis_hit, files_read
from tablehit.pipeline.question import question_for, question_on_fetched
from tablehit.results import AskResult, Failure, Usage
from tablehit.settings import Settings

AnalystSource = Analyst | Callable[[ChatContext], Analyst]

_log = logging.getLogger("tablehit")


class AnalysisStage:
    """Adds the computed answer to a chat's hits, for the plugin, the frameworks' adapters and the server.

    It never raises, and never edits the chat. The text hits go to the model as `passages` says; by default, only
    with a collection.
    """

    def __init__(self, analyst: AnalystSource, files: FileSource, passages: bool | None = None) -> None:
        self._analyst = analyst
        self._files = files if isinstance(files, Collection) else FileFinder(files)
        self._passages = isinstance(files, Collection) if passages is None else passages

    def run(self, chat: ChatContext) -> list[SearchResult]:
        """Return a new list of hits that ends with the analysis, or `chat.merge_result` itself if nothing changes."""
        if not self._has_work(chat, retrieved := retrieved_files(chat.merge_result)):
            return chat.merge_result
        try:
            analyst = self._analyst if isinstance(self._analyst, Analyst) else self._analyst(chat)
            return analyst.run(self._analyse(analyst, chat, retrieved))
        except Exception as error:
            return _with_error(chat, retrieved, error)

    async def run_async(self, chat: ChatContext) -> list[SearchResult]:
        if not self._has_work(chat, retrieved := retrieved_files(chat.merge_result)):
            return chat.merge_result
        try:
            analyst = self._analyst if isinstance(self._analyst, Analyst) else await call_host(self._analyst, chat)
            return await self._analyse(analyst, chat, retrieved)
        except Exception as error:
            return _with_error(chat, retrieved, error)

    def _has_work(self, chat: ChatContext, retrieved: list[RetrievedFile]) -> bool:
        """A collection may hold a table that search missed, so there every question is considered."""
        is_off = isinstance(self._analyst, Analyst) and not self._analyst.settings.enabled
        return not is_off and bool(chat.query.strip()) and (bool(retrieved) or isinstance(self._files, Collection))

    async def _analyse(self, analyst: Analyst, chat: ChatContext, retrieved: list[RetrievedFile]) -> list[SearchResult]:
        settings, started = analyst.settings, time.monotonic()
        if not settings.enabled:
            return chat.merge_result
        if isinstance(self._files, Collection):
            question = question_for(chat, self._files, passages=self._passages)
        else:
            await self._files.fetch(retrieved, chat, settings.seconds_allowed / 2, settings.max_files)
            if not any(found.files for found in retrieved):
                return _with_answer(settings, chat, retrieved, _failed_answer(chat, retrieved[0].failure))
            question = question_on_fetched(chat, retrieved, passages=self._passages)
        return _with_answer(settings, chat, retrieved, await analyst.answer_async(replace(question, started=started)))


def _with_answer(
    settings: Settings, chat: ChatContext, retrieved: list[RetrievedFile], answer: AskResult
) -> list[SearchResult]:
    """Return the chat's hits with the answer's hit last, less the descriptions of the files that it read."""
    if answer.status == "not_needed":
        return chat.merge_result
    read = files_read(answer)
    used = [found for found in retrieved if any(map(found.is_read_as, read))]
    names = read or [name for found in retrieved for name in [file.name for file in found.files] or [found.name]]
    cited = next((found.hits[0] for found in (used if read else retrieved)), None)
    unfetched = {f"{at}/{found.name}": found.failure for at, found in enumerate(retrieved) if found.failure}
    answer = answer.model_copy(update={"unread": unfetched | answer.unread})
    hit = analysis_hit(settings, answer, list(dict.fromkeys(names)), cited)
    dropped = {id(chunk) for found in used for chunk in found.descriptions}
    earlier = (hit.id, DATA_ANALYSIS_MATCH)  # from a stage that ran twice
    return [*(h for h in chat.merge_result if id(h) not in dropped and (h.id, h.match_type) != earlier), hit]


def _failed_answer(chat: ChatContext, failure: Failure | None) -> AskResult:
    return AskResult(status="failed", question=chat.query, error=failure, usage=Usage())


def _with_error(chat: ChatContext, retrieved: list[RetrievedFile], error: Exception) -> list[SearchResult]:
    """Return the chat's hits with one that reports an exception.

    It is rendered with the default settings, since the fault may lie in the user's own or in their templates.
    """
    _log.warning("Data analysis failed with %s.", type(error).__name__)
    failure = Failure(code="internal", message=f"An unexpected {type(error).__name__} stopped the analysis.")
    if isinstance(error, TablehitError):
        failure = Failure(code=error.code, message=error.message)
    return _with_answer(Settings.model_construct(), chat, retrieved, _failed_answer(chat, failure))
