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
_INSTEAD_OF_SQL = ("cannot_answer", "open", "search", "look")
_TRIM = " .。-—"


class PartQuery(BaseModel):
    """The query for a further part of the question."""

    label: str = ""
    sql: str


class Plan(BaseModel):
    """The model's reply to a question. Only `sql` is required, and loose forms of the rest are taken."""

    model_config = ConfigDict(defer_build=True)

    plan: str = ""
    sql: str
    more_queries: list[PartQuery] = []
    assumptions: list[str] = []
    quotes: list[str] = []
    """The passages' sentences that the query rests on."""
    definitions: list[str] = []
    """The defined terms that the query uses."""
    cannot_answer: str = ""
    open: list[str] = []
    """Tables to see in full before answering."""
    search: str = ""
    """Words to find more tables by."""
    look: list[str] = []
    """Queries whose results to see before answering."""

    @property
    def queries(self) -> list[str]:
        """The SQL of each part of the answer."""
        return [self.sql, *(part.sql for part in self.more_queries)] if self.sql else []

    @property
    def explores(self) -> bool:
        """Whether it asks to see more before it answers."""
        return bool(self.open or self.search or self.look)

    def without_exploring(self) -> Self:
        return self.model_copy(update={"open": [], "search": "", "look": []})

    @field_validator("plan", "cannot_answer", "search", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> str:
        text = encodable(" ".join(map(str, value)) if isinstance(value, list) else str(value or "").strip())
        return "" if text.lower().strip(_TRIM) in _NOTHING else text

    @field_validator("assumptions", "quotes", "definitions", "open", mode="before")
    @classmethod
    def _as_texts(cls, value: Any) -> list[str]:
        return [text for item in _as_list(value) if (text := cls._as_text(item))]

    @field_validator("look", mode="before")
    @classmethod
    def _as_sql_texts(cls, value: Any) -> list[str]:
        return [part["sql"] for part in cls._as_queries(value)]

    @field_validator("more_queries", mode="before")
    @classmethod
    def _as_queries(cls, value: Any) -> list[dict[str, Any]]:
        parts = [item if isinstance(item, dict) else {"sql": item} for item in _as_list(value)]
        return [
            {"label": cls._as_text(part.get("label")), "sql": sql}
            for part in parts
            if (sql := cls._unfenced(cls._as_text(part.get("sql"))))
        ]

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

    @model_validator(mode="after")
    def _fill_first_part(self) -> Self:
        """Take the first of `more_queries` as the query, from a model that put every part there."""
        if self.more_queries and not self.sql:
            self.sql = self.more_queries.pop(0).sql
        return self


PLANNING = Purpose("sql_plan", Plan)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def parse_plan(content: str) -> Plan:
    """Find the plan in a reply: a JSON object, bare or amid prose and fences, or just SQL."""
    with suppress(ValidationError):
        return Plan.model_validate_json(content)
    final = without_thinking(content)
    for found in reversed(list(json_objects(final))):
        with suppress(ValidationError):
            return Plan.model_validate({"sql": ""} | found if any(map(found.get, _INSTEAD_OF_SQL)) else found)
    if fenced := _FENCED_SQL.findall(final):
        return Plan(sql=fenced[-1])
    if _BARE_SQL.match(final):
        return Plan(sql=final)
    raise UnusableReplyError('The model\'s reply is not a JSON object with a string "sql".')
