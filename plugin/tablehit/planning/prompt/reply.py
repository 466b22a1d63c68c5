"""What a model is asked to reply, and making sense of what it did reply."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from tablehit.common.protocol import Json
from tablehit.common.text import encodable
from tablehit.errors import TablehitError

_THINKING = re.compile(r"\A.*</(?:think|thinking|reasoning)>|<(?:think|thinking|reasoning)>.*\Z", re.DOTALL)
_FENCED_SQL = re.compile(r"```(?:sql|duckdb)?\s*((?:SELECT|WITH|FROM)\b.*?)```", re.DOTALL | re.IGNORECASE)
_BARE_SQL = re.compile(r"\s*(?:SELECT|WITH)\s.*\bFROM\s", re.DOTALL)
_NOTHING = {"", "none", "null", "n/a", "false", "无"}
_NO_OBSTACLE = {"no", "没有"}
_TRIM = " .。-—"
_MOST_OBJECTS = 50


class Plan(BaseModel):
    # No docstring: it would be sent to the model as the schema's description.
    model_config = ConfigDict(defer_build=True)

    plan: str = ""
    sql: str
    assumptions: list[str] = []
    cannot_answer: str = ""

    @field_validator("plan", "cannot_answer", mode="before")
    @classmethod
    def _words(cls, value: Any) -> str:
        text = encodable(" ".join(map(str, value)) if isinstance(value, list) else str(value or "").strip())
        return "" if text.lower().strip(_TRIM) in _NOTHING else text

    @field_validator("assumptions", mode="before")
    @classmethod
    def _sentences(cls, value: Any) -> list[str]:
        return [text for item in (value if isinstance(value, list) else [value]) if (text := cls._words(item))]

    @field_validator("sql", mode="before")
    @classmethod
    def _query(cls, value: Any) -> Any:
        if isinstance(value, str):
            fenced = _FENCED_SQL.match(value.strip())
            return (fenced[1] if fenced else value).strip()
        return "" if value is None else value

    @model_validator(mode="after")
    def _no_obstacle(self) -> Self:
        """Beside a query, "no" says that nothing stands in the way. Alone, it declines."""
        if self.sql and self.cannot_answer.lower().strip(_TRIM) in _NO_OBSTACLE:
            self.cannot_answer = ""
        return self


def strict_schema() -> Json:
    """Flat, with every property required and no other keyword: what every server that takes a schema accepts."""
    properties = Plan.model_json_schema()["properties"]
    return {
        "type": "object",
        "properties": {
            name: {key: spec[key] for key in ("type", "items") if key in spec} for name, spec in properties.items()
        },
        "required": list(properties),
        "additionalProperties": False,
    }


class UnusableReplyError(TablehitError):
    """The model replied, but with no plan. Asking again may help."""

    def __init__(self, message: str) -> None:
        super().__init__("model_reply", message)


def content_of(completion: Json) -> str:
    """The text of a chat completion that ran to its end."""
    try:
        choice = completion["choices"][0]
        refusal, content = choice["message"].get("refusal"), choice["message"].get("content")
    except (LookupError, TypeError, AttributeError):
        raise TablehitError("model_reply", "The server's reply is not a chat completion. Check base_url.") from None
    if refusal or choice.get("finish_reason") == "content_filter":
        raise TablehitError("model_reply", f"The model refused: {str(refusal or 'a content filter stopped it')[:300]}")
    if choice.get("finish_reason") == "length":
        raise UnusableReplyError("The model's reply was cut off before its end.")
    if isinstance(content, list):
        content = "".join(str(part.get("text") or "") for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""


def parse_plan(content: str) -> Plan:
    """A JSON object, bare or amid prose and fences; or just SQL. Reasoning is dropped, with any draft in it."""
    with suppress(ValidationError):
        return Plan.model_validate_json(content)
    final = _THINKING.sub("", content)
    for candidate in reversed(list(_objects(final))):
        with suppress(ValidationError):
            return Plan.model_validate({"sql": ""} | candidate if candidate.get("cannot_answer") else candidate)
    if fenced := _FENCED_SQL.findall(final):
        return Plan(sql=fenced[-1])
    if _BARE_SQL.match(final):
        return Plan(sql=final)
    raise UnusableReplyError('The model\'s reply is not a JSON object with a string "sql".')


def _objects(text: str) -> Iterator[Json]:
    decoder, at = json.JSONDecoder(strict=False), 0
    for _ in range(_MOST_OBJECTS):
        if (at := text.find("{", at)) < 0:
            return
        try:
            found, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError):
            at += 1
        else:
            yield found
