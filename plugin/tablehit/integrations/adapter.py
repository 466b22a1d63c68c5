"""All that the frameworks' adapters share. Each adds only how its documents are read and made."""

import hashlib
import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, field_serializer

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.common.event_loop import call_host
from tablehit.errors import TablehitError
from tablehit.files import Folder
from tablehit.integrations.history import History, Messages, as_history
from tablehit.integrations.origins import DocumentHit, find_in_folder
from tablehit.integrations.saving import load_collection, saved_collection, saved_settings
from tablehit.pipeline.chat import DATA_ANALYSIS_MATCH, ChatContext, HintsField, SearchResult
from tablehit.pipeline.find_files import FileSource
from tablehit.pipeline.stage import AnalysisStage, AnalystSource, added_hit

AnalystOrSettings = AnalystSource | Mapping[str, Any] | None


class Adapter(BaseModel):
    """Runs the analysis stage on a framework's documents.

    The arguments are as for the plugin. `analyst` may also be settings, or None for the environment's.
    """

    model_config = ConfigDict(extra="forbid")

    if TYPE_CHECKING:
        files: FileSource
        analyst: AnalystOrSettings = None
        history: History | None = None
        user: Any = None
    else:  # pydantic would copy a list of messages that the host goes on appending to
        files: Any
        analyst: Any = Field(None, repr=False)
        history: Any = Field(None, repr=False, exclude=True)
        user: Any = Field(None, repr=False, exclude=True)
    hints: HintsField = None
    passages: bool | None = None

    _stage: AnalysisStage = PrivateAttr()

    def __init__(self, files: FileSource, analyst: AnalystOrSettings = None, **fields: Any) -> None:
        super().__init__(files=files, analyst=analyst, **fields)
        if isinstance(files, Mapping):
            files = self.files = load_collection(files)
        if isinstance(files, str | os.PathLike):
            files = partial(find_in_folder, Folder(files))
        elif not (callable(files) or isinstance(files, Collection)):
            message = "files must be a Collection, a folder, or a function from a hit to its file."
            raise TablehitError("invalid_argument", message)
        if analyst is None or isinstance(analyst, Mapping):
            analyst = Analyst(**analyst or {})  # it starts nothing until it is used, and ends with this adapter
        elif not (callable(analyst) or isinstance(analyst, Analyst)):
            raise TablehitError("invalid_argument", "analyst must be an Analyst, its settings, or a function.")
        self._stage = AnalysisStage(analyst, files, self.passages)

    def with_history(self, history: History) -> Self:
        """Return a copy for one chat, on the same workers."""
        return self.model_copy(update={"history": history})

    def for_user(self, user: Any) -> Self:
        """Return a copy that asks as `user`, or as whoever that function returns, on the same workers."""
        return self.model_copy(update={"user": user})

    def analyse(
        self, query: str, documents: Sequence[Any], history: History | None = None, user: Any = None
    ) -> list[Any]:
        """Return the documents with the analysis first, so that a context budget does not cut it."""
        history = self.history if history is None else history
        messages = history() if callable(history) else history
        if not isinstance(messages, Iterable | None):
            raise TablehitError("invalid_argument", "history must be a list of messages; here it cannot be awaited.")
        user = self.user if user is None else user
        if inspect.iscoroutinefunction(user):
            raise TablehitError(
                "invalid_argument", "user must be a value or a sync function; here it cannot be awaited."
            )
        chat = self._build_chat(query, documents, messages, user() if callable(user) else user)
        return self._with_answer_first(documents, chat, self._stage.run(chat))

    async def analyse_async(
        self, query: str, documents: Sequence[Any], history: History | None = None, user: Any = None
    ) -> list[Any]:
        history = self.history if history is None else history
        user = self.user if user is None else user
        messages, user = [await call_host(given) if callable(given) else given for given in (history, user)]
        chat = self._build_chat(query, documents, messages, user)
        return self._with_answer_first(documents, chat, await self._stage.run_async(chat))

    def init_arguments(self) -> dict[str, Any]:
        """Return the arguments that make this adapter again: no workers, no key, no chat and no user."""
        saved = {"files": self._serialize(self.files), "analyst": self._serialize(self.analyst), "hints": self.hints}
        return saved if self.passages is None else saved | {"passages": self.passages}

    def _to_hit(self, document: Any) -> DocumentHit:
        """Return one of the framework's documents as a search hit."""
        raise NotImplementedError

    def _from_answer(self, id: str, text: str, metadata: dict[str, Any]) -> Any:
        """Return the computed answer as one of the framework's documents."""
        raise NotImplementedError

    def _build_chat(self, query: str, documents: Sequence[Any], messages: Messages | None, user: Any) -> ChatContext:
        hits: list[SearchResult] = [self._to_hit(document) for document in documents]
        return ChatContext(query=query, merge_result=hits, history=as_history(messages), hints=self.hints, user=user)

    def _with_answer_first(self, documents: Sequence[Any], chat: ChatContext, hits: list[SearchResult]) -> list[Any]:
        kept = {id(hit) for hit in hits}
        if (answer := added_hit(chat, hits)) is None:
            return [document for document, hit in zip(documents, chat.merge_result, strict=True) if id(hit) in kept]
        kept -= {id(hit) for hit in hits if hit.match_type == DATA_ANALYSIS_MATCH}
        # The hit's own id holds a path. Frameworks merge documents by id, so this one follows the content.
        digest = hashlib.sha256(answer.content.encode()).hexdigest()[:16]
        metadata = {**(answer.metadata or {}), "source": answer.knowledge_filename, "match_type": answer.match_type}
        return [
            self._from_answer(f"analysis_{digest}", answer.content, metadata),
            *(document for document, hit in zip(documents, chat.merge_result, strict=True) if id(hit) in kept),
        ]

    @field_serializer("files", "analyst")
    def _serialize(self, value: Any) -> Any:
        if isinstance(value, Collection):
            return saved_collection(value)
        if isinstance(value, Analyst | Mapping):
            return saved_settings(value)
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    def __reduce__(self) -> tuple[Callable[[], Self], tuple[()]]:
        return partial(type(self), **self.init_arguments()), ()

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        """Return a shallow copy: workers cannot be copied, and are safe to share."""
        return self.__copy__()
