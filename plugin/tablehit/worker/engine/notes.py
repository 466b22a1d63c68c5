"""What an answer has to say about the columns and tables that it used."""

from tablehit.worker.engine import build
from tablehit.worker.engine.blocks import Block, Origin
from tablehit.worker.engine.functions import APPROXIMATE
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.remedies import listing
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.sums import Sum
from tablehit.worker.engine.tree import Node
from tablehit.worker.tables import KIND, ROW

MOST_OVERLAPS = 3

FLOATED = "A value needed more than 38 digits, so the largest figures are floats, right to 15 significant digits."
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


def aside_notes(sums: list[Sum], used: list[Origin]) -> list[str]:
    """A sum over `<table>__rows` that never looks at the kind of row may count totals as data."""
    summed = {trail.source.relation for total in sums if not total.block.has("where_clause") for trail in total.trails}
    told_apart = {relation for relation, column in used if column.name in (KIND, ROW)}
    return [
        f"{relation.name} includes totals and other rows set aside, so a sum over it can count figures twice."
        for relation in summed - told_apart
        if relation and relation.kind == "rows" and relation.entries[0].table.aside.num_rows
    ]


def overlap_notes(relation: Relation, session: Session) -> list[str]:
    """Rows that several sources of a combined table have in common."""
    if relation.kind != "combined" or len(relation.entries) < 2:
        return []
    *columns, source = (build.column(column.name) for column in relation.columns)
    rows = build.scan(
        [Node(build.call("list_sort", build.call("list", source, distinct=True)), alias="sources")], relation.name
    )
    differ = build.compare(build.call("min", source), "NOTEQUAL", build.call("max", source))
    rows.update(group_expressions=[build.call("md5_number", build.cast(build.call("row", *columns), "VARCHAR"))])
    rows.update(group_sets=[[0]], having=differ)
    shared = build.select([build.column("sources"), build.call("count_star")], rows)
    shared.update(aggregate_handling="FORCE_AGGREGATES")
    overlaps = relation.fact("overlaps", lambda: session.attempt(shared))
    if overlaps is None:
        return [f"The sources of {relation.name} were too large to check for rows in common."]
    return [
        f"Sources overlap: {listing(labels, 6)} have {count:,} identical row{'s' * (count > 1)}, "
        f"which {relation.name} counts once for each."
        for labels, count in sorted(overlaps, key=lambda overlap: (-overlap[1], overlap[0]))[:MOST_OVERLAPS]
    ]
