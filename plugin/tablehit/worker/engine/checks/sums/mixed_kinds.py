"""Points out a sum over `<table>__rows` that adds totals to the rows that they total."""

from collections.abc import Iterator

from tablehit.common.notes import Note
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.tree import build
from tablehit.worker.tables import KIND


def mixed_kinds(query: BoundQuery) -> Iterator[Probe]:
    """Find sums that take in rows of more than one `_kind`.

    >>> sales = make_table({"amount": [1, 2]}, aside=[("total", 4, {"amount": 3})])
    >>> print_notes("SELECT sum(amount) FROM sales__rows", sales=sales)
    Rows of sales__rows of different kinds, such as data and totals, are added together, so figures can count twice.
    Filter on _kind.
    """
    for total in query.sums:
        for path, from_item, _ in total.columns:
            if from_item.relation and from_item.relation.kind == "rows":
                if kind := query.hidden.expose(path, build.column(from_item.alias, from_item.fields[-1].name or KIND)):
                    note = _note(from_item.relation.name, total.column_names)
                    yield total.probe(total.varies(kind), note, query.session)
                break


def _note(table: str, columns: tuple[str, ...]) -> Note:
    text = (
        f"Rows of {table} of different kinds, such as data and totals, are added together, "
        f"so figures can count twice. Filter on {KIND}."
    )
    return Note(text, columns, code="mixed_kinds", table=table)
