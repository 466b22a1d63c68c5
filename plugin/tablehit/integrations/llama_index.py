"""tablehit in LlamaIndex: a node postprocessor, and tools."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode
from llama_index.core.tools import FunctionTool, ToolMetadata

from tablehit.common.protocol import Json
from tablehit.integrations.adapter import Adapter
from tablehit.integrations.origins import DocumentHit, document_hit
from tablehit.integrations.tool_calls import tool_functions
from tablehit.tools import Tool, Toolbox


class TablehitPostprocessor(Adapter, BaseNodePostprocessor):
    """Puts the answer, computed over the data files among the nodes, before them. Place it after any reranker."""

    @classmethod
    def class_name(cls) -> str:
        return "TablehitPostprocessor"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        return self.analyse(query_bundle.query_str, nodes) if query_bundle else nodes

    async def _apostprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        return await self.analyse_async(query_bundle.query_str, nodes) if query_bundle else nodes

    def _to_hit(self, document: NodeWithScore) -> DocumentHit:
        return document_hit(document.node_id, document.get_content(), document.score, document.metadata)

    def _from_answer(self, id: str, text: str, metadata: dict[str, Any]) -> NodeWithScore:
        """Return the answer as a node. Its text stands alone, so none of its metadata is shown to the model."""
        metadata["file_name"] = metadata["source"]
        node = TextNode(
            id_=id,
            text=text,
            metadata=metadata,
            excluded_llm_metadata_keys=list(metadata),
            excluded_embed_metadata_keys=list(metadata),
        )
        return NodeWithScore(node=node, score=1.0)


def as_tools(toolbox: Toolbox, names: Iterable[str] | None = None) -> list[FunctionTool]:
    """Return the tools for LlamaIndex. The model reads each result or error as text; the data is `raw_output`."""
    return [_convert_tool(toolbox, tool) for tool in toolbox.chosen(names)]


@dataclass
class _ToolMetadata(ToolMetadata):
    """Gives the Toolbox's schema, which explains the arguments, in place of the bare model's."""

    parameters: Json = field(default_factory=dict)

    def get_parameters_dict(self) -> Json:
        return dict(self.parameters)


def _convert_tool(toolbox: Toolbox, tool: Tool) -> FunctionTool:
    run, run_async = tool_functions(toolbox, tool.name)
    metadata = _ToolMetadata(tool.description, tool.name, tool.arguments, parameters=tool.parameters)
    return FunctionTool(run, metadata, run_async, callback=lambda data: toolbox.text(tool.name, data))
