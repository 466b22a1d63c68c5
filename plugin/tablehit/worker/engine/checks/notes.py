"""What an answer has to say about the columns and tables that it used."""

import re
from functools import partial

from tablehit.worker.engine.binding.scopes import Block, Origin
from tablehit.worker.engine.error_hints import listing
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree.functions import APPROXIMATE
from tablehit.worker.engine.tree.nodes import literal, operands, quote
from tablehit.worker.tables import KIND, ROW

MOST_OVERLAPS = 3
_UP_TO = ("COMPARE_BETWEEN", "COMPARE_LESSTHANOREQUALTO", "COMPARE_EQUAL", "COMPARE_GREATERTHAN")

FLOATED = "A value needed more than 38 digits, so the largest figures are floats, right to 15 significant digits."
TIED = "Further rows tie with the last one under ORDER BY, and LIMIT leaves them out."
UNCHECKED = "The rows behind these sums could not be counted, nor checked for repeats or mixed currencies."
AS_WRITTEN = "This query ran with DuckDB's own arithmetic, so averages, medians and rounding may not be exact."


def reading_notes(relations: list[Relation], used: list[Origin]) -> list[str]:
    """The reader's caveats that bear on the columns used, and no others."""
    found = []
    for relation in relations:
        names = {column.name.casefold() for owner, column in used if owner is relation}
        prefix = f"{relation.name}: " if len(relations) > 1 and relation.kind != "combined" else ""
        for note in relation.notes:
            if note.caveat and (not note.columns or names.intersection(map(str.casefold, note.columns))):
                found.append(f"{prefix}{note}")
    return found


def unit_notes(used: list[Origin]) -> list[str]:
    columns: dict[str, list[str]] = {}
    for _, column in used:
        if column.unit and column.name not in columns.setdefault(column.unit, []):
            columns[column.unit].append(column.name)
    return [
        f"Percentages in {listing(names, 8)} are read as fractions: 0.25 is 25%."
        if unit == "%"
        else f"Values of {listing(names, 8)} are in {unit}."
        for unit, names in columns.items()
    ]


def estimate_notes(blocks: list[Block]) -> list[str]:
    found = []
    if any(block.is_sampled for block in blocks):
        found.append("The query reads a random sample of the rows, not all of them.")
    summarizes = any(source.node.get("show_type") == "SUMMARY" for block in blocks for source in block.sources)
    if summarizes or any(block.calls(*APPROXIMATE) for block in blocks):
        found.append("Approximate counts and quantiles are estimates. count(DISTINCT x) and quantile_cont are not.")
    return found


def midnight_notes(blocks: list[Block]) -> list[str]:
    """`at <= '2024-01-31'` on a column with times of day leaves out nearly all of the 31st."""
    found = []
    for node in (node for block in blocks for node in block.nodes if node["type"] in _UP_TO):
        value, *_, bound = operands(node)
        origin = value.field.origin if value.field else None
        day = literal(bound["child"] if bound["class"] == "CAST" else bound, "STRING") or ""
        if origin and origin.column.type == "timestamp" and re.fullmatch(r"\d{4}-\d\d-\d\d", day):
            found.append(
                f"{origin.column.name} has times of day, and {day} is taken as midnight at its start. "
                "To treat that day as a whole, cast the column to DATE."
            )
    return found


def aside_notes(relations: list[Relation], used: list[Origin]) -> list[str]:
    """The totals and the like that a table leaves out, if they have a value in a column used or rows are counted."""
    found = []
    for relation in relations:
        if relation.kind in ("table", "combined") and any(entry.table.aside.num_rows for entry in relation.entries):
            filled, note = relation.fact("aside", partial(_set_aside, relation))
            names = {column.name.casefold() for owner, column in used if owner is relation}
            if not names or names & filled:
                found.append(note)
    return found


def _set_aside(relation: Relation) -> tuple[set[str], str]:
    """The columns in which the rows set aside have values, and the note about those rows."""
    filled: set[str] = set()
    kinds: dict[str, list[str]] = {}
    for aside in (entry.table.aside for entry in relation.entries):
        filled.update(name.casefold() for name in aside.column_names if aside[name].null_count < aside.num_rows)
        for kind, row in zip(aside[KIND].to_pylist(), aside[ROW].to_pylist(), strict=True):
            kinds.setdefault(kind, []).append(str(row))
    parts = []
    for kind, rows in kinds.items():
        noun = "rows" if rows[1:] else "row"
        place = f"{len(rows):,} {noun}" if relation.kind == "combined" else f"{noun} {listing(rows, 8)}"
        parts.append(f"{kind.replace('_', ' ')} ({place})")
    return filled, f"Set aside, and not among the rows of {relation.name}: {', '.join(parts)}."


def overlap_notes(relation: Relation, session: Session) -> list[str]:
    """Rows that several sources of a combined table have in common."""
    if relation.kind != "combined" or len(relation.entries) < 2:
        return []
    *columns, source = (quote(column.name) for column in relation.columns)
    shared = f"""
        SELECT one, other, count(*) FROM (
            SELECT min({source}), max({source}) FROM {quote(relation.name)} GROUP BY hash({", ".join(columns)})
        ) AS holders(one, other) WHERE one <> other GROUP BY ALL ORDER BY 3 DESC, 1, 2 LIMIT {MOST_OVERLAPS}
    """
    overlaps = relation.fact("overlaps", lambda: session.attempt(shared))
    if overlaps is None:
        return [f"The sources of {relation.name} were too large to check for rows in common."]
    least = "at least " * (len(relation.entries) > 2)  # a row that three sources have is counted for one pair
    return [
        f"Sources overlap: {one} and {other} have {least}{count:,} identical row{'s' * (count > 1)}, "
        f"which {relation.name} counts once for each."
        for one, other, count in overlaps
    ]
