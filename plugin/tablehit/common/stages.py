"""The stages of a question, as OpenTelemetry spans and as steps for the audit record.

A span gets a stage's `attributes`, which hold no cell, question, SQL or file name. Only the record gets its `content`.
"""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from tablehit.common.protocol import Json
from tablehit.errors import TablehitError

Attributes = dict[str, str | int | float | bool | list[str] | None]


@dataclass
class TimedStage:
    """One stage of the work, while it runs and after."""

    name: str
    attributes: Attributes
    content: dict[str, Any] = field(default_factory=dict)
    started: float = field(default_factory=time.monotonic)
    seconds: float = 0.0
    error: str | None = None
    """The code of the error that ended it."""


_collected: ContextVar[list[TimedStage] | None] = ContextVar("stages", default=None)


@contextmanager
def collect_stages() -> Iterator[list[TimedStage]]:
    """Yield a list that gains each stage that starts within the block, in this task or in one that it starts."""
    stages: list[TimedStage] = []
    token = _collected.set(stages)
    try:
        yield stages
    finally:
        _collected.reset(token)


@contextmanager
def stage(
    name: str, attributes: Attributes | None = None, *, span_name: str = "", is_remote: bool = False
) -> Iterator[TimedStage]:
    """Time the block as a stage. It is a span too if the host has loaded OpenTelemetry, which is never loaded here.

    >>> with collect_stages() as stages, stage("query") as running:
    ...     running.content["sql"] = "FROM sales"
    >>> [(each.name, each.content) for each in stages]
    [('query', {'sql': 'FROM sales'})]
    """
    running = TimedStage(name, attributes or {})
    if (stages := _collected.get()) is not None:
        stages.append(running)
    with ExitStack() as stack:
        if "opentelemetry.trace" in sys.modules:
            stack.enter_context(_span(running, span_name or f"tablehit.{name}", is_remote))
        try:
            yield running
        except TablehitError as error:
            running.error, running.content["message"] = error.code, error.message
            raise
        except BaseException as error:
            running.error = "cancelled" if isinstance(error, asyncio.CancelledError) else type(error).__name__
            raise
        finally:
            running.seconds = time.monotonic() - running.started


@contextmanager
def model_stage(purpose: str, request: Json, server: str, *, is_local: bool) -> Iterator[Callable[[Json], Json]]:
    """Time a call to the model, by the GenAI conventions. Yields a function to pass the completion through."""
    address = urlsplit("" if is_local else server)
    attributes: Attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "llama.cpp" if is_local else "openai",  # the conventions name a server by its API
        "gen_ai.request.model": request.get("model"),
        "gen_ai.request.temperature": request.get("temperature"),
        "gen_ai.output.type": "json" if "response_format" in request else None,
        "server.address": address.hostname,
        "server.port": address.port or {"https": 443, "http": 80}.get(address.scheme),
        "tablehit.purpose": purpose,
    }

    def received(completion: Json) -> Json:
        running.content["reply"] = completion
        with suppress(AttributeError, TypeError):  # a server may send anything
            usage, choices = completion.get("usage") or {}, completion.get("choices") or ()
            attributes["gen_ai.response.id"] = completion.get("id")
            attributes["gen_ai.response.model"] = completion.get("model")
            attributes["gen_ai.usage.input_tokens"] = usage.get("prompt_tokens")
            attributes["gen_ai.usage.output_tokens"] = usage.get("completion_tokens")
            attributes["gen_ai.response.finish_reasons"] = [str(choice.get("finish_reason")) for choice in choices]
        return completion

    with stage("model", attributes, span_name=f"chat {request.get('model')}", is_remote=not is_local) as running:
        running.content |= {"purpose": purpose, "request": request}
        yield received


@contextmanager
def _span(running: TimedStage, name: str, is_remote: bool) -> Iterator[None]:
    """Open a span within the current one. It records no exception, since an error's message may quote cells."""
    from opentelemetry import trace

    def attributes() -> dict[str, Any]:
        return {key: value for key, value in running.attributes.items() if value is not None}

    kind = trace.SpanKind.CLIENT if is_remote else trace.SpanKind.INTERNAL
    with trace.get_tracer("tablehit").start_as_current_span(
        name, kind=kind, attributes=attributes(), record_exception=False, set_status_on_exception=False
    ) as span:
        try:
            yield
        finally:
            span.set_attributes(attributes())
            if running.error:
                span.set_attribute("error.type", running.error)
                span.set_status(trace.StatusCode.ERROR)
