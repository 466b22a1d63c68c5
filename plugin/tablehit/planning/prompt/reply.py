"""The plan that the model is asked for, and finding it in what the model did reply."""

import re
from contextlib import suppress
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from tablehit.common.text import encodable
from tablehit.planning.calls.completion import UnusableReplyError, json_objects, without_thinking
from tablehit.planning.calls.purpose import Purpose

_FENCED_SQL = re.compile(r"```(?:sql|duckdb)?\s*((?:SELECT|WITH|FROM)\b.*?)```", re.DOTALL | re.IGNORECASE)
_BARE_SQL = re.compile(r"\s*(?:SELECT|WITH)\s.*\bFROM\s", re.DOTALL)
_NOTHING = {"", "none", "null", "n/a", "false", "无"}
_NO_OBSTACLE = {"no", "没有"}
_TRIM = " .。-—"


class Plan(BaseModel):
    """The model's reply to a question. Only `sql` is required, and loose forms of the rest are taken."""

    model_config = ConfigDict(defer_build=True)

    plan: str = ""
    sql: str
    assumptions: list[str] = []
    cannot_answer: str = ""

    @field_validator("plan", "cannot_answer", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> str:
        text = encodable(" ".join(map(str, value)) if isinstance(value, list) else str(value or "").strip())
        return "" if text.lower().strip(_TRIM) in _NOTHING else text

    @field_validator("assumptions", mode="before")
    @classmethod
    def _as_texts(cls, value: Any) -> list[str]:
        return [text for item in (value if isinstance(value, list) else [value]) if (text := cls._as_text(item))]

    @field_validator("sql", mode="before")
    @classmethod
    def _unfenced(cls, value: Any) -> Any:
        if isinstance(value, str):
            fenced = _FENCED_SQL.match(value.strip())
            return (fenced[1] if fenced else value).strip()
        return "" if value is None else value

    @model_validator(mode="after")
    def _clear_no_obstacle(self) -> Self:
        """Clear a `cannot_answer` of "no" beside a query, where it means that nothing stands in the way."""
        if self.sql and self.cannot_answer.lower().strip(_TRIM) in _NO_OBSTACLE:
            self.cannot_answer = ""
        return self


PLANNING = Purpose("sql_plan", Plan)


def parse_plan(content: str) -> Plan:
    """Find the plan in a reply: a JSON object, bare or amid prose and fences, or just SQL."""
    with suppress(ValidationError):
        return Plan.model_validate_json(content)
    final = without_thinking(content)
    for found in reversed(list(json_objects(final))):
        with suppress(ValidationError):
            return Plan.model_validate({"sql": ""} | found if found.get("cannot_answer") else found)
    if fenced := _FENCED_SQL.findall(final):
        return Plan(sql=fenced[-1])
    if _BARE_SQL.match(final):
        return Plan(sql=final)
    raise UnusableReplyError('The model\'s reply is not a JSON object with a string "sql".')
