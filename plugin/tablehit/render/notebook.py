"""A result in the forms that notebooks use."""

from __future__ import annotations

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tablehit.common.text import printable
from tablehit.render.evidence_text import display_rows, evidence_lines

if TYPE_CHECKING:
    import pyarrow as pa

    from tablehit.results import SqlResult


def as_html(result: SqlResult, assumptions: Sequence[str] = ()) -> str:
    """Return the result's table, evidence, notes and SQL as HTML."""

    def cells(tag: str, texts: list[str]) -> str:
        return "".join(f"<{tag}>{html.escape(printable(text))}</{tag}>" for text in texts)

    rows = "".join(f"<tr>{cells('td', row)}</tr>" for row in display_rows(result))
    remarks = [*evidence_lines(result), *(f"Assumed: {text}" for text in assumptions), *result.notes]
    # The classes keep Jupyter from reading the text between two dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><thead><tr>{cells("th", result.columns)}</tr></thead>'
        f"<tbody>{rows}</tbody></table><ul>{cells('li', remarks)}</ul>{cells('pre', [result.sql])}</div>"
    )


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
