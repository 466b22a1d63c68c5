"""Ask, run, and repair on evidence: one loop for sync, async and offline callers."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from tablehit.common.protocol import Json
from tablehit.common.text import encodable
from tablehit.errors import TablehitError
from tablehit.files import as_files
from tablehit.planning.client.endpoint import endpoint_of, require_model
from tablehit.planning.client.registry import Models
from tablehit.planning.prompt.builder import Fault, PromptBuilder
from tablehit.planning.prompt.context import Context
from tablehit.planning.prompt.reply import Plan, UnusableReplyError, content_of
from tablehit.planning.question import Question
from tablehit.progress import Progress
from tablehit.results import AskResult, Failure, SqlResult, Usage
from tablehit.storage.cache import digest
from tablehit.storage.file_set import FileSet

if TYPE_CHECKING:
    from tablehit.planning.client.client import OpenAIClient

Send = Callable[[Json], Awaitable[Json]]
Relay = Callable[[Json, Send], Awaitable[Json]]
"""Stands between the loop and the model: given a request's body and the way to send it, returns the completion.

It may record the exchange, answer from a record, or raise. Only a `TablehitError` becomes a failed result.
"""

_REPAIRABLE = ("sql_error", "sql_refused")
_RECENT_TURNS = 4
_TOKENS_A_CELL = 2


class AskLoop:
    """One question on its way to an `AskResult`."""

    def __init__(
        self, question: Question, file_set: FileSet, models: Models, own: "OpenAIClient | None", relay: Relay | None
    ) -> None:
        self._question, self._file_set, self._settings = question, file_set, file_set.settings
        self._models, self._own, self._relay = models, own, relay
        self._usage = Usage()
        self._started = question.started or time.monotonic()
        self._doing = "reading the files"
        self._deadline = asyncio.timeout(self._settings.seconds_allowed - (time.monotonic() - self._started))

    async def answer(self) -> AskResult:
        try:
            async with self._deadline:
                plan, result = await self._open_and_plan()
        except TimeoutError:
            message = f"No answer within {self._settings.seconds_allowed:g} s (deadline): it was still {self._doing}."
            return self._outcome("failed", error=Failure(code="timeout", message=message))
        except TablehitError as error:
            return self._outcome("failed", error=Failure(code=error.code, message=error.message))
        if result is None:
            return self._outcome("not_needed")
        return self._outcome("answered", result=result, assumptions=plan.assumptions)

    async def _open_and_plan(self) -> tuple[Plan, SqlResult | None]:
        question, file_set = self._question, self._file_set
        question.check()
        require_model(self._settings)
        if self._relay is None:
            self._models.warm_up()
        async with file_set.opened(as_files(question.files), skip_unreadable=question.retrieved):
            unread = {file.name: error.code for file, error in file_set.unread.items()}
            question = replace(question, missing={**question.missing, **unread}, history=list(question.history or ()))
            builder = self._builder_type()(self._settings, question, await self._context(question))
            request = builder.first_request()
            if not self._settings.plan_cache:
                return await self._plan(builder, request)
            return await self._remembered(builder, request)

    def _builder_type(self) -> type[PromptBuilder]:
        if self._settings.local_model is None:
            return PromptBuilder
        from tablehit.planning.local.sql.builder import LocalPromptBuilder

        return LocalPromptBuilder

    async def _context(self, question: Question) -> Context:
        earlier = [text[:200] for role, text in question.turns()[-_RECENT_TURNS:] if role == "user"]
        wanted = {
            "question": encodable("\n".join([question.text[:2000], *reversed(earlier)])),
            "share_values": self._settings.share_values,
            "most_cells": self._settings.tokens_allowed // _TOKENS_A_CELL,
        }
        return Context.of(await self._file_set.job("describe", {"wanted": wanted}, self._settings.read_timeout))

    async def _remembered(self, builder: PromptBuilder, request: Json) -> tuple[Plan, SqlResult | None]:
        """A plan that worked is kept, never its result: the SQL is checked and run each time."""
        cache, entries = self._file_set.loader.cache, list(self._file_set.entries.values())
        key = digest(request, self._own.base_url if self._own else endpoint_of(self._settings).base_url, entries)
        if kept := cache.get("plans", key):
            plan = Plan(**kept["plan"])
            try:
                return plan, (await self._run(plan))[0]
            except TablehitError as error:
                if error.code not in _REPAIRABLE:
                    raise
        plan, result = await self._plan(builder, request)
        cache.put("plans", key, {"hashes": [entry.partition("-")[0] for entry in entries], "plan": plan.model_dump()})
        return plan, result

    async def _plan(self, builder: PromptBuilder, request: Json) -> tuple[Plan, SqlResult | None]:
        repairs = self._settings.repairs
        tried: list[str] = []
        while True:
            content = ""
            try:
                content = content_of(await self._complete(request))
                plan = builder.parse(content)
                if tried and not plan.sql and not plan.cannot_answer:
                    raise TablehitError("unanswerable", "The model gave up after its first query did not work.")
                tried.append(plan.sql)
                result, misses = await self._run(plan)
                if not misses or not repairs or tried.count(plan.sql) > 1:  # it was shown the near values, and insists
                    return plan, result
                fault = Fault(misses=misses)
            except TablehitError as error:
                if not repairs or not (error.code in _REPAIRABLE or isinstance(error, UnusableReplyError)):
                    raise
                fault = Fault(error)
            repairs -= 1
            request = builder.repair_request(request, content, fault)

    async def _run(self, plan: Plan) -> tuple[SqlResult | None, list[Json]]:
        if plan.cannot_answer:
            raise TablehitError("unanswerable", plan.cannot_answer)
        if not plan.sql:
            return None, []
        self._doing = "running the query"
        return await self._file_set.query(plan.sql, limit=self._settings.answer_rows, needs_table=True)

    async def _complete(self, request: Json) -> Json:
        self._doing = "waiting for the model"
        completion = await (self._relay(request, self._send) if self._relay else self._send(request))
        self._usage.model_calls += 1
        if isinstance(usage := completion.get("usage"), dict):
            self._usage.prompt_tokens += _count(usage.get("prompt_tokens"))
            self._usage.completion_tokens += _count(usage.get("completion_tokens"))
        return completion

    async def _send(self, request: Json) -> Json:
        loop, progress = asyncio.get_running_loop(), self._file_set.progress
        left = (self._deadline.when() or 0) - loop.time()
        if self._settings.local_model is not None:
            self._deadline.reschedule(None)  # its first start downloads gigabytes, which is not the question's time
        try:
            client = await self._models.client(self._settings, self._own, progress)
        finally:
            if self._deadline.when() is None:
                self._deadline.reschedule(loop.time() + left)
        progress(Progress("planning", f"Asking {self._settings.model}"))
        return await client.complete(request, self._settings.model_retries, time.monotonic() + left)

    def _outcome(self, status: Literal["answered", "not_needed", "failed"], **fields: object) -> AskResult:
        self._usage.seconds = round(time.monotonic() - self._started, 4)
        unread = {file.name: Failure(code=e.code, message=e.message) for file, e in self._file_set.unread.items()}
        question = encodable(str(self._question.text))
        return AskResult.model_validate(
            {"status": status, "question": question, "model": self._settings.model, "usage": self._usage}
            | {"unread": unread, **fields}
        )


def _count(value: object) -> int:
    return value if isinstance(value, int) else 0
