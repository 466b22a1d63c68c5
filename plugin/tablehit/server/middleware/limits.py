"""What a request may cost: a place in the queue, a body of bounded size, and work only while its client waits."""

import asyncio

import anyio
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tablehit.server.errors import RefusalError
from tablehit.server.settings import ServerSettings

UPLOAD_PATH = "/v1/files"
NEW_FILE_PATH = "/v1/collection/files"

_NEVER_QUEUED = ("/healthz", "/metrics")
_FORM_BYTES = 16 << 10
"""Room for what a multipart form puts around its file."""


def declared_size(scope: Scope) -> int | None:
    """Return the request's Content-Length, if it has one."""
    length = Headers(scope=scope).get("content-length", "").strip()
    return int(length) if length.isdecimal() else None


def too_large(settings: ServerSettings, *, upload: bool) -> RefusalError:
    """Return the error for a body or an upload that is over its limit."""
    name = "max_upload_bytes" if upload else "max_body_bytes"
    limit = f"{getattr(settings, name):,} bytes (TABLEHIT_SERVER_{name.upper()})"
    return RefusalError("body_too_large", f"The {'file' if upload else 'body'} is over the limit of {limit}.")


class RequestLimits:
    """Refuses a request when the queue is full or its body is too large, and cancels it when its client leaves."""

    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app, self._settings = app, settings
        self._admitted = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _NEVER_QUEUED:
            return await self._app(scope, receive, send)
        exchange = _WatchedRequest(scope, receive, send, self._settings)
        exchange.check_size(declared_size(scope) or 0)
        if self._admitted >= self._settings.max_requests:
            raise RefusalError("busy", "The queue is full (TABLEHIT_SERVER_MAX_REQUESTS). Try again shortly.")
        self._admitted += 1
        try:
            with exchange.work:
                await self._app(scope, exchange.receive, exchange.send)
        finally:
            self._admitted -= 1
            exchange.stop_watching()


class _WatchedRequest:
    """Counts a body as it arrives. After its end, the only message that can come is the client's leaving."""

    def __init__(self, scope: Scope, receive: Receive, send: Send, settings: ServerSettings) -> None:
        self._receive, self._send, self._settings = receive, send, settings
        self._is_upload = scope["path"] in (UPLOAD_PATH, NEW_FILE_PATH)
        self._received = 0
        self._watch: asyncio.Task[Message] | None = None
        self._answered = False
        self.work = anyio.CancelScope()

    def check_size(self, size: int) -> None:
        settings = self._settings
        if size > (settings.max_upload_bytes + _FORM_BYTES if self._is_upload else settings.max_body_bytes):
            raise too_large(settings, upload=self._is_upload)

    async def receive(self) -> Message:
        if self._watch:
            return await asyncio.shield(self._watch)
        try:
            async with asyncio.timeout(self._settings.body_timeout):
                message = await self._next()
        except TimeoutError:
            raise RefusalError("body_timeout", "The body stopped arriving.", {"Connection": "close"}) from None
        self._received += len(message.get("body", b""))
        self.check_size(self._received)
        if not message.get("more_body"):
            self._watch = asyncio.create_task(self._next())
        return message

    async def send(self, message: Message) -> None:
        self._answered = message["type"] == "http.response.body" and not message.get("more_body")
        await self._send(message)

    def stop_watching(self) -> None:
        if self._watch:
            self._watch.cancel()

    async def _next(self) -> Message:
        message = await self._receive()
        if message["type"] == "http.disconnect" and not self._answered:
            self.work.cancel()
            await anyio.lowlevel.checkpoint_if_cancelled()
        return message
