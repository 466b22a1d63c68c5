"""The ask loop: generate a plan, run it, judge the outcome, and go back to the model with what was learned.

Opening tables, looking and repairing are all rounds of this one loop. It serves sync, async and offline callers.
"""

from typing import Literal

from tablehit.common.protocol import Json
from tablehit.common.text import encodable
from tablehit.errors import TablehitError
from tablehit.planning.calls.completion import UnusableReplyError, content_of, likelihood_of
from tablehit.planning.calls.model_calls import ModelCalls
from tablehit.planning.candidate import Candidate
from tablehit.planning.citations import citations
from tablehit.planning.plan_cache import PlanCache
from tablehit.planning.prompt.builder import PromptBuilder
from tablehit.planning.prompt.reply import PLANNING
from tablehit.planning.question import Question
from tablehit.planning.runner import PlanRunner
from tablehit.planning.tables.given import GivenTables
from tablehit.results import AskResult, Failure, Part
from tablehit.storage.file_set import FileSet


class AskLoop:
    """Takes one question to its `AskResult`."""

    def __init__(self, question: Question, tables: GivenTables, file_set: FileSet, calls: ModelCalls) -> None:
        self._question, self._tables, self._file_set, self._calls = question, tables, file_set, calls
        self._settings = file_set.settings
        self._runner = PlanRunner(tables, file_set, calls)

    async def answer(self) -> AskResult:
        """Return the answer, or the reason why there is none."""
        try:
            async with self._calls.deadline.enforced():
                chosen = await self._open_and_choose()
        except TablehitError as error:
            return self._result("failed", error=Failure(code=error.code, message=error.message))
        if not chosen.results:
            return self._result("not_needed")
        plan, (first, *later) = chosen.plan, chosen.results
        passages = self._question.distinct_passages() if self._settings.share_values else []
        known = "\n".join([self._question.with_recent_turns(), self._question.glossary()])
        return self._result(
            "answered",
            result=first,
            parts=[
                Part(label=part.label, result=result) for part, result in zip(plan.more_queries, later, strict=True)
            ],
            assumptions=plan.assumptions,
            citations=citations(passages, plan.quotes, "\n".join(plan.queries), known),
        )

    async def _open_and_choose(self) -> Candidate:
        """Read the files, and return the cached plan if it still holds, or else the model's."""
        self._question.check()
        if not await self._tables.are_wanted():
            return Candidate()
        self._calls.prepare()
        async with self._tables.opened():
            builder = await self._builder()
            request = builder.request()
            cache = PlanCache(self._file_set, request, self._calls.server, self._tables.version)
            if plan := cache.get():
                cached = await self._runner.run(Candidate(plan=plan), builder.shown, may_explore=False)
                if not cached.error and not cached.proven_faults:
                    return cached
            chosen = await self._choose(builder, request)
            cache.put(chosen.plan)
            return chosen

    async def _choose(self, builder: PromptBuilder, request: Json) -> Candidate:
        """Return the first candidate that is judged to be the answer."""
        earlier: list[Candidate] = []
        while True:
            may_explore = len(earlier) + 1 < self._settings.calls_allowed
            candidate = await self._generate(builder, request)
            candidate = await self._runner.run(candidate, builder.shown, may_explore=may_explore)
            if chosen := builder.choose(candidate, earlier):
                return chosen
            earlier.append(candidate)
            if candidate.opened or candidate.plan.search:
                builder = await self._builder()
            request = builder.request(earlier)

    async def _generate(self, builder: PromptBuilder, request: Json) -> Candidate:
        """Ask the model for a plan."""
        content = ""
        try:
            completion = await self._calls.complete(PLANNING, request)
            content = content_of(completion)
            return Candidate(content, builder.parse(content), likelihood_of(completion))
        except UnusableReplyError as error:
            return Candidate(content, error=error)

    async def _builder(self) -> PromptBuilder:
        """Return a builder for the tables that are open now."""
        self._calls.deadline.activity = "reading the files"
        context = await self._tables.context()
        if self._settings.local_model is None:
            return PromptBuilder(self._settings, self._question, context)
        from tablehit.planning.local.sql.builder import LocalPromptBuilder

        return LocalPromptBuilder(self._settings, self._question, context)

    def _result(self, status: Literal["answered", "not_needed", "failed"], **fields: object) -> AskResult:
        question = encodable(str(self._question.text))
        return AskResult.model_validate(
            {"status": status, "question": question, "model": self._settings.model, "usage": self._calls.usage}
            | {"coverage": self._tables.coverage, "unread": self._tables.unread, **fields}
        )
