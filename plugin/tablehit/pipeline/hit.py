"""An answer or a failure as the search hit that is added to a chat."""

from pathlib import PureWindowsPath
from typing import Any

from pydantic_core import to_json

from tablehit.pipeline.chat import DATA_ANALYSIS_MATCH, SearchResult
from tablehit.render.hit import answer_text
from tablehit.results import AskResult, SqlResult
from tablehit.settings import Settings


def analysis_hit(settings: Settings, answer: AskResult, files: list[str], cited: SearchResult | None) -> SearchResult:
    """Return the hit for an answer about `files`. It cites the file behind `cited`, or else the first of them."""
    hit_id = f"analysis_{cited.knowledge_id if cited else 'collection'}"
    if cited is None:
        name = files[0] if files else ""
        cited = SearchResult(knowledge_title=PureWindowsPath(name).name, knowledge_filename=name)
    return SearchResult(
        id=hit_id,
        content=answer_text(settings, answer, files),
        score=1.0,
        match_type=DATA_ANALYSIS_MATCH,
        knowledge_id=cited.knowledge_id,
        knowledge_title=cited.knowledge_title,
        knowledge_filename=cited.knowledge_filename,
        metadata=_metadata(answer, files),
    )


def files_read(answer: AskResult) -> list[str]:
    """Return the files that an answer's queries read."""
    results = [answer.result, *(part.result for part in answer.parts)]
    return list(dict.fromkeys(source.file for result in results if result for source in result.sources))


def _metadata(answer: AskResult, files: list[str]) -> dict[str, str]:
    """Return the answer as data. WeKnora takes only strings here, so a list or an object is given as JSON."""
    fields: dict[str, Any] = {"status": answer.status, "sql": "", "files": ", ".join(files)}
    fields |= {"answer_id": answer.id} | answer.usage.model_dump(
        include={"model_calls", "prompt_tokens", "completion_tokens"}
    )
    if answer.error:
        fields |= {"error_code": answer.error.code, "error": answer.error.message}
    if answer.result:
        fields |= _result_fields(answer.result) | {"coverage": answer.coverage}
    if answer.parts:
        fields["parts"] = [{"label": part.label, **_result_fields(part.result)} for part in answer.parts]
    return {name: value if isinstance(value, str) else to_json(value).decode() for name, value in fields.items()}


def _result_fields(result: SqlResult) -> dict[str, Any]:
    width = len(result.columns)
    return {
        "sql": result.sql,
        "columns": result.columns,
        "rows": result.rows,
        "result_rows": result.result_rows,
        "units": result.units or [None] * width,
        "scales": [scale or 1 for scale in result.scales] or [1] * width,
        "evidence": result.evidence.model_dump(exclude_defaults=True),
        "notes": result.note_details,
    }
