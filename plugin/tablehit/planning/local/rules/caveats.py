"""What a reader must be told about a small model's query, since the model cannot say it itself."""

from collections.abc import Iterator

from tablehit.planning.local.rules.grounds import Grounds
from tablehit.planning.local.sql.joining import Joining
from tablehit.planning.local.sql.schema import PlainColumn
from tablehit.planning.local.sql.sketch import Sketch, columns_of, literal
from tablehit.planning.local.sql.words import stems


def caveats(sketch: Sketch, joining: Joining, grounds: Grounds) -> list[str]:
    found = [
        *sketch.assumptions,
        *_values(sketch, grounds),
        *_joins(sketch, joining, grounds),
        *_unused(sketch, grounds),
    ]
    return list(dict.fromkeys(found))


def _values(sketch: Sketch, grounds: Grounds) -> Iterator[str]:
    for test in sketch.where:
        for choice in grounds.known:
            holder = choice.columns[0]
            for value in (value for value in choice.values if literal(value) in test):
                if holder in test and not grounds.focus.holds(value):
                    yield f'The question means the value "{value}" of {_name(holder)}.'
                elif not set(choice.columns) & set(columns_of(*sketch.where)) and isinstance(test[0], PlainColumn):
                    yield f'"{value}" is looked for in {_name(test[0])}, though {_name(holder)} has it too.'


def _joins(sketch: Sketch, joining: Joining, grounds: Grounds) -> Iterator[str]:
    for step in joining.steps:
        yield f"Rows are matched by {_name(step.start)} = {_name(step.end)}."
    for probe in joining.probes:
        if probe.negated and probe.tests:
            yield f'The negation means that there is no such row in "{probe.steps[-1].end.table.view.name}" at all.'
    for phrase in sketch.outputs:
        for column in columns_of(phrase) if {"SUM", "AVG", "MEDIAN"} & set(phrase) else []:
            if joining.repeats(column.table):
                yield f"A value of {_name(column)} counts once for each row that is matched to it."


def _unused(sketch: Sketch, grounds: Grounds) -> Iterator[str]:
    """A word that nothing answers to may be a harmless verb, or a condition that the files cannot test."""
    phrases = [*sketch.outputs, *sketch.where]
    written = [token for phrase in phrases for token in phrase if isinstance(token, str)]
    texts = " ".join(token for token in written if token.startswith("'"))
    dated = " ".join(period.text for period in grounds.times) if set(columns_of(*phrases)) & set(grounds.dates) else ""
    used = stems(f"{texts} {dated}")
    values = [value for value in grounds.spelled_out() if value.lower() not in texts.lower()]
    numbers = [number for number in grounds.limits if number != "1" and number not in [*written, sketch.limit]]
    strays = [word for word in grounds.focus.strays if not stems(word) <= used and word not in texts + dated]
    if unused := [*values, *([] if dated else numbers), *strays]:
        listed = ", ".join(f'"{text}"' for text in unused[:12])
        yield f"Nothing in the query is named after {listed}. If that narrows the question, the answer may not fit it."


def _name(column: PlainColumn) -> str:
    return f'"{column.table.view.name}"."{column.view.name}"'
