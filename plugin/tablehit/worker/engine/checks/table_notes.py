"""What an answer has to say about the tables and columns that it used, whatever it did with them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from tablehit.common.notes import Note
from tablehit.common.text import counted
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.series.coverage import Coverage
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import quote
from tablehit.worker.tables import KIND, ROW

if TYPE_CHECKING:  # a worker starts sooner without these
    from tablehit.common.series import Period, Series
MOST_OVERLAPS = 3
MOST_LISTED = 8
BY_CHANCE = 0.2
"""Up to this share of their rows, two sites may just happen to have the same ones."""


def reader_caveats(query: BoundQuery) -> Iterator[Note | Probe]:
    """Repeat the reader's caveats about the columns and periods used, and no others.

    >>> from tablehit.common.notes import Note
    >>> t = make_table({"a": [1], "b": [2]}, notes=[Note("One cell of a is not read.", ("a",), code="unread")])
    >>> print_notes("SELECT a FROM t", t=t)
    One cell of a is not read.
    >>> print_notes("SELECT b FROM t", t=t)
    """
    for relation in query.relations:
        used = _used_names(query, relation)
        prefix = f"{relation.name}: " if len(query.relations) > 1 and not relation.combined else ""
        coverages = query.coverages.get(relation)
        for note in relation.notes:
            is_about_others = note.columns and used.isdisjoint(map(str.casefold, note.columns))
            if note.severity == "detail" or is_about_others or (coverages and note.code == "missing_periods"):
                continue  # `missing_periods` names just the gaps that bear on the query
            shown = replace(note, text=prefix + note.text, table=note.table or relation.name)
            period = relation.combined.note_periods.get(note) if relation.combined else None
            yield (
                partial(_if_period_is_read, shown, period, coverages, query.session) if period and coverages else shown
            )


def _if_period_is_read(note: Note, period: Period, coverages: list[Coverage], session: Session) -> list[Note]:
    taken = {slot.period for each in coverages for groups in each.taken(session) for slot in groups}
    is_known = any(slot.period == period for slot in coverages[0].slots)
    return [note] if period in taken or not is_known else []


def rows_set_aside(query: BoundQuery) -> Iterator[Note]:
    """Name the totals and the like that a table leaves out, if they have a value in a column used or rows are counted.

    >>> print_notes("SELECT max(n) FROM t", t=make_table({"n": [1, 2]}, aside=[("total", 4, {"n": 3})]))
    Set aside, and not among the rows of t: total (1 row).
    """
    for relation in query.relations:
        if relation.kind in ("table", "combined") and _aside(relation).num_rows:
            filled, note = relation.fact("aside", partial(_describe_aside, relation))
            used = _used_names(query, relation)
            if not used or used & filled:
                yield note


def overlapping_sources(query: BoundQuery) -> Iterator[Probe]:
    """Find rows that several sources of a combined table have in common.

    >>> print_notes("SELECT sum(n) FROM m_all", m_a={"n": [1, 2]}, m_b={"n": [2, 3]})
    Sources overlap: m_a and m_b have 1 identical row, which m_all counts once for each.
    """
    for relation in query.relations:
        if relation.kind == "combined" and relation.combined and len(relation.members) > 1:
            yield partial(_probe_overlaps, relation, relation.combined.series, query.session)


def _used_names(query: BoundQuery, relation: Relation) -> set[str]:
    return {column.name.casefold() for owner, column in query.used if owner is relation}


def _aside(relation: Relation) -> pa.Table:
    return (relation.combined or relation.members[0]).table.aside


def _describe_aside(relation: Relation) -> tuple[set[str], Note]:
    """Return the columns in which the rows set aside have values, and the note about those rows."""
    aside, kinds = _aside(relation), defaultdict(list)
    filled = {name.casefold() for name in aside.column_names if aside[name].null_count < aside.num_rows}
    if relation.combined:  # the columns that say where a row comes from are filled in every row
        filled &= set(map(str.casefold, relation.combined.series.file_columns))
    for kind, row in zip(aside[KIND].to_pylist(), aside[ROW].to_pylist(), strict=True):
        kinds[kind].append(row)
    is_combined = relation.kind == "combined"
    parts = [f"{kind.replace('_', ' ')} ({counted(len(rows), 'row')})" for kind, rows in kinds.items()]
    text = f"Set aside, and not among the rows of {relation.name}: {', '.join(parts)}."
    first_rows = () if is_combined else sorted(row for rows in kinds.values() for row in rows)[:MOST_LISTED]
    return filled, Note(text, code="rows_set_aside", table=relation.name, rows=tuple(first_rows))


def _probe_overlaps(relation: Relation, series: Series, session: Session) -> Iterator[Note]:
    """Look for identical rows. Across periods they are the same rows only if they carry their dates."""
    is_dated = not series.snapshots and any(
        column.type in ("date", "timestamp") and column.name in series.file_columns for column in relation.columns
    )
    period = None if is_dated else series.period_column
    if period and len({member.period for member in series.members}) == len(series.members):
        return
    columns, source = map(quote, filter(None, [*series.file_columns, period])), quote(series.source_column)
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
        first, second = (relation.labels.index(label) for label in (one, other))
        rows = min(relation.members[at].table.data.num_rows for at in (first, second))
        if series.members[first].site != series.members[second].site and count < BY_CHANCE * rows:
            continue
        text = (
            f"Sources overlap: {one} and {other} have {least}{counted(count, 'identical row')}, "
            f"which {relation.name} counts once for each."
        )
        yield Note(text, code="overlapping_sources", table=relation.name)
