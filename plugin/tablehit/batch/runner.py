"""Going through the questions: keeping the answers that still hold, and asking the rest."""

import asyncio
import math
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from datetime import date
from functools import lru_cache, partial
from importlib import import_module

from tablehit.analyst import Analyst
from tablehit.batch.exchange import UNNAMED_MODEL, Exchange, Turn, attempt, failed
from tablehit.batch.inputs.identity import Identities
from tablehit.batch.inputs.items import Asked, Item
from tablehit.batch.offline import request_line
from tablehit.batch.options import RunOptions
from tablehit.batch.state.answers import FORMAT_VERSION, Answer
from tablehit.batch.state.journal import Journal
from tablehit.batch.state.ledger import Ledger
from tablehit.batch.throttle import RATE_LIMIT_TRIES, Pace
from tablehit.common.event_loop import in_thread
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError
from tablehit.results import AskResult, Failure

Attempt = Callable[[Analyst, Asked, Exchange], Awaitable[AskResult | Json]]
"""Where a question is tried: here, or on a cluster."""

_CONCURRENCY = 8
_DEADLINE = 300.0
"""Nobody is waiting in a chat, and the first questions about a large file wait while it is read."""


async def attempt_here(analyst: Analyst, asked: Asked, exchange: Exchange) -> AskResult | Json:
    return await attempt(analyst, asked, asked.data_files(), exchange)


class Asking:
    """Lives on the Analyst's event loop."""

    def __init__(self, analyst: Analyst, ledger: Ledger, journal: Journal, options: RunOptions) -> None:
        self._ledger, self._journal, self._options = ledger, journal, options
        self._settings = settings = analyst.settings
        self._model = settings.model or (journal.model if options.offline else None)
        changes: Json = {"deadline": settings.deadline or _DEADLINE}
        if options.offline:
            changes |= {"model": self._model or UNNAMED_MODEL, "plan_cache": False}
        self._analyst_on = lru_cache(maxsize=64)(lambda day: analyst.with_options(as_of=day, **changes))
        self._identities, self._today = Identities(settings), settings.today
        alone = settings.local_model is not None and not (options.offline or options.scheduler)
        self._pace = Pace(options.concurrency or (1 if alone else _CONCURRENCY))
        self._done = self._total = 0
        self.kept = self.new_calls = 0

    async def run(self, total: int, venue: AbstractAsyncContextManager[Attempt]) -> None:
        if self._options.export_requests:
            self._journal.model = self._model
        self._total = total
        self._advance(0)
        cold = not (self._options.offline or self._options.scheduler)
        try:
            async with venue as attempt, asyncio.TaskGroup() as group:
                for item in self._ledger.items():
                    key = await in_thread(self._identities.question, item)
                    earlier = self._ledger.answer(item)
                    if earlier and not self._is_current(earlier, item, key):
                        earlier = None
                    if earlier and earlier.settled and not (earlier.error and self._options.retry_failed):
                        self._keep(key)
                        self._advance()
                        continue
                    ticket = await self._pace.enter()
                    if self._pace.stopped:
                        break
                    if cold and not item.asked.sql:  # the client library loads while the first files are read
                        cold = False
                        group.create_task(in_thread(import_module, "tablehit.planning.client.client"))
                    group.create_task(self._settle(item, key, earlier, ticket, attempt))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        if stop := self._pace.stopped:
            raise TablehitError(stop.code, f"{stop.message} The run stopped; run it again to go on.")

    def _is_current(self, earlier: Answer, item: Item, key: str) -> bool:
        """A model or a date counts as changed only when another is named."""
        day = item.asked.as_of or self._settings.as_of
        if earlier.inputs != self._identities.inputs(key) or day not in (None, earlier.as_of):
            return False
        from_cached_plan = not earlier.usage.model_calls and not earlier.error
        return bool(item.asked.sql) or (
            self._model in (None, earlier.model) and (self._settings.plan_cache or not from_cached_plan)
        )

    async def _settle(self, item: Item, key: str, earlier: Answer | None, ticket: int, attempt: Attempt) -> None:
        day = item.asked.as_of or self._settings.as_of or self._journal.day(key)
        day = day or (earlier.as_of if earlier else self._today)
        self._journal.pin(key, day)
        calls = 0 if self._options.offline else math.inf
        exchange = Exchange(self._journal.replies(key), calls, partial(self._heard, key))
        for tries in range(1, RATE_LIMIT_TRIES + 1):
            outcome = await self._try(item, day, exchange, attempt)
            failure = outcome.error if isinstance(outcome, AskResult) else None
            if not failure or failure.code != "model_rate_limited" or tries == RATE_LIMIT_TRIES or self._pace.stopped:
                break
            ticket = await self._pace.back_off(ticket, tries)
        if failure:
            self._pace.failed(failure, earlier.error if earlier else None)
        if isinstance(outcome, AskResult):
            self._record(item, key, day, outcome, (item.asked.sql or exchange.latest_sql()) if failure else None)
        elif earlier and not self._options.export_requests:  # an import that brings nothing for a failure leaves it
            self._keep(key)
        else:
            self._ledger.postpone(item, request_line(item.id, key, day, outcome))
        self._pace.leave()
        self._advance()

    async def _try(self, item: Item, day: date, exchange: Exchange, attempt: Attempt) -> AskResult | Json:
        if item.fault:
            return failed(item.asked.question, item.fault)
        try:
            return await attempt(self._analyst_on(day), item.asked, exchange)
        except (sqlite3.Error, TablehitError):  # the journal or the cluster is lost, and the run with it
            raise
        except Exception as error:
            message = f"A fault in tablehit: {type(error).__name__}: {error}"
            return failed(item.asked.question, Failure(code="internal", message=message))

    def _heard(self, key: str, turn: Turn) -> None:
        if turn.recorded_as != turn.request:
            self._journal.record(key, turn.request, turn.completion)
        if turn.recorded_as is None:
            self.new_calls += 1
            self._pace.replied()
            return
        self._journal.claim(key, turn.recorded_as)
        if turn.recorded_as != turn.request:  # it named no model, and now belongs to this one
            self._journal.forget(key, turn.recorded_as)

    def _record(self, item: Item, key: str, day: date, result: AskResult, failed_sql: str | None) -> None:
        added = {"id": item.id, "as_of": day, "inputs": self._identities.inputs(key), "failed_sql": failed_sql}
        answer = Answer.model_validate({"format_version": FORMAT_VERSION, **dict(result), **added})
        self._ledger.add(answer)
        if answer.error and (answer.settled or answer.error.code == "model_reply"):
            self._journal.forget(key)  # the replies are at fault, so another try must get new ones

    def _keep(self, key: str) -> None:
        self.kept += 1
        self._journal.claim(key)

    def _advance(self, by: int = 1) -> None:
        self._done += by
        if self._options.progress:
            self._options.progress(self._done, self._total)
