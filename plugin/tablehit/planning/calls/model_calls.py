"""All the calls that one question or review makes to the model."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, TypeVar, cast

from tablehit.common.protocol import Json
from tablehit.common.stages import model_stage
from tablehit.errors import TablehitError
from tablehit.planning.calls.completion import content_of
from tablehit.planning.calls.deadline import Deadline
from tablehit.planning.calls.purpose import Messages, Purpose, Reply
from tablehit.planning.client.endpoint import endpoint_of, require_model
from tablehit.planning.client.registry import ClientRegistry
from tablehit.progress import OnProgress, Progress
from tablehit.results import Usage
from tablehit.settings import Settings

if TYPE_CHECKING:
    from tablehit.planning.client.client import OpenAIClient

T = TypeVar("T")

Send = Callable[[Json], Awaitable[Json]]
Relay = Callable[[Json, Send], Awaitable[Json]]
"""Stands between tablehit and the model: given a request's body and the way to send it, returns the completion.

It may record the exchange, answer from a record, or raise. Only a `TablehitError` becomes a failed result. Several
requests may be in it at once, and those that began together all reach it even if one raises.
"""

_MOST_AT_ONCE = 8


class ModelCalls:
    """Sends the calls of one question or review, of any purpose, and keeps their count.

    Make it on the event loop, and call it within `deadline.enforced()`. `own_client` is the host's `openai` client.
    """

    def __init__(
        self,
        settings: Settings,
        registry: ClientRegistry,
        progress: OnProgress,
        *,
        own_client: "OpenAIClient | None" = None,
        relay: Relay | None = None,
        started: float | None = None,
    ) -> None:
        self.settings = settings
        self.deadline = Deadline(settings.seconds_allowed, started)
        self.made: Counter[str] = Counter()
        """The calls that were begun, by the name of their purpose."""
        self._registry, self._progress, self._own_client, self._relay = registry, progress, own_client, relay
        self._usage = Usage()
        self._slots = asyncio.Semaphore(_MOST_AT_ONCE)

    @property
    def usage(self) -> Usage:
        """The calls that were answered, their tokens, and the time so far."""
        return self._usage.model_copy(update={"seconds": round(self.deadline.elapsed, 4)}, deep=True)

    @property
    def left(self) -> int:
        """How many more calls may be made."""
        return self.settings.max_model_calls - self.made.total()

    @property
    def server(self) -> str:
        """Where the calls go. With the model's name, it belongs in the key of any reply that is cached."""
        return str(self._own_client.base_url) if self._own_client else endpoint_of(self.settings).base_url

    def prepare(self) -> None:
        """Raise `no_model` if none is set; otherwise start loading the client library in the background."""
        require_model(self.settings)
        if self._relay is None:
            self._registry.warm_up()

    async def ask(self, purpose: Purpose[Reply], messages: Messages) -> Reply:
        """Make one call and return its parsed reply. Raises `UnusableReplyError` where asking again may help."""
        return purpose.parse(content_of(await self.complete(purpose, purpose.request(self.settings, messages))))

    async def complete(self, purpose: Purpose[Reply], request: Json) -> Json:
        """Send a request that is already built, and return the chat completion."""
        require_model(self.settings)
        if not self.left:
            limit = self.settings.max_model_calls
            raise TablehitError("limit_exceeded", f"It takes more than {limit:,} model calls (max_model_calls).")
        self.made[purpose.name] += 1
        self.deadline.activity = "waiting for the model"
        async with self._slots:
            with model_stage(purpose.name, request, self.server, is_local=self.settings.local_model is not None) as got:
                completion = got(await (self._relay(request, self._send) if self._relay else self._send(request)))
        self._usage.model_calls += 1
        self._usage.calls[purpose.name] = self._usage.calls.get(purpose.name, 0) + 1
        if isinstance(usage := completion.get("usage"), dict):
            self._usage.prompt_tokens += _count(usage.get("prompt_tokens"))
            self._usage.completion_tokens += _count(usage.get("completion_tokens"))
        return completion

    async def _send(self, request: Json) -> Json:
        # The embedded model's first start downloads gigabytes, which is not the question's time.
        with nullcontext() if self.settings.local_model is None else self.deadline.paused():
            client = await self._registry.client(self.settings, self._own_client, self._progress)
        self._progress(Progress("planning", f"Asking {self.settings.model}"))
        return await client.complete(request, self.settings, time.monotonic() + self.deadline.left)


async def side_by_side(work: Iterable[Awaitable[T]]) -> list[T]:
    """Await all of `work` concurrently, and return the results in order, or raise the first error among them.

    A failure stops none of the others: replies that are paid for can be kept, and an offline run exports all the
    requests in one round.
    """
    outcomes = await asyncio.gather(*work, return_exceptions=True)
    for outcome in outcomes:
        if isinstance(outcome, BaseException):
            raise outcome
    return cast("list[T]", outcomes)


def _count(value: object) -> int:
    return value if isinstance(value, int) else 0
