"""Finds what a model said in a chat completion, however it was wrapped."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress

from tablehit.common.protocol import Json
from tablehit.errors import TablehitError

_THINKING = re.compile(r"\A.*</(?:think|thinking|reasoning)>|<(?:think|thinking|reasoning)>.*\Z", re.DOTALL)
_MOST_OBJECTS = 50


class UnusableReplyError(TablehitError):
    """The model replied, but not with what was asked for. Asking again may help."""

    def __init__(self, message: str) -> None:
        super().__init__("model_reply", message)


def content_of(completion: Json) -> str:
    """Return the text of a chat completion. Raises if the model refused or was cut off."""
    try:
        choice = completion["choices"][0]
        refusal, content = choice["message"].get("refusal"), choice["message"].get("content")
    except (LookupError, TypeError, AttributeError):
        raise TablehitError("model_reply", "The server's reply is not a chat completion. Check base_url.") from None
    if refusal or choice.get("finish_reason") == "content_filter":
        raise TablehitError("model_reply", f"The model refused: {str(refusal or 'a content filter stopped it')[:300]}")
    if choice.get("finish_reason") == "length":
        raise UnusableReplyError("The model's reply was cut off before its end (reply_tokens).")
    if choice.get("finish_reason") == "error":
        raise UnusableReplyError("The model stopped with an error before the end of its reply.")
    if isinstance(content, list):
        content = "".join(str(part.get("text") or "") for part in content if isinstance(part, dict))
    return content if isinstance(content, str) and content.strip() else _misplaced_reply(choice["message"])


def _misplaced_reply(message: Json) -> str:
    """Return the JSON that LM Studio puts among a model's reasoning. Prose there may hold drafts, and is not taken."""
    for name in ("reasoning_content", "reasoning"):
        with suppress(KeyError, TypeError, ValueError, RecursionError):
            if isinstance(json.loads(message[name]), dict):
                return str(message[name])
    return ""


def likelihood_of(completion: Json) -> float:
    """Return the probability that the model gave its own reply, or 1 if the request did not ask for `logprobs`.

    >>> likelihood_of({"choices": [{"logprobs": {"content": [{"logprob": -0.5}, {"logprob": -0.5}]}}]})
    0.367...
    """
    try:
        return math.exp(sum(token["logprob"] for token in completion["choices"][0]["logprobs"]["content"]))
    except (LookupError, TypeError, OverflowError):
        return 1.0


def without_thinking(content: str) -> str:
    """Drop a reasoning model's think block, which may hold drafts of the reply.

    >>> without_thinking("<think>Perhaps 1?</think>2")
    '2'
    """
    return _THINKING.sub("", content)


def json_objects(text: str) -> Iterator[Json]:
    """Find the JSON objects that stand amid prose and code fences.

    >>> list(json_objects('Here {as asked}: ```json {"n": 1}```'))
    [{'n': 1}]
    """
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
