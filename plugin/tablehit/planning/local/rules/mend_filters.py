"""Passes over a sketch's filter, which hold it to the question's own words. Each changes the sketch in place."""

from tablehit.planning.local.rules import cues
from tablehit.planning.local.rules.grounds import Grounds
from tablehit.planning.local.sql.schema import PlainColumn
from tablehit.planning.local.sql.sketch import Phrase, Sketch, columns_of, literal, unique

_COMPARISONS = ("=", "<", "<=", ">", ">=")


def mend_filters(sketch: Sketch, grounds: Grounds) -> None:
    for step in (_follow_comparisons, _keep_the_denial, _add_forgotten_values, _read_and_as_either, _look_from_the_key):
        step(sketch, grounds)
    sketch.where = unique(sketch.where)


def _follow_comparisons(sketch: Sketch, grounds: Grounds) -> None:
    """ "Over 5" is `> 5` and "at least 5" is `>= 5`, whichever the model wrote."""
    said = cues.comparisons(grounds.focus.question)
    for test in [*sketch.where, sketch.having]:
        for at, token in enumerate(test[1:]):
            if isinstance(token, str) and token in said and test[at] in _COMPARISONS:
                test[at] = said[token]


def _keep_the_denial(sketch: Sketch, grounds: Grounds) -> None:
    """A query that overlooks "not" gives the opposite answer. With one test it is plain what is denied."""
    negative = ("!=", "<>", "NOT", "NULL", "FALSE", "<", "<=", ">", ">=")
    if "denial" not in grounds.cues or sketch.having or any(t in negative for test in sketch.where for t in test):
        return
    test = sketch.where[0] if len(sketch.where) == 1 else []
    spelled = [literal(value) for value in grounds.spelled_out() if not cues.cues(value) & {"denial"}]
    if test[1:2] == ["="] and test[2:] in [[value] for value in spelled] and not grounds.excludes_times:
        test[1] = "!="
    elif not grounds.excludes_times:
        sketch.assumptions.append("The question has a negation and the query has none: check that it fits.")


def _add_forgotten_values(sketch: Sketch, grounds: Grounds) -> None:
    """A cell value that the question spells out is a filter, unless a negation leaves open which way."""
    if "negation" in grounds.cues:
        return
    for value, column in grounds.spelled_out().items():
        used = [token for phrase in [*sketch.outputs, *sketch.where] for token in phrase if isinstance(token, str)]
        if not any(value.lower() in token.lower() for token in used if token.startswith("'")):
            sketch.where.append([column, "=", literal(value)])
            sketch.assumptions.append(f'"{value}" in the question is taken as a filter on "{column.view.name}".')


def _read_and_as_either(sketch: Sketch, grounds: Grounds) -> None:
    """One row has one value: "sales in May and June" means rows of either. "Both" is left for the joining."""
    if "both" in grounds.cues:
        return
    shown = {column.table for column in columns_of(*sketch.outputs)} or sketch.tables[:1]
    firsts: list[Phrase] = []
    for test in list(sketch.where):
        if test[-2:-1] != ["="] or "OR" in test or not all(c.table in shown for c in columns_of(test)):
            continue
        if first := next((first for first in firsts if first[: len(test) - 1] == test[:-1]), None):
            first += ["OR", *test]
            sketch.where.remove(test)
        else:
            firsts.append(test)


def _look_from_the_key(sketch: Sketch, grounds: Grounds) -> None:
    """`reference IS NULL` asks for keys with no referring row, so those keys are what can be shown."""
    references = grounds.focus.schema.references
    for column, *rest in sketch.where:
        if (
            rest == ["IS", "NULL"]
            and isinstance(column, PlainColumn)
            and column in references
            and not column.view.blanks
        ):
            for phrase in sketch.outputs:
                phrase[:] = [references[t] if t in references and t.table is column.table else t for t in phrase]
            sketch.tables = [table for table in sketch.tables if table is not column.table] or [
                references[column].table
            ]
