"""What the tables at hand call for. The instructions cover only that, which keeps them short."""

import re
from dataclasses import dataclass
from statistics import median
from typing import Self

from tablehit.planning.prompt.context import ColumnView, Context

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]{2}|[^\W\d\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]+")
"""In scripts without spaces, two characters count as a word."""
_SENTENCE_WORDS = 4
_FEW_VALUES, _SHOWN_CHARS = 25, 120
"""So many values of such a length are listed whole, and the model can pick among them itself."""


@dataclass(frozen=True)
class Features:
    """What the tables have, of the things that take a line of guidance."""

    percents: bool
    scales: bool
    text: bool
    figures_in_text: bool
    free_text: bool
    several_tables: bool
    aside: bool
    tree: bool
    sheet: bool
    """A sheet holds more than its table."""
    repeats: bool
    """A sheet is shown with a mark for repeated cells."""

    @classmethod
    def of(cls, context: Context) -> Self:
        tables = context.tables
        columns = [column for table in tables for column in table.columns]
        texts = [column for column in columns if column.type == "text"]
        unseen = [column for table in tables if not (table.whole or table.grid) for column in table.columns]
        return cls(
            percents=any(column.unit == "%" for column in columns),
            scales=any(column.scale != 1 for column in columns),
            text=bool(texts),
            figures_in_text=any(table.grid for table in tables) or any(map(_may_hold_figures, texts)),
            free_text=any(map(_is_free_text, unseen)),
            several_tables=len(tables) > 1,
            aside=any(table.aside_count for table in tables),
            tree=any(table.has_tree for table in tables),
            sheet=any(table.grid or table.captions or table.aside_count for table in tables),
            repeats=any("←" in row for table in tables for row in table.grid),
        )


@dataclass(frozen=True)
class Offer:
    """Which of the reply's optional fields the model is told of."""

    look: bool
    open: bool
    search: bool
    quotes: bool
    definitions: bool


def _may_hold_figures(column: ColumnView) -> bool:
    return not column.values or any(any(map(str.isdigit, value)) for value in column.values)


def _is_free_text(column: ColumnView) -> bool:
    """Return whether a column's values read like sentences, and are too many or too long to list."""
    if column.type != "text" or column.labels or not column.values:
        return False
    if column.distinct == len(column.values) <= _FEW_VALUES and max(map(len, column.values)) <= _SHOWN_CHARS:
        return False
    return median(len(_WORD.findall(value)) for value in column.values) >= _SENTENCE_WORDS
