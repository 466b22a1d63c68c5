"""Points out a join that repeats the rows being summed."""

from tablehit.worker.engine import build
from tablehit.worker.engine.blocks import Block, Field, Source
from tablehit.worker.engine.hidden import Hidden
from tablehit.worker.engine.lineage import Trail
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.sums import Check, Sum
from tablehit.worker.engine.tree import Node, quote


def repeated_rows(total: Sum, hidden: Hidden) -> Check | None:
    """In `sum(quantity * price)` the prices are meant to repeat, so it takes a repeat on every side to warn."""
    sides = list({(trail.path, trail.source): trail for trail in total.trails}.values())
    if total.call.get("distinct") or not sides or not all(map(_joins, sides)):
        return None
    places = [hidden.lift(side.path, hidden.place(side.source)) for side in sides]
    if not all(places):
        return None
    repeats = [
        build.compare(total.counting(place, distinct=False), "GREATERTHAN", total.counting(place, distinct=True))
        for place in places
        if place
    ]
    tables = " and ".join(side.source.relation.name if side.source.relation else side.source.alias for side in sides)
    check = total.warn_if(
        build.all_of(*repeats),
        f"The join repeats rows of {tables or 'a subquery'}, so some values of {total.columns} count more than once. "
        "If that is not meant, aggregate before joining or filter with EXISTS.",
    )
    return lambda session: None if any(_cannot_repeat(side, session) for side in sides) else check(session)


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
