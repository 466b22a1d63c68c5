"""The data analysis stage: a chat's hits go in, and come out with the computed answer among them."""

import logging
import time
from collections.abc import Callable

from tablehit.analyst import Analyst
from tablehit.common.event_loop import call_host
from tablehit.errors import TablehitError
from tablehit.pipeline.chat import DATA_ANALYSIS_MATCH, ChatContext, SearchResult
from tablehit.pipeline.find_files import Document, FileSource, Finder, documents_among
from tablehit.pipeline.hit import answer_text
from tablehit.planning.question import Question
from tablehit.results import AskResult, Failure, Usage
from tablehit.settings import Settings

AnalystSource = Analyst | Callable[[ChatContext], Analyst]

_log = logging.getLogger("tablehit")


class Analysis:
    """What the plugin, the frameworks' adapters and the server all run. It never raises, and never edits the chat."""

    def __init__(self, analyst: AnalystSource, files: FileSource) -> None:
        self._analyst, self._finder = analyst, Finder(files)

    def hits(self, chat: ChatContext) -> list[SearchResult]:
        """`chat.merge_result` itself if nothing changes; otherwise a new list that ends with the analysis."""
        if not (documents := self._wanted(chat)):
            return chat.merge_result
        try:
            analyst = self._analyst if isinstance(self._analyst, Analyst) else self._analyst(chat)
            return analyst.run(self._analysed(analyst, chat, documents))
        except Exception as error:
            return _broken(chat, documents, error)

    async def hits_async(self, chat: ChatContext) -> list[SearchResult]:
        if not (documents := self._wanted(chat)):
            return chat.merge_result
        try:
            analyst = self._analyst if isinstance(self._analyst, Analyst) else await call_host(self._analyst, chat)
            return await self._analysed(analyst, chat, documents)
        except Exception as error:
            return _broken(chat, documents, error)

    def _wanted(self, chat: ChatContext) -> list[Document]:
        if (isinstance(self._analyst, Analyst) and not self._analyst.settings.enabled) or not chat.query.strip():
            return []
        return documents_among(chat.merge_result)

    async def _analysed(self, analyst: Analyst, chat: ChatContext, documents: list[Document]) -> list[SearchResult]:
        settings, started = analyst.settings, time.monotonic()
        if not settings.enabled:
            return chat.merge_result
        await self._finder.fetch(documents, chat, settings.seconds_allowed / 2, settings.max_files)
        if not any(document.files for document in documents):
            return _with_answer(settings, chat, documents, _failed(chat, documents[0].failure))
        question = Question(
            chat.query,
            list(dict.fromkeys(file for document in documents for file in document.files)),
            chat.history,
            chat.hints,
            descriptions=[(d.files[0].name, hit.content) for d in documents if d.files for hit in d.descriptions],
            retrieved=True,
            missing={document.name: document.failure.code for document in documents if document.failure},
            started=started,
        )
        return _with_answer(settings, chat, documents, await analyst.answer_async(question))


def _with_answer(
    settings: Settings, chat: ChatContext, documents: list[Document], answer: AskResult
) -> list[SearchResult]:
    if answer.status == "not_needed":
        return chat.merge_result
    read = {source.file for source in answer.result.sources} if answer.result else set()
    used = [document for document in documents if any(file.name in read for file in document.files)]
    names = [
        name for d in documents for name in [file.name for file in d.files] or [d.name] if name in read or not read
    ]
    names = list(dict.fromkeys(names))
    gaps = [failure.message for failure in [*(d.failure for d in documents), *answer.unread.values()] if failure]
    best = (used or documents)[0].hits[0]
    metadata = {"status": answer.status, "sql": answer.result.sql if answer.result else "", "files": ", ".join(names)}
    hit = SearchResult(
        id=f"analysis_{best.knowledge_id}",
        content=answer_text(settings, answer, names, gaps),
        score=1.0,
        match_type=DATA_ANALYSIS_MATCH,
        knowledge_id=best.knowledge_id,
        knowledge_title=best.knowledge_title,
        knowledge_filename=best.knowledge_filename,
        metadata=metadata | ({"error_code": answer.error.code, "error": answer.error.message} if answer.error else {}),
    )
    dropped = {id(chunk) for document in used for chunk in document.descriptions}
    earlier = (hit.id, DATA_ANALYSIS_MATCH)  # from a stage that ran twice
    return [*(h for h in chat.merge_result if id(h) not in dropped and (h.id, h.match_type) != earlier), hit]


def _failed(chat: ChatContext, failure: Failure | None) -> AskResult:
    return AskResult(status="failed", question=chat.query, error=failure, usage=Usage())


def _broken(chat: ChatContext, documents: list[Document], error: Exception) -> list[SearchResult]:
    """Rendered with the default settings, since the fault may lie in the user's own or in their templates."""
    _log.warning("Data analysis failed with %s.", type(error).__name__)
    failure = Failure(code="internal", message=f"An unexpected {type(error).__name__} stopped the analysis.")
    if isinstance(error, TablehitError):
        failure = Failure(code=error.code, message=error.message)
    return _with_answer(Settings.model_construct(), chat, documents, _failed(chat, failure))
