"""Which tables a sketch needs, and how each is attached. A small model cannot be trusted to write a join."""

from dataclasses import dataclass, field

from tablehit.errors import TablehitError
from tablehit.planning.local.sql.focus import Focus
from tablehit.planning.local.sql.schema import PlainColumn, PlainTable, Step
from tablehit.planning.local.sql.sketch import Phrase, Sketch, columns_of, literal

_NEGATIVE = ("!=", "<>", "NOT")


@dataclass
class Probe:
    """A test of whether a row has related rows. Unlike a join, it cannot count that row twice."""

    steps: list[Step]
    tests: list[Phrase] = field(default_factory=list)
    negated: bool = False


class Joining:
    def __init__(self, sketch: Sketch, focus: Focus) -> None:
        self._focus = focus
        mentioned = columns_of(*sketch.outputs, *sketch.where)
        self._liked = [c for c in mentioned if c in focus.schema.references] or [
            column for column in focus.schema.references if focus.names(column) == 1
        ]
        self.root, *others = self._row_tables(sketch, sketch.where)
        self.joins: list[Step] = []
        self.tests: list[Phrase] = []
        self.probes: list[Probe] = []
        for table in others:
            self.joins += self._path(table)
        for test in sketch.where:
            self._attach(test)
        for table in sketch.tables:  # as in "customers who have orders"
            if table not in self._reached() and focus.names(table) == 1 and (path := self._find(table)):
                self.probes += [Probe(path)] if any(step.to_many for step in path) else []

    @property
    def tables(self) -> list[PlainTable]:
        return [self.root, *(step.end.table for step in self.joins)]

    @property
    def steps(self) -> list[Step]:
        return list(dict.fromkeys([*self.joins, *(step for probe in self.probes for step in probe.steps)]))

    def repeats(self, table: PlainTable) -> bool:
        """Whether the joins can give one of its rows more than once."""
        towards = {table}
        for step in reversed(self.joins):  # a step on the way to it is walked backwards
            if step.end.table in towards:
                towards.add(step.start.table)
                if not step.start.unique:
                    return True
            elif step.to_many:
                return True
        return False

    def _reached(self) -> list[PlainTable]:
        return [self.root, *(step.end.table for step in self.steps)]

    def _row_tables(self, sketch: Sketch, tests: list[Phrase]) -> list[PlainTable]:
        """Those whose rows are shown or counted."""
        tables = [column.table for column in columns_of(*sketch.outputs)]
        counts_rows = any(
            phrase[at : at + 3] == ["COUNT", "(", "*"] for phrase in sketch.outputs for at in range(len(phrase))
        )
        if counts_rows and sketch.group:
            tables += [column.table for column in columns_of(*tests)]
            tables += self._counted(sketch, tables)
        elif counts_rows or not tables:
            tables.insert(0, sketch.tables[0])
        return list(dict.fromkeys(tables))

    def _counted(self, sketch: Sketch, tables: list[PlainTable]) -> list[PlainTable]:
        """What COUNT(*) counts in each group: a table that the question names, else one that the model did."""
        focus = self._focus
        named = [table for table in focus.tables if focus.names(table) == 1 and table not in tables]
        listed = [table for table in sketch.tables if table not in tables]
        candidates = [table for table in listed if table in named] or listed or named
        many = [t for t in candidates if any(step.to_many for step in focus.schema.path(tables[:1], t) or [])]
        return many[:1]

    def _through_reference(self, test: Phrase) -> Probe | None:
        """A reference that is compared with a value from the table it refers to tests the row that it refers to."""
        column, references = test[0], self._focus.schema.references
        if not isinstance(column, PlainColumn) or column not in references or self._focus.matches(column):
            return None
        key = references[column]
        holder = next((c for c in key.table.columns for v in self._focus.matches(c) if literal(v) in test), None)
        tested = [holder if token is column else token for token in test] if holder else []
        return Probe([*self._path(column.table), Step(column, key, to_many=False)], [tested]) if tested else None

    def _attach(self, test: Phrase) -> None:
        path: list[Step] = []
        for column in columns_of(test):
            path += self._path(column.table, [step.end.table for step in path])
        if probe := self._through_reference(test):
            self.probes.append(probe)
        elif test[1:] == ["IS", "NULL"] and path and test[0] in self._focus.schema.references:
            self.probes.append(Probe(path, negated=True))
        elif not any(step.to_many for step in path):
            self.joins += path
            self.tests.append(test)
        elif test[1] in _NEGATIVE and "OR" not in test:
            positive = [test[0], *test[2:]] if test[1] == "NOT" else [test[0], "=", *test[2:]]
            self.probes.append(Probe(path, [positive], negated=True))
        else:
            self._probe(path, test)

    def _probe(self, path: list[Step], test: Phrase) -> None:
        """Tests are of the same related row, unless they want two values of one column: "both tea and coffee"."""
        for probe in self.probes:
            clash = any(other[:2] == test[:2] == [test[0], "="] for other in probe.tests)
            if probe.steps[0] == path[0] and not probe.negated and not clash:
                probe.steps += [step for step in path if step not in probe.steps]
                probe.tests.append(test)
                return
        self.probes.append(Probe(path, [test]))

    def _find(self, table: PlainTable, also: list[PlainTable] | None = None) -> list[Step] | None:
        return self._focus.schema.path([*self.tables, *(also or [])], table, self._liked)

    def _path(self, table: PlainTable, also: list[PlainTable] | None = None) -> list[Step]:
        if (path := self._find(table, also)) is None:
            names = f'"{self.root.view.name}" and "{table.view.name}"'
            raise TablehitError("unanswerable", f"No column was found that links {names}. A larger model may find one.")
        return path
