"""Points out a join that repeats the rows being summed."""

from collections.abc import Iterator

from tablehit.worker.engine.binding.lineage import Trail, is_union_all, trails
from tablehit.worker.engine.binding.scopes import Block, Field, Source
from tablehit.worker.engine.checks.sums import Check, Sum, column_names
from tablehit.worker.engine.checks.terms import Term, terms
from tablehit.worker.engine.evidence.hidden_columns import Hidden
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.functions import COUNTS, SUMS, is_aggregate
from tablehit.worker.engine.tree.nodes import Node, function_name, quote


def repeated_rows(total: Sum, hidden: Hidden) -> Check | None:
    """Each amount that is added has its own check: in `sum(amount - paid)`, either may repeat."""
    columns = [trail for term in _with_branches(Term(total.trails, None)) for trail in term.trails]
    if total.call.get("distinct") or not any(map(_joins, columns)):
        return None
    is_sum = function_name(total.call) in SUMS
    whole = Term(total.trails, total.moves if is_sum else None)
    parts = terms(total.value, hidden, differences=is_sum) if len(whole.sides) > 1 else []
    if len(parts) > 1:
        parts = [part.only_if(build.not_null(total.value)) for part in parts if not _is_constant(part)]
    else:
        parts = [whole]
    parts = [each for part in _by_sides(parts) for each in _with_branches(part)]
    checks = [check for part in parts if (check := _repeated_term(total, part, hidden))]
    return lambda session: next(filter(None, (check(session) for check in checks)), None)


def _with_branches(term: Term) -> Iterator[Term]:
    """The term and, if it is read from a UNION ALL, what each side of that gives it."""
    yield term
    if len(term.sides) != 1:
        return
    path, source, _ = term.trails[0]
    if source.block and is_union_all(source.block):
        given = [output for trail in term.trails for united in trail.field.inputs for output in united.inputs]
        for branch in source.block.branches:
            outputs = [output for output in given if branch.keeps_rows and output in branch.fields]
            if inner := [trail for output in outputs for trail in trails(output, (*path, source))]:
                yield from _with_branches(Term(inner, term.counts))


def _is_constant(term: Term) -> bool:
    """One figure for all the rows, or a group's average or extreme, is meant to repeat."""
    return all(map(_is_a_yardstick, term.trails))


def _is_a_yardstick(trail: Trail) -> bool:
    block, made = trail.source.block, [field.expression for field in trail.field.inputs]
    typical = all(value and is_aggregate(value) and function_name(value) not in SUMS | COUNTS for value in made)
    return bool(block and (block.is_single_row or (block.is_grouped and made and typical)))


def _by_sides(parts: list[Term]) -> list[Term]:
    """Terms that draw on the same sources repeat together, and share a check."""
    groups: dict[object, list[Term]] = {}
    for part in parts:
        groups.setdefault(frozenset((side.path, side.source) for side in part.sides), []).append(part)
    return [
        Term([trail for part in group for trail in part.trails], build.any_of(*(part.counts for part in group)))
        for group in groups.values()
    ]


def _repeated_term(total: Sum, term: Term, hidden: Hidden) -> Check | None:
    """In `quantity * price` the prices are meant to repeat, so it takes a repeat on every side to warn."""
    sides = term.sides
    if not all(map(_joins, sides)):
        return None
    places = [hidden.lift(side.path, hidden.place(side.source), side.source.owner) for side in sides]
    if not all(places):
        return lambda session: None if any(_cannot_repeat(side, session) for side in sides) else _unchecked(term)
    rows = term.counts or build.not_null(total.value)
    repeats = [
        build.compare(
            total.counting(place, rows, distinct=False), "GREATERTHAN", total.counting(place, rows, distinct=True)
        )
        for place in places
        if place
    ]
    if function_name(total.call) not in SUMS:  # the average of one value is that value, however often it comes
        repeats.append(build.compare(total.counting(total.value, None, distinct=True), "GREATERTHAN", build.number(1)))
    tables = " and ".join(side.source.relation.name if side.source.relation else side.source.alias for side in sides)
    check = total.warn_if(
        build.all_of(*repeats),
        f"The join repeats rows of {tables or 'a subquery'}, so some values of {column_names(term.trails)} count more "
        "than once. If that is not meant, aggregate before joining or filter with EXISTS.",
    )
    return lambda session: None if any(_cannot_repeat(side, session) for side in sides) else check(session)


def _unchecked(term: Term) -> str:
    return f"The join may repeat values of {column_names(term.trails)}, which could not be checked in this query."


def _joins(trail: Trail) -> list[Source]:
    """The sources on the way that are joined to others."""
    steps = (*trail.path, trail.source)
    return [step for step in steps if sum(source.visible for source in step.owner.sources) > 1]


def _cannot_repeat(trail: Trail, session: Session) -> bool:
    """Spares the scan in the usual case, where everything else is looked up by a unique key."""
    for start in _joins(trail):
        block = start.owner
        reached = [start, *(s for s in block.sources if not s.visible or (s.block and s.block.is_single_row))]
        pairs = [pair for left, right in _equalities(block) for pair in ((left, right), (right, left))]
        for source in reached:
            for near, far in pairs:
                if near.source is source and far.source and far.source not in reached and _is_key(near, far, session):
                    reached.append(far.source)
        if not set(block.sources) <= set(reached):
            return False
    return True


def _equalities(block: Block) -> list[tuple[Field, Field]]:
    waiting: list[Node | None] = [block.node.get("where_clause"), block.node["from_table"]]
    found = list(block.joined)
    for node in waiting:
        if node and node["type"] == "JOIN" and node.get("join_type") in ("INNER", "LEFT"):
            waiting += [node["left"], node["right"], node.get("condition")]
        elif node and node["type"] == "CONJUNCTION_AND":
            waiting += node["children"]
        elif node and node["type"] == "COMPARE_EQUAL" and node["left"].field and node["right"].field:
            found.append((node["left"].field, node["right"].field))
    return found


def _is_key(near: Field, far: Field, session: Session) -> bool:
    """Whether a value of one column can find at most one row by the other."""
    if not (far.base and near.origin and near.origin.column.type == far.base.column.type):
        return False
    relation, column = far.base
    unique = f"SELECT count({quote(column.name)}) = count(DISTINCT {quote(column.name)}) FROM {quote(relation.name)}"
    return relation.fact(("unique", column), lambda: session.attempt(unique) == [(True,)])
