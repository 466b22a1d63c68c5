"""Points out a NOT IN whose list holds a blank, which by SQL's rules matches no row at all."""

from collections.abc import Iterator
from functools import partial

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.scopes import Block, Origin, block_of
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import build


def blank_in_not_in(query: BoundQuery) -> Iterator[Probe]:
    """Find each `NOT IN (subquery)` whose subquery gives a null.

    >>> print_notes("FROM t WHERE id NOT IN (SELECT boss FROM t)", t={"id": [1, 2], "boss": [None, 1]})
    NOT IN matches no row, because its list has a blank boss. Use NOT EXISTS, or leave blanks out.
    """
    negated = [node.operands[0] for block in query.blocks for node in block.nodes if node.kind == "not"]
    for listed in filter(None, (block_of(node) for node in negated if node.subquery_kind == "any")):
        origin = listed.fields[0].origin if len(listed.fields) == 1 else None
        if origin and origin.column.null_count:
            yield partial(_probe, listed, origin, query.session)


def _probe(listed: Block, origin: Origin, session: Session) -> Iterator[Note]:
    name = origin.column.name
    counts = [build.call("count_star"), build.call("count", build.position(1))]
    for rows, values in session.side_query(build.select(counts, listed.variant())) or ():
        if values < rows:
            text = f"NOT IN matches no row, because its list has a blank {name}. Use NOT EXISTS, or leave blanks out."
            yield Note(text, (name,), code="blank_in_not_in", table=origin.relation.name)
