"""Ids of answers. They sort by time, and tell the day under which a record is kept."""

import re
import secrets
from datetime import UTC, datetime

_ID = re.compile(r"(\d{4})(\d\d)(\d\d)-\d{9}-[0-9a-f]{12}")


def new_id(time: datetime) -> str:
    """Return an id that no other answer has, and that cannot be guessed."""
    return f"{time.astimezone(UTC):%Y%m%d-%H%M%S}{time.microsecond // 1000:03}-{secrets.token_hex(6)}"


def day_of(answer_id: str) -> str | None:
    """Return the UTC day of an id, or None for any other text.

    >>> day_of("20260314-093015123-5f0c2a91be47"), day_of("../secrets")
    ('2026-03-14', None)
    """
    found = _ID.fullmatch(answer_id)
    return "-".join(found.groups()) if found else None
