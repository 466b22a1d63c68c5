"""What an answer has to say about the tables and columns that it used, whatever it did with them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from tablehit.common.notes import Note
from tablehit.common.text import counted
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import quote
from tablehit.worker.tables import KIND, ROW

MOST_OVERLAPS = 3
MOST_LISTED = 8


def reader_caveats(query: BoundQuery) -> Iterator[Note]:
    """Repeat the reader's caveats about the columns used, and no others.

    >>> from tablehit.common.notes import Note
    >>> t = make_table({"a": [1], "b": [2]}, notes=[Note("One cell of a is not read.", ("a",), code="unread")])
    >>> print_notes("SELECT a FROM t", t=t)
    One cell of a is not read.
    >>> print_notes("SELECT b FROM t", t=t)
    """
    for relation in query.relations:
        used = _used_names(query, relation)
        prefix = f"{relation.name}: " if len(query.relations) > 1 and relation.kind != "combined" else ""
        for note in relation.notes:
            if note.severity != "detail" and (not note.columns or used.intersection(map(str.casefold, note.columns))):
                yield replace(note, text=prefix + note.text, table=note.table or relation.name)


def rows_set_aside(query: BoundQuery) -> Iterator[Note]:
    """Name the totals and the like that a table leaves out, if they have a value in a column used or rows are counted.

    >>> print_notes("SELECT max(n) FROM t", t=make_table({"n": [1, 2]}, aside=[("total", 4, {"n": 3})]))
    Set aside, and not among the rows of t: total (1 row).
    """
    for relation in query.relations:
        if relation.kind in ("table", "combined") and any(member.table.aside.num_rows for member in relation.members):
            filled, note = relation.fact("aside", partial(_describe_aside, relation))
            used = _used_names(query, relation)
            if not used or used & filled:
                yield note


def overlapping_sources(query: BoundQuery) -> Iterator[Probe]:
    """Find rows that several sources of a combined table have in common.

    >>> print_notes("SELECT sum(n) FROM m_all", m_1={"n": [1, 2]}, m_2={"n": [2, 3]})
    Sources overlap: m_1 and m_2 have 1 identical row, which m_all counts once for each.
    """
    for relation in query.relations:
        if relation.kind == "combined" and len(relation.members) > 1:
            yield partial(_probe_overlaps, relation, query.session)


def _used_names(query: BoundQuery, relation: Relation) -> set[str]:
    return {column.name.casefold() for owner, column in query.used if owner is relation}


def _describe_aside(relation: Relation) -> tuple[set[str], Note]:
    """Return the columns in which the rows set aside have values, and the note about those rows."""
    filled: set[str] = set()
    kinds: dict[str, list[int]] = {}
    for aside in (member.table.aside for member in relation.members):
        filled.update(name.casefold() for name in aside.column_names if aside[name].null_count < aside.num_rows)
        for kind, row in zip(aside[KIND].to_pylist(), aside[ROW].to_pylist(), strict=True):
            kinds.setdefault(kind, []).append(row)
    is_combined = relation.kind == "combined"
    parts = [f"{kind.replace('_', ' ')} ({counted(len(rows), 'row')})" for kind, rows in kinds.items()]
    text = f"Set aside, and not among the rows of {relation.name}: {', '.join(parts)}."
    first_rows = () if is_combined else sorted(row for rows in kinds.values() for row in rows)[:MOST_LISTED]
    return filled, Note(text, code="rows_set_aside", table=relation.name, rows=tuple(first_rows))


def _probe_overlaps(relation: Relation, session: Session) -> Iterator[Note]:
    *columns, source = (quote(column.name) for column in relation.columns)
    shared = f"""
        SELECT one, other, count(*) FROM (
            SELECT min({source}), max({source}) FROM {quote(relation.name)} GROUP BY hash({", ".join(columns)})
        ) AS holders(one, other) WHERE one <> other GROUP BY ALL ORDER BY 3 DESC, 1, 2 LIMIT {MOST_OVERLAPS}
    """
    overlaps = relation.fact("overlaps", lambda: session.side_query(shared))
    if overlaps is None:
        text = f"The sources of {relation.name} were too large to check for rows in common."
        yield Note(text, code="unchecked_overlap", table=relation.name)
    least = "at least " * (len(relation.members) > 2)  # a row that three sources have is counted for one pair
    for one, other, count in overlaps or ():
        text = (
            f"Sources overlap: {one} and {other} have {least}{counted(count, 'identical row')}, "
            f"which {relation.name} counts once for each."
        )
        yield Note(text, code="overlapping_sources", table=relation.name)
