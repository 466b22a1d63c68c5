"""Points out a `lag` or `lead` that steps over a period with no rows, and so compares with the wrong one."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any, NamedTuple

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.scopes import Block, Field, fields_in
from tablehit.worker.engine.checks import rows
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.dates.parts import parts_of
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, build, fingerprint

MOST_STEPS = 5000
REGULAR_DAYS = 0.9
"""The share of steps that must be one day long before rows count as a daily series, and not as dated events."""

_YEAR_AND_PART = re.compile(r"(\d{4})(?:\W{0,2}(Q)([1-4])|[-/.年 ]?(0[1-9]|1[0-2]|(?<=\D)[1-9])月?)", re.IGNORECASE)


class _Step(NamedTuple):
    """The sort keys of two rows that follow each other in a window."""

    before: Sequence[Any]
    after: Sequence[Any]


def lag_across_gap(query: BoundQuery) -> Iterator[Probe]:
    """Find `lag` and `lead` over periods that mostly follow one another, but not always.

    >>> t = {"month": ["2024-01", "2024-02", "2024-04"], "sales": [1, 2, 3]}
    >>> print_notes("SELECT month, sales - lag(sales) OVER (ORDER BY month) FROM t", t=t)
    suspicion: lag compares neighbouring rows, and so steps over a period that has none: "2024-02 to 2024-04".
    """
    for block in query.blocks:
        windows = [window for window in block.windows if window.function in ("lag", "lead") and window.arguments]
        shifted = {fingerprint(window.arguments[0]) for window in windows}
        asked = set()
        for window in windows:
            keys = [key.expression for key in window.window_order]
            frame = fingerprint([keys, window.partitions])
            # A query that also shifts the period itself can see the gaps.
            if 1 <= len(keys) <= 2 and frame not in asked and shifted.isdisjoint(map(fingerprint, keys)):
                asked.add(frame)
                yield partial(_probe, block, window.copy(), keys, _is_a_period(keys[-1]), query.session)


def _is_a_period(key: Expression) -> bool:
    """Return whether whole numbers in a sort key would be periods, and not ids or ranks."""
    return any(
        rows.names_a_period(part.name or "") if isinstance(part, Field) else parts_of(part)
        for part in rows.nodes_behind(key)
    )


def _probe(block: Block, window: Expression, keys: list[Expression], named: bool, session: Session) -> Iterator[Note]:
    pairs = rows.results_with(block, [*(build.instead(window, window.function, key) for key in keys), *keys])
    found = session.side_query(build.select([build.star()], pairs, distinct=True, limit=build.number(MOST_STEPS)))
    steps = [_Step(*sorted((row[: len(keys)], row[len(keys) :]))) for row in found or () if None not in row]
    steps = sorted(step for step in steps if step.before != step.after)
    if gaps := _gaps(steps, named):
        yield Note(
            f"{window.function} compares neighbouring rows, and so steps over a period that has none.",
            tuple(field.name for key in keys for field in fields_in(key) if field.name),
            tuple(f"{_label(gap.before)} to {_label(gap.after)}" for gap in gaps[: rows.MOST_EXAMPLES]),
            code="lag_across_gap",
            severity="suspicion",
            advice="Join each period to the one before it by its date, so that a missing one gives NULL.",
        )


def _gaps(steps: list[_Step], named: bool) -> list[_Step]:
    """Return the steps that are longer than one period, if most steps are one period long."""
    if steps and len(steps[0].before) == 2:
        return _gaps_within_years(steps) if named else []
    periods = [_period(key, named) for step in steps for [key] in step]
    if steps and all(isinstance(period, date) for period in periods):
        return _gaps_in_days(steps, [period for period in periods if isinstance(period, date)])
    numbers = [period for period in periods if isinstance(period, int)]
    return _longer(steps, numbers, (1,)) if len(numbers) == len(periods) else []


def _gaps_within_years(steps: list[_Step]) -> list[_Step]:
    """Return the gaps among pairs of a year and a quarter, month or week. The largest of these ends a year."""
    pairs = [pair for step in steps for pair in step]
    if not all(type(number) is int for pair in pairs for number in pair):
        return []
    last = max(part for _, part in pairs)
    per_year = next((count for count in (4, 12, 52) if last <= count), None)
    return _longer(steps, [year * per_year + part for year, part in pairs], (1,)) if per_year else []


def _gaps_in_days(steps: list[_Step], days: list[date]) -> list[_Step]:
    """Return the gaps among dates, which may stand for years, quarters, months, weeks, working days or days."""
    if all(day.day == 1 for day in days) or all((day + timedelta(1)).day == 1 for day in days):
        return _longer(steps, [day.year * 12 + day.month for day in days], (1, 3, 12))
    numbers = [day.toordinal() for day in days]
    if len({day.weekday() for day in days}) == 1:
        return _longer(steps, numbers, (7,))
    open_days = sorted({day.weekday() for day in days} | set(range(5)))
    numbers = [(day.toordinal() - 1) // 7 * len(open_days) + open_days.index(day.weekday()) for day in days]
    return _longer(steps, numbers, (1,), REGULAR_DAYS)


def _longer(steps: list[_Step], numbers: list[int], units: tuple[int, ...], share: float = 0.5) -> list[_Step]:
    """Return the steps longer than the shortest, if that is one of `units` and at least `share` of them have it."""
    lengths = [abs(after - before) for before, after in zip(numbers[::2], numbers[1::2], strict=True)]
    unit = min(lengths, default=0)
    if unit not in units or lengths.count(unit) < share * len(lengths):
        return []
    return [step for step, length in zip(steps, lengths, strict=True) if length > unit]


def _period(key: object, named: bool) -> date | int | None:
    """Return a row's period as its day, or as a number that rises by one from each period to the next."""
    if isinstance(key, datetime):
        return key.date() if key.time() == time() else None
    if isinstance(key, date):
        return key if key < date.max else None
    if (named or isinstance(key, str)) and (found := _YEAR_AND_PART.fullmatch(str(key))) and int(found[1]):
        return date(int(found[1]), int(found[3]) * 3 if found[2] else int(found[4]), 1)
    return int(str(key)) if named and re.fullmatch(r"\d{1,4}", str(key), re.ASCII) else None


def _label(keys: Sequence[Any]) -> str:
    return "-".join(str(key).removesuffix(" 00:00:00") for key in keys)
