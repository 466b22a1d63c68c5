"""Points out a sum over `<table>__rows` that adds totals to the rows that they total."""

from collections.abc import Iterator
from functools import partial

from tablehit.common.notes import Note
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.rows import reference_to
from tablehit.worker.engine.checks.sums.find import Sum
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression
from tablehit.worker.tables import KIND


def mixed_kinds(query: BoundQuery) -> Iterator[Probe]:
    """Find sums that take in rows of more than one `_kind`.

    >>> sales = make_table({"amount": [1, 2]}, aside=[("total", 4, {"amount": 3})])
    >>> print_notes("SELECT sum(amount) FROM sales__rows", sales=sales)
    suspicion: Rows of sales__rows of different kinds (data, total) are added together, so figures can count twice.
    """
    for total in query.sums:
        for path, from_item, _ in total.columns:
            if from_item.relation and from_item.relation.kind == "rows":
                field = next(each for each in from_item.fields if each.base and each.base.column.name == KIND)
                if kind := query.hidden.expose(path, reference_to(field)):
                    yield partial(_probe, total, kind, from_item.relation.name, query.session)
                break


def _probe(total: Sum, kind: Expression, table: str, session: Session) -> Iterator[Note]:
    for kinds in (total.mixtures(kind, session) or [])[:1]:
        yield Note(
            f"Rows of {table} of different kinds ({', '.join(kinds)}) are added together, so figures can count twice.",
            total.column_names,
            code="mixed_kinds",
            severity="caveat" if _names_its_rows(total) else "suspicion",
            advice=f"Filter on {KIND}.",
            table=table,
        )


def _names_its_rows(total: Sum) -> bool:
    """Return whether the query lists the rows to add, as it does for one section's total and another's single line."""
    tests = [part for test in (total.block.node.where, total.call.filter) if test for part in test.conjuncts]
    return any(test.comparison == "in" or test.kind == "or" for test in tests)
