"""What is kept of one question. This is a stored format: a field may be added, and none may change its meaning."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import JsonValue

from tablehit.results import AskResult, Result, Usage

FORMAT = 1

Status = Literal["answered", "not_needed", "failed", "cancelled"]


class RecordedFile(Result):
    """A file that a question opened, or tried to."""

    name: str
    sha256: str | None = None
    """Of its content; None if it could not be read."""
    path: str | None = None
    """Where it lay on disk. None for one in memory or in storage."""
    location: str
    """Its name with its folders, which may give its period."""
    access_name: str
    """What an access rule knows it by."""
    options: dict[str, Any] = {}
    """The reading options that were set."""


class RecordedCollection(Result):
    """The collection that a question was asked of."""

    location: str | None = None
    """Its folder or URL, if it can be made again from that."""
    folder: str = ""
    options: dict[str, Any] = {}


class Step(Result):
    """One stage of the work: `search`, `read`, `model`, or a worker's job such as `describe` or `query`."""

    stage: str
    start: float
    """Seconds after the question began."""
    seconds: float
    error: str | None = None
    """The code of the error that ended it."""
    message: str | None = None
    purpose: str | None = None
    """What a call to the model was for."""
    request: dict[str, Any] | None = None
    reply: dict[str, Any] | None = None
    sql: str | None = None


class RecordSummary(Result):
    """The part of a record that a listing shows."""

    format: int = FORMAT
    id: str
    time: datetime
    """When the question began, in UTC."""
    user: JsonValue = None
    question: str
    status: Status
    usage: Usage


class AuditRecord(RecordSummary):
    """All that is kept of one question."""

    version: str
    """Of tablehit."""
    today: date
    """The day that counted as today."""
    history: list[tuple[str, str]] = []
    """The role and text of each earlier message."""
    hints: str = ""
    passages: list[dict[str, str]] = []
    files: list[RecordedFile] = []
    collection: RecordedCollection | None = None
    steps: list[Step] = []
    answer: AskResult | None = None
    """None if the question was cancelled."""
