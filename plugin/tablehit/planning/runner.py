"""Carries out a plan: opens the tables that it asks for, takes its looks, or runs its queries."""

from dataclasses import replace

from tablehit.errors import TablehitError
from tablehit.planning.calls.model_calls import ModelCalls
from tablehit.planning.candidate import Candidate
from tablehit.planning.labels import label_texts
from tablehit.planning.looks import LOOK_ROWS, MOST_LOOKS, Look
from tablehit.planning.prompt.context import Context
from tablehit.planning.review.in_question import QuestionReviewer
from tablehit.planning.tables.given import GivenTables
from tablehit.results import SqlResult
from tablehit.storage.file_set import FileSet

_REPAIRABLE = ("sql_error", "sql_refused")
_MOST_PARTS = 5
_MOST_OPENED = 8
_MOST_FOUND = 3
"""The tables that a search opens. The others that it finds are listed."""
_WITHHELD = "The cell values are withheld, so nothing can be looked at."


class PlanRunner:
    """Runs the plans of one question. An error that the model may mend is put in the candidate; others are raised."""

    def __init__(self, tables: GivenTables, file_set: FileSet, calls: ModelCalls) -> None:
        self._tables, self._file_set, self._calls, self._settings = tables, file_set, calls, file_set.settings
        self._looked: set[str] = set()
        self._reviewer = QuestionReviewer(file_set, calls)

    async def run(self, candidate: Candidate, shown: Context, *, may_go_on: bool) -> Candidate:
        """Return the candidate with all that its plan gave, after a review of any doubtful layout that it rests on.

        `shown` is what the model saw of the tables. `may_go_on` is false if the model cannot be asked again.
        """
        outcome = await self._carry_out(candidate, shown, may_go_on)
        may_review = may_go_on and not outcome.plan.explores and not self._file_set.is_partial
        review = await self._reviewer.review_for(outcome) if may_review else "none"
        if review == "changed":
            return Candidate(was_misread=True)
        return await self._carry_out(candidate, shown, False) if review == "confirmed" else outcome

    async def _carry_out(self, candidate: Candidate, shown: Context, may_explore: bool) -> Candidate:
        """Explore or run the queries. A plan that does both is taken as an answer if there is nothing new to show."""
        plan = candidate.plan
        try:
            if plan.explores and may_explore:
                explored = await self._explore(candidate, shown)
                is_new = explored.opened or (self._settings.share_values and not self._looked.issuperset(plan.look))
                self._looked.update(plan.look)
                if is_new or not (plan.sql or plan.cannot_answer):
                    return explored
            if plan.sql or plan.cannot_answer:
                candidate = replace(candidate, plan=plan.without_exploring())
            return await self._run_queries(candidate, shown) if plan.sql and not plan.cannot_answer else candidate
        except TablehitError as error:
            if error.code not in _REPAIRABLE:
                raise
            return replace(candidate, error=error, opened=self._to_show(shown))

    async def _explore(self, candidate: Candidate, shown: Context) -> Candidate:
        plan, tables = candidate.plan, self._tables
        named = {name: tables.name_of(name) for name in plan.open[:_MOST_OPENED]}
        searched = await tables.search(plan.search) if plan.search else []
        found = [name for name in searched if not shown.has_in_full(name)][:_MOST_FOUND]
        await tables.open(name for name in [*named.values(), *found] if name and not shown.has_in_full(name))
        looks = [await self._look(sql) for sql in plan.look[:MOST_LOOKS]]
        not_found = [name for name, table in named.items() if not table]
        if plan.search and not found:
            not_found.append(plan.search)
        return replace(candidate, looks=looks, opened=self._to_show(shown), not_found=not_found)

    def _to_show(self, shown: Context) -> list[str]:
        """Return the tables that the model has asked for or queried, and has not seen in full."""
        return [name for name in self._tables.asked_for if not shown.has_in_full(name)]

    async def _look(self, sql: str) -> Look:
        if not self._settings.share_values:
            return Look(error=_WITHHELD)
        try:
            result = await self._query(sql, LOOK_ROWS)
        except TablehitError as error:
            if error.code not in (*_REPAIRABLE, "timeout", "limit_exceeded"):
                raise
            return Look(error=error.message)
        return Look.within(result, self._settings.tokens_allowed // (3 * MOST_LOOKS))

    async def _run_queries(self, candidate: Candidate, shown: Context) -> Candidate:
        queries = candidate.plan.queries
        if len(queries) > _MOST_PARTS:
            raise TablehitError("sql_refused", f"An answer may have {_MOST_PARTS} queries at most. Merge some.")
        candidate = replace(candidate, results=[await self._query(sql, self._settings.answer_rows) for sql in queries])
        read = dict.fromkeys(map(self._tables.name_of, candidate.tables_read))
        unseen = [name for name in read if name and not shown.has(name)]
        await self._tables.open(unseen)
        return replace(candidate, opened=unseen)

    async def _query(self, sql: str, limit: int) -> SqlResult:
        """Run a query. If it fails while naming tables that are not open, open them and run it again."""

        async def query() -> SqlResult:
            labels = await label_texts(sql, self._file_set, self._calls)
            self._calls.deadline.activity = "running the query"
            return await self._file_set.query(sql, limit=limit, needs_table=True, labels=labels)

        try:
            return await query()
        except TablehitError as error:
            if error.code not in _REPAIRABLE or not (unopened := self._tables.unopened_in(sql)):
                raise
            await self._tables.open(unopened)
            return await query()
