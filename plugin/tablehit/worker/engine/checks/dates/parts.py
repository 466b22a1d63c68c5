"""Points out parts of a date, or of a length of time, that do not mean what they seem to."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.lineage import column_paths
from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.checks import rows
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, build, fingerprint

_SYNONYMS = {"weekofyear": "week", "dayofmonth": "day"}
_FORMATS = {"%V": "week", "%G": "isoyear", "%Y": "year", "%y": "year"}
_UNITS = ("second", "minute", "hour", "day", "month", "year")
"""The parts of an interval, smallest first."""
_PARTS = {*_UNITS, "week", "isoyear", "quarter", "epoch"}


class DatePart(NamedTuple):
    """A call that takes one part of a date or an interval, such as `year(x)` or `extract(hour FROM x)`."""

    name: str
    whole: Expression
    call: Expression


def parts_of(call: Expression) -> list[DatePart]:
    """Return the parts that a call takes: several for a `strftime`, and none for most."""
    given = call.arguments if call.kind == "call" else []
    if call.function == "strftime" and len(given) == 2:
        whole, pattern = given if given[1].text else given[::-1]
        return [DatePart(name, whole, call) for code, name in _FORMATS.items() if code in (pattern.text or "")]
    is_named = call.function in ("date_part", "datepart") and len(given) == 2
    name = (given[0].text or "").lower().removesuffix("s") if is_named else call.function
    name = _SYNONYMS.get(name, name)
    return [DatePart(name, given[-1], call)] if name in _PARTS and given else []


def year_with_week(query: BoundQuery) -> Iterator[Probe]:
    """Find a calendar year used with an ISO week, where some days around New Year lie in another year's week.

    >>> from datetime import date
    >>> print_notes("SELECT year(d), week(d), count(*) FROM t GROUP BY ALL", t={"d": [date(2024, 12, 30)]})
    suspicion: The calendar year of d is used with its week number, but some of its days lie in a week of the year
    before or after: "2024-12-30".
    """
    for block, parts in _parts_by_whole(query):
        weeks, years = ([part for part in parts if part.name == name] for name in ("week", "year"))
        if weeks and years and not any(part.name == "isoyear" for part in parts):
            yield partial(_probe_weeks, block, weeks, years, query.session)


def part_of_interval(query: BoundQuery) -> Iterator[Probe]:
    """Find one part of an interval taken for its length, where some intervals have a larger part too.

    >>> from datetime import datetime
    >>> t = {"opened": [datetime(2024, 1, 1, 9)], "closed": [datetime(2024, 1, 3, 11)]}
    >>> print_notes("SELECT extract(hour FROM closed - opened) FROM t", t=t)
    suspicion: Only the hour part of a length of time is taken, and its larger parts are lost: "2 days 02:00:00".
    """
    for block, parts in _parts_by_whole(query):
        units = [part for part in parts if part.name in _UNITS]
        largest = max(units, key=lambda part: _UNITS.index(part.name), default=None)
        if largest and largest.name != "year" and _may_be_interval(largest.whole):
            yield partial(_probe_interval, block, largest, query.session)


def _parts_by_whole(query: BoundQuery) -> Iterator[tuple[Block, list[DatePart]]]:
    """Yield, for each value of each block, the parts that are taken of it."""
    for block in query.blocks:
        found: dict[object, list[DatePart]] = {}
        for part in (part for node in block.nodes if node.function for part in parts_of(node)):
            found.setdefault(fingerprint(part.whole), []).append(part)
        yield from ((block, parts) for parts in found.values())


def _may_be_interval(value: Expression) -> bool:
    made = (part for part in rows.nodes_behind(value) if isinstance(part, Expression))
    return any(part.function in ("-", "age") or part.cast_type[0] == "interval" for part in made)


def _names(value: Expression) -> tuple[str, ...]:
    return tuple(dict.fromkeys(column.field.name or "a date" for column in column_paths(value)))


def _probe_weeks(block: Block, weeks: list[DatePart], years: list[DatePart], session: Session) -> Iterator[Note]:
    day, where = weeks[0].whole, block.node.where
    iso_year = build.call("isoyear", day)
    if where and any(week.call in where.walk() for week in weeks):  # the days that it misses count too
        where = build.any_of(where, where.substitute({year.call: iso_year for year in years}.get))
    astray = build.all_of(where, build.compare(build.call("year", day), "<>", iso_year))
    if days := rows.first_values(rows.rows_where(block, astray, [build.cast(day, "DATE")]), session):
        yield Note(
            f"The calendar year of {' and '.join(_names(day)) or 'a date'} is used with its week number, "
            "but some of its days lie in a week of the year before or after.",
            _names(day),
            days,
            code="year_with_week",
            severity="suspicion",
            advice="Use isoyear(x) with week(x), or date_trunc('week', x).",
        )


def _probe_interval(block: Block, part: DatePart, session: Session) -> Iterator[Note]:
    whole, larger = part.whole, _UNITS[_UNITS.index(part.name) + 1 :]
    is_interval = build.compare(build.call("typeof", whole), "=", build.text("INTERVAL"))
    is_longer = build.any_of(*(build.compare(build.call(unit, whole), "<>", build.number(0)) for unit in larger))
    assert is_longer
    longer = build.case([(is_interval, build.case([(is_longer, whole)], build.null()))], build.null())
    if rows.is_of_rows(whole):
        tests = block.node.where.conjuncts if block.node.where else []
        lengths = rows.rows_where(block, build.all_of(*(t for t in tests if part.call not in t.walk())), [longer])
    else:
        lengths = rows.results_with(block, [longer])
    if examples := rows.first_values(lengths, session):
        yield Note(
            f"Only the {part.name} part of a length of time is taken, and its larger parts are lost.",
            _names(whole),
            examples,
            code="part_of_interval",
            severity="suspicion",
            advice=f"For the whole length, use date_sub('{part.name}', start, end), or epoch(end - start) in seconds.",
        )
