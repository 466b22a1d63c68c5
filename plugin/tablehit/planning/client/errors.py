"""Translates a provider's HTTP errors into tablehit's."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Self

from tablehit.common.protocol import Json
from tablehit.errors import TablehitError
from tablehit.planning.client.endpoint import Endpoint

_TOO_LONG = re.compile(r"context.{0,12}(length|size|window)|too (long|many tokens)|maximum.{0,20}tokens", re.IGNORECASE)
_NO_SUCH_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|no such) model|model\W+(\S+\W+)?(does not exist|not exist|not found)|api.key",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content.{0,12}(filter|policy)|data_inspection", re.IGNORECASE)
_QUOTA_A_MINUTE = re.compile(r"aliyun|alibabacloud|token-limit|allocat\w+.?quota|throttling", re.IGNORECASE)
"""DashScope gives its limit of tokens a minute the code with which OpenAI says that the money is spent."""
_QUOTA_SPENT = re.compile(r"free (allocated quota|tier)", re.IGNORECASE)
_RETRY_DELAY = re.compile(r"retryDelay\W{1,8}(\d+(?:\.\d+)?)s")
_KEY_LIKE = re.compile(r"\bsk-[\w*-]+|Bearer \S+")
_ADDRESS = r"\b[a-z][a-z+]*://[^\s'\"<>]+|\b\d{1,3}(\.\d{1,3}){3}(:\d+)?|\b[a-z][\w.-]*:\d{2,5}\b"
"""A URL, an IP address, or a host and port: a gateway's error may name the servers behind it."""


class BadRequestError(TablehitError):
    """The server did not take the request as it was. One with fewer options may pass."""


@dataclass(frozen=True)
class Rejection:
    """A server's answer that is no completion. With no `status`, the server was not reached."""

    status: int | None
    body: object = ""
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def within(cls, completion: Json) -> Self | None:
        """Return the error inside a reply with the status 200, as OpenRouter sends once a model has begun."""
        choices = completion.get("choices")
        choice = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
        error = completion.get("error") or choice.get("error")
        if not error and choice.get("finish_reason") != "error":
            return None
        code = str(error.get("code")) if isinstance(error, dict) else ""
        return cls(int(code) if re.fullmatch(r"[45]\d\d", code) else 502, error or "The model stopped with an error")

    @property
    def pause(self) -> float | None:
        """The seconds for which the server asks to be left alone, if it says: in a header or, like Gemini, the body."""
        with suppress(KeyError, ValueError):
            return float(self.headers["retry-after-ms"]) / 1000
        with suppress(KeyError, ValueError):
            return float(self.headers["retry-after"])
        with suppress(KeyError, ValueError):
            return parsedate_to_datetime(self.headers["retry-after"]).timestamp() - time.time()
        return float(delay[1]) if (delay := _RETRY_DELAY.search(str(self.body))) else None

    def is_about_request(self, failure: TablehitError) -> bool:
        """Return whether another form of the request might pass."""
        return isinstance(failure, BadRequestError) or failure.code == "limit_exceeded" or self.status == 402

    def failure(self, endpoint: Endpoint) -> TablehitError:
        """Return the error to raise. It names no address or key, since it may reach whoever asked the question."""
        status, whole = self.status, str(self.body)
        if status is None:
            return TablehitError("model_unavailable", "The model's server cannot be reached. Check base_url.")
        lead = f"The model's server answered {status}: {_without_secrets(_message_in(self.body), endpoint)}."
        is_quota = "insufficient_quota" in whole
        is_throttle = is_quota and _QUOTA_A_MINUTE.search(f"{endpoint.host} {whole}") and not _QUOTA_SPENT.search(whole)
        if is_throttle or (status == 429 and not is_quota):
            return TablehitError("model_rate_limited", f"{lead} Try again later.")
        if status in (401, 402, 403, 404) or is_quota or (status < 429 and _NO_SUCH_MODEL.search(whole)):
            return TablehitError("model_rejected", f"{lead} Check api_key, model and base_url.")
        if status in (408, 409) or (status >= 500 and "response_format" not in whole):
            return TablehitError("model_unavailable", lead)
        if status == 413 or _TOO_LONG.search(whole):
            return TablehitError("limit_exceeded", f"{lead} Lower prompt_tokens.")
        return TablehitError("model_reply", lead) if _FILTERED.search(whole) else BadRequestError("model_reply", lead)


def _message_in(body: object) -> str:
    """Return the message in an error's body.

    >>> _message_in([{"error": {"code": 429, "message": "Slow down."}}])
    'Slow down.'
    """
    if isinstance(body, list) and body:
        return _message_in(body[0])
    if isinstance(body, Mapping) and (inner := body.get("message") or body.get("error")):
        return _message_in(inner)
    return str(body)


def _without_secrets(text: str, endpoint: Endpoint) -> str:
    text = _KEY_LIKE.sub("[key]", text.replace(endpoint.api_key, "[key]") if endpoint.api_key else text)
    text = re.sub(rf"{_ADDRESS}|(?<![\w.-]){re.escape(endpoint.host)}\b(:\d+)?", "[address]", text, flags=re.IGNORECASE)
    return " ".join(text.split())[:300].rstrip(".")
