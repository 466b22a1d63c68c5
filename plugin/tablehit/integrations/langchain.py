"""tablehit in LangChain: a document compressor, a retriever around it, and tools."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun, Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.retrievers import BaseRetriever, RetrieverLike
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import InstanceOf

from tablehit.errors import TablehitError
from tablehit.integrations.adapter import Adapter
from tablehit.integrations.history import History
from tablehit.integrations.origins import DocumentHit, document_hit
from tablehit.tools import Tool, Toolbox


class TablehitCompressor(Adapter, BaseDocumentCompressor):
    """Puts the answer, computed over the data files among the documents, before them. Place it after any reranker."""

    def compress_documents(
        self,
        documents: Sequence[Document],
        query: str,
        callbacks: Callbacks = None,
        *,
        history: History | None = None,
        user: Any = None,
    ) -> list[Document]:
        return self.analyse(query, documents, history, self._user_of_call(user, callbacks))

    async def acompress_documents(
        self,
        documents: Sequence[Document],
        query: str,
        callbacks: Callbacks = None,
        *,
        history: History | None = None,
        user: Any = None,
    ) -> list[Document]:
        return await self.analyse_async(query, documents, history, self._user_of_call(user, callbacks))

    def _user_of_call(self, user: Any, callbacks: Callbacks) -> Any:
        """Return the user that was passed, or else the one in the run's config. A compressor gets only its metadata."""
        if user is not None or self.user is not None:
            return user
        return _user_in(ensure_config()) or _user_in({"metadata": getattr(callbacks, "metadata", {})})

    def wrap(self, retriever: RetrieverLike) -> "TablehitRetriever":
        """Return `retriever` followed by this. Unlike `ContextualCompressionRetriever`, it needs only the core."""
        return TablehitRetriever(retriever=retriever, compressor=self)

    def _to_hit(self, document: Document) -> DocumentHit:
        return document_hit(
            document.id, document.page_content, document.metadata.get("relevance_score"), document.metadata
        )

    def _from_answer(self, id: str, text: str, metadata: dict[str, Any]) -> Document:
        return Document(text, id=id, metadata=metadata | {"relevance_score": 1.0})


class TablehitRetriever(BaseRetriever):
    """A retriever whose documents pass through a `TablehitCompressor`.

    `invoke(question, history=messages)` gives it the chat, and `user=` or the config the asker. Other
    keywords go to the inner retriever.
    """

    retriever: RetrieverLike
    compressor: InstanceOf[TablehitCompressor]

    def invoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        return super().invoke(input, config, **self._with_user(config, kwargs))

    async def ainvoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        return await super().ainvoke(input, config, **self._with_user(config, kwargs))

    def _with_user(self, config: RunnableConfig | None, keywords: dict[str, Any]) -> dict[str, Any]:
        """Return the keywords with the config's user, since LangChain does not pass the config on."""
        return keywords if self.compressor.user is not None else {"user": _user_in(ensure_config(config))} | keywords

    def _get_relevant_documents(
        self,
        query: str,
        *,
        run_manager: CallbackManagerForRetrieverRun,
        history: History | None = None,
        user: Any = None,
        **more: Any,
    ) -> list[Document]:
        found = self.retriever.invoke(query, {"callbacks": run_manager.get_child()}, **more)
        return self.compressor.analyse(query, found, history, user)

    async def _aget_relevant_documents(
        self,
        query: str,
        *,
        run_manager: AsyncCallbackManagerForRetrieverRun,
        history: History | None = None,
        user: Any = None,
        **more: Any,
    ) -> list[Document]:
        found = await self.retriever.ainvoke(query, {"callbacks": run_manager.get_child()}, **more)
        return await self.compressor.analyse_async(query, found, history, user)


def _user_in(config: RunnableConfig) -> Any:
    """Return the `user` of a config's `configurable` or, if it is a mapping and no mere label, of its `metadata`."""
    if (user := config.get("configurable", {}).get("user")) is not None:
        return user
    user = config.get("metadata", {}).get("user")
    return user if isinstance(user, Mapping) else None


def as_tools(toolbox: Toolbox, names: Iterable[str] | None = None) -> list[BaseTool]:
    """Return the tools for LangChain. The model reads each result or error as text; the data is the artifact."""
    return [_convert_tool(toolbox, tool) for tool in toolbox.chosen(names)]


def _convert_tool(toolbox: Toolbox, tool: Tool) -> BaseTool:
    def for_run(config: RunnableConfig) -> Toolbox:
        return toolbox if toolbox.analyst.user is not None else toolbox.for_user(_user_in(config))

    def run(config: RunnableConfig, **arguments: Any) -> tuple[str, Any]:
        with _errors_for_the_model():
            data = for_run(config).call(tool.name, arguments)
        return toolbox.text(tool.name, data), data

    async def run_async(config: RunnableConfig, **arguments: Any) -> tuple[str, Any]:
        with _errors_for_the_model():
            data = await for_run(config).call_async(tool.name, arguments)
        return toolbox.text(tool.name, data), data

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.parameters,
        func=run,
        coroutine=run_async,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )


@contextmanager
def _errors_for_the_model() -> Iterator[None]:
    try:
        yield
    except TablehitError as error:
        raise ToolException(error.message) from error
