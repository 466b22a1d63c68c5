"""What the engine is asked, and what it gives back."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple


@dataclass(frozen=True, kw_only=True)
class Query:
    sql: str
    limit: int = 100
    offset: int = 0
    timeout: float = 10.0
    max_result_bytes: int = 8 << 20
    as_of: str | None = None
    """The ISO date that `current_date`, `now()` and the like stand for; `None` is the clock's."""
    needs_table: bool = False
    """Refuse SQL whose result does not come from a table: from a model, that is a guess."""


class TextFilter(NamedTuple):
    """A table's text column, compared with literals."""

    table: str
    column: str
    operator: Literal["=", "like", "ilike"]
    """`=` also stands for `<>`, `IN` and `NOT IN`."""
    values: tuple[str, ...]
    steps: tuple[str, ...] = ()
    """What the column goes through first, innermost first: `lower`, `upper` or `strip`, as `str` names them."""


def after_steps(text: str, steps: tuple[str, ...]) -> str:
    for step in steps:
        text = getattr(text, step)()
    return text


@dataclass(frozen=True)
class Outcome:
    result: dict[str, Any]
    """A `SqlResult` as JSON data."""
    filters: list[TextFilter] = field(default_factory=list)
    grouped: list[tuple[str, str]] = field(default_factory=list)
    """The (table, column) of each bare text column under GROUP BY or DISTINCT."""
