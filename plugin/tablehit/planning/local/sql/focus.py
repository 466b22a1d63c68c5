"""The few tables, columns and values that a question is about. Whatever else a small model sees, it will use."""

import re

from tablehit.common.name_words import words
from tablehit.planning.local.sql.schema import PlainColumn, PlainTable, Schema
from tablehit.planning.local.sql.words import ASKING, FILLERS, chinese_remainder, stems

_SCORE_NEEDED = (0, 1, 1, 2)
"""To be the first table shown, the second, and so on."""
_FEW_VALUES = 2
_YES = {"t", "y", "true", "yes", "是"}
_NO = {"f", "n", "false", "no", "否"}
_SEXES = stems("female male women woman men man girls boys")


class Focus:
    def __init__(self, schema: Schema, question: str, most_columns: int) -> None:
        self.schema, self.question = schema, question
        self._suggested: dict[PlainColumn, list[str]] = {}
        self._stems = stems(question)
        self._best_match = max(column.view.match_score for table in schema.tables for column in table.columns)
        self._name_stems = stems(" ".join(f"{t.plain} {c.plain}" for t in schema.tables for c in t.columns))
        chosen = self._choose_tables()
        self.tables = [table for table in schema.tables if table in chosen]
        columns = [column for table in self.tables for column in table.columns]
        kept = sorted(columns, key=lambda c: (c is not c.table.columns[0], -c.view.relevance, c.table.columns.index(c)))
        kept = [column for column in kept if column.view.blanks < column.table.view.row_count or self.names(column)]
        self.columns = [column for column in columns if column in kept[:most_columns]] or columns[:most_columns]

    def names(self, item: PlainTable | PlainColumn) -> float:
        """How much of its name the question uses, from 0 to 1."""
        own = stems(item.plain)
        return len(own & self._stems) / len(own) if own and item.plain.isascii() else item.plain in self.question

    def matches(self, column: PlainColumn) -> list[str]:
        """Its values that the question holds whole; failing that, in part, by a word that is not also a name."""
        view = column.view
        if column in self._suggested:
            return self._suggested[column]
        if view.match_score < (1 if self._best_match >= 1 else 0.3):
            return []
        whole = [value for value in view.matches if stems(value) <= self._stems or value in self.question]
        partial = [v for v in view.matches if not v.isascii() or (stems(v) & self._stems) - self._name_stems]
        return [value for value in (whole or partial)[:3] if value.lower() not in FILLERS]

    def suggest(self, table: str, name: str, values: list[str]) -> None:
        """Take `values`, which are near one that a filter missed, as matches too."""
        for column in self.columns:
            if (column.table.view.name, column.view.name) == (table, name):
                self._suggested[column] = list(dict.fromkeys([*self.matches(column), *values[:3]]))

    def define(self, glossary: str) -> None:
        """Take the frequent values that `glossary` spells out as matches too: the profile saw only the question."""
        for column in self.columns:
            values = column.view.values if column.view.type == "text" else []
            if defined := [value for value in values if self.holds(value) and value.lower() in glossary.lower()]:
                self.suggest(column.table.view.name, column.view.name, defined)

    def codes(self, column: PlainColumn, negated: bool) -> list[str]:
        """Those of its few values that stand for a word of the question: F for "female", Y in a column it names."""
        view = column.view
        if view.type != "text" or not view.distinct == len(view.values) <= _FEW_VALUES:
            return []
        if {value.lower() for value in view.values} <= _YES | _NO:
            named = (stems(column.plain) & self._stems) - stems(column.table.plain) or column.plain in self.question
            return [value for value in view.values if named and (negated or value.lower() in _YES)]
        if {value.lower() for value in view.values} == {"f", "m"}:
            return view.values if self._stems & _SEXES else []
        return []

    def holds(self, value: str) -> bool:
        """Whether the question spells it out."""
        return bool(re.search(rf"(?<![a-z0-9]){re.escape(value)}s?(?![a-z0-9])", self.question, re.IGNORECASE))

    def explains(self, text: str) -> bool:
        """Whether it is part of a name, or of a value that the question refers to."""
        known = " ".join(part for column in self.columns for part in [column.plain, *self.matches(column)])
        return text in known or stems(text) <= stems(known)

    def is_foreign(self, text: str) -> bool:
        """Whether it has a word that is neither in a name nor part of how any question is asked."""
        return bool(stems(text) - self._name_stems - ASKING)

    @property
    def strays(self) -> list[str]:
        """The question's words that are in no name and no value."""
        held = stems(" ".join(value for column in self.columns for value in self.matches(column)))
        latin = [word for word in words(self.question) if word.isascii() and word.isalpha() and word[1:]]
        known = [text for column in self.columns for text in [column.plain, column.table.plain, *self.matches(column)]]
        foreign = [word for word in latin if self.is_foreign(word) and not stems(word) & held]
        return list(dict.fromkeys(foreign + chinese_remainder(self.question, known)))

    def _choose_tables(self) -> list[PlainTable]:
        """Each next table is the one that explains most of the words that are left."""
        chosen: list[PlainTable] = []
        left = set(self._stems)
        references = self.schema.references

        def own_words(table: PlainTable) -> set[str]:
            return stems(" ".join(column.plain for column in table.columns if column not in references))

        def score(table: PlainTable) -> tuple[float, int, float]:
            named = len(stems(table.plain) & left) * self.names(table)
            values = stems(" ".join(value for column in table.columns for value in self.matches(column)))
            links = sum(step.start.table is table and step.end.table in chosen for step in self.schema.steps)
            return 3 * named + len(left & own_words(table)) + 2 * len(left & values), links, table.view.relevance

        for needed in _SCORE_NEEDED[: len(self.schema.tables)]:
            best = max((table for table in self.schema.tables if table not in chosen), key=score)
            points, links, _ = score(best)
            if chosen and points < needed and not (links and len(chosen) == 1):
                break
            chosen.append(best)
            others = [stems(table.plain) for table in self.schema.tables if table not in chosen]
            left -= {stem for stem in stems(best.plain) | own_words(best) if {stem} not in others}
            left -= stems(" ".join(value for column in best.columns for value in self.matches(column)))
        return chosen
