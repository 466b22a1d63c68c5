"""Points out a NOT IN or ALL whose subquery gives a blank, which by SQL's rules no row can pass."""

from collections.abc import Iterator
from functools import partial

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.scopes import Block, block_of
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.filters.blanks import may_be_blank
from tablehit.worker.engine.checks.rows import count_rows
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import build


def blank_in_not_in(query: BoundQuery) -> Iterator[Probe]:
    """Find each `NOT IN (subquery)` and `> ALL (subquery)` whose subquery gives a null.

    >>> print_notes("FROM t WHERE id NOT IN (SELECT boss FROM t)", t={"id": [1, 2], "boss": [None, 1]})
    suspicion: NOT IN is true for no row, because its list has a blank boss.
    """
    for node in (node.operands[0] for block in query.blocks for node in block.nodes if node.kind == "not"):
        listed = block_of(node) if node.subquery_kind == "any" else None
        if listed and len(listed.fields) == 1 and may_be_blank(listed.fields[0]):
            yield partial(_probe, listed, "NOT IN" if node.subquery_comparison == "=" else "ALL", query.session)


def _probe(listed: Block, keyword: str, session: Session) -> Iterator[Note]:
    blanks = build.select([build.number(1)], listed.variant(), where=build.is_null(build.position(1)))
    if count_rows(blanks, session):
        origin = listed.fields[0].origin
        yield Note(
            f"{keyword} is true for no row, because its list has a blank {origin.column.name if origin else 'value'}.",
            (origin.column.name,) if origin else (),
            code="blank_in_list",
            severity="suspicion",
            advice="Leave blanks out of the subquery with IS NOT NULL, or use NOT EXISTS.",
            table=origin.relation.name if origin else None,
        )
