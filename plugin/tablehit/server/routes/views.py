"""A result as a page shows it, so that a client needs no logic of its own about data."""

from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from tablehit.charts.spec import chart_spec
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError
from tablehit.render.view import AnswerView, answer_view, result_view
from tablehit.results import AskResult, SqlResult
from tablehit.tools import Toolbox

_FOR_THE_REST = "Download the result for all of them."


class ShownTable(BaseModel):
    """One result's cells with their units. `numeric` are the positions of the columns of numbers."""

    label: str
    columns: list[str]
    rows: list[list[str]]
    numeric: list[int]
    sql: str
    chart: dict[str, Any] | None
    """A Vega-Lite spec, if a chart fits."""


class ShownAnswer(BaseModel):
    """The tables of an answer, and the sentences that go with them. `text` is all of it, as in a hit."""

    tables: list[ShownTable]
    coverage: list[str]
    gaps: list[str]
    caveats: list[str]
    assumptions: list[str]
    text: str


class SqlResultWithView(SqlResult):
    view: ShownAnswer | None = None


class AskResultWithView(AskResult):
    view: ShownAnswer | None = None


def with_view(toolbox: Toolbox, name: str, data: Json) -> Json:
    """Return the data of the tool `sql` or `ask` with its `view`, which is null if there is no result."""
    if name == "sql":
        results = [SqlResult.model_validate(data)]
        view = result_view(results[0], _FOR_THE_REST)
    elif (answer := AskResult.model_validate(data)).result:
        results = [answer.result, *(part.result for part in answer.parts)]
        view = answer_view(answer, _FOR_THE_REST)
    else:
        return data | {"view": None}
    return data | {"view": _shown(view, results, toolbox.text(name, data))}


def _shown(view: AnswerView, results: list[SqlResult], text: str) -> ShownAnswer:
    tables = [
        vars(table) | {"numeric": sorted(table.numeric), "chart": _chart(result)}
        for table, result in zip(view.tables, results, strict=True)
    ]
    return ShownAnswer.model_validate(vars(view) | {"tables": tables, "text": text})


def _chart(result: SqlResult) -> Json | None:
    """Return a chart of a whole result that has rows to compare, if it can be drawn."""
    if len(result.rows) == result.result_rows > 1:
        with suppress(TablehitError):
            return chart_spec(result)
    return None
