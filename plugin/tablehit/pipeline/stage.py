"""The data analysis stage: a chat's hits go in, and come out with the computed answer among them."""

import logging
import time
from collections.abc import Callable

from tablehit.analyst import Analyst
from tablehit.common.event_loop import call_host
from tablehit.errors import TablehitError
from tablehit.pipeline.chat import DATA_ANALYSIS_MATCH, ChatContext, SearchResult
from tablehit.pipeline.find_files import FileFinder, FileSource, RetrievedFile, retrieved_files
from tablehit.pipeline.hit import analysis_hit
from tablehit.planning.question import Question
from tablehit.results import AskResult, Failure, Usage
from tablehit.settings import Settings

AnalystSource = Analyst | Callable[[ChatContext], Analyst]

_log = logging.getLogger("tablehit")


class AnalysisStage:
    """Adds the computed answer to a chat's hits, for the plugin, the frameworks' adapters and the server.

    It never raises, and never edits the chat.
    """

    def __init__(self, analyst: AnalystSource, files: FileSource) -> None:
        self._analyst, self._finder = analyst, FileFinder(files)

    def run(self, chat: ChatContext) -> list[SearchResult]:
        """Return a new list of hits that ends with the analysis, or `chat.merge_result` itself if nothing changes."""
        if not (retrieved := self._files_to_analyse(chat)):
            return chat.merge_result
        try:
            analyst = self._analyst if isinstance(self._analyst, Analyst) else self._analyst(chat)
            return analyst.run(self._analyse(analyst, chat, retrieved))
        except Exception as error:
            return _with_error(chat, retrieved, error)

    async def run_async(self, chat: ChatContext) -> list[SearchResult]:
        if not (retrieved := self._files_to_analyse(chat)):
            return chat.merge_result
        try:
            analyst = self._analyst if isinstance(self._analyst, Analyst) else await call_host(self._analyst, chat)
            return await self._analyse(analyst, chat, retrieved)
        except Exception as error:
            return _with_error(chat, retrieved, error)

    def _files_to_analyse(self, chat: ChatContext) -> list[RetrievedFile]:
        if (isinstance(self._analyst, Analyst) and not self._analyst.settings.enabled) or not chat.query.strip():
            return []
        return retrieved_files(chat.merge_result)

    async def _analyse(self, analyst: Analyst, chat: ChatContext, retrieved: list[RetrievedFile]) -> list[SearchResult]:
        settings, started = analyst.settings, time.monotonic()
        if not settings.enabled:
            return chat.merge_result
        await self._finder.fetch(retrieved, chat, settings.seconds_allowed / 2, settings.max_files)
        if not any(found.files for found in retrieved):
            return _with_answer(settings, chat, retrieved, _failed_answer(chat, retrieved[0].failure))
        question = Question(
            chat.query,
            list(dict.fromkeys(file for found in retrieved for file in found.files)),
            chat.history,
            chat.hints,
            descriptions=[(d.files[0].name, hit.content) for d in retrieved if d.files for hit in d.descriptions],
            retrieved=True,
            missing={found.name: found.failure.code for found in retrieved if found.failure},
            started=started,
        )
        return _with_answer(settings, chat, retrieved, await analyst.answer_async(question))


def _with_answer(
    settings: Settings, chat: ChatContext, retrieved: list[RetrievedFile], answer: AskResult
) -> list[SearchResult]:
    """Return the chat's hits with the answer's hit last, less the descriptions of the files that it read."""
    if answer.status == "not_needed":
        return chat.merge_result
    read = answer_files(answer)
    used = [found for found in retrieved if any(file.name in read for file in found.files)]
    names = read or [name for found in retrieved for name in [file.name for file in found.files] or [found.name]]
    unfetched = {str(at): found.failure for at, found in enumerate(retrieved) if found.failure}
    answer = answer.model_copy(update={"unread": unfetched | answer.unread})
    hit = analysis_hit(settings, answer, list(dict.fromkeys(names)), (used or retrieved)[0].hits[0])
    dropped = {id(chunk) for found in used for chunk in found.descriptions}
    earlier = (hit.id, DATA_ANALYSIS_MATCH)  # from a stage that ran twice
    return [*(h for h in chat.merge_result if id(h) not in dropped and (h.id, h.match_type) != earlier), hit]


def answer_files(answer: AskResult) -> list[str]:
    """Return the files that an answer's queries read."""
    results = [answer.result, *(part.result for part in answer.parts)]
    return list(dict.fromkeys(source.file for result in results if result for source in result.sources))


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
