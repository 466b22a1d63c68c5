"""The ask loop: generate a plan, run it, judge the outcome, and go back to the model with what was learned.

Opening tables, looking and repairing are all rounds of this one loop. It serves sync, async and offline callers.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from tablehit.collection.collection import Collection
from tablehit.common.event_loop import in_thread
from tablehit.common.protocol import Json
from tablehit.common.stages import stage
from tablehit.common.text import encodable
from tablehit.errors import TablehitError
from tablehit.planning.calls.completion import UnusableReplyError, content_of, likelihood_of
from tablehit.planning.calls.model_calls import ModelCalls
from tablehit.planning.candidate import Candidate
from tablehit.planning.citations import citations
from tablehit.planning.plan_cache import PlanCache
from tablehit.planning.prompt.builder import PromptBuilder, passages_to_send
from tablehit.planning.prompt.reply import PLANNING
from tablehit.planning.question import Question
from tablehit.planning.runner import PlanRunner
from tablehit.planning.tables.given import GivenTables
from tablehit.results import AskResult, Failure, Part
from tablehit.storage.file_set import FileSet

if TYPE_CHECKING:
    from tablehit.collection.indexes import Indexes
    from tablehit.planning.known import KnownFacts


class AskLoop:
    """Takes one question to its `AskResult`."""

    def __init__(
        self, question: Question, file_set: FileSet, calls: ModelCalls, indexes: Callable[[], "Indexes"]
    ) -> None:
        self._question, self._file_set, self._calls, self._indexes = question, file_set, calls, indexes
        self._settings = file_set.settings
        self._tables: GivenTables | None = None
        self._known: KnownFacts | None = None

    async def answer(self) -> AskResult:
        """Return the answer, or the reason why there is none."""
        try:
            async with self._calls.deadline.enforced():
                chosen = await self._open_and_choose()
        except TablehitError as error:
            return self._result("failed", error=Failure(code=error.code, message=error.message))
        if not (chosen.results and self._tables):
            return self._result("not_needed")
        plan, known = chosen.plan, self._known
        first, *later = map(known.with_notes, chosen.results) if known else chosen.results
        passages = [] if chosen.is_confirmed else passages_to_send(self._question, self._settings)
        asked = "\n".join([self._question.with_recent_turns(), self._question.glossary()])
        return self._result(
            "answered",
            result=first,
            parts=[
                Part(label=part.label, result=result) for part, result in zip(plan.more_queries, later, strict=True)
            ],
            unread=self._tables.unread(chosen.tables_read),
            assumptions=plan.assumptions,
            citations=citations(passages, plan.quotes, "\n".join(plan.queries), asked),
            definitions=known.definitions_in(plan) if known else [],
            confirmed=chosen.is_confirmed,
        )

    async def _open_and_choose(self) -> Candidate:
        """Find and read the question's tables, and return the candidate that answers it."""
        self._question.check()
        self._known = known = await self._load_knowledge()
        if not self._question.retrieved and not (known and known.confirmed):
            self._calls.prepare()  # the model is sure to be needed, so fail before any indexing
        self._tables = tables = await self._find_tables()
        if tables is None:
            return Candidate()
        if known and (confirmed := await known.confirmed_answer(tables, self._calls)):
            return confirmed
        self._calls.prepare()
        async with tables.opened():
            return await self._choose(tables, PlanRunner(tables, self._file_set, self._calls))

    async def _choose(self, tables: GivenTables, runner: PlanRunner, spent: int = 0) -> Candidate:
        """Return the cached plan if it still holds, or else the first of the model's that is judged sound.

        If a review changes a table, it starts again, with the request that a later asker or offline round would send.
        `spent` calls then count against the limit.
        """
        builder = await self._builder(tables)
        request = builder.request()
        version = tables.version + (self._known.version if self._known else "")
        cache = PlanCache(self._file_set, request, self._calls.server, version)
        earlier = [Candidate(was_misread=True)] * spent
        if plan := cache.get():
            cached = await runner.run(Candidate(plan=plan), builder.shown, may_go_on=True)
            if cached.was_misread:
                return await self._choose(tables, runner, spent)
            if not cached.error and not cached.proven_faults:
                if cached.opened and self._known:  # its definitions may be those of the tables that it opened
                    await self._builder(tables)
                return cached
        while True:
            candidate = await self._generate(builder, request)
            candidate = await runner.run(
                candidate, builder.shown, may_go_on=len(earlier) + 1 < self._settings.calls_allowed
            )
            if candidate.was_misread:
                return await self._choose(tables, runner, len(earlier) + 1)
            if chosen := builder.choose(candidate, earlier):
                cache.put(chosen.plan)
                return chosen
            earlier.append(candidate)
            if candidate.opened or candidate.plan.search:
                builder = await self._builder(tables)
            request = builder.request(earlier)

    async def _load_knowledge(self) -> "KnownFacts | None":
        if not self._settings.knowledge_file:
            return None
        from tablehit.knowledge.file import KnowledgeFile
        from tablehit.planning.known import KnownFacts

        knowledge = await in_thread(KnowledgeFile.at(self._settings.knowledge_file).load)
        return KnownFacts(knowledge, self._question, self._file_set)

    async def _find_tables(self) -> GivenTables | None:
        """Return the tables that the question may use, or None if it is not worth a call to the model."""
        question, known = self._question, self._known
        files = known.knowledge.apply(question.files) if known else question.files
        if not isinstance(files, Collection):
            return GivenTables(question, self._file_set, files, "search" if question.retrieved else "given")
        from tablehit.planning.tables.collection import tables_in

        with stage("search"):
            return await tables_in(
                files, question, self._file_set, self._indexes(), known.tables_suggested if known else None
            )

    async def _generate(self, builder: PromptBuilder, request: Json) -> Candidate:
        """Ask the model for a plan."""
        content = ""
        try:
            completion = await self._calls.complete(PLANNING, request)
            content = content_of(completion)
            return Candidate(content, builder.parse(content), likelihood_of(completion))
        except UnusableReplyError as error:
            return Candidate(content, error=error)

    async def _builder(self, tables: GivenTables) -> PromptBuilder:
        """Return a builder for the tables that are open now."""
        self._calls.deadline.activity = "reading the files"
        context = await tables.context()
        question = await self._known.told(tables, context) if self._known else self._question
        if self._settings.local_model is None:
            return PromptBuilder(self._settings, question, context)
        if not context.tables:  # the embedded model cannot choose from a listing
            raise TablehitError("unanswerable", "No table of the collection matches the question's words.")
        from tablehit.planning.local.builder import LocalPromptBuilder

        return LocalPromptBuilder(self._settings, question, context)

    def _result(self, status: Literal["answered", "not_needed", "failed"], **fields: object) -> AskResult:
        about = {"question": encodable(str(self._question.text)), "model": self._settings.model}
        if self._tables:
            fields = {"coverage": self._tables.coverage, "unread": self._tables.unread()} | fields
        if self._known:
            fields["stale_knowledge"] = self._known.problems
        return AskResult.model_validate({"status": status, "usage": self._calls.usage} | about | fields)
