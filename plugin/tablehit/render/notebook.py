"""A result in the forms that notebooks use."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING

from tablehit.common.text import printable
from tablehit.render.view import AnswerView, TableView, answer_view, result_view

if TYPE_CHECKING:
    import pyarrow as pa

    from tablehit.results import AskResult, SqlResult


_FOR_THE_REST = "For the rest, run the SQL with a higher limit, or export it."


def as_html(result: SqlResult) -> str:
    """Return a query's result as HTML."""
    return _html(result_view(result, _FOR_THE_REST))


def answer_as_html(answer: AskResult) -> str:
    """Return an answered question as HTML."""
    return _html(answer_view(answer, _FOR_THE_REST))


def _html(view: AnswerView) -> str:
    tables = "".join(map(_table, view.tables))
    queries = _elements("pre", [table.sql for table in view.tables])
    # The classes keep Jupyter from reading the text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{tables}<ul>{_elements("li", view.remarks)}</ul>{queries}</div>'


def _table(table: TableView) -> str:
    caption = _elements("caption", [table.label]) if table.label else ""
    rows = "".join(f"<tr>{_elements('td', row)}</tr>" for row in table.rows)
    return f"<table>{caption}<thead><tr>{_elements('th', table.columns)}</tr></thead><tbody>{rows}</tbody></table>"


def _elements(tag: str, texts: list[str]) -> str:
    return "".join(f"<{tag}>{html.escape(printable(text))}</{tag}>" for text in texts)


def as_arrow(result: SqlResult) -> pa.Table:
    """Return the result's rows as a typed Arrow table. A column that no Arrow type holds exactly stays text."""
    import pyarrow as pa

    columns = []
    for at, kind in enumerate(result.types):
        cells = [row[at] for row in result.rows]
        places = max((len(cell.partition(".")[2]) for cell in cells if cell), default=0)
        exact = pa.decimal128(38, min(places, 38))
        choices = {
            "integer": [pa.int64(), exact],
            "decimal": [exact],
            "float": [pa.float64()],
            "boolean": [pa.bool_()],
            "date": [pa.date32()],
            "timestamp": [pa.timestamp("us"), pa.timestamp("us", "UTC")],
        }
        columns.append(_first_cast(pa.array(cells, pa.string()), choices.get(kind, [])))
    return pa.table(columns, names=result.columns)


def _first_cast(text: pa.Array, choices: list[pa.DataType]) -> pa.Array:
    """Return the array as the first of the types that holds it, or else unchanged."""
    for choice in choices:
        try:
            return text.cast(choice)
        except ValueError:
            continue
    return text
