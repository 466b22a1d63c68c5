"""What a tool is made of."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from tablehit.analyst import Analyst
from tablehit.common.protocol import Json
from tablehit.render.templates import render
from tablehit.settings import Settings
from tablehit.tools.schema import portable_schema
from tablehit.tools.scope import FileScope


class Arguments(BaseModel):
    """The base of each tool's arguments. An unknown argument is an error."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: object) -> object:
        """Drop null arguments: models in strict mode must write every one, and write null for those they leave."""
        if not isinstance(given, Mapping):
            return given
        known = {field.alias or name for name, field in cls.model_fields.items()}
        return {name: value for name, value in given.items() if value is not None or name not in known}


@dataclass(frozen=True)
class Tool:
    """One tool: its name, its arguments, and how it runs and is shown.

    Its documentation is in `prompts/tools/<name>.j2`: the description, `---`, then `argument: meaning` lines.
    """

    name: str
    arguments: type[Arguments]
    run: Callable[[Analyst, FileScope, Any], Awaitable[Any]]
    text: Callable[[Settings, Any], str] | None = None
    """From what `run` returned to text. Without it, `prompts/tools/results/<name>.j2` does that."""
    in_collection: bool = False
    """Whether it works on a whole collection when it is given no files."""
    prompts_dir: Path | None = None

    @property
    def description(self) -> str:
        return self._documentation[0]

    @property
    def parameters(self) -> Json:
        """The JSON schema of `arguments`, with their meanings and no references."""
        return portable_schema(self.arguments, self._documentation[1])

    @cached_property
    def _documentation(self) -> tuple[str, dict[str, str]]:
        text = render(self.prompts_dir, f"tools/{self.name}.j2", collection=self.in_collection)
        description, _, lines = text.partition("\n---\n")
        return description.strip(), dict(line.partition(": ")[::2] for line in lines.splitlines())
