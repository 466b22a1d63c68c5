"""Points out figures that are added or compared although their columns differ in scale or currency."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

from tablehit.common.notes import Note, Severity
from tablehit.common.text import listing
from tablehit.worker.engine.binding.lineage import ColumnPath
from tablehit.worker.engine.binding.scopes import Origin
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.rows import MOST_EXAMPLES, nodes_behind, reference_to
from tablehit.worker.engine.checks.sums.find import Sum
from tablehit.worker.engine.evidence.units.measure import Measure, differ_in_currency, differ_in_scale, of_column
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, build

if TYPE_CHECKING:  # a worker starts sooner without these
    from tablehit.worker.catalog.combined import Combined
_Labelled = tuple[Expression | None, dict[str, Measure]]
"""An expression that names where each row of a stacked column is from, and the measure under each name."""


def mixed_units_in_row(query: BoundQuery) -> Iterator[Note]:
    """Find `a - b` and `a > b` where the two are on different scales, or in different currencies.

    >>> plan = make_table({"id": [1], "budget": [5]}, units={"budget": "€"}, scales={"budget": 1000})
    >>> spend = make_table({"id": [1], "spent": [4200]}, units={"spent": "€"})
    >>> print_notes("SELECT budget > spent FROM plan JOIN spend USING (id)", plan=plan, spend=spend)
    proven: Figures on different scales are compared: budget in thousands of €, and spent in €.
    ...
    """
    for parts, is_comparison in query.measures.meetings() if query.measures.matter else ():
        if pair := _clash(parts):
            severity: Severity = "proven" if _is_certain(pair) else "suspicion"
            yield _note(pair, "compared" if is_comparison else "added or subtracted", severity)


def mixed_units_in_sum(query: BoundQuery) -> Iterator[Probe]:
    """Find sums over a UNION ALL or a combined table whose parts differ in scale or currency.

    >>> a, b = (make_table({"fee": [1]}, units={"fee": unit}) for unit in "€£")
    >>> print_notes("SELECT sum(fee) FROM (FROM a UNION ALL FROM b)", a=a, b=b)
    proven: Figures in different currencies are added together: fee in €, and fee in £.
    ...
    """
    for total in query.sums:
        for column in total.columns if not _may_convert(total) else ():
            if labelled := _by_branch(column, query) or _by_source(column, query):
                yield partial(_probe, total, *labelled, query.session)


def _may_convert(total: Sum) -> bool:
    """Return whether the summed value has a factor that is chosen, or looked up, for each row."""
    parts = [part for part in nodes_behind(total.value) if isinstance(part, Expression)]
    has_factor = any(part.function in ("*", "/") for part in parts)
    is_joined = len({column.from_item for column in total.columns}) > 1
    return has_factor and (is_joined or any(part.alternatives or part.kind == "subquery" for part in parts))


def _by_branch(column: ColumnPath, query: BoundQuery) -> _Labelled | None:
    union = column.from_item.block
    if not (union and union.node.is_union_all and query.measures.matter):
        return None
    outputs = column.field.inputs[0].inputs
    measures = {str(at): query.measures.of(output) for at, output in enumerate(outputs)}
    if not _clash(list(measures.values())):
        return None
    path = (*column.path, column.from_item)
    branches = [next(branch for branch in union.branches if output in branch.fields) for output in outputs]
    labels = [query.hidden.expose(path, build.text(at), branch) for at, branch in zip(measures, branches, strict=True)]
    return build.coalesce(*filter(None, labels)) if all(labels) else None, measures


def _by_source(column: ColumnPath, query: BoundQuery) -> _Labelled | None:
    """Label the rows of a combined table whose sources differ in currency. Their scales are already made one."""
    origin = column.field.base
    if origin is None or origin.relation.combined is None or origin.column.unit:
        return None
    combined = origin.relation.combined
    if not (measures := origin.relation.fact(("measures", origin.column), partial(_by_label, origin, combined))):
        return None
    source = next(
        each for each in column.from_item.fields if each.base and each.base.column.name == combined.source_column
    )
    return query.hidden.expose(column.path, reference_to(source)), measures


def _by_label(origin: Origin, combined: Combined) -> dict[str, Measure]:
    """Return the measure of a combined column in each source, or nothing if they agree."""
    measures = {
        label: of_column(origin._replace(column=replace(origin.column, unit=own.unit)))
        for column in combined.series.columns
        if column.name == origin.column.name
        for label, member in zip(combined.labels, combined.series.members, strict=True)
        if (own := column.sources[member.at])
    }
    return measures if _clash(measures.values()) else {}


def _probe(total: Sum, label: Expression | None, measures: dict[str, Measure], session: Session) -> Iterator[Note]:
    mixtures = total.mixtures(label, session) if label else None
    for labels in [list(measures)] if mixtures is None else mixtures:
        if pair := _clash(measures[each] for each in labels if each in measures):
            yield _note(pair, "added together", total.severity(mixtures is not None and _is_certain(pair)))
            return


def _clash(parts: Iterable[Measure]) -> tuple[Measure, Measure] | None:
    """Find two measures that cannot be added."""
    pairs = combinations(dict.fromkeys(parts), 2)
    return next((pair for pair in pairs if differ_in_scale(*pair) or differ_in_currency(*pair)), None)


def _is_certain(pair: tuple[Measure, Measure]) -> bool:
    """Return whether the files say what both figures are in. One that says nothing may be in thousands too."""
    if all(each.is_stated for each in pair) or differ_in_currency(*pair):
        return True
    one, other = ({origin.relation for origin in each.columns} for each in pair)
    return all(each.is_stated or each.unit for each in pair) and (one != other or all(each.unit for each in pair))


def _note(pair: tuple[Measure, Measure], done: str, severity: Severity) -> Note:
    is_scale = differ_in_scale(*pair)
    how = "on different scales" if is_scale else "in different currencies"
    columns = [sorted({origin.column.name for origin in each.columns}) for each in pair]
    sides = (
        f"{listing(names, MOST_EXAMPLES) or 'another'} in {each}" for names, each in zip(columns, pair, strict=True)
    )
    return Note(
        f"Figures {how} are {done}: {', and '.join(sides)}.",
        tuple(dict.fromkeys(columns[0] + columns[1])),
        code="mixed_scales" if is_scale else "mixed_currencies",
        severity=severity,
        advice="Multiply each into full units first." if is_scale else "Keep them apart, or convert at a stated rate.",
    )
