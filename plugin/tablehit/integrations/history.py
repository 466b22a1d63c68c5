"""Every framework's chat messages, as `{role, content}`."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from tablehit.errors import TablehitError

Messages = Iterable[Any]
History = Messages | Callable[[], Messages | Awaitable[Messages]]
"""A chat's earlier messages, oldest first, or a function that returns them."""

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "chatbot": "assistant"}


def as_history(messages: Messages | None) -> list[dict[str, Any]]:
    """Return any framework's messages as `{role, content}`. A mapping with no role is a whole turn, and stays."""
    return [_as_message(message) for message in messages or ()]


def _as_message(message: Any) -> dict[str, Any]:
    if isinstance(message, Mapping):
        role, content = message.get("role") or message.get("type"), message.get("content")
        if role is None:
            return dict(message)
    elif isinstance(message, tuple | list) and len(message) == 2:
        role, content = message
    else:
        role = getattr(message, "role", None) or getattr(message, "type", None)
        content = getattr(message, "content", None) or getattr(message, "text", None)
    if not isinstance(role, str):
        raise TablehitError("invalid_argument", f"history must hold chat messages, not {type(message).__name__}.")
    role = getattr(role, "value", role)
    return {"role": _ROLES.get(role, role), "content": content}
