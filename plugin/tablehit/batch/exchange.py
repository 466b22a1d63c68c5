"""One try at a question, with recorded replies standing in for the model wherever there are any."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from tablehit.analyst import Analyst
from tablehit.batch.inputs.items import Asked
from tablehit.common.protocol import Json
from tablehit.common.text import printable
from tablehit.errors import TablehitError
from tablehit.files import Files
from tablehit.planning.loop import Send
from tablehit.planning.prompt.reply import content_of, parse_plan
from tablehit.planning.question import Question
from tablehit.results import AskResult, Failure, Usage
from tablehit.storage.cache import digest

UNNAMED_MODEL = "MODEL_NAME"
"""What requests name when they are exported before a model is chosen."""


def request_key(body: Json) -> str:
    return digest(body)[:16]


@dataclass(frozen=True)
class Turn:
    """A reply that was used. `recorded_as` is the key that it was found under, or None if it was just paid for."""

    request: str
    completion: Json
    recorded_as: str | None


OnTurn = Callable[[Turn], object]


class UnsentError(Exception):
    """The question cannot go on without a reply to this request."""

    def __init__(self, body: Json) -> None:
        super().__init__(body)
        self.body = body


@dataclass
class Exchange:
    """A relay that makes at most `calls` new calls."""

    replies: dict[str, Json]
    calls: float
    on_turn: OnTurn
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
            raise UnsentError(body)
        self.hear(Turn(key, completion, found))
        return completion

    def hear(self, turn: Turn) -> None:
        self.on_turn(turn)
        self.latest = self.replies[turn.request] = turn.completion

    def latest_sql(self) -> str | None:
        try:
            return printable(parse_plan(content_of(self.latest)).sql) or None
        except TablehitError:
            return None


async def attempt(analyst: Analyst, asked: Asked, files: Files, exchange: Exchange) -> AskResult | Json:
    """The result, or the body of the request that it waits for."""
    if asked.sql:
        return await _replay(analyst, asked.question, asked.sql, files)
    try:
        result = await analyst.answer_async(Question(asked.question, files, asked.history, asked.hints), exchange)
    except UnsentError as unsent:
        return unsent.body
    if result.model == UNNAMED_MODEL:
        result.model = name if isinstance(name := exchange.latest.get("model"), str) else None
    return result


def failed(question: str, failure: Failure) -> AskResult:
    return AskResult(status="failed", question=question, error=failure, usage=Usage())


async def _replay(analyst: Analyst, question: str, sql: str, files: Files) -> AskResult:
    started = time.monotonic()
    try:
        result = await analyst.sql_async(sql, files, limit=analyst.settings.answer_rows)
    except TablehitError as error:
        return failed(question, Failure(code=error.code, message=error.message))
    usage = Usage(seconds=round(time.monotonic() - started, 4))
    return AskResult(status="answered", question=question, result=result, usage=usage)
