"""A look: a small query whose result the model sees before it answers."""

from dataclasses import dataclass, field
from typing import Self

from tablehit.common.protocol.describe import TextRow
from tablehit.planning.prompt.budget import tokens
from tablehit.results import SqlResult

MOST_LOOKS = 3
"""In one reply."""
LOOK_ROWS = 50
_CELL_CHARS = 200


@dataclass(frozen=True)
class Look:
    """What a look gave, cut to size."""

    columns: list[str] = field(default_factory=list)
    rows: list[TextRow] = field(default_factory=list)
    row_count: int = 0
    """The rows of the whole result."""
    error: str = ""

    @classmethod
    def within(cls, result: SqlResult, room: int) -> Self:
        """Return as many of the result's first rows as fit in `room` tokens."""
        rows: list[TextRow] = []
        room -= tokens(",".join(result.columns))
        for row in result.rows:
            cells = [cell[:_CELL_CHARS] + "…" if cell and len(cell) > _CELL_CHARS else cell for cell in row]
            room -= tokens(",".join(cell or "" for cell in cells))
            if room < 0:
                break
            rows.append(cells)
        if result.rows and not rows:
            return cls(error="Its rows are too wide to show. Ask for fewer columns.")
        return cls(result.columns, rows, result.result_rows)
