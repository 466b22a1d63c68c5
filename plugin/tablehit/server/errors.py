"""Every failure as an HTTP response."""

from asyncio import CancelledError
from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from tablehit.common.text import printable
from tablehit.errors import ErrorCode, TablehitError, invalid
from tablehit.server.unexpected import report_unexpected

DIFY_PATH = "/retrieval"

RefusalCode = Literal[
    "key_missing",
    "key_wrong",
    "admin_needed",
    "user_refused",
    "origin_refused",
    "host_refused",
    "no_such_route",
    "no_such_entry",
    "not_configured",
    "file_exists",
    "method_not_allowed",
    "body_timeout",
    "body_too_large",
    "wrong_content_type",
    "busy",
    "stopping",
    "uploads_full",
]

STATUSES: dict[ErrorCode | RefusalCode, int] = {
    "invalid_argument": 400,
    "sql_refused": 400,
    "sql_error": 400,
    "key_missing": 401,
    "key_wrong": 401,
    "path_refused": 403,
    "access_denied": 403,
    "admin_needed": 403,
    "user_refused": 403,
    "origin_refused": 403,
    "file_not_found": 404,
    "no_such_route": 404,
    "no_such_entry": 404,
    "method_not_allowed": 405,
    "not_configured": 409,
    "file_exists": 409,
    "body_timeout": 408,
    "body_too_large": 413,
    "wrong_content_type": 415,
    "host_refused": 421,
    "file_empty": 422,
    "file_encrypted": 422,
    "file_unreadable": 422,
    "limit_exceeded": 422,
    "unanswerable": 422,
    "busy": 429,
    "model_rate_limited": 429,
    "internal": 500,
    "invalid_settings": 500,
    "worker_failed": 500,
    "write_failed": 500,
    "model_rejected": 502,
    "model_reply": 502,
    "model_unavailable": 502,
    "file_unavailable": 503,
    "no_model": 503,
    "stopping": 503,
    "timeout": 504,
    "uploads_full": 507,
}

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}

_DIFY_ERRORS = {
    "key_missing": (403, 1001),
    "key_wrong": (403, 1002),
    "file_not_found": (404, 2001),
    "path_refused": (404, 2001),
}
"""Dify's own statuses and codes. It would save a wrong key that got a 401."""


class ErrorDetail(BaseModel):
    code: ErrorCode | RefusalCode
    message: str


class ErrorBody(BaseModel):
    """The body of every failed response but Dify's."""

    error: ErrorDetail


class RefusalError(HTTPException):
    """A failure of the request itself. FastAPI lets only an `HTTPException` out of the reading of a body."""

    def __init__(self, code: ErrorCode | RefusalCode, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(STATUSES[code], message, headers)
        self.code = code


class ErrorResponder:
    """Answers what the other middleware refuses, and keeps any traceback from reaching uvicorn's log."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except (Exception, CancelledError) as error:
            if scope["type"] != "http":
                raise
            with suppress(RuntimeError):  # a response had already begun
                await _error_response(scope, error)(scope, receive, send)


async def handle_error(request: Request, error: Exception) -> Response:
    """Answer an exception that FastAPI caught in a route."""
    return _error_response(request.scope, error)


def error_body(error: BaseException) -> ErrorBody:
    """Return what a client is told about an exception."""
    refusal = _as_refusal(error)
    return ErrorBody(error=ErrorDetail(code=refusal.code, message=printable(refusal.detail)))


def _error_response(scope: Scope, error: BaseException) -> Response:
    refusal = _as_refusal(error)
    status, body = refusal.status_code, error_body(refusal).model_dump()
    if scope["path"] == DIFY_PATH:
        status, number = _DIFY_ERRORS.get(refusal.code, (status, status))
        body = {"error_code": number, "error_msg": body["error"]["message"]}
    return JSONResponse(body, status, {**_HEADERS.get(status, {}), **(refusal.headers or {})})


def _as_refusal(error: BaseException) -> RefusalError:
    """Return any exception as an error whose code and message may be shown to the client."""
    match error:
        case RefusalError():
            return error
        case TablehitError():
            return RefusalError(error.code, error.redacted)
        case RequestValidationError():
            return _as_refusal(invalid("invalid_argument", "Invalid request", error))  # type: ignore[arg-type]
        case CancelledError():  # uvicorn ends the requests that outlast its grace period
            return RefusalError("stopping", "The server is shutting down. Send the request again.")
        case HTTPException(status_code=404):
            return RefusalError("no_such_route", "There is no such route. /docs lists them.")
        case HTTPException(status_code=405):
            return RefusalError("method_not_allowed", "This route takes another method.", error.headers)
        case HTTPException():
            return RefusalError("invalid_argument", error.detail)
    return _as_refusal(report_unexpected(error))
