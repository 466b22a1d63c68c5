"""A reply under the grammar, taken apart. It is SQL but for its plain names and its joins, which have no ON."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tablehit.errors import TablehitError
from tablehit.planning.calls.completion import UnusableReplyError
from tablehit.planning.local.sql.focus import Focus
from tablehit.planning.local.sql.schema import PlainColumn, PlainTable

Phrase = list["str | PlainColumn | Sketch"]
"""An expression, a test or a sort key, token by token."""

AGGREGATES = ("COUNT", "SUM", "AVG", "MIN", "MAX", "MEDIAN")
_TOKEN = re.compile(r"'(?:[^']|'')*'|(?:GROUP|ORDER) BY|-?\d+(?:\.\d+)?|\w+(?:\.\w+)?|[<>!]=|<>|\S")
_CLAUSES = ("SELECT", "FROM", "WHERE", "GROUP BY", "HAVING", "ORDER BY", "LIMIT")
_KEYWORD = re.compile("[A-Z ]+")


@dataclass(eq=False)
class Sketch:
    select: list[Phrase]
    tables: list[PlainTable]
    where: list[Phrase] = field(default_factory=list)
    """Tests that must all hold."""
    group: list[Phrase] = field(default_factory=list)
    having: Phrase = field(default_factory=list)
    order: list[Phrase] = field(default_factory=list)
    limit: str = ""
    distinct: bool = False
    assumptions: list[str] = field(default_factory=list)

    @property
    def outputs(self) -> list[Phrase]:
        """Everything but the filter."""
        return [*self.select, *self.group, self.having, *self.order]


def columns_of(*phrases: Phrase) -> list[PlainColumn]:
    return [token for phrase in phrases for token in phrase if isinstance(token, PlainColumn)]


def aggregates(*phrases: Phrase) -> bool:
    return any(token in AGGREGATES for phrase in phrases for token in phrase)


def unique(phrases: list[Phrase]) -> list[Phrase]:
    return [phrase for at, phrase in enumerate(phrases) if phrase not in phrases[:at]]


def read_sketch(reply: str, focus: Focus) -> Sketch:
    return _Reader(focus).query(iter(_TOKEN.findall(reply)))


class _Reader:
    def __init__(self, focus: Focus) -> None:
        self._focus = focus

    def query(self, tokens: Iterator[str]) -> Sketch:
        clauses = self._clauses(tokens)
        known = {table.plain: table for table in self._focus.tables}
        tables = list(dict.fromkeys(known[name] for name in clauses["FROM"] if name in known))
        if not tables or not clauses["SELECT"]:
            raise UnusableReplyError("The model's reply is not a query over these tables.")
        distinct = clauses["SELECT"][0] == "DISTINCT"

        def phrases(clause: str, separator: str, skip: int = 0) -> list[Phrase]:
            return [self._resolved(part, tables) for part in _split(clauses[clause][skip:], separator)]

        return Sketch(
            select=phrases("SELECT", ",", skip=distinct),
            tables=tables,
            where=phrases("WHERE", "AND"),
            group=phrases("GROUP BY", ","),
            having=self._resolved(clauses["HAVING"], tables),
            order=phrases("ORDER BY", ","),
            limit="".join(map(str, clauses["LIMIT"])),
            distinct=distinct,
        )

    def _clauses(self, tokens: Iterator[str]) -> dict[str, Phrase]:
        """Up to the end of the reply, or of the subquery that is being read."""
        clauses: dict[str, Phrase] = {name: [] for name in _CLAUSES}
        current, depth = clauses["SELECT"], 0
        for token in tokens:
            if token == "SELECT" and current[-1:] == ["("]:
                current += [self.query(tokens), ")"]
                depth -= 1
            elif token in clauses:
                current = clauses[token]
            else:
                depth += (token == "(") - (token == ")")
                if depth < 0 or token == ";":
                    break
                current.append(token)
        return clauses

    def _resolved(self, phrase: Phrase, tables: list[PlainTable]) -> Phrase:
        """Its names as columns. An alias is dropped: a made-up label could misdescribe the number."""
        phrase = phrase[: phrase.index("AS")] if "AS" in phrase else phrase
        return [
            self._column(token, tables, phrase[at + 2 : at + 4])
            if isinstance(token, str) and token[0].isalpha() and not _KEYWORD.fullmatch(token)
            else token
            for at, token in enumerate(phrase)
        ]

    def _column(self, name: str, tables: list[PlainTable], compared_with: Phrase) -> PlainColumn:
        """The model often takes a column for another table's. Who holds the value counts most, then who was named."""
        owner, _, plain = name.rpartition(".")

        def rank(column: PlainColumn) -> tuple[bool, bool, int]:
            holds = any(literal(value) in compared_with for value in column.view.matches)
            place = tables.index(column.table) if column.table in tables else len(tables)
            return not holds, column.table.plain != owner, place

        if found := [column for column in self._focus.columns if column.plain == plain]:
            return min(found, key=rank)
        raise TablehitError("unanswerable", f'No column is named "{plain}". Ask again in the words of the headers.')


def literal(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def _split(phrase: Phrase, separator: str) -> list[Phrase]:
    """At each separator outside brackets. The AND of a BETWEEN is none."""
    parts: list[Phrase] = [[]]
    depth = 0
    for token in phrase:
        depth += (token == "(") - (token == ")")
        if token == separator and not depth and parts[-1][-2:-1] != ["BETWEEN"]:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]
