"""Carries out a plan: opens the tables that it asks for, takes its looks, or runs its queries."""

from dataclasses import replace

from tablehit.common.notes import Note
from tablehit.errors import TablehitError
from tablehit.planning.calls.model_calls import ModelCalls
from tablehit.planning.candidate import Candidate
from tablehit.planning.looks import LOOK_ROWS, MOST_LOOKS, Look
from tablehit.planning.prompt.context import Context
from tablehit.planning.tables.given import GivenTables
from tablehit.results import SqlResult
from tablehit.storage.file_set import FileSet

_REPAIRABLE = ("sql_error", "sql_refused")
_MOST_PARTS = 5
_MOST_FOUND = 3
"""The tables that a search opens. The others that it finds are listed."""
_WITHHELD = "The cell values are withheld, so nothing can be looked at."


class PlanRunner:
    """Runs the plans of one question. An error that the model may mend is put in the candidate; others are raised."""

    def __init__(self, tables: GivenTables, file_set: FileSet, calls: ModelCalls) -> None:
        self._tables, self._file_set, self._calls, self._settings = tables, file_set, calls, file_set.settings
        self._looked: set[str] = set()

    async def run(self, candidate: Candidate, shown: Context, *, may_explore: bool) -> Candidate:
        """Return the candidate with all that its plan gave. `shown` is what the model saw of the tables.

        A plan that both answers and asks to see more is taken as an answer if there is nothing new to show.
        """
        plan, before = candidate.plan, len(self._tables.asked_for)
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
            return replace(candidate, error=error, opened=self._tables.asked_for[before:])

    async def _explore(self, candidate: Candidate, shown: Context) -> Candidate:
        plan, tables = candidate.plan, self._tables
        before = len(tables.asked_for)
        named = {name: tables.name_of(name) for name in plan.open}
        searched = await tables.search(plan.search) if plan.search else []
        found = [name for name in searched if not shown.has_in_full(name)][:_MOST_FOUND]
        await tables.open(name for name in [*named.values(), *found] if name and not shown.has_in_full(name))
        looks = [await self._look(sql) for sql in plan.look[:MOST_LOOKS]]
        opened = tables.asked_for[before:]
        not_found = [name for name, table in named.items() if not table]
        if plan.search and not found:
            not_found.append(plan.search)
        return replace(candidate, looks=looks, opened=opened, not_found=not_found)

    async def _look(self, sql: str) -> Look:
        if not self._settings.share_values:
            return Look(error=_WITHHELD)
        try:
            result, _ = await self._query(sql, LOOK_ROWS)
        except TablehitError as error:
            if error.code not in (*_REPAIRABLE, "timeout", "limit_exceeded"):
                raise
            return Look(error=error.message)
        return Look.within(result, self._settings.tokens_allowed // (3 * MOST_LOOKS))

    async def _run_queries(self, candidate: Candidate, shown: Context) -> Candidate:
        queries = candidate.plan.queries
        if len(queries) > _MOST_PARTS:
            raise TablehitError("sql_refused", f"An answer may have {_MOST_PARTS} queries at most. Merge some.")
        outcomes = [await self._query(sql, self._settings.answer_rows) for sql in queries]
        findings = [note for _, notes in outcomes for note in notes]
        candidate = replace(candidate, results=[result for result, _ in outcomes], findings=findings)
        read = dict.fromkeys(map(self._tables.name_of, candidate.tables_read))
        unseen = [name for name in read if name and not shown.has(name)]
        await self._tables.open(unseen)
        return replace(candidate, opened=unseen)

    async def _query(self, sql: str, limit: int) -> tuple[SqlResult, list[Note]]:
        """Run a query. If it fails while naming tables that are not open, open them and run it again."""
        self._calls.deadline.activity = "running the query"
        try:
            result, misses = await self._file_set.query(sql, limit=limit, needs_table=True)
        except TablehitError as error:
            if error.code not in _REPAIRABLE or not (unopened := self._tables.unopened_in(sql)):
                raise
            await self._tables.open(unopened)
            result, misses = await self._file_set.query(sql, limit=limit, needs_table=True)
        return result, [note for note in result.note_details if note.severity in ("suspicion", "proven")] + [
            Note(
                f"No value of {miss['column']} matches {miss['value']!r}, but it holds a near one.",
                (miss["column"],),
                tuple(miss["near"]),
                code="no_such_value",
                severity="suspicion",
                table=miss["table"],
            )
            for miss in misses
        ]
