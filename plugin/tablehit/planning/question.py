"""A question, with all that the host knows about it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tablehit.collection.collection import FilesOrCollection
from tablehit.common.text import encodable
from tablehit.errors import TablehitError
from tablehit.results import Failure

History = Iterable[Mapping[str, Any]]
Hints = str | Sequence[str] | Mapping[str, str]
User = Mapping[str, Any]

_RECENT_TURNS = 4
_SECRET = re.compile(
    r"token|secret|pass(word|wd|phrase|code)|key|auth|session|cookie|credential|jwt|hash", re.IGNORECASE
)
_MOST_USER_FIELDS = 12
_USER_FIELD_CHARS = 80


@dataclass(frozen=True)
class Passage:
    """A piece of retrieved text, and the name of the document that it is from."""

    text: str
    source: str = ""


Passages = Iterable[str | Passage | Mapping[str, str]]


@dataclass(frozen=True)
class Question:
    """A question, its files, and the context that the host gives with it."""

    text: str
    files: FilesOrCollection
    history: History | None = None
    """Earlier chat messages, oldest first: `{role, content}`, or `{query, answer}` for a whole turn."""
    hints: Hints | None = None
    passages: Passages | None = None
    """Retrieved text, best first: strings, or a `text` with its `source`."""
    descriptions: Sequence[tuple[str, str]] = ()
    """A file's name, and what the host's index says about it."""
    retrieved: bool = False
    """The question came with search hits, and may not be about data at all. A file that cannot be read is left out."""
    proposed: Sequence[str] = ()
    """The data files among those hits, best first, by whatever name the hits give. For a collection."""
    missing: Mapping[str, str] = field(default_factory=dict)
    """Files that could not be had, and why."""
    user: User | None = None
    """Who asks. The Analyst sets it, from `for_user`."""
    has_definitions: bool = False
    """Whether the hints hold definitions from the knowledge file, which an answer names."""
    failure: Failure | None = None
    """Why it cannot be answered, if the host knows already. It then still gets an id and a record."""
    started: float | None = None
    """When the work on it began, by `time.monotonic`, if that was before now. The deadline counts from then."""

    def __post_init__(self) -> None:
        for name in ("history", "hints", "passages"):  # each is read several times
            if isinstance(given := getattr(self, name), Iterator):
                object.__setattr__(self, name, list(given))

    def check(self) -> None:
        """Raise `failure`, or `invalid_argument` if the question is empty or its context is of the wrong type."""
        if self.failure:
            raise TablehitError(self.failure.code, self.failure.message)
        if not isinstance(self.text, str) or not self.text.strip():
            raise TablehitError("invalid_argument", "The question is empty.")
        if not all(isinstance(given, Iterable | None) for given in (self.history, self.hints, self.passages)):
            message = "history must be a list of messages, and hints and passages must be text."
            raise TablehitError("invalid_argument", message)
        self.turns()
        self.distinct_passages()

    def turns(self) -> list[tuple[str, str]]:
        """Return the role and text of each earlier user and assistant message. Others are the host's own business."""
        turns: list[tuple[Any, Any]] = []
        for given in self.history or ():
            if not isinstance(given, Mapping):
                raise TablehitError("invalid_argument", "history must be a list of {role, content} messages.")
            message = {str(key).lower(): value for key, value in given.items()}
            turns += [(message.get("role"), message.get("content"))]
            turns += [("user", message.get("query")), ("assistant", message.get("answer"))]
        said = [(role, text) for role, content in turns if role in ("user", "assistant") and (text := _text(content))]
        return said[:-1] if said[-1:] == [("user", self.text.strip())] else said

    def with_recent_turns(self) -> str:
        """Return the question and the user's last messages, to which it may refer: the text to match tables with."""
        earlier = [text[:200] for role, text in self.turns()[-_RECENT_TURNS:] if role == "user"]
        return "\n".join([self.text[:2000], *reversed(earlier)])

    def glossary(self) -> str:
        """Return the hints as text, one a line."""
        if isinstance(self.hints, Mapping):
            return "\n".join(f"{term}: {meaning}" for term, meaning in self.hints.items())
        return self.hints if isinstance(self.hints, str) else "\n".join(map(str, self.hints or ()))

    def about_user(self) -> dict[str, str]:
        """Return the asker's fields that can say who "I" is: short texts and numbers, under no secret's name.

        >>> Question("?", [], user={"id": 7, "name": "Ann", "api_token": "t0p", "groups": ["a"]}).about_user()
        {'id': '7', 'name': 'Ann'}
        """
        fields = self.user.items() if isinstance(self.user, Mapping) else ()
        plain = [(str(name), str(value)) for name, value in fields if type(value) in (str, int)]
        short = [(name, text) for name, text in plain if 0 < len(text) <= _USER_FIELD_CHARS]
        return dict([field for field in short if not _SECRET.search(field[0])][:_MOST_USER_FIELDS])

    def user_without_secrets(self) -> object:
        """Return the user without the fields that have a secret's name."""
        if not isinstance(self.user, Mapping):
            return self.user
        return {name: value for name, value in self.user.items() if not _SECRET.search(str(name))}

    def distinct_passages(self) -> list[Passage]:
        """Return each passage once, in order, leaving out blank ones."""
        given = [self.passages] if isinstance(self.passages, str | Mapping) else self.passages or ()
        return list(dict.fromkeys(passage for passage in map(_as_passage, given) if passage.text))


def _as_passage(given: object) -> Passage:
    fields = vars(given) if isinstance(given, Passage) else given if isinstance(given, Mapping) else {"text": given}
    if not isinstance(text := fields.get("text"), str):
        raise TablehitError("invalid_argument", "A passage is a string, or a mapping with a text and a source.")
    return Passage(encodable(text.strip()), encodable(str(fields.get("source") or "")))


def _text(content: object) -> str:
    """Return the text of a message's content, which is a string or a list of parts."""
    if isinstance(content, list):
        return " ".join(_text(part.get("text") if isinstance(part, Mapping) else part) for part in content).strip()
    return content.strip() if isinstance(content, str) else ""
