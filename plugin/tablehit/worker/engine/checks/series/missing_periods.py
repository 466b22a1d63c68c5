"""Points out a figure that takes in a period for which the series has no file."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from tablehit.common.notes import Note, Severity
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.rows import reference_to
from tablehit.worker.engine.checks.series.coverage import CalendarSlot, Coverage, Groups
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.functions import ADDING, COUNTS, SUMS

if TYPE_CHECKING:  # a worker starts sooner without these
    from tablehit.common.series.periods.gaps import Gap
MOST_SHOWN = 6
_ADVICE = "If another table has that period, filter it out here and add those rows. If not, say that it is missing."
_SEVERITIES: tuple[Severity, ...] = ("caveat", "suspicion", "proven")


def missing_periods(query: BoundQuery) -> Iterator[Probe]:
    """Find totals over a range of periods that has a gap in it, or that reaches past the first or last file.

    >>> months = {f"sales_{month}": {"amount": [n]} for n, month in enumerate(["2024-11", "2024-12", "2025-02"])}
    >>> print_notes("SELECT sum(amount) FROM sales_all WHERE period >= '2024-12'", **months)
    proven: sales_all has no file for a period that the query takes in: "2025-01".
    >>> print_notes("SELECT sum(amount) FROM sales_all WHERE period < '2025-01'", **months)
    """
    for coverages in query.coverages.values():
        if relevant := [each for each in coverages if each.series.gaps or each.has_conditions]:
            yield partial(_probe, relevant, query.session)


def _probe(coverages: list[Coverage], session: Session) -> Iterator[Note]:
    from tablehit.common.series.summary import gap_labels

    found: dict[Severity, set[CalendarSlot]] = {}
    beyond: set[CalendarSlot] = set()
    for coverage in coverages:
        for groups in coverage.taken(session):
            for slot in _gaps_that_matter(coverage, groups, session):
                found.setdefault(_severity(slot, coverage, groups), set()).add(slot)
            beyond.update(_reached_outside(coverage, groups))
    series, table = coverages[0].series, coverages[0].relation.name
    if found:
        severity = max(found, key=_SEVERITIES.index)
        gaps = [gap for gap in series.gaps if any(_is_slot_of(gap, slot) for slot in found[severity])]
        which = "within the range used" if severity == "caveat" else "that the query takes in"
        yield Note(
            f"{table} has no file for a period {which}.",
            examples=tuple(gap_labels(gaps)[:MOST_SHOWN]),
            code="missing_periods",
            severity=severity,
            advice="" if severity == "caveat" else _ADVICE,
            table=table,
        )
    for role in sorted({slot.role for slot in beyond}, reverse=True):
        assert series.span
        periods, end = ("earlier", "first") if role == "before" else ("later", "last")
        yield Note(
            f"The query asks for {periods} periods too, but {table} has no file {role} its {end} period.",
            examples=(series.span[role == "after"].label,),
            code="beyond_series",
            severity="suspicion",
            advice="If another table has those periods, use it too.",
            table=table,
        )


def _is_slot_of(gap: Gap, slot: CalendarSlot) -> bool:
    return gap.period == slot.period and gap.site in (None, slot.site)


def _gaps_that_matter(coverage: Coverage, groups: Groups, session: Session) -> Iterator[CalendarSlot]:
    """Yield the gaps that an aggregate takes in, or steps over between the periods that it does."""
    gaps = [slot for slot in coverage.slots if slot.role == "gap"]
    held = [slot for slot in groups if slot.role == "held"]
    of_one_site = {gap.period for gap in coverage.series.gaps if gap.site}
    if gaps and (coverage.is_opaque or (of_one_site and coverage.other_tests)):
        matched = _matched_slots(coverage, session)
        held = [slot for slot in held if slot in matched]
    for gap in gaps:
        starts = [slot.start for slot in held if slot.site == gap.site]
        is_between = bool(starts) and min(starts) < gap.start < max(starts)
        is_picked = gap in groups and not coverage.is_opaque
        if is_picked and gap.period in of_one_site and coverage.other_tests:  # those may leave its site out
            is_picked = any(slot.site == gap.site for slot in held)
        if is_picked or (is_between and (gap in groups or _is_run(held, gap, coverage))):
            yield gap


def _is_run(held: list[CalendarSlot], gap: CalendarSlot, coverage: Coverage) -> bool:
    """Return whether the periods on both sides of a gap are taken, so that the query has left out just the gap."""
    own = [slot for slot in coverage.slots if slot.role == "held" and slot.site == gap.site]
    at = bisect(own, gap.start, key=lambda slot: slot.start)
    return own[at - 1] in held and own[at] in held


def _matched_slots(coverage: Coverage, session: Session) -> set[CalendarSlot]:
    """Return the periods and sites that have rows which pass the innermost WHERE."""
    from_item, series = coverage.route[0], coverage.series
    source = next(each for each in from_item.fields if each.base and each.base.column.name == series.source_column)
    matches = from_item.owner.over_matches([reference_to(source)])
    labels = {label for (label,) in session.side_query(build.select([build.star()], matches, distinct=True)) or ()}
    assert coverage.relation.combined
    members = zip(series.members, coverage.relation.combined.labels, strict=True)
    return {CalendarSlot("held", each.period, each.site) for each, label in members if each.period and label in labels}


def _severity(gap: CalendarSlot, coverage: Coverage, groups: Groups) -> Severity:
    """Return `proven` if a stated range lacks a part of its total, or has nothing at all."""
    if gap not in groups:
        return "caveat"
    held = {key for slot, keys in groups.items() if slot.role == "held" for key in keys}
    far = [slot for slot in coverage.slots if slot.role.startswith("far") and slot.site == gap.site]
    is_stated = not all(slot in groups for slot in far) if far else coverage.has_conditions
    if held and (held.isdisjoint(groups[gap]) or coverage.functions.isdisjoint(ADDING | COUNTS)):
        return "caveat"  # the result lists the periods, or picks one
    if not (is_stated or coverage.is_opaque):
        return "caveat"
    is_total = not coverage.functions.isdisjoint(SUMS | COUNTS)
    return "proven" if gap.is_certain and not coverage.is_opaque and (is_total or not held) else "suspicion"


def _reached_outside(coverage: Coverage, groups: Groups) -> Iterator[CalendarSlot]:
    """Yield the periods next to the series that a total takes in, on a side on which its range has an end."""
    roles = {slot.role for slot in groups}
    held = {key for slot, keys in groups.items() if slot.role == "held" for key in keys}
    is_total = not (coverage.series.snapshots or coverage.functions.isdisjoint(ADDING | COUNTS))
    for slot, keys in groups.items():
        is_bounded = slot.role in ("before", "after") and f"far {slot.role}" not in roles
        if is_bounded and not coverage.is_opaque and (not held or (is_total and keys & held)):
            yield slot
