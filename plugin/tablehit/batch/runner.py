"""Goes through a run's questions: keeps the answers that still hold, and asks the rest."""

import asyncio
import math
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from datetime import date
from functools import lru_cache, partial
from importlib import import_module

from tablehit.analyst import Analyst
from tablehit.batch.inputs.fingerprints import Fingerprints
from tablehit.batch.inputs.items import Item, QuestionFields
from tablehit.batch.offline import request_line
from tablehit.batch.options import RunOptions
from tablehit.batch.relay import UNNAMED_MODEL, Pending, RecordingRelay, UsedReply, failed
from tablehit.batch.state.answers import FORMAT_VERSION, Answer
from tablehit.batch.state.journal import Journal
from tablehit.batch.state.run_state import RunState
from tablehit.batch.throttle import RATE_LIMIT_TRIES, Throttle
from tablehit.collection.collection import FilesOrCollection
from tablehit.common.event_loop import in_thread
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError
from tablehit.results import AskResult, Failure

Executor = Callable[[Analyst, QuestionFields, FilesOrCollection, RecordingRelay], Awaitable[AskResult | Pending]]
"""Tries a question, here or on a cluster, and returns its result or the requests that it waits for."""

_CONCURRENCY = 8
_DEADLINE = 300.0
"""Nobody is waiting in a chat, and the first questions about a large file wait while it is read."""


