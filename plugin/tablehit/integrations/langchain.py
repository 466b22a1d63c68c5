"""tablehit in LangChain: a document compressor, a retriever around it, and tools."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun, Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.retrievers import BaseRetriever, RetrieverLike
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
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None, *, history: History | None = None
    ) -> list[Document]:
        return self.analyse(query, documents, history)

    async def acompress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None, *, history: History | None = None
    ) -> list[Document]:
        return await self.analyse_async(query, documents, history)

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

    `invoke(question, history=messages)` gives it the chat. Other keywords go to the inner retriever.
    """

    retriever: RetrieverLike
    compressor: InstanceOf[TablehitCompressor]

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, history: History | None = None, **more: Any
    ) -> list[Document]:
        found = self.retriever.invoke(query, {"callbacks": run_manager.get_child()}, **more)
        return self.compressor.analyse(query, found, history)

    async def _aget_relevant_documents(
        self,
        query: str,
        *,
        run_manager: AsyncCallbackManagerForRetrieverRun,
        history: History | None = None,
        **more: Any,
    ) -> list[Document]:
        found = await self.retriever.ainvoke(query, {"callbacks": run_manager.get_child()}, **more)
        return await self.compressor.analyse_async(query, found, history)


def as_tools(toolbox: Toolbox, names: Iterable[str] | None = None) -> list[BaseTool]:
    """Return the tools for LangChain. The model reads each result or error as text; the data is the artifact."""
    return [_convert_tool(toolbox, tool) for tool in toolbox.chosen(names)]


def _convert_tool(toolbox: Toolbox, tool: Tool) -> BaseTool:
    def run(**arguments: Any) -> tuple[str, Any]:
        with _errors_for_the_model():
            data = toolbox.call(tool.name, arguments)
        return toolbox.text(tool.name, data), data

    async def run_async(**arguments: Any) -> tuple[str, Any]:
        with _errors_for_the_model():
            data = await toolbox.call_async(tool.name, arguments)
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
