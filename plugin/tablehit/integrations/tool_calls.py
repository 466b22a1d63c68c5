"""A tool as the pair of functions with keyword arguments that frameworks want."""

from collections.abc import Awaitable, Callable
from typing import Any

from tablehit.tools import Toolbox


def tool_functions(toolbox: Toolbox, name: str) -> tuple[Callable[..., Any], Callable[..., Awaitable[Any]]]:
    """Return a sync and an async function that call the tool `name`."""

    def run(**arguments: Any) -> Any:
        return toolbox.call(name, arguments)

    async def run_async(**arguments: Any) -> Any:
        return await toolbox.call_async(name, arguments)

    return run, run_async
