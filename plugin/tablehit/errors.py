"""The one error that tablehit raises, and its codes."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pydantic import ValidationError

ErrorCode = Literal[
    "invalid_argument",
    "invalid_settings",
    "path_refused",
    "access_denied",
    "file_not_found",
    "file_unavailable",
    "file_empty",
    "file_encrypted",
    "file_unreadable",
    "limit_exceeded",
    "sql_refused",
    "sql_error",
    "timeout",
    "no_model",
    "model_rejected",
    "model_unavailable",
    "model_rate_limited",
    "model_reply",
    "unanswerable",
    "write_failed",
    "worker_failed",
    "internal",
]


class TablehitError(Exception):
    """A failure with a stable `code`, and a `message` that names the cause and the remedy.

    `redacted` is the message without any cell values, for a model that may not see them.
    """

    def __init__(self, code: ErrorCode, message: str, redacted: str | None = None) -> None:
        super().__init__(code, message, redacted)
        self.code: ErrorCode = code
        self.message = message
        self.redacted = redacted or message

    def __str__(self) -> str:
        return self.message


def invalid(code: ErrorCode, subject: str, error: "ValidationError") -> TablehitError:
    """Return pydantic's findings as an error that names each fault's place and cause.

    The input is left out, since it may be a key or a cell.
    """
    faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ") for fault in error.errors()[:5]]
    return TablehitError(code, f"{subject}: {'; '.join(faults)}.")
