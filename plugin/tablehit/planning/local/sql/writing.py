"""A sketch as DuckDB SQL, in the tables' own names."""

from tablehit.planning.local.sql.focus import Focus
from tablehit.planning.local.sql.joining import Joining, Probe
from tablehit.planning.local.sql.schema import PlainColumn, PlainTable, Step
from tablehit.planning.local.sql.sketch import AGGREGATES, Phrase, Sketch

_FUNCTIONS = (*AGGREGATES, "YEAR", "QUARTER", "MONTH", "LENGTH", "CAST", "STRFTIME")


class Writer:
    def __init__(self, sketch: Sketch, focus: Focus) -> None:
        self._sketch, self._focus = sketch, focus
        self.joining = Joining(sketch, focus)

    def sql(self) -> str:
        sketch, joining = self._sketch, self.joining
        tests = [self._test(test) for test in joining.tests] + [self._probe(probe) for probe in joining.probes]
        clauses = {
            "SELECT DISTINCT" if sketch.distinct else "SELECT": ", ".join(map(self.phrase, sketch.select)),
            "FROM": self._tables(joining.root, joining.joins),
            "WHERE": " AND ".join(tests),
            "GROUP BY": ", ".join(map(self.phrase, sketch.group)),
            "HAVING": self.phrase(sketch.having),
            "ORDER BY": ", ".join(map(self.phrase, sketch.order)),
            "LIMIT": sketch.limit,
        }
        sql = " ".join(f"{keyword} {text}" for keyword, text in clauses.items() if text)
        counts_groups = sketch.having and len(sketch.select) == 1 and sketch.select[0][0] == "COUNT"
        return f"SELECT COUNT(*) FROM ({sql})" if counts_groups else sql

    def phrase(self, phrase: Phrase) -> str:
        text, before = "", None
        for token in phrase:
            tight = before in (None, "(") or token in (")", ",") or (token == "(" and before in _FUNCTIONS)
            text += ("" if tight else " ") + self._token(token)
            before = token
        return text

    def _token(self, token: str | PlainColumn | Sketch) -> str:
        if isinstance(token, Sketch):
            return Writer(token, self._focus).sql()
        if isinstance(token, PlainColumn):
            return (f"{_quoted(token.table.view.name)}." if self.joining.steps else "") + _quoted(token.view.name)
        return "ILIKE" if token == "LIKE" else token

    def _test(self, test: Phrase) -> str:
        return f"({self.phrase(test)})" if "OR" in test else self.phrase(test)

    def _tables(self, first: PlainTable, joins: list[Step]) -> str:
        joined = (f"JOIN {_quoted(step.end.table.view.name)} ON {self._link(step)}" for step in joins)
        return " ".join([_quoted(first.view.name), *joined])

    def _link(self, step: Step) -> str:
        return self.phrase([step.end, "=", step.start])

    def _probe(self, probe: Probe) -> str:
        first, *rest = probe.steps
        tests = " AND ".join([self._link(first), *map(self._test, probe.tests)])
        exists = f"EXISTS (SELECT 1 FROM {self._tables(first.end.table, rest)} WHERE {tests})"
        return f"NOT {exists}" if probe.negated else exists


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
