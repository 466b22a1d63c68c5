"""tablehit in Haystack: a component, and a toolset. Both survive saving and loading, with no key in the saved form."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Self

from haystack import Document, component, default_to_dict
from haystack.core.serialization import generate_qualified_class_name
from haystack.dataclasses import ChatMessage
from haystack.tools import Toolset
from haystack.tools.tool import Tool as HaystackTool
from haystack.utils import deserialize_callable, serialize_callable

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError
from tablehit.files import Folder
from tablehit.integrations.adapter import Adapter, AnalystOrSettings
from tablehit.integrations.origins import DocumentHit, document_hit
from tablehit.integrations.saving import load_collection, saved_collection, saved_settings
from tablehit.integrations.tool_calls import tool_functions
from tablehit.pipeline.chat import HintsField
from tablehit.pipeline.find_files import FileSource
from tablehit.tools import Tool, Toolbox
from tablehit.tools.scope import FileScope


class _HaystackAdapter(Adapter):
    def _to_hit(self, document: Document) -> DocumentHit:
        return document_hit(document.id, document.content or "", document.score, document.meta, may_be_base_name=True)

    def _from_answer(self, id: str, text: str, metadata: dict[str, Any]) -> Document:
        return Document(id=id, content=text, score=1.0, meta=metadata | {"file_path": metadata["source"]})


@component
class TablehitAnalyzer:
    """Puts the answer, computed over the data files among the documents, before them. Place it after any ranker."""

    def __init__(
        self,
        files: FileSource,
        analyst: AnalystOrSettings = None,
        *,
        hints: HintsField = None,
        passages: bool | None = None,
    ) -> None:
        self._adapter = _HaystackAdapter(files=files, analyst=analyst, hints=hints, passages=passages)

    @component.output_types(documents=list[Document])
    def run(
        self,
        query: str,
        documents: list[Document],
        history: list[ChatMessage] | None = None,
        user: dict[str, Any] | None = None,
    ) -> dict[str, list[Document]]:
        return {"documents": self._adapter.analyse(query, documents, history, user)}

    @component.output_types(documents=list[Document])
    async def run_async(
        self,
        query: str,
        documents: list[Document],
        history: list[ChatMessage] | None = None,
        user: dict[str, Any] | None = None,
    ) -> dict[str, list[Document]]:
        return {"documents": await self._adapter.analyse_async(query, documents, history, user)}

    def to_dict(self) -> Json:
        """Return the component's saved form, in which a function stands as its import path."""
        saved = self._adapter.init_arguments()
        functions = {name: {"function": serialize_callable(value)} for name, value in saved.items() if callable(value)}
        return default_to_dict(self, **saved | functions)

    @classmethod
    def from_dict(cls, data: Json) -> Self:
        saved = dict(data["init_parameters"])
        for name in ("files", "analyst"):
            if isinstance(value := saved.get(name), dict) and "function" in value:
                saved[name] = deserialize_callable(value["function"])
        return cls(**saved)


class TablehitToolset(Toolset):
    """A Toolbox's tools for Haystack. The model reads each result as text; invoking a tool directly gives the data."""

    def __init__(self, toolbox: Toolbox, names: Iterable[str] | None = None) -> None:
        self._toolbox, chosen = toolbox, toolbox.chosen(names)
        self._names = [tool.name for tool in chosen]
        super().__init__([_convert_tool(toolbox, tool) for tool in chosen])

    def to_dict(self) -> Json:
        toolbox, root = self._toolbox, self._toolbox.scope.root
        is_plain = (type(toolbox), type(toolbox.scope)) == (Toolbox, FileScope) and type(root) in (Folder, Collection)
        if not is_plain or len(self) != len(self._names):
            message = "Only a plain Toolbox on a plain folder or collection, with no tools added, can be saved."
            raise TablehitError("invalid_argument", message)
        place = saved_collection(root) if isinstance(root, Collection) else str(root.root)
        data = {"root": place, "analyst": saved_settings(toolbox.analyst), "names": self._names}
        return {"type": generate_qualified_class_name(type(self)), "data": data}

    @classmethod
    def from_dict(cls, data: Json) -> Self:
        saved = data["data"]
        root = saved["root"] if isinstance(saved["root"], str) else load_collection(saved["root"])
        return cls(Toolbox(Analyst(**saved["analyst"]), root), saved["names"])


def as_tools(toolbox: Toolbox, names: Iterable[str] | None = None) -> TablehitToolset:
    """Return the tools for an `Agent` or a chat generator, which take a toolset in place of a list of tools."""
    return TablehitToolset(toolbox, names)


def _convert_tool(toolbox: Toolbox, tool: Tool) -> HaystackTool:
    run, run_async = tool_functions(toolbox, tool.name)
    as_text = {"handler": partial(toolbox.text, tool.name)}
    return HaystackTool(tool.name, tool.description, tool.parameters, run, as_text, async_function=run_async)
