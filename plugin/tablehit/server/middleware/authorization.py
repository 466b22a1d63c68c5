"""Who may call: the Host, Origin and Authorization headers."""

import hmac
import re

from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from tablehit.pipeline.user import parse_user
from tablehit.server.caller import USER_HEADER, Caller, user_refused
from tablehit.server.errors import RefusalError
from tablehit.server.settings import ServerSettings

_LOOPBACK = frozenset({"localhost", "127.0.0.1", "[::1]"})
_PORT = re.compile(r":\d+$")


def is_public(path: str) -> bool:
    """Return whether a path needs no key, since what it serves holds nothing of the user's."""
    return path in ("/", "/healthz", "/docs", "/openapi.json") or path.startswith(("/page/", "/docs/"))


class Authorization:
    """Refuses a request with a foreign Host or Origin, or without the key; and notes who the caller is.

    With no key, the first two checks are what keeps a web page from reaching the server through a browser.
    """

    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app = app
        self._hosts = _LOOPBACK | set(settings.allowed_hosts)
        self._origins = settings.allowed_origins
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            host = ",".join(headers.getlist("host")).lower()
            self._check_host(host)
            for origin in headers.getlist("origin"):
                self._check_origin(origin.lower(), host)
            scope["caller"] = Caller() if is_public(scope["path"]) else self._identify(headers)
        await self._app(scope, receive, send)

    def _identify(self, headers: Headers) -> Caller:
        """Return the caller, or refuse one that lacks the server's key or names a user without one."""
        settings = self._settings
        scheme, _, given = headers.get("authorization", "").partition(" ")
        given = given.strip() if scheme.lower() == "bearer" else ""
        is_admin = _is_key(given, settings.admin_key)
        has_key = is_admin or _is_key(given, settings.key)
        if settings.key and not given:
            raise RefusalError("key_missing", "Send the server's key in the header Authorization: Bearer <key>.")
        if settings.key and not has_key:
            raise RefusalError("key_wrong", "That is not the server's key.")
        may_name_user = has_key and not settings.user_header
        if (named := _one_value(headers, USER_HEADER)) and not may_name_user:
            raise user_refused()
        if settings.user_header and (signed_in := _one_value(headers, settings.user_header)):
            return Caller({"id": signed_in}, is_admin=is_admin or signed_in.lower() in settings.admins)
        return Caller(parse_user(named) if named else None, may_name_user, is_admin)

    def _check_host(self, host: str) -> None:
        if self._hosts.isdisjoint(("*", host, _PORT.sub("", host))):
            raise RefusalError("host_refused", "This Host is not in TABLEHIT_SERVER_ALLOWED_HOSTS.")

    def _check_origin(self, origin: str, host: str) -> None:
        scheme, _, place = origin.partition("://")
        own = scheme in ("http", "https") and (place == host or _PORT.sub("", place) in _LOOPBACK)
        if not own and origin not in self._origins:
            raise RefusalError("origin_refused", "This Origin is not in TABLEHIT_SERVER_ALLOWED_ORIGINS.")


def _is_key(given: str, key: SecretStr | None) -> bool:
    return key is not None and hmac.compare_digest(given.encode(), key.get_secret_value().encode())


def _one_value(headers: Headers, name: str) -> str:
    """Return a header as UTF-8. One that is sent twice is refused: a proxy may have added its own to a client's."""
    values = headers.getlist(name)
    if values[1:]:
        raise RefusalError("invalid_argument", f"The header {name} is given more than once.")
    return values[0].encode("latin-1").decode(errors="replace").strip() if values else ""
