"""An answer or a failure as Markdown that stands alone, for the model that writes the reply."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from tablehit.errors import ErrorCode
from tablehit.render.templates import render
from tablehit.render.view import AnswerView, answer_view, result_view
from tablehit.results import AskResult, SqlResult
from tablehit.settings import Settings

IN_A_HIT = "For the rest, ask about a narrower part, or export the whole result of the SQL below."
IN_A_TOOL = "For the next ones, call the sql tool with this SQL and offset {offset}."

_MOST_COLUMNS = 40
_MOST_FILES = 10
_CELL_CHARS = 1000
_LEAST_CHARS = 70
"""Room for the longest number with its unit."""
_FEW_ROWS = 5

_PLAIN_REASONS: dict[ErrorCode, str] = {
    "model_unavailable": "The model that writes the query could not be reached.",
    "model_rate_limited": "The model that writes the query is over its rate limit.",
    "model_rejected": "The server of the model that writes the query refused the key, the model's name or the quota.",
    "model_reply": "The model that writes the query gave no usable reply.",
}
"""In place of messages that quote a provider, whose words may hold addresses and account names."""


def answer_text(settings: Settings, answer: AskResult, files: Sequence[str] = (), for_the_rest: str = IN_A_HIT) -> str:
    """Return the text of an answer, or of why there is none. `files` are those that the question was about."""
    if answer.result:
        results = [answer.result, *(part.result for part in answer.parts)]
        return _fitted(settings, results, partial(answer_view, answer, for_the_rest))
    message = answer.error.message if answer.error else None
    reason = _PLAIN_REASONS.get(answer.error.code, message) if answer.error else None
    gaps = [failure.message for failure in answer.unread.values() if failure.message != message]
    if len(files) > _MOST_FILES:
        files = [*files[:_MOST_FILES], f"{len(files) - _MOST_FILES:,} more"]
    for chars in (600, 200, _LEAST_CHARS):
        text = render(settings.prompts_dir, "hit_failed.j2", reason=reason, files=files, gaps=gaps, chars=chars)
        if len(text) <= settings.hit_chars:
            break
    return text[: settings.hit_chars]


def result_text(settings: Settings, result: SqlResult) -> str:
    """Return the text of the `sql` tool's result."""
    return _fitted(settings, [result], partial(result_view, result, IN_A_TOOL))


def _fitted(settings: Settings, results: list[SqlResult], view_of: Callable[[int], AnswerView]) -> str:
    """Return a view as Markdown within `hit_chars`. `view_of` gives the view of so many rows of each result.

    Rows are dropped first, then the ends of long texts, then columns. A number is never cut.
    """
    room, chars = settings.hit_chars, _CELL_CHARS
    files = list(dict.fromkeys(source.file for result in results for source in result.sources))
    columns = min(max(len(result.columns) + len(result.evidence.deciding) for result in results), _MOST_COLUMNS)
    rows = min(max(len(result.rows) for result in results), room // (4 * columns + 2))
    while len(text := _markdown(settings, view_of(rows), files, columns, chars)) > room:
        if rows > _FEW_ROWS or (rows > 1 and chars <= 200):
            rows = max(min(rows - 1, rows * room // len(text)), _FEW_ROWS if rows > _FEW_ROWS else 1)
        elif chars > _LEAST_CHARS:
            chars = max(chars // 2, _LEAST_CHARS)
        elif columns > 1:
            columns //= 2
        else:
            return text[: room - 1] + "…"
    return text


def _markdown(settings: Settings, view: AnswerView, files: list[str], columns: int, chars: int) -> str:
    tables = [
        vars(replace(table, columns=table.columns[:columns], rows=[row[:columns] for row in table.rows]))
        | {"columns_cut": len(table.columns[columns:])}
        for table in view.tables
    ]
    sentences = {"evidence": view.coverage, "notes": view.caveats, "gaps": view.gaps, "assumptions": view.assumptions}
    values = tables[0] | sentences | {"tables": tables, "remarks": view.remarks, "files": files, "chars": chars}
    return render(settings.prompts_dir, "hit.j2", **values)
