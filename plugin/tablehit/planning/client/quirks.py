"""Adapts requests to servers that accept only part of the OpenAI API. Each known rejection is a row of `_REMEDIES`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from tablehit.common.protocol import Json

_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_LEAST_REPLY_TOKENS = 500

Changes = dict[str, Any]
"""New values for some fields of `Quirks`."""


@dataclass(frozen=True)
class Quirks:
    """How requests must differ for one server and model."""

    format_steps: int = 0
    """How far down from `json_schema`: 1 is `json_object`, 2 is plain text."""
    no_temperature: bool = False
    no_system: bool = False
    no_thinking: bool = False
    limit_field: str | None = "max_tokens"
    """What the bound on the reply is called, if there is one. Ollama ignores the newer name without a word."""
    most_reply_tokens: int | None = None

    @classmethod
    def known_for(cls, host: str) -> Self:
        return cls(**_KNOWN_HOSTS.get(host, {}))

    def adapt(self, body: Json, reply_tokens: int) -> Json:
        """Return the request as the server accepts it, with a bound on the reply unless it has its own."""
        body = dict(body)
        if self.limit_field and body.keys().isdisjoint(_LIMIT_FIELDS):
            body[self.limit_field] = min(reply_tokens, self.most_reply_tokens or reply_tokens)
        if self.no_temperature:
            body.pop("temperature", None)
        if self.no_thinking:
            body.setdefault("enable_thinking", False)
        if self.format_steps and body.pop("response_format", None) and self.format_steps == 1:
            body["response_format"] = {"type": "json_object"}
        if self.no_system and body["messages"][0]["role"] == "system":
            system, first, *rest = body["messages"]
            body["messages"] = [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]
        return body

    def remedy(self, complaint: str, body: Json, reply_tokens: int, *, may_guess: bool) -> tuple[Changes, bool] | None:
        """Return the first change that answers a complaint and alters the request, and whether it holds for good.

        With `may_guess`, a complaint that names nothing makes it give up one optional thing after another.
        """
        sent = self.adapt(body, reply_tokens)
        for remedy in (*_REMEDIES, *(_GUESSES if may_guess else ())):
            if found := re.search(remedy.complaint, complaint, re.IGNORECASE | re.DOTALL):
                changes = remedy.changes(self, sent, found)
                if replace(self, **changes).adapt(body, reply_tokens) != sent:
                    return changes, remedy.lasts
        return None


class _Remedy(NamedTuple):
    complaint: str
    """A pattern for the body of the server's error."""
    changes: Callable[[Quirks, Json, re.Match[str]], Changes]
    lasts: bool = True
    """False where the cause lies in one request or one moment."""


def _setting(**changes: object) -> Callable[..., Changes]:
    return lambda *_: changes


def _plainer_format(quirks: Quirks, *_: object) -> Changes:
    return {"format_steps": quirks.format_steps + 1}


def _half_the_limit(quirks: Quirks, sent: Json, _: object) -> Changes:
    half = (sent.get(quirks.limit_field or "") or 0) // 2
    return {"most_reply_tokens": half} if half >= _LEAST_REPLY_TOKENS else {"limit_field": None}


def _affordable_limit(quirks: Quirks, sent: Json, found: re.Match[str]) -> Changes:
    tokens = int(found[1]) * 9 // 10
    return (
        {"most_reply_tokens": min(tokens, quirks.most_reply_tokens or tokens)} if tokens >= _LEAST_REPLY_TOKENS else {}
    )


_KNOWN_HOSTS: dict[str, Changes] = {"api.openai.com": {"limit_field": "max_completion_tokens"}}

_REMEDIES = (
    # OpenRouter reserves credit for the longest reply that a request allows.
    _Remedy(r"can only afford (\d{1,9})", _affordable_limit, lasts=False),
    # OpenAI's reasoning models, also on Azure.
    _Remedy(r"use \W*max_completion_tokens", _setting(limit_field="max_completion_tokens")),
    # vLLM and others want room in the window for the longest reply. With no bound, the window is the bound.
    _Remedy(
        r"\A(?=.*context.{0,12}(length|size|window))(?=.*(max_\w*tokens|completion|output))",
        _setting(limit_field=None),
        lasts=False,
    ),
    _Remedy(
        r"\A(?!.*afford).*(max_(completion_|new_|output_)?tokens|request too large.*tokens per min)", _half_the_limit
    ),
    # DashScope's Qwen3 thinks only in a stream.
    _Remedy(r"enable.thinking", _setting(no_thinking=True)),
    _Remedy(r"temperature", _setting(no_temperature=True)),
    # The model failed to keep to the schema this once.
    _Remedy(r"json_validate_failed|failed to (generate|validate) json", _plainer_format, lasts=False),
    _Remedy(
        r"response.format|json.(schema|object|mode)|structured.output|grammar|type is unavailable", _plainer_format
    ),
    _Remedy(r"system.{0,30}(role|message|instruction)|role.{0,60}system|developer instr", _setting(no_system=True)),
)

_GUESSES = (
    _Remedy("", _plainer_format, lasts=False),
    _Remedy("", _setting(no_temperature=True), lasts=False),
    _Remedy("", _setting(limit_field=None), lasts=False),
)
