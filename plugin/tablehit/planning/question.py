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
    """A question, its files, and the context that the host gives with it."""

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
        """Raise `invalid_argument` if the question is empty, or its history or hints are of the wrong type."""
        if not isinstance(self.text, str) or not self.text.strip():
            raise TablehitError("invalid_argument", "The question is empty.")
        if not all(isinstance(given, Iterable | None) for given in (self.history, self.hints)):
            raise TablehitError("invalid_argument", "history must be a list of messages, and hints must be text.")

    def turns(self) -> list[tuple[str, str]]:
        """Return the role and text of each earlier user and assistant message. Others are the host's own business."""
        turns: list[tuple[Any, Any]] = []
        for message in self.history or ():
            if not isinstance(message, Mapping):
                raise TablehitError("invalid_argument", "history must be a list of {role, content} messages.")
            turns += [(message.get("role"), message.get("content"))]
            turns += [("user", message.get("query")), ("assistant", message.get("answer"))]
        said = [(role, text) for role, content in turns if role in ("user", "assistant") and (text := _text(content))]
        return said[:-1] if said[-1:] == [("user", self.text.strip())] else said

    def glossary(self) -> str:
        """Return the hints as text, one a line."""
        if isinstance(self.hints, Mapping):
            return "\n".join(f"{term}: {meaning}" for term, meaning in self.hints.items())
        return self.hints if isinstance(self.hints, str) else "\n".join(map(str, self.hints or ()))


def _text(content: object) -> str:
    """Return the text of a message's content, which is a string or a list of parts."""
    if isinstance(content, list):
        return " ".join(_text(part.get("text") if isinstance(part, Mapping) else part) for part in content).strip()
    return content.strip() if isinstance(content, str) else ""