class Runner:
    """Asks the questions of one run, several at a time. It lives on the Analyst's event loop."""

    def __init__(self, analyst: Analyst, state: RunState, journal: Journal, options: RunOptions) -> None:
        self._state, self._journal, self._options = state, journal, options
        self._settings = settings = analyst.settings
        self._model = settings.model or (journal.model if options.offline else None)
        changes: Json = {"deadline": settings.deadline or _DEADLINE}
        if options.offline:
            changes |= {"model": self._model or UNNAMED_MODEL, "plan_cache": False}
        self._analyst_on = lru_cache(maxsize=64)(lambda day: analyst.with_options(as_of=day, **changes))
        self._fingerprints, self._today = Fingerprints(settings, analyst.user), settings.today
        alone = settings.local_model is not None and not (options.offline or options.scheduler)
        self._throttle = Throttle(options.concurrency or (1 if alone else _CONCURRENCY))
        self._versions: dict[str, str | None] = {}
        """A digest of what each collection holds."""
        self._done = self._total = 0
        self.kept = self.new_calls = 0

    async def run(self, total: int, executor: AbstractAsyncContextManager[Executor]) -> None:
        """Deal with all `total` questions, or raise once the throttle finds that going on is pointless."""
        if self._options.export_requests:
            self._journal.model = self._model
        self._total = total
        self._advance(0)
        must_import = not (self._options.offline or self._options.scheduler)
        try:
            async with executor as execute, asyncio.TaskGroup() as group:
                for item in self._state.items():
                    key = await in_thread(self._fingerprints.question, item)
                    await self._index(item.asked.collection)
                    earlier = self._state.answer(item)
                    if earlier and not self._is_current(earlier, item, key):
                        earlier = None
                    if earlier and earlier.settled and not (earlier.error and self._options.retry_failed):
                        self._keep(key)
                        self._advance()
                        continue
                    ticket = await self._throttle.enter()
                    if self._throttle.stopped:
                        break
                    if must_import and not item.asked.sql:  # the client library loads while the first files are read
                        must_import = False
                        group.create_task(in_thread(import_module, "tablehit.planning.client.client"))
                    group.create_task(self._answer(item, key, earlier, ticket, execute))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        if stop := self._throttle.stopped:
            raise TablehitError(stop.code, f"{stop.message} The run stopped; run it again to go on.")

    async def _index(self, collection: str | None) -> None:
        """Bring a collection's index up to date before its first question, so that no deadline has to cover that."""
        if collection and collection not in self._versions:
            self._versions[collection] = None
            with suppress(TablehitError):  # each of its questions then fails with this error
                report = await self._analyst_on(self._today).index_async(self._options.collections[collection])
                self._versions[collection] = report.version

    def _inputs(self, item: Item, key: str) -> str:
        return self._fingerprints.inputs(key, self._versions.get(item.asked.collection or ""))

    def _is_current(self, earlier: Answer, item: Item, key: str) -> bool:
        """Return whether an earlier answer still holds. A model or date counts as changed only if another is named."""
        day = item.asked.as_of or self._settings.as_of
        if earlier.inputs != self._inputs(item, key) or day not in (None, earlier.as_of):
            return False
        from_cached_plan = not earlier.usage.model_calls and not earlier.error
        return bool(item.asked.sql) or (
            self._model in (None, earlier.model) and (self._settings.plan_cache or not from_cached_plan)
        )

    async def _answer(self, item: Item, key: str, earlier: Answer | None, ticket: int, execute: Executor) -> None:
        """Try a question, again after rate limits, and record its answer or the requests that it waits for."""
        day = item.asked.as_of or self._settings.as_of or self._journal.day(key)
        day = day or (earlier.as_of if earlier else self._today)
        self._journal.set_day(key, day)
        calls = 0 if self._options.offline else math.inf
        relay = RecordingRelay(self._journal.replies(key), calls, partial(self._record_reply, key))
        for tries in range(1, RATE_LIMIT_TRIES + 1):
            outcome = await self._try(item, day, relay, execute)
            failure = outcome.error if isinstance(outcome, AskResult) else None
            if (
                not failure
                or failure.code != "model_rate_limited"
                or tries == RATE_LIMIT_TRIES
                or self._throttle.stopped
            ):
                break
            ticket = await self._throttle.back_off(ticket, tries)
        if failure:
            self._throttle.note_failure(failure, earlier.error if earlier else None)
        if isinstance(outcome, AskResult):
            self._record(item, key, day, outcome, (item.asked.sql or relay.latest_sql()) if failure else None)
        elif earlier and not self._options.export_requests:  # an import that brings nothing for a failure leaves it
            self._keep(key)
        else:
            self._state.add_pending(item, (request_line(item.id, key, day, *request) for request in outcome.items()))
        self._throttle.leave()
        self._advance()

    async def _try(self, item: Item, day: date, relay: RecordingRelay, execute: Executor) -> AskResult | Pending:
        """Try a question once. An unexpected error fails that question alone."""
        if item.fault:
            return failed(item.asked.question, item.fault)
        try:
            return await execute(
                self._analyst_on(day), item.asked, item.asked.files_in(self._options.collections), relay
            )
        except (sqlite3.Error, TablehitError):  # the journal or the cluster is lost, and the run with it
            raise
        except Exception as error:
            message = f"A fault in tablehit: {type(error).__name__}: {error}"
            return failed(item.asked.question, Failure(code="internal", message=message))

    def _record_reply(self, key: str, reply: UsedReply) -> None:
        """Write a new reply to the journal, or mark a recorded one as used."""
        if reply.recorded_as != reply.request:
            self._journal.record(key, reply.request, reply.completion)
        if reply.recorded_as is None:
            self.new_calls += 1
            self._throttle.note_reply()
            return
        self._journal.mark_used(key, reply.recorded_as)
        if reply.recorded_as != reply.request:  # it named no model, and now belongs to this one
            self._journal.forget(key, reply.recorded_as)

    def _record(self, item: Item, key: str, day: date, result: AskResult, failed_sql: str | None) -> None:
        """Write a question's result to the answers file."""
        added = {"id": item.id, "as_of": day, "inputs": self._inputs(item, key), "failed_sql": failed_sql}
        answer = Answer.model_validate(
            {"format_version": FORMAT_VERSION, **dict(result), "answer_id": result.id or None, **added}
        )
        self._state.add(answer)
        if answer.error and (answer.settled or answer.error.code == "model_reply"):
            self._journal.forget(key)  # the replies are at fault, so another try must get new ones

    def _keep(self, key: str) -> None:
        self.kept += 1
        self._journal.mark_used(key)

    def _advance(self, by: int = 1) -> None:
        self._done += by
        if self._options.progress:
            self._options.progress(self._done, self._total)
