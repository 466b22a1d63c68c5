"""The Toolbox as an MCP server."""

from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from tablehit.common.text import printable
from tablehit.errors import TablehitError
from tablehit.render.templates import render
from tablehit.server.caller import user_of
from tablehit.server.indexing import indexing
from tablehit.server.unexpected import report_unexpected
from tablehit.tools import Toolbox

_READ_ONLY = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)


def mcp_server(toolbox: Toolbox) -> Server[Any]:
    """Return an MCP server of the toolbox's tools.

    It is the SDK's low-level one, since the tools already have their schemas and check their own arguments.
    """
    tools = [
        types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters, annotations=_READ_ONLY)
        for tool in toolbox.tools.values()
    ]

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        context: ServerRequestContext[Any, Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        user = user_of(context.request) if context.request else None  # there is no request on standard input
        try:
            data = await toolbox.for_user(user).call_async(call.name, call.arguments)
            failed = call.name == "ask" and data["status"] == "failed"
            return _result(toolbox.text(call.name, data), data, failed=failed)
        except Exception as error:
            known = error if isinstance(error, TablehitError) else report_unexpected(error)
            message = printable(known.redacted)
            return _result(message, {"error": {"code": known.code, "message": message}}, failed=True)

    settings = toolbox.analyst.settings
    return Server(
        "tablehit",
        version=version("tablehit"),
        instructions=render(
            settings.prompts_dir,
            "server/instructions.j2",
            has_model=bool(settings.model),
            collection=bool(toolbox.scope.collection),
        ),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def serve_stdio(toolbox: Toolbox) -> None:
    """Serve MCP until the client closes standard input."""
    server = mcp_server(toolbox)
    async with stdio_server() as (incoming, outgoing), indexing(toolbox.analyst, toolbox.scope.collection):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _result(text: str, data: object, *, failed: bool) -> types.CallToolResult:
    """Return a tool's result as text and as data. Some clients drop structured content, so the text stands alone."""
    structured = data if isinstance(data, dict) else {"result": data}
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=structured, is_error=failed)
