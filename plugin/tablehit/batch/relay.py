"""Tries a question once, with recorded replies standing in for the model wherever there are any."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from tablehit.analyst import Analyst
from tablehit.batch.inputs.items import QuestionFields
from tablehit.common.protocol import Json
from tablehit.common.text import printable
from tablehit.errors import TablehitError
from tablehit.files import Files
from tablehit.planning.calls.completion import content_of
from tablehit.planning.calls.model_calls import Send
from tablehit.planning.prompt.reply import parse_plan
from tablehit.planning.question import Question
from tablehit.results import AskResult, Failure, Usage
from tablehit.storage.cache import digest

UNNAMED_MODEL = "MODEL_NAME"
"""What requests name when they are exported before a model is chosen."""


def request_key(body: Json) -> str:
    """Return the digest under which the reply to a request is recorded."""
    return digest(body)[:16]


@dataclass(frozen=True)
class UsedReply:
    """A reply that a question used. `recorded_as` is the key that it was found under; None if it is new."""

    request: str
    completion: Json
    recorded_as: str | None


OnReply = Callable[[UsedReply], object]


class ReplyPendingError(Exception):
    """Raised when a question cannot go on without a reply to the request `body`."""

    def __init__(self, body: Json) -> None:
        super().__init__(body)
        self.body = body


@dataclass
class RecordingRelay:
    """Answers the ask loop's requests from `replies`, and sends at most `calls` others to the model."""

    replies: dict[str, Json]
    calls: float
    on_reply: OnReply
    latest: Json = field(default_factory=dict, init=False)

    async def __call__(self, body: Json, send: Send) -> Json:
        key = request_key(body)
        found = next((k for k in (key, request_key(body | {"model": UNNAMED_MODEL})) if k in self.replies), None)
        if found:
            completion = self.replies[found]
        elif self.calls > 0:
            self.calls -= 1
            completion = await send(body)
        else:
            raise ReplyPendingError(body)
        self.note(UsedReply(key, completion, found))
        return completion

    def note(self, reply: UsedReply) -> None:
        """Keep a reply for the rest of the question, and report it to `on_reply`."""
        self.on_reply(reply)
        self.latest = self.replies[reply.request] = reply.completion

    def latest_sql(self) -> str | None:
        """Return the query in the last reply, if it has one."""
        try:
            return printable(parse_plan(content_of(self.latest)).sql) or None
        except TablehitError:
            return None


async def try_question(
    analyst: Analyst, asked: QuestionFields, files: Files, relay: RecordingRelay
) -> AskResult | Json:
    """Return the question's result, or the body of the request that it waits for."""
    if asked.sql:
        return await _run_sql(analyst, asked.question, asked.sql, files)
    try:
        result = await analyst.answer_async(Question(asked.question, files, asked.history, asked.hints), relay)
    except ReplyPendingError as pending:
        return pending.body
    if result.model == UNNAMED_MODEL:
        result.model = name if isinstance(name := relay.latest.get("model"), str) else None
    return result


def failed(question: str, failure: Failure) -> AskResult:
    """Return the result of a question that failed before any model call."""
    return AskResult(status="failed", question=question, error=failure, usage=Usage())


async def _run_sql(analyst: Analyst, question: str, sql: str, files: Files) -> AskResult:
    """Return the result of a line that brings its own query."""
    started = time.monotonic()
    try:
        result = await analyst.sql_async(sql, files, limit=analyst.settings.answer_rows)
    except TablehitError as error:
        return failed(question, Failure(code=error.code, message=error.message))
    usage = Usage(seconds=round(time.monotonic() - started, 4))
    return AskResult(status="answered", question=question, result=result, usage=usage)
