"""An answer or a failure as text that stands alone, for the model that writes the reply."""

from collections.abc import Sequence

from tablehit.render.evidence_text import display_rows, evidence_lines
from tablehit.render.templates import render
from tablehit.results import AskResult, SqlResult
from tablehit.settings import Settings

_MOST_COLUMNS = 40
_CELL_CHARS = 1000
_LEAST_CHARS = 40


def answer_text(settings: Settings, answer: AskResult, files: Sequence[str] = (), gaps: Sequence[str] = ()) -> str:
    """Return the text of an answer, or of why there is none.

    `files` are those that the question was about, and `gaps` say which could not be had and why.
    """
    if answer.result:
        return result_text(settings, answer.result, answer.assumptions, gaps)
    reason = answer.error.message if answer.error else None
    gaps = [gap for gap in gaps if gap != reason]
    for chars in (600, 200, _LEAST_CHARS):
        text = render(settings.prompts_dir, "hit_failed.j2", reason=reason, files=files, gaps=gaps, chars=chars)
        if len(text) <= settings.hit_chars:
            break
    return text[: settings.hit_chars]


def result_text(
    settings: Settings, result: SqlResult, assumptions: Sequence[str] = (), gaps: Sequence[str] = ()
) -> str:
    """Return a result as Markdown within `hit_chars`.

    Rows are dropped first, then the ends of long texts, then columns. A number is never cut.
    """
    rows, columns, chars = len(result.rows), min(len(result.columns), _MOST_COLUMNS), _CELL_CHARS
    rows = min(rows, settings.hit_chars // (4 * columns + 2))
    cells = display_rows(result)
    while True:
        text = render(
            settings.prompts_dir,
            "hit.j2",
            files=list(dict.fromkeys(source.file for source in result.sources)),
            columns=result.columns[:columns],
            rows=[row[:columns] for row in cells[:rows]],
            columns_cut=len(result.columns) - columns,
            evidence=evidence_lines(_first_rows(result, rows)),
            notes=result.notes,
            assumptions=assumptions,
            gaps=gaps,
            sql=result.sql,
            chars=chars,
        )
        if len(text) <= settings.hit_chars:
            return text
        if rows > 5 or (rows > 1 and chars <= 200):
            rows = max(min(rows - 1, rows * settings.hit_chars // len(text)), 5 if rows > 5 else 1)
        elif chars > _LEAST_CHARS + 5:
            chars = max(chars // 2, _LEAST_CHARS + 5)
        elif columns > 1:
            columns //= 2
        else:
            return text[: settings.hit_chars - 1] + "…"


def _first_rows(result: SqlResult, count: int) -> SqlResult:
    """Return the result cut to its first rows, with the evidence of those rows."""
    if count == len(result.rows):
        return result
    whole = result.evidence
    contributing = {column: counts[:count] for column, counts in whole.contributing_rows.items()}
    groups = whole.group_rows and whole.group_rows[:count]
    evidence = whole.model_copy(update={"contributing_rows": contributing, "group_rows": groups})
    return result.model_copy(
        update={"rows": result.rows[:count], "returned_rows": count, "truncated": True, "evidence": evidence}
    )
