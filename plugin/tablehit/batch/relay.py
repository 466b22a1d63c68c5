"""Tries a question once, with recorded replies standing in for the model wherever there are any."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from tablehit.analyst import Analyst
from tablehit.batch.inputs.items import QuestionFields
from tablehit.collection.collection import FilesOrCollection
from tablehit.common.protocol import Json
from tablehit.common.text import printable
from tablehit.errors import TablehitError
from tablehit.planning.calls.completion import content_of
from tablehit.planning.calls.model_calls import Send
from tablehit.planning.prompt.reply import parse_plan
from tablehit.results import AskResult, Failure, Usage
from tablehit.storage.cache import digest

UNNAMED_MODEL = "MODEL_NAME"
"""What requests name when they are exported before a model is chosen."""


def request_key(body: Json, occurrence: int = 1) -> str:
    """Return the digest under which the reply to a request is recorded. One that is sent again gets a new reply."""
    return (digest(body) if occurrence == 1 else digest(body, occurrence))[:16]


Pending = dict[str, Json]
"""The requests that a question waits for, by their keys."""


@dataclass(frozen=True)
class UsedReply:
    """A reply that a question used. `recorded_as` is the key that it was found under; None if it is new."""

    request: str
    completion: Json
    recorded_as: str | None


OnReply = Callable[[UsedReply], object]


class ReplyPendingError(Exception):
    """Raised when a question cannot go on without a reply that is not recorded and may not be bought."""


@dataclass
class RecordingRelay:
    """Answers a question's requests, of any purpose, from `replies`, and sends at most `calls` others to the model."""

    replies: dict[str, Json]
    calls: float
    on_reply: OnReply
    pending: Pending = field(default_factory=dict, init=False)
    used: list[UsedReply] = field(default_factory=list, init=False)
    _sent: Counter[str] = field(default_factory=Counter, init=False)

    async def __call__(self, body: Json, send: Send) -> Json:
        self._sent[plain := request_key(body)] += 1
        key, unnamed = (request_key(each, self._sent[plain]) for each in (body, body | {"model": UNNAMED_MODEL}))
        found = next((each for each in (key, unnamed) if each in self.replies), None)
        if found:
            completion = self.replies[found]
        elif self.calls > 0:
            self.calls -= 1
            completion = await send(body)
        else:
            self.pending[key] = body
            raise ReplyPendingError
        self.note(UsedReply(key, completion, found))
        return completion

    def start_over(self) -> None:
        """Make ready for another try at the question, which finds the replies that this one got."""
        self.pending, self.used, self._sent = {}, [], Counter()

    def note(self, reply: UsedReply) -> None:
        """Keep a reply for the rest of the question, and report it to `on_reply`."""
        self.on_reply(reply)
        self.replies[reply.request] = reply.completion
        self.used.append(reply)

    def latest_sql(self) -> str | None:
        """Return the query in the last reply that has one."""
        for reply in reversed(self.used):
            with suppress(TablehitError):
                if sql := parse_plan(content_of(reply.completion)).sql:
                    return printable(sql)
        return None


async def try_question(
    analyst: Analyst, asked: QuestionFields, files: FilesOrCollection, relay: RecordingRelay
) -> AskResult | Pending:
    """Return the question's result, or all the requests that it waits for."""
    analyst = analyst.for_user(asked.user)
    if asked.sql:
        return await _run_sql(analyst, asked.question, asked.sql, files)
    relay.start_over()
    try:
        result = await analyst.answer_async(asked.about(files), relay)
    except ReplyPendingError:
        return relay.pending
    if result.model == UNNAMED_MODEL:
        served = relay.used[-1].completion.get("model") if relay.used else None
        result.model = served if isinstance(served, str) else None
    return result


def failed(question: str, failure: Failure) -> AskResult:
    """Return the result of a question that failed before any model call."""
    return AskResult(status="failed", question=question, error=failure, usage=Usage())


async def _run_sql(analyst: Analyst, question: str, sql: str, files: FilesOrCollection) -> AskResult:
    """Return the result of a line that brings its own query."""
    started = time.monotonic()
    try:
        result = await analyst.sql_async(sql, files, limit=analyst.settings.answer_rows)
    except TablehitError as error:
        return failed(question, Failure(code=error.code, message=error.message))
    usage = Usage(seconds=round(time.monotonic() - started, 4))
    return AskResult(status="answered", question=question, result=result, usage=usage)
