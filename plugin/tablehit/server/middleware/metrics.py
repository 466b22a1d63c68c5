"""Metrics and the access log. Both name a request by its route alone, as a URL may hold an upload's id."""

import logging
import time
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tablehit.results import AskResult

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
_CLIENT_LEFT = 499

_log = logging.getLogger("tablehit.server")


class Metrics:
    """The server's Prometheus metrics, in a registry of their own so that a process can hold several apps."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("tablehit_requests", "Requests ended.", ["route", "status"], registry=registry)
        self.seconds = Histogram(
            "tablehit_request_seconds", "The time a request took.", ["route"], buckets=_BUCKETS, registry=registry
        )
        self.in_progress = Gauge("tablehit_requests_in_progress", "Requests running or waiting.", registry=registry)
        self.answers = Counter("tablehit_answers", "Questions by outcome.", ["status", "code"], registry=registry)
        self.model_calls = Counter("tablehit_model_calls", "Questions' model calls.", ["purpose"], registry=registry)
        self.tokens = Counter("tablehit_model_tokens", "Questions' tokens.", ["kind"], registry=registry)
        self.uploads = Gauge("tablehit_uploads", "Uploads held.", registry=registry)
        self.upload_bytes = Gauge("tablehit_upload_bytes", "Bytes of uploads held or arriving.", registry=registry)

    def count_answer(self, answer: AskResult) -> None:
        """Count a question's outcome, and what it cost."""
        usage = answer.usage
        self.answers.labels(answer.status, answer.error.code if answer.error else "").inc()
        for purpose, calls in usage.calls.items():
            self.model_calls.labels(purpose).inc(calls)
        self.tokens.labels("prompt").inc(usage.prompt_tokens)
        self.tokens.labels("completion").inc(usage.completion_tokens)


class RequestObserver:
    """Counts, times and logs each request."""

    def __init__(self, app: ASGIApp, metrics: Metrics, paths: frozenset[str]) -> None:
        """`paths` are the routes' own, which name a request that is refused before it is routed."""
        self._app, self._metrics, self._paths = app, metrics, paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        status, started = _CLIENT_LEFT, time.perf_counter()

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            with self._metrics.in_progress.track_inprogress():
                await self._app(scope, receive, note_status)
        finally:
            self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        route = scope["path"] if scope["path"] in self._paths else getattr(scope.get("route"), "path", "other")
        self._metrics.requests.labels(route, status).inc()
        self._metrics.seconds.labels(route).observe(seconds)
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        level = logging.DEBUG if route in ("/healthz", "/metrics") else logging.INFO
        _log.log(level, "%s %s %d %.1f ms", method, route, status, seconds * 1000)
