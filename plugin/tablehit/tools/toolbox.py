"""The tools over one folder or collection."""

import os
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from typing import Any, Self

from pydantic import ValidationError

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError, invalid
from tablehit.files import Folder
from tablehit.render.templates import render
from tablehit.tools.analyst_tools import ASK, COLLECTION_ASK, COLLECTION_SQL, INSPECT, SQL
from tablehit.tools.csv_text import CSV
from tablehit.tools.csv_tools import CSV_INSPECT, CSV_QUERY
from tablehit.tools.finding_tools import LIST_FILES, SEARCH
from tablehit.tools.scope import FileScope
from tablehit.tools.tool import Tool

_FOLDER_TOOLS = (INSPECT, SQL, ASK)
_COLLECTION_TOOLS = (SEARCH, INSPECT, COLLECTION_SQL, COLLECTION_ASK)
_FURTHER_TOOLS = (CSV_INSPECT, CSV_QUERY, CSV, LIST_FILES)

ToolArguments = Mapping[str, Any] | str | None
"""A tool's arguments, or the JSON text of them that a model wrote."""


class Toolbox:
    """Read-only tools over the files under `root`, which no path or link can leave.

    If `root` is a `Collection`, there is also `search`, and `ask` and `sql` find their own files.
    """

    def __init__(self, analyst: Analyst, root: str | os.PathLike[str] | Folder | Collection | FileScope) -> None:
        self.analyst = analyst
        root = Folder(root) if isinstance(root, str | os.PathLike) else root
        self.scope = root if isinstance(root, FileScope) else FileScope(root)
        self._defaults = _COLLECTION_TOOLS if self.scope.collection else _FOLDER_TOOLS
        self.tools: Mapping[str, Tool] = {
            tool.name: replace(tool, prompts_dir=analyst.settings.prompts_dir)
            for tool in (*self._defaults, *_FURTHER_TOOLS)
        }

    def for_user(self, user: Any) -> Self:
        """Return the same tools, acting as `user`. No argument of a tool names a user, so a model cannot choose one."""
        if user is None:
            return self
        toolbox = copy(self)
        toolbox.analyst = self.analyst.for_user(user)
        return toolbox

    def chosen(self, names: Iterable[str] | None = None) -> list[Tool]:
        """Return the named tools; by default `inspect`, `sql` and `ask`, and with a collection `search`."""
        if names is None:
            names = (tool.name for tool in self._defaults)
        return [self._tool(name) for name in dict.fromkeys([names] if isinstance(names, str) else names)]

    def specs(self, names: Iterable[str] | None = None) -> list[Json]:
        """Return the chosen tools in OpenAI's function format."""
        return [
            {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.parameters}}
            for t in self.chosen(names)
        ]

    def call(self, name: str, arguments: ToolArguments = None) -> Any:
        """Run a tool and return plain JSON data, or raise a `TablehitError`. `ask` returns its failure to answer."""
        return self.analyst.run(self.call_async(name, arguments))

    async def call_async(self, name: str, arguments: ToolArguments = None) -> Any:
        tool = self._tool(name)
        try:
            if isinstance(arguments, str):
                given = tool.arguments.model_validate_json(arguments.strip() or "{}")
            else:
                given = tool.arguments.model_validate({} if arguments is None else arguments)
        except ValidationError as error:
            raise invalid("invalid_argument", f"Invalid arguments for {name}", error) from None
        return await tool.run(self.analyst, self.scope, given)

    def text(self, name: str, data: Any) -> str:
        """Return the data from `call` as text that stands alone, for a model to read."""
        tool, settings = self._tool(name), self.analyst.settings
        if tool.text:
            return tool.text(settings, data)
        return render(settings.prompts_dir, f"tools/results/{name}.j2", data=data)

    def _tool(self, name: str) -> Tool:
        if not isinstance(name, str) or name not in self.tools:
            raise TablehitError("invalid_argument", f"There is no tool {name!r}. There are: {', '.join(self.tools)}.")
        return self.tools[name]
