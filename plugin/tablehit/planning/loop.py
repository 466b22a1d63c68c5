"""The ask loop: generate a plan, run it, judge the outcome, and ask again on evidence of a fault.

It is written once, and serves sync, async and offline callers.
"""

from dataclasses import replace
from typing import Literal

from tablehit.common.protocol import Json
from tablehit.common.protocol.describe import DESCRIBE, DescribeRequest
from tablehit.common.text import encodable
from tablehit.errors import TablehitError
from tablehit.files import as_files
from tablehit.planning.calls.completion import UnusableReplyError
from tablehit.planning.calls.model_calls import ModelCalls
from tablehit.planning.candidate import Candidate
from tablehit.planning.plan_cache import PlanCache
from tablehit.planning.prompt.builder import Fault, PromptBuilder
from tablehit.planning.prompt.context import Context
from tablehit.planning.prompt.reply import PLANNING
from tablehit.planning.question import Question
from tablehit.results import AskResult, Failure
from tablehit.storage.file_set import FileSet

_REPAIRABLE = ("sql_error", "sql_refused")
_RECENT_TURNS = 4
_TOKENS_A_CELL = 2


class AskLoop:
    """Takes one question to its `AskResult`."""

    def __init__(self, question: Question, file_set: FileSet, calls: ModelCalls) -> None:
        self._question, self._file_set, self._calls = question, file_set, calls
        self._settings = file_set.settings
        self._tried: list[str] = []
        """The SQL of each plan so far."""

    async def answer(self) -> AskResult:
        """Return the answer, or the reason why there is none."""
        try:
            async with self._calls.deadline.enforced():
                chosen = await self._open_and_choose()
        except TablehitError as error:
            return self._result("failed", error=Failure(code=error.code, message=error.message))
        if chosen.result is None:
            return self._result("not_needed")
        return self._result("answered", result=chosen.result, assumptions=chosen.plan.assumptions)

    async def _open_and_choose(self) -> Candidate:
        """Read the files, and return the cached plan if it still runs, or else the model's."""
        question, file_set = self._question, self._file_set
        question.check()
        self._calls.prepare()
        async with file_set.opened(as_files(question.files), skip_unreadable=question.retrieved):
            unread = {file.name: error.code for file, error in file_set.unread.items()}
            question = replace(question, missing={**question.missing, **unread}, history=list(question.history or ()))
            builder = self._builder_type()(self._settings, question, await self._describe(question))
            request = builder.first_request()
            cache = PlanCache(file_set, request, self._calls.server)
            if (plan := cache.get()) and not (cached := await self._run(Candidate(plan=plan))).error:
                return cached
            chosen = await self._choose(builder, request)
            cache.put(chosen.plan)
            return chosen

    def _builder_type(self) -> type[PromptBuilder]:
        if self._settings.local_model is None:
            return PromptBuilder
        from tablehit.planning.local.sql.builder import LocalPromptBuilder

        return LocalPromptBuilder

    async def _describe(self, question: Question) -> Context:
        """Have a worker describe the tables, with the values that the question and its last turns mention."""
        earlier = [text[:200] for role, text in question.turns()[-_RECENT_TURNS:] if role == "user"]
        request = DescribeRequest(
            question=encodable("\n".join([question.text[:2000], *reversed(earlier)])),
            share_values=self._settings.share_values,
            most_cells=self._settings.tokens_allowed // _TOKENS_A_CELL,
        )
        return Context.from_reply(await self._file_set.run(DESCRIBE, request, self._settings.read_timeout))

    async def _choose(self, builder: PromptBuilder, request: Json) -> Candidate:
        """Return the first candidate that is judged sound, asking for at most `repairs` repairs."""
        repairs = self._settings.repairs
        while True:
            candidate = await self._run(await self._generate(builder, request))
            if not (fault := self._judge(candidate, may_repair=repairs > 0)):
                return candidate
            repairs -= 1
            request = builder.repair_request(request, candidate.content, fault)

    async def _generate(self, builder: PromptBuilder, request: Json) -> Candidate:
        """Ask the model for a plan."""
        content = ""
        try:
            content = await self._calls.complete(PLANNING, request)
            return Candidate(content, builder.parse(content))
        except UnusableReplyError as error:
            return Candidate(content, error=error)

    async def _run(self, candidate: Candidate) -> Candidate:
        """Run the candidate's query, if it has one. An error that no repair can mend is raised."""
        plan = candidate.plan
        if plan.cannot_answer:
            raise TablehitError("unanswerable", plan.cannot_answer)
        if not plan.sql:
            return candidate
        self._calls.deadline.activity = "running the query"
        try:
            result, misses = await self._file_set.query(plan.sql, limit=self._settings.answer_rows, needs_table=True)
        except TablehitError as error:
            if error.code not in _REPAIRABLE:
                raise
            return replace(candidate, error=error)
        return replace(candidate, result=result, misses=misses)

    def _judge(self, candidate: Candidate, *, may_repair: bool) -> Fault | None:
        """Return what to show the model, or None if the candidate is the answer. Raises if there will be none."""
        sql = candidate.plan.sql
        repeated = sql in self._tried  # the model was shown the near values, and stands by its query
        if sql:
            self._tried.append(sql)
        if candidate.error:
            if not may_repair:
                raise candidate.error
            return Fault(candidate.error)
        if not sql and self._tried:
            raise TablehitError("unanswerable", "The model gave up after its first query did not work.")
        return Fault(misses=candidate.misses) if candidate.misses and may_repair and not repeated else None

    def _result(self, status: Literal["answered", "not_needed", "failed"], **fields: object) -> AskResult:
        unread = {file.name: Failure(code=e.code, message=e.message) for file, e in self._file_set.unread.items()}
        question = encodable(str(self._question.text))
        return AskResult.model_validate(
            {"status": status, "question": question, "model": self._settings.model, "usage": self._calls.usage}
            | {"unread": unread, **fields}
        )
