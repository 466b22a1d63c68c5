"""What the engine is asked, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tablehit.common.notes import Note
from tablehit.common.protocol.query import LabelledTexts, SqlResultData


@dataclass(frozen=True, kw_only=True)
class Query:
    """SQL to run, the page to give of its result, and its limits. `QueryFields` is its form in a message."""

    sql: str
    limit: int = 100
    offset: int = 0
    timeout: float = 10.0
    max_result_bytes: int = 8 << 20
    as_of: str | None = None
    """The ISO date that `current_date`, `now()` and the like stand for; `None` is the clock's."""
    needs_table: bool = False
    """Refuse SQL whose result does not come from a table: from a model, that is a guess."""
    labels: Sequence[LabelledTexts] = ()
    """The model's labels for the texts that `ai_filter` and `ai_classify` are called on."""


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
    """Return a text after the `steps` of a `TextFilter`."""
    for step in steps:
        text = getattr(text, step)()
    return text


@dataclass(frozen=True)
class Outcome:
    """A query's result, and what the checks on spellings need to know about the query."""

    result: SqlResultData
    filters: list[TextFilter] = field(default_factory=list)
    grouped: list[tuple[str, str]] = field(default_factory=list)
    """The (table, column) of each bare text column under GROUP BY or DISTINCT."""


def add_notes(result: SqlResultData, notes: list[Note]) -> SqlResultData:
    """Return a result with more notes, as text and as data. One that reads the same as an earlier one is left out."""
    details = dict(zip(result["notes"], result["note_details"], strict=True))
    for note in notes:
        details.setdefault(str(note), note.to_json())
    return result | {"notes": list(details), "note_details": list(details.values())}
