"""Translates a provider's HTTP errors into tablehit's."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from tablehit.errors import TablehitError
from tablehit.planning.client.endpoint import Endpoint

_TOO_LONG = re.compile(r"context.{0,12}(length|size|window)|too (long|many tokens)|maximum.{0,20}tokens", re.IGNORECASE)
_NO_SUCH_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|no such) model|model\W+(\S+\W+)?(does not exist|not exist|not found)|api.key",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content.{0,12}(filter|policy)|data_inspection", re.IGNORECASE)
_KEY_LIKE = re.compile(r"\bsk-[\w*-]+|Bearer \S+")
_ADDRESS = r"\b[a-z][a-z+]*://[^\s'\"<>]+|\b\d{1,3}(\.\d{1,3}){3}(:\d+)?|\b[a-z][\w.-]*:\d{2,5}\b"
"""A URL, an IP address, or a host and port: a gateway's error may name the servers behind it."""


class BadRequestError(TablehitError):
    """The server did not take the request as it was. One with fewer options may pass."""


def status_failure(status: int, body: object, endpoint: Endpoint) -> TablehitError:
    """Return the error for an HTTP status and its body, without the server's address or any key.

    The message may reach a hit, and so whoever asked the question.
    """
    whole = str(body)
    said = str(body.get("message", body)) if isinstance(body, Mapping) else whole
    said = _KEY_LIKE.sub("[key]", said.replace(endpoint.api_key, "[key]") if endpoint.api_key else said)
    said = re.sub(rf"{_ADDRESS}|(?<![\w.-]){re.escape(endpoint.host)}\b(:\d+)?", "[address]", said, flags=re.IGNORECASE)
    lead = f"The model's server answered {status}: {' '.join(said.split())[:300].rstrip('.')}."
    if (
        status in (401, 402, 403, 404)
        or "insufficient_quota" in whole
        or (status < 429 and _NO_SUCH_MODEL.search(whole))
    ):
        return TablehitError("model_rejected", f"{lead} Check api_key, model and base_url.")
    if status == 429:
        return TablehitError("model_rate_limited", f"{lead} Try again later.")
    if status in (408, 409) or (status >= 500 and "response_format" not in whole):
        return TablehitError("model_unavailable", lead)
    if status == 413 or _TOO_LONG.search(whole):
        return TablehitError("limit_exceeded", f"{lead} Lower prompt_tokens.")
    return TablehitError("model_reply", lead) if _FILTERED.search(whole) else BadRequestError("model_reply", lead)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds for which the server asks to be left alone, if it says."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
