"""Chooses what a model is told from the knowledge file for one question, and finds the entries that no longer fit."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import Literal

from tablehit.common.text import one_line
from tablehit.errors import TablehitError
from tablehit.knowledge.entries import MONTHS, Term
from tablehit.knowledge.fit import OpenTable, changed_columns, misfit_text
from tablehit.knowledge.knowledge import Knowledge
from tablehit.knowledge.wording import names
from tablehit.storage.file_set import FileSet

_SMALL_GLOSSARY = 30
"""Up to so many terms are all offered, since the question may use another word or language for one."""
_MOST_TERMS = 30
_MOST_EXAMPLES = 3
_EXAMPLE_CANDIDATES = 50
_WHOLE_QUERY = re.compile(r"\s*(select|with|from)\b", re.IGNORECASE)
_FISCAL = re.compile(
    r"\b(fiscal|financial year|fy\d*|geschäftsjahr|exercice|ejercicio)\b|财年|财政年|会计年", re.IGNORECASE
)


@dataclass(frozen=True)
class Fact:
    """One entry, as a model is told it."""

    kind: Literal["term", "fiscal_year", "table", "join", "example"]
    name: str
    line: str
    meaning: str = ""
    """What an answer that used it shows."""
    is_named: bool = False
    """Whether the question has its name."""


@dataclass
class Briefing:
    facts: list[Fact] = field(default_factory=list)
    """Best first."""
    problems: list[str] = field(default_factory=list)
    """A sentence for each entry that bears on the question and was not applied."""


async def brief(
    knowledge: Knowledge,
    text: str,
    tables: Sequence[OpenTable],
    file_set: FileSet,
    is_whole: Callable[[str], bool] = lambda _: True,
    is_listed: Callable[[str], bool] = lambda _: False,
) -> Briefing:
    """Return what bears on a question's `text` and on the open `tables`.

    `is_whole` tells whether the asker sees all of an open table, and `is_listed` whether one could still be opened.
    Of a table that is seen in part, nothing is reported or shown that may name a withheld column or quote its cells.
    """
    chooser = _Chooser(knowledge, text, {t.name.casefold(): t for t in tables}, file_set, is_whole, is_listed)
    terms = [fact for name, is_named in chooser.term_names() if (fact := await chooser.term(name, is_named))]
    first = [fact for fact in terms if fact.is_named]
    about_tables = [*chooser.descriptions(), *chooser.joins()]
    facts = [*first, *chooser.fiscal_year(), *about_tables, *chooser.examples(), *(f for f in terms if not f.is_named)]
    return Briefing(facts, list(dict.fromkeys(chooser.problems)))


@dataclass
class _Chooser:
    knowledge: Knowledge
    text: str
    tables: dict[str, OpenTable]
    file_set: FileSet
    is_whole: Callable[[str], bool]
    is_listed: Callable[[str], bool]
    problems: list[str] = field(default_factory=list)

    def term_names(self) -> list[tuple[str, bool]]:
        """Return the terms that the question names, those that their meanings name, then any that may bear on it."""
        knowledge, terms = self.knowledge, self.knowledge.entries.terms
        found = knowledge.term_names.find(self.text, least=0.3)
        named = [name for name, share in found if share == 1 and self._has_table(terms[name])]
        for name in (name for name, share in found if share == 1 and name not in named and self._sees_whole_drive):
            self.problems.append(misfit_text(f'The definition of "{name}"', f'there is no table "{terms[name].table}"'))
        meanings = " ".join(terms[name].meaning for name in named[:_MOST_TERMS])
        others = [
            *knowledge.term_names.find(meanings, least=1),
            *found,
            *knowledge.term_meanings.find(self.text, least=0.3, of_query=True),
        ]
        names = [*named, *(name for name, _ in others), *(terms if len(terms) <= _SMALL_GLOSSARY else ())]
        usable = [name for name in dict.fromkeys(names) if self._has_table(terms[name])]
        return [(name, name in named) for name in usable[:_MOST_TERMS]]

    async def term(self, name: str, is_named: bool) -> Fact | None:
        term = self.knowledge.entries.terms[name]
        if term.table and term.sql and (table := self.tables.get(term.table.casefold())):
            if fault := await self._fault_in(term.sql, table.name):
                subject = f'The definition of "{name}"'
                if is_named and self.is_whole(table.name):
                    self.problems.append(misfit_text(subject, fault))
                elif is_named:
                    self.problems.append(f"{subject} does not run on what the asker may see, and was not applied.")
                return None
        elif term.table and term.sql and not is_named:  # it is checked and shown once its table is open
            return None
        meaning = " ".join(filter(None, [term.meaning.strip(), term.sql and f"SQL: {term.sql.strip()}"]))
        about = [f"also: {', '.join(term.also)}"] * bool(term.also) + [f'table "{term.table}"'] * bool(term.table)
        line = f"{name} ({'; '.join(about)}): {meaning}" if about else f"{name}: {meaning}"
        return Fact("term", name, one_line(line), term.meaning.strip() or meaning, is_named)

    def fiscal_year(self) -> Iterator[Fact]:
        if starts := self.knowledge.entries.fiscal_year_starts:
            day, month = starts.split()
            today = self.file_set.settings.today
            first = date(today.year, MONTHS.index(month) + 1, int(day))
            first = first if first <= today else first.replace(year=today.year - 1)
            last = first.replace(year=first.year + 1) - timedelta(days=1)
            meaning = f"It starts on {starts}."
            line = f"fiscal year: {meaning} The current one runs from {first} to {last}."
            yield Fact("fiscal_year", "fiscal year", line, meaning, bool(_FISCAL.search(self.text)))

    def descriptions(self) -> Iterator[Fact]:
        for name, notes in self.knowledge.entries.tables.items():
            if table := self.tables.get(name.casefold()):
                if notes.description and self.is_whole(table.name):
                    yield Fact("table", table.name, one_line(f'Table "{table.name}": {notes.description.strip()}'))
                for column, meaning in notes.columns.items():
                    if _has_column(table, column):
                        yield Fact("table", table.name, one_line(f'"{table.name}"."{column}": {meaning.strip()}'))
                    else:
                        subject = f'The description of "{column}"'
                        self._report(table, misfit_text(subject, f'"{table.name}" has no such column'))

    def joins(self) -> Iterator[Fact]:
        """Yield the joins of the open tables with each other, and with tables that could be opened."""
        for join, remark in self.knowledge.entries.joins.items():
            sides = [self._table_and_column(side.strip()) for side in join.split(" = ")]
            opened = [
                (self.tables[name.casefold()], column) for name, column in sides if name.casefold() in self.tables
            ]
            if not opened or not all(name.casefold() in self.tables or self.is_listed(name) for name, _ in sides):
                continue
            if lacking := next(((table, column) for table, column in opened if not _has_column(table, column)), None):
                if len(opened) == len(sides) and all(self.is_whole(table.name) for table, _ in opened):
                    cause = f'"{lacking[0].name}" has no column "{lacking[1]}"'
                    self._report(lacking[0], misfit_text(f"The join {join}", cause))
            elif len(opened) == len(sides) or all(self.is_whole(name) for name, _ in sides):
                condition = " = ".join(f'"{name}"."{column}"' for name, column in sides)
                yield Fact("join", join, one_line(f"Join on {condition}. {remark or ''}".strip()))

    def examples(self) -> Iterator[Fact]:
        """Yield the confirmed questions most like this one, whose tables are open. Their SQL may quote cells."""
        if not self.file_set.settings.share_values:
            return
        count = 0
        for question, _ in self.knowledge.questions.find(self.text, least=0.3)[:_EXAMPLE_CANDIDATES]:
            entry = self.knowledge.entries.confirmed[question]
            wanted = list(entry.tables) or [t.name for t in self.tables.values() if names(entry.sql, t.name)]
            tables = [self.tables[name.casefold()] for name in wanted if name.casefold() in self.tables]
            is_seen = tables and len(tables) == len(wanted) and all(self.is_whole(table.name) for table in tables)
            if is_seen and not changed_columns(entry, tables):
                yield Fact("example", question, one_line(f"Question: {question} SQL: {entry.sql.strip()}"))
                if (count := count + 1) == _MOST_EXAMPLES:
                    return

    @cached_property
    def _sees_whole_drive(self) -> bool:
        """Whether a table that is not listed is gone, rather than withheld or just not given."""
        return not self.file_set.asker and any(file.table_names for file in self.file_set.entries)

    def _has_table(self, term: Term) -> bool:
        """Return whether a term applies here: it names no table, an open one, or a whole one that can be opened."""
        table = term.table
        return not table or table.casefold() in self.tables or (self.is_listed(table) and self.is_whole(table))

    def _table_and_column(self, side: str) -> tuple[str, str]:
        """Split `table.column`, either of which may hold a dot itself."""
        splits = [(side[: dot.start()], side[dot.end() :]) for dot in re.finditer(r"\.", side)]
        known = (split for split in splits if split[0].strip('"').casefold() in self.tables or self.is_listed(split[0]))
        table, column = next(known, splits[0])
        return table.strip('"'), column.strip('"')

    async def _fault_in(self, sql: str, table: str) -> str | None:
        """Return why a term's SQL does not run on its table, if it does not. It reads no row."""
        sql, quoted = sql.strip().removesuffix(";"), table.replace('"', '""')
        probe = f"SELECT 1 FROM ({sql}\n)" if _WHOLE_QUERY.match(sql) else f'SELECT {sql}\nFROM "{quoted}"'
        try:
            await self.file_set.query(f"{probe} WHERE false", limit=0)
        except TablehitError as error:
            if error.code not in ("sql_error", "sql_refused"):
                raise
            return error.redacted
        return None

    def _report(self, table: OpenTable, problem: str) -> None:
        if self.is_whole(table.name):
            self.problems.append(problem)


def _has_column(table: OpenTable, name: str) -> bool:
    return any(column.name.casefold() == name.casefold() for column in table.columns)
