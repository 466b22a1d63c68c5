"""Decides how much of a table's rows a model has to see. Rows are most of a prompt's tokens."""

import re
from dataclasses import replace
from itertools import takewhile

from tablehit.common.protocol.describe import TextRow
from tablehit.planning.prompt.context import ColumnView, TableView

_FEW_TOKENS = 900
"""Rows that cost no more are shown, since a summary of them would save little."""
_TINY_ROWS = 8
_FEW_ROWS = 50
_MODERATE_TOKENS = 2500
_USUAL_EXTRA_ROWS = 5
"""A plain list's sheet may have this many rows that are not data: a title, the header, a total, a footnote."""
_MOST_REPORT_ROWS = 100
"""Up to this, a sheet with sections, subtotals or unnamed columns is shown, since its look carries meaning."""
_UNNAMED = re.compile(r"column_\d+")
_FIRST_ROWS = 3
_MOST_SAMPLED_COLUMNS = 12
_MOST_LABELS = 200
_MOST_RANGES = 6
"""A statement with more columns of figures shows the range of only the first."""


def is_tiny(table: TableView) -> bool:
    """Return whether a table is whole and has so few rows that a summary of them would be no shorter."""
    return table.whole and len(table.grid or table.rows) <= _TINY_ROWS


def needs_all_rows(table: TableView, cost: int) -> bool:
    """Return whether a table is worth showing whole, at `cost` tokens: it is small, or its sheet is no plain list."""
    if not (table.whole or table.grid):
        return False
    is_short = table.row_count <= _FEW_ROWS
    if cost <= _FEW_TOKENS or (is_short and (cost <= _MODERATE_TOKENS or _label_columns(table))):
        return True
    extra_rows = len(table.grid) - 1 - table.row_count
    if extra_rows > max(_USUAL_EXTRA_ROWS, table.row_count // 10):
        return True
    has_structure = table.aside_count > 1 or any(not c.letter or _UNNAMED.fullmatch(c.name) for c in table.columns)
    return bool(table.grid) and has_structure and table.row_count <= _MOST_REPORT_ROWS


def summarised(table: TableView) -> TableView:
    """Return the table with only its first rows, and the labels of the rows set aside. A statement keeps all labels."""
    columns = table.columns
    if labelled := _label_columns(table) if table.whole else []:
        figures = [column for column in columns if column.is_number]
        unranged = figures[1:] if len(figures) > _MOST_RANGES else []
        columns = [
            column.outline()
            if column in unranged
            else replace(column, labels=_labels(table, at) * (column in labelled))
            for at, column in enumerate(columns)
        ]
    rows = table.rows[: min(_FIRST_ROWS, table.row_count - 1)] if len(columns) <= _MOST_SAMPLED_COLUMNS else []
    headings = {value for column in columns if not column.letter for value in column.values}
    captions = [caption for caption in table.captions if caption not in headings]
    aside = table.aside_labels or _aside_labels(table)
    return replace(table, columns=columns, grid=[], rows=rows, captions=captions, aside=[], aside_labels=aside)


def without_rows(table: TableView) -> TableView:
    return replace(
        table, rows=[], aside=[], aside_labels=[], columns=[replace(column, labels=[]) for column in table.columns]
    )


def _label_columns(table: TableView) -> list[ColumnView]:
    """Find the columns that name a statement's rows: the text to the left of what is mostly figures.

    A question seldom words such a label as the table does, so the model has to see them all.
    """
    own = [column for column in table.columns if column.letter]
    left = list(takewhile(lambda column: column.type == "text", own))
    figures = sum(column.is_number for column in own)
    is_statement = table.row_count <= _MOST_LABELS and figures >= max(1, 0.75 * (len(own) - len(left)))
    headings = [column for column in table.columns if not column.letter and column.type == "text"]
    return [column for column in [*left, *headings] if is_statement and not _holds_codes(column)]


def _aside_labels(table: TableView) -> list[TextRow]:
    """Return the number, kind and text of each row that is set aside. What a series repeats in each file comes once."""
    texts = [at for at, column in enumerate(table.columns, 2) if column.type == "text" and column.letter]
    labels: dict[object, TextRow] = {}
    for row in table.aside:
        label = [row[0], row[1], *filter(None, (row[at] for at in texts))]
        labels.setdefault(tuple(label[1:]) if table.series else len(labels), label)
    return list(labels.values())


def _holds_codes(column: ColumnView) -> bool:
    return all(" " not in value and any(map(str.isdigit, value)) for value in column.values)


def _labels(table: TableView, at: int) -> list[str]:
    return list(dict.fromkeys(label for row in table.rows if (label := row[at])))
