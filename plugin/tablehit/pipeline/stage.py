"""The data analysis stage: a chat's hits go in, and come out with the computed answer among them."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import replace

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.common.event_loop import call_host
from tablehit.errors import TablehitError
from tablehit.pipeline.chat import DATA_ANALYSIS_MATCH, ChatContext, SearchResult
from tablehit.pipeline.find_files import FileFinder, FileSource, RetrievedFile, retrieved_files
from tablehit.pipeline.hit import analysis_hit, files_read
from tablehit.pipeline.question import is_table_chunk, question_for, question_on_fetched
from tablehit.pipeline.withholding import withhold, without_table_chunks
from tablehit.planning.question import Question
from tablehit.results import AskResult, Failure, Usage
from tablehit.settings import Settings

AnalystSource = Analyst | Callable[[ChatContext], Analyst]

_NO_USER = Failure(code="access_denied", message="The question came with no user, so no data file may be read.")

_log = logging.getLogger("tablehit")


class AnalysisStage:
    """Adds the computed answer to a chat's hits, for the plugin, the frameworks' adapters and the server.

    It never raises, and never edits the chat. The text hits go to the model as `passages` says; by default, only
    with a collection. `on_answer` is told each outcome.
    """

    def __init__(
        self,
        analyst: AnalystSource,
        files: FileSource,
        passages: bool | None = None,
        *,
        on_answer: Callable[[AskResult], None] = lambda _: None,
    ) -> None:
        self._analyst, self._on_answer = analyst, on_answer
        self._files = files if isinstance(files, Collection) else FileFinder(files)
        self._collection = files if isinstance(files, Collection) else None
        self._passages = bool(self._collection) if passages is None else passages

    def run(self, chat: ChatContext) -> list[SearchResult]:
        """Return `chat.merge_result` itself if nothing changes, or else a new list, with any analysis last."""
        if not self._has_work(chat, retrieved := retrieved_files(chat.merge_result)):
            return self._unanswered(chat)
        analyst = None
        try:
            analyst = self._analyst if isinstance(self._analyst, Analyst) else self._analyst(chat)
            return analyst.run(self._analyse(analyst, chat, retrieved))
        except Exception as error:
            return self._with_error(analyst, chat, retrieved, error)

    async def run_async(self, chat: ChatContext) -> list[SearchResult]:
        if not self._has_work(chat, retrieved := retrieved_files(chat.merge_result)):
            return self._unanswered(chat)
        analyst = None
        try:
            analyst = self._analyst if isinstance(self._analyst, Analyst) else await call_host(self._analyst, chat)
            return await self._analyse(analyst, chat, retrieved)
        except Exception as error:
            return self._with_error(analyst, chat, retrieved, error)

    def _has_work(self, chat: ChatContext, retrieved: list[RetrievedFile]) -> bool:
        """Return whether there may be a question to answer, or chunks to withhold."""
        analyst = self._analyst if isinstance(self._analyst, Analyst) else None
        if _may_have_rule(analyst, chat) and any(map(is_table_chunk, chat.merge_result)):
            return True
        return (analyst is None or analyst.settings.enabled) and self._has_question(chat, retrieved)

    def _has_question(self, chat: ChatContext, retrieved: list[RetrievedFile]) -> bool:
        """A collection may hold a table that search missed, so there every question is considered."""
        return bool(chat.query.strip()) and bool(retrieved or self._collection)

    async def _analyse(self, analyst: Analyst, chat: ChatContext, retrieved: list[RetrievedFile]) -> list[SearchResult]:
        if isinstance(chat.user, Mapping) or analyst.has_access_rule or analyst.settings.audit_dir:
            analyst = analyst.for_user(chat.user)  # otherwise it is some field of the host's own
        settings, started = analyst.settings, time.monotonic()
        is_wanted = settings.enabled and self._has_question(chat, retrieved)
        if isinstance(self._files, FileFinder) and (is_wanted or analyst.has_access_rule):
            await self._files.fetch(retrieved, chat, settings.seconds_allowed / 2, settings.max_files)
        if analyst.has_access_rule:
            had_files = bool(retrieved)
            chat, retrieved = await withhold(analyst, chat, retrieved, self._collection)
            if is_wanted and had_files and analyst.user is None:
                refused = Question(chat.query, [], failure=_NO_USER)
                return self._finish(settings, chat, [], await analyst.answer_async(refused))
        if not is_wanted or not self._has_question(chat, retrieved):
            return self._unanswered(chat)
        if self._collection:
            question = question_for(chat, self._collection, passages=self._passages, retrieved=retrieved)
        else:
            question = question_on_fetched(chat, retrieved, passages=self._passages)
        return self._finish(settings, chat, retrieved, await analyst.answer_async(replace(question, started=started)))

    def _with_error(
        self, analyst: Analyst | None, chat: ChatContext, retrieved: list[RetrievedFile], error: Exception
    ) -> list[SearchResult]:
        """Return the chat's hits with one that reports an exception. Under an access rule, no table's chunk stays."""
        _log.warning("Data analysis failed with %s.", type(error).__name__)
        failure = Failure(code="internal", message=f"An unexpected {type(error).__name__} stopped the analysis.")
        if isinstance(error, TablehitError):
            failure = Failure(code=error.code, message=error.message)
        if _may_have_rule(analyst if isinstance(analyst, Analyst) else None, chat):
            chat, retrieved = without_table_chunks(chat), []
        defaults = Settings.model_construct()  # the fault may lie in the user's own, or in their templates
        answer = AskResult(status="failed", question=chat.query, error=failure, usage=Usage())
        return self._finish(defaults, chat, retrieved, answer)

    def _finish(
        self, settings: Settings, chat: ChatContext, retrieved: list[RetrievedFile], answer: AskResult
    ) -> list[SearchResult]:
        hits = chat.merge_result if answer.status == "not_needed" else _with_answer(settings, chat, retrieved, answer)
        self._on_answer(answer)
        return hits

    def _unanswered(self, chat: ChatContext) -> list[SearchResult]:
        self._on_answer(AskResult(status="not_needed", question=chat.query, usage=Usage()))
        return chat.merge_result


def added_hit(chat: ChatContext, hits: list[SearchResult]) -> SearchResult | None:
    """Return the analysis among the hits that the stage gave for a chat, if it added one."""
    return hits[-1] if hits and all(hit is not hits[-1] for hit in chat.merge_result) else None


def _with_answer(
    settings: Settings, chat: ChatContext, retrieved: list[RetrievedFile], answer: AskResult
) -> list[SearchResult]:
    """Return the chat's hits with the answer's hit last, less the descriptions of the files that it read."""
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


def _may_have_rule(analyst: Analyst | None, chat: ChatContext) -> bool:
    """Return whether an access rule applies; until the Analyst is known, whether the chat names a user for one."""
    return analyst.has_access_rule if analyst else isinstance(chat.user, Mapping)
