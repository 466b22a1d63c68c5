"""Checks a query's text filters and groups against how the values are really spelled."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from tablehit.common.notes import Note
from tablehit.worker.catalog import ROWS
from tablehit.worker.engine.binding.lineage import origins
from tablehit.worker.engine.binding.scopes import Block, Field, Origin, field_of
from tablehit.worker.engine.checks import rows
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, build, quote
from tablehit.worker.profile.columns import ColumnProfile, cell_text, profile_of
from tablehit.worker.profile.near_misses import Operator, TextTest, after_steps, look_up, spelling_groups
from tablehit.worker.profile.value_index import FEW_ROWS, Vocabulary

MOST_SHOWN = 5
MOST_LITERALS = 50
MOST_GROUPS = 100

_EQUALITIES = ("=", "<>", "in", "distinct", "not distinct")
_OPERATORS: dict[str, Operator] = {"~~": "like", "!~~": "like", "~~*": "ilike", "!~~*": "ilike"}
_OPERATORS.update((name, "=") for name in _EQUALITIES)
_PATTERNS = {"contains": "%{}%", "starts_with": "{}%", "prefix": "{}%", "ends_with": "%{}", "suffix": "%{}"}
_STEPS = {"lower": "lower", "lcase": "lower", "upper": "upper", "ucase": "upper", "trim": "strip"}

_Column = tuple[Origin, ...]
"""The table columns behind one column of a query: one, or several that a UNION stacks."""


class _Filter(NamedTuple):
    """A text column compared with one literal."""

    test: TextTest
    column: Expression
    condition: rows.Condition | None
    is_negated: bool
    """Whether it may be there to leave its value out."""


def filter_spellings(query: BoundQuery) -> Iterator[Probe]:
    """Find text filters that miss other spellings of their value, or match nothing while a near value exists.

    >>> t = {"status": ["paid", "Paid", "open"], "client": ["Acme Ltd", "Bolt", "Bolt"]}
    >>> print_notes("FROM t WHERE status = 'paid'", t=t)
    suspicion: The filter on "paid" does not match other spellings in status: "Paid".
    >>> print_notes("FROM t WHERE client = 'Acme'", t=t)
    suspicion: No client matches "Acme", but it holds similar values: "Acme Ltd".
    """
    by_column: dict[_Column, list[_Filter]] = {}
    for block in query.blocks:
        for node in block.nodes:
            for column, test in _text_tests(node):
                if behind := _text_columns(field_of(column)):
                    found = by_column.setdefault(behind, [])
                    found.append(_Filter(test, column, rows.condition_around(node, block), _is_negated(node, block)))
    for behind, filters in by_column.items():
        yield partial(_probe_filters, behind, filters, query.session)


def group_spellings(query: BoundQuery) -> Iterator[Probe]:
    """Find GROUP BY and DISTINCT that count two spellings of one value apart.

    >>> print_notes("SELECT city, count(*) FROM t GROUP BY 1", t={"city": ["St. Ives", "St Ives", "Bath"]})
    suspicion: city has spellings of one value that were counted apart: "St. Ives", "St Ives".
    """
    for block in query.blocks:
        keys = block.keys
        sets = [keys] + [[*keys, field] for field in _counted_once(block)]
        if block.has("distinct"):
            sets.append([field for key in block.node.distinct_on if (field := field_of(key))] or block.fields)
        for at, fields in enumerate(sets):
            for field in fields:
                if (behind := _text_columns(field)) and not (at and field in keys):
                    others = [other for other in fields if other is not field]
                    yield partial(_probe_groups, block, field, others, behind, query.session)


def _is_negated(node: Expression, block: Block) -> bool:
    is_inside_not = any(other.kind == "not" and node in other.walk() for other in block.nodes)
    return is_inside_not or node.comparison in ("<>", "distinct") or node.function.startswith("!")


def _counted_once(block: Block) -> list[Field]:
    return [f for call in block.aggregates if call.is_distinct for value in call.arguments if (f := field_of(value))]


def _text_tests(node: Expression) -> Iterator[tuple[Expression, TextTest]]:
    """Yield what a node compares with text, and a test for each literal."""
    name = node.function
    operator = "like" if name in _PATTERNS else _OPERATORS.get(name or node.comparison or "")
    sides = node.operands if operator else []
    if not operator or not sides:
        return
    if node.comparison not in (None, "in") and sides[0].text is not None:
        sides.reverse()
    column, steps = _unwrapped(sides[0])
    for literal, own_steps in map(_unwrapped, sides[1:]):
        if literal.text:
            pattern = _PATTERNS.get(name, "{}").format(after_steps(literal.text, own_steps))
            yield column, TextTest(operator, pattern, steps)


def _unwrapped(node: Expression) -> tuple[Expression, tuple[str, ...]]:
    """Return what is inside calls that only trim text or change its case, and those calls."""
    steps: tuple[str, ...] = ()
    while (name := node.function) in _STEPS and len(node.arguments) == 1:
        node, steps = node.arguments[0], (_STEPS[name], *steps)
    return node, steps


def _text_columns(field: Field | None) -> _Column:
    """Return the table columns that a field passes on, if all are text and no side of a union computes it."""
    if field is None or any(not any(origins(inner)) for inner in field.inputs):
        return ()
    found = tuple(dict.fromkeys(origins(field)))
    is_searchable = all(
        column.type == "text" and (relation.kind != "cells" or relation.data.num_rows <= FEW_ROWS)
        for relation, column in found
    )
    return found if is_searchable else ()


def _vocabulary(origin: Origin) -> Vocabulary:
    relation, column = origin
    if relation.kind in ("table", "combined"):
        return profile_of((relation.combined or relation.members[0]).table).columns[column.name].vocabulary
    return relation.fact(("profile", column), lambda: ColumnProfile(column, relation.data[column.name])).vocabulary


def _probe_filters(behind: _Column, filters: list[_Filter], session: Session) -> Iterator[Note]:
    vocabularies, name = list(map(_vocabulary, behind)), behind[0].column.name
    for each in filters[:MOST_LITERALS]:
        matching, others = look_up(vocabularies, each.test)
        if matching is None and not each.is_negated and (labels := _labels_set_aside(behind[0], each.test)):
            text = f'"{each.test.literal}" matches only rows that are set aside, such as totals.'
            yield _note(
                text, behind, labels, "value_set_aside", f"Read them from {quote(behind[0].relation.name + ROWS)}."
            )
            continue
        missed = (other for other in others if not any(sibling.test.passes(other) for sibling in filters))
        if not (values := list(islice(missed, MOST_SHOWN))):
            continue
        if matching is None:
            text = f'No {name} matches "{each.test.literal}", but it holds similar values.'
            yield _note(text, behind, values, "no_such_value", "If one of those is meant, use it.")
        elif _changes_rows(each, values, matching, session):
            text = f'The filter on "{each.test.literal}" does not match other spellings in {name}.'
            yield _note(text, behind, values, "other_spellings", "If they are one thing, cover them all.")


def _labels_set_aside(origin: Origin, test: TextTest) -> list[str]:
    """Return the labels that a test would match among the rows that a table leaves out."""
    relation, column = origin
    if relation.kind not in ("table", "combined"):
        return []
    labels = (relation.combined or relation.members[0]).table.aside[column.name].unique().to_pylist()
    return [label for label in labels if label and test.passes(label)]


def _changes_rows(each: _Filter, others: list[str], matching: str, session: Session) -> bool:
    """Return whether other spellings would change the rows that a filter keeps, or whether that cannot be ruled out."""
    if each.condition is None or len(others) == MOST_SHOWN:
        return True
    column = each.column.copy()
    respelled = build.case([(build.compare(column, "=", build.text(x)), build.text(matching)) for x in others], column)
    return rows.count_rows(each.condition.changed_rows({each.column: respelled}, [build.number(1)]), session) != 0


def _probe_groups(block: Block, field: Field, others: list[Field], behind: _Column, session: Session) -> Iterator[Note]:
    relation = behind[0].relation
    groups = relation.fact(("spellings", behind), lambda: spelling_groups(list(map(_vocabulary, behind))))[:MOST_GROUPS]
    if not groups:
        return
    column = rows.reference_to(field)
    is_variant = build.call(
        "list_contains", build.call("list_value", *(build.text(x) for g in groups for x in g)), column
    )
    rest = build.call("hash", build.number(1), *map(rows.reference_to, others))
    matches = rows.rows_where(block, build.all_of(block.node.where, is_variant), [rest, column])
    together: dict[int, set[str]] = {}
    for key, value in session.side_query(build.select([build.star()], matches, distinct=True)) or ():
        together.setdefault(key, set()).add(value)
    split = (
        met for group in groups for values in together.values() if len(met := [x for x in group if x in values]) > 1
    )
    if spellings := next(split, None):
        text = f"{behind[0].column.name} has spellings of one value that were counted apart."
        yield _note(text, behind, spellings, "split_spellings", "If they are one thing, group by match_key(column).")


def _note(text: str, behind: _Column, values: list[str], code: str, advice: str) -> Note:
    relation, column = behind[0]
    examples = tuple(cell_text(value) or "" for value in values[:MOST_SHOWN])
    return Note(text, (column.name,), examples, code=code, severity="suspicion", advice=advice, table=relation.name)
