"""Finds the time zone in which a column's timestamps were written, from their offsets."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import pyarrow as pa
import pyarrow.compute as pc

_HOUR = 3_600_000_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_END_OF_RULES = 2**31 * 1_000_000
_MOST_OFFSETS = 3
_USUAL_ZONES = (
    *(f"Europe/{city}" for city in ("Berlin", "London", "Athens")),
    *(f"America/{city}" for city in ("New_York", "Chicago", "Denver", "Los_Angeles", "Anchorage", "Halifax")),
    *("Asia/Kolkata", "Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland"),
)


def zone_of(instants: pa.Array, offsets: pa.Array) -> str | None:
    """Return the name of a zone that has each of these offsets at its instant, both in microseconds, if there is one.

    >>> zone_of(pa.array([0]), pa.array([8 * _HOUR])), zone_of(pa.array([0, 1]), pa.array([0, _HOUR]))
    ('Etc/GMT-8', None)
    """
    recent = pc.and_(pc.greater_equal(instants, 0), pc.less(instants, _END_OF_RULES))
    if recent.true_count:  # others are mostly stand-ins, such as 9999-12-31
        instants, offsets = instants.filter(recent), offsets.filter(recent)
    if not len(distinct := pc.unique(offsets).drop_null()):
        return None
    hours, rest = divmod(distinct[0].as_py(), _HOUR)
    if len(distinct) == 1 and not rest and -12 <= hours <= 14:
        return f"Etc/GMT{-hours:+}" if hours else "UTC"
    if not recent.true_count or len(distinct) > _MOST_OFFSETS:
        return None
    firsts = instants.take(pc.index_in(distinct, offsets)).to_pylist()
    samples = [
        (_EPOCH + timedelta(microseconds=at), timedelta(microseconds=by))
        for at, by in zip(firsts, distinct.to_pylist(), strict=True)
    ]
    clocks = pc.add(instants, offsets)
    for name in _zone_names():
        try:
            if all(moment.astimezone(ZoneInfo(name)).utcoffset() == offset for moment, offset in samples):
                shown = pc.local_timestamp(instants.view(pa.timestamp("us", name))).view(pa.int64())
                if pc.all(pc.equal(shown, clocks)).as_py():
                    return name
        except (ZoneInfoNotFoundError, pa.ArrowInvalid):
            continue
    return None


def _zone_names() -> Iterator[str]:
    yield from _USUAL_ZONES
    yield from sorted(name for name in available_timezones() if "/" in name)


def offset_text(offset: int) -> str:
    """Return an offset in microseconds as `+05:30`."""
    hours, minutes = divmod(abs(offset) * 60 // _HOUR, 60)
    return f"{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}"
