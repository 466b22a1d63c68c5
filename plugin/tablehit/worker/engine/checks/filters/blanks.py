"""Points out an "is not" filter that drops the blank rows too, since to SQL a blank is not even unequal."""

import re
from collections.abc import Iterator

from tablehit.common.notes import Note
from tablehit.common.text import counted, listing
from tablehit.worker.engine.binding.lineage import origins
from tablehit.worker.engine.binding.scopes import Block, Field, field_of, fields_in
from tablehit.worker.engine.checks import rows
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, TableRef, build
from tablehit.worker.engine.tree.functions import TEXT_TESTS

_NO_VALUE = re.compile(
    r"\W*(0*|n\W?a|nan|none|null|unknown|missing|(sub|grand )?totals?|[合总小]计|无|未知)\W*", re.IGNORECASE
)
"""A filter against one of these is there to drop what is not a real value, blanks included."""


def blanks_dropped(query: BoundQuery) -> Iterator[Probe]:
    """Find `<>`, NOT IN and NOT LIKE that leave out rows only because a column is blank in them.

    >>> print_notes("SELECT sum(cost) FROM t WHERE team <> 'IT'", t={"team": ["IT", "HR", None], "cost": [1, 2, 3]})
    suspicion: The filter against "IT" also leaves out 1 row whose team is blank.
    """
    for block in query.blocks:
        found: dict[tuple[rows.Condition, Field], list[Expression]] = {}
        for node in filter(_is_exclusion, block.nodes):
            blank = [field for field in fields_in(node) if may_be_blank(field) and not _is_the_subject(field, block)]
            if blank and (condition := rows.condition_around(node, block)):
                found.setdefault((condition, blank[0]), []).append(node)
        for (condition, field), tests in found.items():
            literals = [literal for test in tests for literal in _literals(test)]
            if not any(map(_NO_VALUE.fullmatch, literals)):
                yield _probe(condition, field, tests, literals, query.session)


def may_be_blank(field: Field) -> bool:
    """Return whether a column can hold a null: it has blank cells, is computed, or comes through an outer join."""
    if field.from_item and _has_outer_join(field.from_item.owner.node.from_table):
        return True
    if field.base:
        return bool(field.base.column.null_count)
    inner = [field.passed] if field.passed else field.inputs
    return not inner or any(map(may_be_blank, inner))


def _has_outer_join(table: TableRef | None) -> bool:
    return bool(table and (table.join_type in ("left", "right", "full") or any(map(_has_outer_join, table.inputs))))


def _is_exclusion(node: Expression) -> bool:
    if node.kind == "not":
        inner = node.operands[0]
        return inner.comparison in ("=", "in") or inner.function in TEXT_TESTS or inner.subquery_comparison == "="
    return node.comparison == "<>" or node.function in ("!~~", "!~~*")


def _is_the_subject(field: Field, block: Block) -> bool:
    """Return whether the block is about this column's values, so that a row without one has nothing to add."""
    own = set(origins(field))
    if not own or any(own == set(origins(key)) for key in block.keys):
        return True
    shown = [each for item in block.node.items for each in fields_in(item)]
    counts_rows = block.calls("count_star", "count_if", "countif") or any(
        item.kind == "star" for item in block.node.items
    )
    in_where = block.node.where is not None and field in fields_in(block.node.where)
    return in_where and bool(shown) and not counts_rows and all(own == set(origins(each)) for each in shown)


def _literals(test: Expression) -> list[str]:
    """Return the constants that a test compares with."""
    compared = (test.operands[0] if test.kind == "not" else test).operands
    return [text for part in compared if (text := part.number or part.without_cast.text) is not None]


def _keeping_blanks(test: Expression, field: Field) -> Expression:
    """Return the test as people mean it. Two columns that are both blank do not differ."""
    if test.comparison == "<>" and all(map(fields_in, test.operands)):
        return build.compare(test.operands[0], "distinct", test.operands[1])
    column = next(part for part in test.walk() if field_of(part) is field)
    return build.case([(build.is_null(column), build.coalesce(test, build.is_null(column)))], test)


def _probe(
    condition: rows.Condition, field: Field, tests: list[Expression], literals: list[str], session: Session
) -> Probe:
    """Return a probe that counts the rows dropped, but for those that have no value for any aggregate."""
    changes = {test: _keeping_blanks(test, field) for test in tests}
    values = [call.arguments[0] if call.arguments else build.number(1) for call in condition.block.aggregates]
    matters = build.any_of(*map(build.not_null, values if condition.is_where else ())) or build.not_null(
        build.number(1)
    )
    relation, column = next(origins(field))
    against = listing([f'"{rows.shortened(literal)}"' for literal in literals], rows.MOST_EXAMPLES)

    def probe() -> Iterator[Note]:
        changed = build.select([build.number(1)], condition.changed_rows(changes, [matters]), where=build.position(1))
        if count := rows.count_rows(changed, session):
            yield Note(
                f"The filter {f'against {against}' if against else f'on {column.name}'} "
                f"also leaves out {counted(count, 'row')} whose {column.name} is blank.",
                (column.name,),
                code="blanks_dropped",
                severity="suspicion",
                advice="If those rows belong in the answer, use IS DISTINCT FROM, or add OR the column IS NULL.",
                table=relation.name,
            )

    return probe
