"""A question, with all that the host knows about it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tablehit.errors import TablehitError
from tablehit.files import Files

History = Iterable[Mapping[str, Any]]
Hints = str | Sequence[str] | Mapping[str, str]


@dataclass(frozen=True)
class Question:
    text: str
    files: Files
    history: History | None = None
    """Earlier chat messages, oldest first: `{role, content}`, or `{query, answer}` for a whole turn."""
    hints: Hints | None = None
    descriptions: Sequence[tuple[str, str]] = ()
    """A file's name, and what the host's index says about it."""
    retrieved: bool = False
    """The files are only what a search found. Then one that cannot be read is left out, and the model is told."""
    missing: Mapping[str, str] = field(default_factory=dict)
    """Files that could not be had, and why."""
    started: float | None = None
    """When the work on it began, by `time.monotonic`, if that was before now. The deadline counts from then."""

    def check(self) -> None:
        if not isinstance(self.text, str) or not self.text.strip():
            raise TablehitError("invalid_argument", "The question is empty.")
        if not all(isinstance(given, Iterable | None) for given in (self.history, self.hints)):
            raise TablehitError("invalid_argument", "history must be a list of messages, and hints must be text.")

    def turns(self) -> list[tuple[str, str]]:
        """The user's and the assistant's words. System and tool messages are the host's own business."""
        turns: list[tuple[Any, Any]] = []
        for message in self.history or ():
            if not isinstance(message, Mapping):
                raise TablehitError("invalid_argument", "history must be a list of {role, content} messages.")
            turns += [(message.get("role"), message.get("content"))]
            turns += [("user", message.get("query")), ("assistant", message.get("answer"))]
        said = [(role, text) for role, content in turns if role in ("user", "assistant") and (text := _text(content))]
        return said[:-1] if said[-1:] == [("user", self.text.strip())] else said

    def glossary(self) -> str:
        if isinstance(self.hints, Mapping):
            return "\n".join(f"{term}: {meaning}" for term, meaning in self.hints.items())
        return self.hints if isinstance(self.hints, str) else "\n".join(map(str, self.hints or ()))


def _text(content: object) -> str:
    """A message's content is a string, or a list of parts of which some are text."""
    if isinstance(content, list):
        return " ".join(_text(part.get("text") if isinstance(part, Mapping) else part) for part in content).strip()
    return content.strip() if isinstance(content, str) else ""
