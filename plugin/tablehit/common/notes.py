"""A note: one thing that the reader or the engine has to say about a table or a result."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self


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
    caveat: bool = True
    """Whether answers that read those columns repeat it. Other notes show only in `inspect`."""
    _: KW_ONLY
    code: str = ""
    """The kind of note, in snake case. Programs act on this, never on the text."""
    table: str | None = None
    """The table that it is about. The reader leaves it unset, since tables get their names later."""
    rows: tuple[int, ...] = ()
    """The file's rows that it is about, numbered from 1; the first ones if there are many."""

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        """Return the note whose `vars` were sent or stored as JSON."""
        restored: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in fields.items()}
        return cls(**restored)

    def __str__(self) -> str:
        quoted = ", ".join(f'"{example}"' for example in self.examples)
        return f"{self.text.removesuffix('.')}: {quoted}." if quoted else self.text
