"""What the engine is asked, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass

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


@dataclass(frozen=True)
class QueryOutcome:
    """What a query gave."""

    result: SqlResultData


def add_notes(result: SqlResultData, notes: list[Note]) -> SqlResultData:
    """Return a result with more notes, as text and as data. One that reads the same as an earlier one is left out."""
    details = dict(zip(result["notes"], result["note_details"], strict=True))
    for note in notes:
        details.setdefault(str(note), note.to_json())
    return result | {"notes": list(details), "note_details": list(details.values())}
