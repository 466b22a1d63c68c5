"""A note: one thing that the reader or the engine has to say about a table or a result."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self, TypedDict, cast

Severity = Literal["detail", "caveat", "suspicion", "proven"]
"""How much a note matters.

- `detail` shows only in `inspect`.
- `caveat` is repeated by answers that read its columns.
- `suspicion` also goes back to the model, which may stand by its query.
- `proven` goes back too; if the fault stays, `ask` gives the note as its reason, and no number.
"""


class NoteData(TypedDict):
    """A `Note` as JSON."""

    text: str
    columns: Sequence[str]
    examples: Sequence[str]
    code: str
    severity: Severity
    advice: str
    table: str | None
    rows: Sequence[int]


@dataclass(frozen=True)
class Note:
    """Something that was decided, assumed or noticed, as data that the ask loop or a page can act on.

    >>> str(Note("Some cells are not numbers.", ("amount",), ("tbc",), code="unread_cells", rows=(7,)))
    'Some cells are not numbers: "tbc".'
    """

    text: str
    """A whole sentence that quotes no data cell, so that a model may always see it."""
    columns: tuple[str, ...] = ()
    """The columns that it bears on; none means the whole table."""
    examples: tuple[str, ...] = ()
    """Cells that illustrate it."""
    _: KW_ONLY
    code: str
    """The kind of note, in snake case. Programs act on this, never on the text."""
    severity: Severity = "caveat"
    advice: str = ""
    """How to mend the query, for whoever writes it. It quotes no cell, and is not part of `str(note)`."""
    table: str | None = None
    """The table that it is about. The reader leaves it unset, since tables get their names later."""
    rows: tuple[int, ...] = ()
    """The file's rows that it is about, numbered from 1; the first ones if there are many."""

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        """Return the note that `to_json` gave these fields for."""
        restored: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in fields.items()}
        return cls(**restored)

    def to_json(self) -> NoteData:
        """Return its fields, for a message or the cache."""
        return cast("NoteData", dict(vars(self)))

    def __str__(self) -> str:
        quoted = ", ".join(f'"{example}"' for example in self.examples)
        return f"{self.text.removesuffix('.')}: {quoted}." if quoted else self.text
