"""Points out a join that repeats the rows being summed."""

from collections.abc import Iterator
from functools import partial

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.lineage import ColumnPath, column_paths
from tablehit.worker.engine.binding.scopes import Field, FromItem
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.joins.links import Key, are_unique, join_links
from tablehit.worker.engine.checks.rows import first_values, nodes_behind, reference_to, rows_where
from tablehit.worker.engine.checks.sums.find import Sum, column_names
from tablehit.worker.engine.checks.sums.lookups import Verdict, judge_repeat
from tablehit.worker.engine.checks.sums.terms import Term, by_sides, split_terms
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, build
from tablehit.worker.engine.tree.functions import COUNTS, STATISTICS, SUMS, is_aggregate


def repeated_rows(query: BoundQuery) -> Iterator[Probe]:
    """Find sums, averages and other statistics that count a row once for each of its matches in a join.

    >>> tables = {"orders": {"id": [1], "fee": [5]}, "lines": {"id": [1, 1]}}
    >>> print_notes("SELECT sum(fee) FROM orders JOIN lines USING (id)", **tables)
    proven: The join repeats rows of orders, so some values of fee count more than once, as where id is: "1".
    """
    if any(len(block.from_items) > 1 for block in query.blocks):
        for total in query.sums + query.find_aggregates(STATISTICS):
            terms = _joined_terms(total, query.hidden)
            # The usual join looks everything else up by a unique key, and needs no hidden column and no scan.
            doubtful = [term for term in terms if not any(_cannot_repeat(side, query.session) for side in term.sides)]
            weighed = [(term, judge_repeat(total, term, query.session, is_alone=len(terms) == 1)) for term in doubtful]
            if probes := [_probe_term(total, term, verdict, query) for term, verdict in weighed if verdict != "meant"]:
                yield partial(_first_note, probes)


def _first_note(probes: list[Probe]) -> list[Note]:
    return next(([note] for probe in probes for note in probe()), [])


def _joined_terms(total: Sum, hidden: HiddenColumns) -> list[Term]:
    """Return the amounts of a sum that come through a join. In `sum(amount - paid)`, either may repeat."""
    if total.call.is_distinct or not any(map(_may_be_joined, total.columns)):
        return []
    is_sum = total.call.function in SUMS
    whole = Term(total.columns, total.is_nonzero if is_sum else None)
    parts = split_terms(total.value, hidden, differences=is_sum) if whole.may_have_parts else []
    if len(parts) > 1:
        parts = [part.only_if(build.not_null(total.value)) for part in parts if not _is_constant(part)]
    else:
        parts = [whole]
    terms = (term for part in by_sides(parts) for term in _with_branches(part, hidden, is_sum))
    return [term for term in terms if all(map(_joins, term.sides))]


def _may_be_joined(column: ColumnPath) -> bool:
    behind = (part.from_item for part in nodes_behind(column.field) if isinstance(part, Field) and part.from_item)
    is_stacked = column.from_item.block and column.from_item.block.node.is_union_all
    return bool(_joins(column) or (is_stacked and any(len(each.owner.from_items) > 1 for each in behind)))


def _with_branches(term: Term, hidden: HiddenColumns, is_sum: bool) -> Iterator[Term]:
    """Yield the term and, if it is read from a UNION ALL, the terms that each side of that gives it."""
    yield term
    path, from_item, _ = term.columns[0]
    if len(term.sides) != 1 or not (from_item.block and from_item.block.node.is_union_all):
        return
    path = (*path, from_item)
    given = [output for column in term.columns for united in column.field.inputs for output in united.inputs]
    for branch in from_item.block.branches:
        outputs = list(dict.fromkeys(output for output in given if branch.keeps_rows and output in branch.fields))
        whole = Term([column for output in outputs for column in column_paths(output)], None)
        value = outputs[0].expression if len(outputs) == 1 and whole.may_have_parts else None
        parts = split_terms(value.copy(), hidden, differences=is_sum) if value else []
        for part in by_sides([each for each in parts if not _is_constant(each)]) if parts[1:] else [whole]:
            contributes = hidden.expose(path, part.contributes, branch) or term.contributes
            if inner := [column._replace(path=path + column.path) for column in part.columns]:
                yield from _with_branches(Term(inner, contributes), hidden, is_sum)


