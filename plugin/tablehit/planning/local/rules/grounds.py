"""What a question gives grounds for in a query. `prompts/local/grammar.j2` turns it into a grammar."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from tablehit.common.name_words import words
from tablehit.planning.local.rules import cues
from tablehit.planning.local.rules.periods import Period, periods
from tablehit.planning.local.sql.focus import Focus
from tablehit.planning.local.sql.links import is_id
from tablehit.planning.local.sql.schema import PlainColumn, PlainTable
from tablehit.planning.local.sql.sketch import Phrase, columns_of
from tablehit.planning.local.sql.words import ASKING, stems

_NUMERIC = ("integer", "decimal", "float")
_PERIOD = re.compile("date|year|month|quarter|period|[年日月季]")
_STATUS = re.compile("status|stage|outcome|result")
_MOST_LOOSE = 4


@dataclass(frozen=True)
class Choice:
    """Any of `columns` may be compared with any of `values`. The first holds them; the rest refer to its table."""

    columns: list[PlainColumn]
    values: list[str]


class Grounds:
    def __init__(self, focus: Focus, today: date) -> None:
        self.focus = focus
        question, references = focus.question, focus.schema.references
        self.cues = cues.cues(question)
        self.named = [column for column in focus.columns if focus.names(column) == 1 and column not in references]
        self.known = [self._choice(column) for column in focus.columns if self._values(column)]
        self.times = periods(self._without_names_and_values(), today)
        self.excludes_times = any(cues.excludes(question, period.text) for period in self.times)
        self.loose = self._loose_values(
            cues.possible_values(question) + self._chinese_subjects(), cues.quoted(question)
        )
        """Text that the question seems to filter on and no cell was seen to hold, so that a true zero is found."""
        self.missing = [word for word in cues.possible_columns(question) if word in focus.strays]
        """What the model may call a column that is not there. It is how it declines."""

        self.beyond = [text for text in cues.beyond(question) if not focus.explains(text)]
        """Words for what the grammar cannot express."""

        self.texts = self._of_type("text")
        self.statuses = [c for c in self.texts if _STATUS.search(c.plain) and not focus.matches(c)]
        self.states = self._loose_values(cues.possible_states(question), []) if self.statuses else []
        """Like `loose`, for a status that no row is in."""
        self.flags = [column for column in self._of_type("boolean") if focus.names(column)]
        timed = bool(self.times)
        self.dates = self._of_type("date", "timestamp") if timed else []
        self.periods = [c for c in self._of_type("integer", "text") if timed and _PERIOD.search(c.plain)]
        """Columns that tell a time without holding dates."""
        keys = {*references, *references.values(), *(column for column in focus.columns if is_id(column.plain))}
        self.measures = [column for column in self._of_type(*_NUMERIC) if column not in keys]

        self.numbers = cues.numbers(
            self._without_names_and_values(self.times if self.dates and not self.periods else [])
        )
        self.counts = [number for number, noun in cues.counted(question) if self._is_row(noun)]
        """Numbers of rows, as in "over 5 orders"."""
        unused = {*self.counts, *cues.top_few(question)}
        self.limits = [number for number in self.numbers if number not in unused]
        self.ids = [c for c in self._of_type("integer") if c in keys and self._labels_a_number(c)]

        said = [(function, self._measure_at(text), text) for function, text in cues.totals(question)]
        self.totals = [(function, column) for function, column, _ in said if column]
        self.tested_totals = [(f, c) for f, c, text in said if c and cues.comparisons(" ".join(text.split()[:6]))]
        self.ranked = next(filter(None, map(self._measure_at, cues.after("ranking", question))), None)
        subjects = (self._column_at(text, self.texts) for text in cues.after("subject", question))
        self.subject = next(filter(None, subjects), None)
        """The column in "which product" or "by region"."""
        self.counted = self._table_at(cues.after("count", question))
        absent = self._table_at(cues.after("negation", question))
        shown = [column for column in references if column in focus.columns]
        self.references = [column for column in shown if column.table is absent] or shown

    @property
    def most_tests(self) -> int:
        """Each thing in the question is worth one test, and a period two."""
        values = {value for choice in self.known for value in self.focus.matches(choice.columns[0])}
        codes = [choice for choice in self.known if not values.intersection(choice.values)]
        others = bool(self.cues & {"blank", "against_total"} or ("negation" in self.cues and not values))
        times = bool(self.dates) + 2 * bool(self.periods)
        return max(1, sum(map(len, [values, codes, self.loose, self.states, self.limits, self.flags])) + others + times)

    @property
    def touches_tables(self) -> bool:
        """Whether anything in the question is a name, a value, or a way of computing."""
        focus = self.focus
        if "writing" in self.cues and not self.cues & {"count", "the_most", "grouping"}:
            return False
        named = any(map(focus.names, focus.tables)) or any(map(focus.names, focus.columns))
        return named or bool(self.known or self.cues & {"count", "the_most"} or stems(focus.question) & ASKING)

    @property
    def surely_asks(self) -> bool:
        """Whether it names a table or a column in such a way that it cannot be small talk."""
        focus = self.focus
        named = self.named or any(focus.names(table) == 1 for table in focus.tables)
        return bool(named) and (bool(self.cues & {"count", "the_most"} or self.spelled_out()) or not focus.strays)

    def spelled_out(self) -> dict[str, PlainColumn]:
        """Cell values that stand whole in the question, each with its likeliest column."""
        focus = self.focus
        found: dict[str, PlainColumn] = {}
        for column in sorted(focus.columns, key=lambda column: column.view.relevance):
            is_label = column.view.name in focus.schema.sources
            found |= {
                v: column
                for v in focus.matches(column)
                if (is_label or focus.holds(v)) and focus.is_foreign(v) and not v.isdigit()
            }
        return {v: column for v, column in found.items() if not any(v in other != v for other in found)}

    def names_all(self, phrase: Phrase) -> bool:
        return all(self.focus.names(column) >= 0.5 for column in columns_of(phrase))

    def _of_type(self, *types: str) -> list[PlainColumn]:
        return [column for column in self.focus.columns if column.view.type in types]

    def _values(self, column: PlainColumn) -> list[str]:
        return self.focus.matches(column) or self.focus.codes(column, negated="negation" in self.cues)

    def _choice(self, column: PlainColumn) -> Choice:
        """Where two columns refer to the value's table, as a sender and a receiver do, the model says which."""
        references = self.focus.schema.references
        towards = [one for one, key in references.items() if key.table is column.table and one in self.focus.columns]
        rivals = [one for one in towards if sum(one.table is other.table for other in towards) > 1]
        return Choice([column, *rivals], self._values(column))

    def _loose_values(self, possible: list[str], quoted: list[str]) -> list[str]:
        held = [] if "part" in self.cues else [value.lower() for choice in self.known for value in choice.values]
        taken = stems(" ".join([*held, *(period.text for period in self.times)]))
        unknown = [text for text in possible if self.focus.is_foreign(text) and not stems(text) <= taken]
        texts = quoted + [text for text in unknown if not cues.cues(text) and not cues.numbers(text)]
        return list(dict.fromkeys(text for text in texts if text.lower() not in held))[:_MOST_LOOSE]

    def _chinese_subjects(self) -> list[str]:
        """Unknown words that open the question or own something, as a place or a person would."""
        question = self.focus.question
        unknown = (word for word in self.focus.strays if not word.isascii())
        return [
            word for word in unknown if question.startswith(word) or f"{word}的" in question or f"在{word}" in question
        ]

    def _without_names_and_values(self, times: Sequence[Period] = ()) -> str:
        """The question without the figures that belong to a name ("address 2"), a value ("SO-1") or `times`."""
        text = self.focus.question
        values = [value for choice in self.known for value in choice.values if not value.isdigit()]
        names = [" ".join(words(column.plain)) for column in self.focus.columns]
        for part in [*(p for p in values + names if any(map(str.isdigit, p))), *(period.text for period in times)]:
            text = re.sub(re.escape(part) + r"(?!\d)", " ", text, flags=re.IGNORECASE)
        return text

    def _is_row(self, text: str) -> bool:
        return not self._measure_at(text) and (stems(text[:5]) == {"tim"} or bool(self._table_at([text], reach=2)))

    def _labels_a_number(self, column: PlainColumn) -> bool:
        labels = "|".join(map(re.escape, words(column.plain)))
        return bool(re.search(rf"({labels}|number|#) ?(is |of )?\d", self.focus.question, re.IGNORECASE))

    def _measure_at(self, text: str) -> PlainColumn | None:
        return self._column_at(text, self.measures)

    def _column_at(self, text: str, columns: list[PlainColumn]) -> PlainColumn | None:
        """The one whose name `text` begins with."""
        starts = [stems(" ".join(words(text)[:count])) for count in range(1, 5)]
        found = [c for c in columns if c.plain.isascii() and stems(c.plain) in filter(None, starts)]
        found += [c for c in columns if not c.plain.isascii() and text.startswith(c.plain)]
        return max(found, key=lambda column: len(column.plain), default=None)

    def _table_at(self, texts: list[str], reach: int = 5) -> PlainTable | None:
        """The table that is named soonest at the start of one of `texts`."""
        for text in texts:
            for count in range(1, reach + 1):
                start = stems(" ".join(words(text)[:count]))
                if named := [table for table in self.focus.tables if set() < stems(table.plain) <= start]:
                    return max(named, key=lambda table: len(words(table.plain)))
        return None
