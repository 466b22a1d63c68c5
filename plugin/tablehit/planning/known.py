"""Brings a team's knowledge file to one question: its confirmed query, or what the model should know."""

from dataclasses import replace
from functools import lru_cache

from tablehit.collection.view import CollectionView
from tablehit.common.protocol.inspect import INSPECT
from tablehit.common.protocol.job import Empty
from tablehit.errors import TablehitError
from tablehit.knowledge.briefing import Fact, brief
from tablehit.knowledge.confirming import misfit
from tablehit.knowledge.fit import misfit_text
from tablehit.knowledge.knowledge import ConfirmedQuestion, Knowledge
from tablehit.knowledge.wording import names
from tablehit.planning.calls.model_calls import ModelCalls
from tablehit.planning.candidate import Candidate
from tablehit.planning.labels import label_texts
from tablehit.planning.prompt.budget import tokens
from tablehit.planning.prompt.context import Context
from tablehit.planning.prompt.reply import Plan
from tablehit.planning.question import Question
from tablehit.planning.tables.given import GivenTables
from tablehit.render.templates import render
from tablehit.results import Definition, SqlResult
from tablehit.storage.cache import digest
from tablehit.storage.file_set import FileSet

_BUDGET_SHARE = 6
"""What is known takes up to a sixth of the budget."""


class KnownFacts:
    """What one question takes from the knowledge file, and what it found there that no longer fits."""

    def __init__(self, knowledge: Knowledge, question: Question, file_set: FileSet) -> None:
        self.knowledge, self._question, self._file_set = knowledge, question, file_set
        self.confirmed = knowledge.confirmed_for(question.text)
        self.problems: list[str] = []
        """A sentence for each entry that bears on the question and was not applied."""
        self._defined: list[Fact] = []

    @property
    def version(self) -> str:
        """Changes with any entry, so that no cached plan outlives a correction."""
        return _version_of(self.knowledge)

    def tables_suggested(self, view: CollectionView) -> list[str]:
        """Return the collection's tables to which the confirmed query, terms or descriptions point."""
        confirmed = view.tables_in(self.confirmed.sql) if self.confirmed else []
        described = map(view.table, self.knowledge.tables_for(self._question.with_recent_turns()))
        return [table.name for table in (*confirmed, *described) if table]

    async def confirmed_answer(self, tables: GivenTables, calls: ModelCalls) -> Candidate | None:
        """Return what the question's confirmed query gives today; None if there is none that fits these tables."""
        confirmed, file_set = self.confirmed, self._file_set
        if not confirmed:
            return None
        if tables.coverage == "collection" and not file_set.asker:  # else it may be withheld, or just not given
            gone = [name for name in confirmed.tables if not tables.is_listed(name)]
            self.problems += [misfit_text("The confirmed query", f'there is no table "{name}"') for name in gone[:1]]
        if not (files := await tables.files_for(confirmed.sql)):
            return None
        try:
            async with file_set.opened(confirmed.read_as_confirmed(files), skip_unreadable=self._question.retrieved):
                if candidate := await self._run(confirmed, tables, calls):
                    return candidate
        except TablehitError:
            if not any(file.name in confirmed.entry.layouts for file in file_set.unread):
                raise
            self.problems.append(misfit_text("The confirmed query", "a file cannot be read in the layout that it had"))
        file_set.entries.clear()  # the model's attempt reads the files without the entry's layouts
        file_set.unread.clear()
        return None

    async def told(self, tables: GivenTables, context: Context) -> Question:
        """Return the question with what is known about it and these tables among its hints."""
        question, settings = self._question, self._file_set.settings
        text = question.with_recent_turns()
        shown = {table.name: table for table in context.tables}
        combined = [replace(shown[c.tables[0]], name=c.name) for c in context.combined if c.tables[0] in shown]
        described = [*combined, *context.tables]
        briefing = await brief(self.knowledge, text, described, self._file_set, tables.is_whole, tables.is_listed)
        self.problems = list(dict.fromkeys([*self.problems, *briefing.problems]))
        facts = _within(briefing.facts, settings.tokens_allowed // _BUDGET_SHARE)
        self._defined = [fact for fact in facts if fact.meaning]
        if not facts:
            return question
        hints = filter(None, [question.glossary(), render(settings.prompts_dir, "knowledge.j2", facts=facts)])
        return replace(question, hints=list(hints), has_definitions=bool(self._defined))

    def definitions_in(self, plan: Plan) -> list[Definition]:
        """Return the definitions that the model says that it used or, if it does not say, that the question names."""
        if "definitions" in plan.model_fields_set:
            said = set(map(str.casefold, plan.definitions))
            used = [fact for fact in self._defined if fact.name.casefold() in said]
        else:
            used = [fact for fact in self._defined if fact.is_named]
        return [Definition(name=fact.name, text=fact.meaning) for fact in used]

    def with_notes(self, result: SqlResult) -> SqlResult:
        """Return the result with what the knowledge file says about the versions of the files that it read."""
        notes = self.knowledge.notes_on(result)
        added = {"notes": [*result.notes, *map(str, notes)], "note_details": [*result.note_details, *notes]}
        return result.model_copy(update=added)

    async def _run(self, confirmed: ConfirmedQuestion, tables: GivenTables, calls: ModelCalls) -> Candidate | None:
        file_set = self._file_set
        inspected = await file_set.run(INSPECT, Empty())
        present = [table["name"] for table in (*inspected["tables"], *inspected["combined"])]
        needed = list(confirmed.tables) or [name for name in present if names(confirmed.sql, name)]
        if not needed or not {name.casefold() for name in needed} <= {name.casefold() for name in present}:
            return None  # it was confirmed on other files
        sees_all = all(map(tables.is_whole, needed))
        if not sees_all and not confirmed.quotes_only(self._question.text):
            return None
        outcome: SqlResult | TablehitError
        try:
            labels = await label_texts(confirmed.sql, file_set, calls)
            limit = file_set.settings.answer_rows
            outcome = await file_set.query(confirmed.sql, limit=limit, needs_table=True, labels=labels)
        except TablehitError as error:
            if error.code not in ("sql_error", "sql_refused"):
                raise
            outcome = error
        problem = await misfit(confirmed, file_set, outcome)
        if not problem and isinstance(outcome, SqlResult):
            candidate = Candidate(plan=Plan(sql=confirmed.sql), results=[outcome], is_confirmed=True)
            if not candidate.proven_faults:
                return candidate
            problem = misfit_text("The confirmed query", str(candidate.proven_faults[0]))
        if problem and sees_all:  # it may name a column or a file that is withheld
            self.problems.append(problem)
        return None


def _within(facts: list[Fact], room: int) -> list[Fact]:
    """Return the best facts that fit in `room` tokens. One that the question names is never left out."""
    kept = []
    for fact in facts:
        if (size := tokens(fact.line)) <= room or fact.is_named:
            room -= size
            kept.append(fact)
    return kept


@lru_cache(maxsize=4)
def _version_of(knowledge: Knowledge) -> str:
    return digest(repr(knowledge.entries))
