"""Decides how much of a table's rows a model has to see. Rows are most of a prompt's tokens."""

from dataclasses import replace
from itertools import takewhile

from tablehit.planning.prompt.context import ColumnView, TableView

_FEW_TOKENS = 900
"""Rows that cost no more are shown, since a summary of them would save little."""
_FEW_ROWS = 30
_MODERATE_TOKENS = 2500
_USUAL_EXTRA_ROWS = 5
"""A plain list's sheet may have this many rows that are not data: a title, the header, a total, a footnote."""
_FIRST_ROWS = 3
_MOST_SAMPLED_COLUMNS = 12
_MOST_LABELS = 200


def needs_all_rows(table: TableView, cost: int) -> bool:
    """Return whether a table is worth showing whole, at `cost` tokens: it is small, or its sheet is no plain list."""
    if not (table.whole or table.grid):
        return False
    if cost <= _FEW_TOKENS or (table.row_count <= _FEW_ROWS and cost <= _MODERATE_TOKENS):
        return True
    extra_rows = len(table.grid) - 1 - table.row_count
    return extra_rows > max(_USUAL_EXTRA_ROWS, table.row_count // 10)


def summarised(table: TableView) -> TableView:
    """Return the table with its first rows only, the labels of all its rows, and no figures in the rows set aside."""
    labelled = _label_columns(table) if table.whole else []
    columns = [
        replace(column, labels=_labels(table, at)) if column in labelled else column
        for at, column in enumerate(table.columns)
    ]
    is_figure = [False, False, *(column.is_number for column in columns)]
    aside = [[None if figure else cell for cell, figure in zip(row, is_figure, strict=False)] for row in table.aside]
    rows = table.rows[: min(_FIRST_ROWS, table.row_count - 1)] if len(columns) <= _MOST_SAMPLED_COLUMNS else []
    return replace(table, columns=columns, grid=[], rows=rows, aside=aside)


def without_rows(table: TableView) -> TableView:
    return replace(table, rows=[], aside=[], columns=[replace(column, labels=[]) for column in table.columns])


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


def _holds_codes(column: ColumnView) -> bool:
    return all(" " not in value and any(map(str.isdigit, value)) for value in column.values)


def _labels(table: TableView, at: int) -> list[str]:
    return list(dict.fromkeys(label for row in table.rows if (label := row[at])))
