"""Points out a join that repeats the rows being summed."""

from collections.abc import Iterator
from functools import partial

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.lineage import ColumnPath, column_paths
from tablehit.worker.engine.binding.scopes import Block, Field, FromItem, field_of
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.sums.find import Sum, column_names
from tablehit.worker.engine.checks.sums.terms import Term, split_terms
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, TableRef, build, quote
from tablehit.worker.engine.tree.functions import COUNTS, STATISTICS, SUMS, is_aggregate


def repeated_rows(query: BoundQuery) -> Iterator[Probe]:
    """Find sums, averages and other statistics that count a row once for each of its matches in a join.

    >>> tables = {"orders": {"id": [1], "fee": [5]}, "lines": {"id": [1, 1]}}
    >>> print_notes("SELECT sum(fee) FROM orders JOIN lines USING (id)", **tables)
    The join repeats rows of orders, so some values of fee count more than once. If that is not meant, aggregate before
    joining or filter with EXISTS.
    """
    if any(len(block.from_items) > 1 for block in query.blocks):
        for total in query.sums + query.find_aggregates(STATISTICS):
            probes = [_probe_term(total, term, query) for term in _joined_terms(total, query.hidden)]
            yield partial(_first_note, probes)


def _first_note(probes: list[Probe]) -> list[Note]:
    return next(([note] for probe in probes for note in probe()), [])


def _joined_terms(total: Sum, hidden: HiddenColumns) -> list[Term]:
    """Return the amounts of a sum that come through a join. In `sum(amount - paid)`, either may repeat."""
    columns = [column for term in _with_branches(Term(total.columns, None)) for column in term.columns]
    if total.call.is_distinct or not any(map(_joins, columns)):
        return []
    is_sum = total.call.function in SUMS
    whole = Term(total.columns, total.is_nonzero if is_sum else None)
    parts = split_terms(total.value, hidden, differences=is_sum) if len(whole.sides) > 1 else []
    if len(parts) > 1:
        parts = [part.only_if(build.not_null(total.value)) for part in parts if not _is_constant(part)]
    else:
        parts = [whole]
    return [term for part in _by_sides(parts) for term in _with_branches(part) if all(map(_joins, term.sides))]


def _with_branches(term: Term) -> Iterator[Term]:
    """Yield the term and, if it is read from a UNION ALL, what each side of that gives it."""
    yield term
    if len(term.sides) != 1:
        return
    path, from_item, _ = term.columns[0]
    if from_item.block and from_item.block.node.is_union_all:
        given = [output for column in term.columns for united in column.field.inputs for output in united.inputs]
        for branch in from_item.block.branches:
            outputs = [output for output in given if branch.keeps_rows and output in branch.fields]
            if inner := [column for output in outputs for column in column_paths(output, (*path, from_item))]:
                yield from _with_branches(Term(inner, term.contributes))


def _is_constant(term: Term) -> bool:
    """Return whether a term is meant to repeat: one figure for all the rows, or a group's average or extreme."""
    return all(map(_is_summary, term.columns))


def _is_summary(column: ColumnPath) -> bool:
    block, made = column.from_item.block, [field.expression for field in column.field.inputs]
    typical = all(value and is_aggregate(value) and value.function not in SUMS | COUNTS for value in made)
    return bool(block and (block.is_single_row or (block.is_grouped and made and typical)))


def _by_sides(parts: list[Term]) -> list[Term]:
    """Merge the terms that draw on the same FROM items, since they repeat together."""
    groups: dict[object, list[Term]] = {}
    for part in parts:
        groups.setdefault(frozenset((side.path, side.from_item) for side in part.sides), []).append(part)
    return [
        Term([column for part in group for column in part.columns], build.any_of(*(part.contributes for part in group)))
        for group in groups.values()
    ]


def _probe_term(total: Sum, term: Term, query: BoundQuery) -> Probe:
    """Return a probe for repeats of a term. It takes one on every side: in `quantity * price`, prices are meant to."""
    sides, names, hidden = term.sides, column_names(term.columns), query.hidden
    row_ids = [hidden.expose(side.path, hidden.row_id(side.from_item), side.from_item.owner) for side in sides]
    tables = [side.from_item.relation.name if side.from_item.relation else side.from_item.alias for side in sides]
    table = tables[0] if len(sides) == 1 and sides[0].from_item.relation else None
    if all(row_ids):
        text = (
            f"The join repeats rows of {' and '.join(tables) or 'a subquery'}, so some values of {' and '.join(names)} "
            "count more than once. If that is not meant, aggregate before joining or filter with EXISTS."
        )
        repeats = _repeats(total, term, list(filter(None, row_ids)))
        probe = total.probe(repeats, Note(text, names, code="repeated_rows", table=table), query.session)
    else:
        text = f"The join may repeat values of {' and '.join(names)}, which could not be checked in this query."
        probe = [Note(text, names, code="unchecked_join", table=table)].copy
    return lambda: [] if any(_cannot_repeat(side, query.session) for side in sides) else probe()


def _repeats(total: Sum, term: Term, row_ids: list[Expression]) -> Expression | None:
    """Return a condition that is true in a group where a row of each side counts more than once."""
    rows = term.contributes or build.not_null(total.value)
    tests = [
        build.compare(total.count_of(row_id, rows, distinct=False), ">", total.count_of(row_id, rows, distinct=True))
        for row_id in row_ids
    ]
    if total.call.function not in SUMS:  # the average of one value is that value, however often it comes
        tests.append(build.compare(total.count_of(total.value, None, distinct=True), ">", build.number(1)))
    return build.all_of(*tests)


def _joins(column: ColumnPath) -> list[FromItem]:
    """Return the FROM items on a column's way that are joined to others."""
    steps = (*column.path, column.from_item)
    return [step for step in steps if sum(from_item.visible for from_item in step.owner.from_items) > 1]


def _cannot_repeat(column: ColumnPath, session: Session) -> bool:
    """Return whether everything else is looked up by a unique key, which in the usual case spares the scan."""
    for start in _joins(column):
        block = start.owner
        reached = [start, *(s for s in block.from_items if not s.visible or (s.block and s.block.is_single_row))]
        pairs = [pair for left, right in _equalities(block) for pair in ((left, right), (right, left))]
        for from_item in reached:
            for near, far in pairs:
                if (
                    near.from_item is from_item
                    and far.from_item
                    and far.from_item not in reached
                    and _is_key(near, far, session)
                ):
                    reached.append(far.from_item)
        if not set(block.from_items) <= set(reached):
            return False
    return True


def _equalities(block: Block) -> list[tuple[Field, Field]]:
    """Return the pairs of columns that a block's joins and WHERE equate."""
    waiting: list[Expression | TableRef | None] = [block.node.where, block.node.from_table]
    found = list(block.joined)
    for node in waiting:
        if isinstance(node, TableRef):
            waiting += [*node.inputs, node.condition] if node.join_type in ("inner", "left") else []
        elif node and node.kind == "and":
            waiting += node.operands
        elif node and node.comparison == "=":
            left, right = map(field_of, node.operands)
            found += [(left, right)] if left and right else []
    return found


def _is_key(near: Field, far: Field, session: Session) -> bool:
    """Return whether a value of one column can find at most one row by the other."""
    if not (far.base and near.origin and near.origin.column.type == far.base.column.type):
        return False
    relation, column = far.base
    unique = f"SELECT count({quote(column.name)}) = count(DISTINCT {quote(column.name)}) FROM {quote(relation.name)}"
    return relation.fact(("unique", column), lambda: session.side_query(unique) == [(True,)])
