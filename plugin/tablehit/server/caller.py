"""Who sent a request, and what they may do."""

from dataclasses import dataclass
from typing import Any

from starlette.requests import HTTPConnection

from tablehit.server.errors import RefusalError

USER_HEADER = "Tablehit-User"


@dataclass(frozen=True)
class Caller:
    """What a request's headers proved."""

    user: Any = None
    may_name_user: bool = False
    """It sent a key, and no sign-in proxy speaks for it."""
    is_admin: bool = False


def user_of(request: HTTPConnection, in_body: Any = None) -> Any:
    """Return who asks: the user in the body if the caller may name one, or else the one that its headers gave."""
    caller: Caller = request.scope["caller"]
    if in_body is not None and not caller.may_name_user:
        raise user_refused()
    return caller.user if in_body is None else in_body


def user_refused() -> RefusalError:
    """Return the error for a caller that names a user, and may not."""
    message = "Only a caller with TABLEHIT_SERVER_KEY can name a user, and none can behind a sign-in proxy."
    return RefusalError("user_refused", message)


async def require_admin(request: HTTPConnection) -> None:
    """Refuse a caller that may only ask."""
    if not request.scope["caller"].is_admin:
        message = "This needs TABLEHIT_SERVER_ADMIN_KEY, or a user among TABLEHIT_SERVER_ADMINS."
        raise RefusalError("admin_needed", message)