def _is_constant(term: Term) -> bool:
    """Return whether a term is meant to repeat: one figure for all the rows, or a group's average or extreme."""
    return all(map(_is_summary, term.columns))


def _is_summary(column: ColumnPath) -> bool:
    block, made = column.from_item.block, [field.expression for field in column.field.inputs]
    typical = all(value and is_aggregate(value) and value.function not in SUMS | COUNTS for value in made)
    return bool(block and (block.is_single_row or (block.is_grouped and made and typical)))


def _probe_term(total: Sum, term: Term, verdict: Verdict, query: BoundQuery) -> Probe:
    """Return a probe for repeats of a term. It takes one on every side: in `quantity * price`, prices are meant to."""
    sides, names, hidden, session = term.sides, column_names(term.columns), query.hidden, query.session
    row_ids = [hidden.expose(side.path, _row_id(side.from_item, hidden), side.from_item.owner) for side in sides]
    tables = " and ".join(filter(None, (_table_name(side.from_item) for side in sides))) or "a subquery"
    table = sides[0].from_item.relation.name if sides[0].from_item.relation else None
    repeats = _repeats(total, term, list(filter(None, row_ids))) if all(row_ids) else None
    listed, key = " and ".join(names), _join_key(sides[0])
    key_value = key and hidden.expose(sides[0].path, key.value, sides[0].from_item.owner)

    def probe() -> Iterator[Note]:
        groups = repeats and total.groups_where(repeats, build.number(1), session)
        if groups is None:
            text = f"The join may repeat values of {listed}, which could not be checked in this query."
            yield Note(text, names, code="unchecked_join", table=table)
        elif groups:
            keys = _repeated_keys(total, row_ids[0], key_value, session)
            where = f", as where {key.field.name} is" if key and keys else ""
            yield Note(
                f"The join repeats rows of {tables}, so some values of {listed} count more than once{where}.",
                names,
                keys,
                code="repeated_rows",
                severity=total.severity(verdict == "fault"),
                advice="Aggregate each table before joining, or filter with EXISTS.",
                table=table,
            )

    return probe


def _row_id(from_item: FromItem, hidden: HiddenColumns) -> Expression | None:
    """Return what tells a FROM item's rows apart. In `__long`, a row of the file gives one for each period."""
    row_id = hidden.row_id(from_item)
    if row_id and from_item.relation and from_item.relation.kind == "long":
        return build.call("hash", row_id, *map(reference_to, from_item.fields))
    return row_id


def _table_name(from_item: FromItem) -> str:
    return from_item.relation.name if from_item.relation else from_item.alias


def _join_key(side: ColumnPath) -> Key | None:
    keys = (key for link in join_links(side.from_item.owner) for key in (link.left, link.right))
    return next((key for key in keys if key.from_item is side.from_item), None)


def _repeated_keys(total: Sum, row_id: Expression | None, key: Expression | None, session: Session) -> tuple[str, ...]:
    """Return the join keys of some rows that come more than once."""
    if row_id is None or key is None:
        return ()
    both, several = (
        [build.position(1), build.position(2)],
        build.compare(build.call("count_star"), ">", build.number(1)),
    )
    added = rows_where(total.block, build.all_of(total.block.node.where, total.call.filter), [key, row_id])
    return first_values(build.select(both[:1], added, group_keys=both, having=several), session)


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
    """Return whether every other FROM item on a column's way is looked up by a unique key."""
    for start in _joins(column):
        from_items = start.owner.from_items
        pairs = [pair for link in join_links(start.owner) for pair in link.both_ways if _is_exact(*pair)]
        reached = {
            start,
            *(each for each in from_items if not each.visible or (each.block and each.block.is_single_row)),
        }
        for _ in from_items:
            for other in (each for each in from_items if each not in reached):
                keys = [far for near, far in pairs if near.from_item in reached and far.from_item is other]
                if are_unique(keys, session):
                    reached.add(other)
        if len(reached) < len(from_items):
            return False
    return True


def _is_exact(near: Key, far: Key) -> bool:
    """Return whether one value of a key can equal only one of another. As a number, 7 equals both "7" and "007"."""
    one, other = near.field.origin, far.field.origin
    if other and other.column.type != "text" and far.is_bare:
        return True
    return bool(one and other and one.column.type == other.column.type) and not near.value.contains("cast")
