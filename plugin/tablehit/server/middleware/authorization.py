"""Who may call: the Host, Origin and Authorization headers."""

import hmac
import re

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from tablehit.server.errors import RefusalError
from tablehit.server.settings import ServerSettings

_LOOPBACK = frozenset({"localhost", "127.0.0.1", "[::1]"})
_PORT = re.compile(r":\d+$")
_KEYLESS = ("/healthz", "/docs", "/openapi.json")


class Authorization:
    """Refuses a request with a foreign Host or Origin, or without the key.

    With no key, the first two checks are what keeps a web page from reaching the server through a browser.
    """

    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app = app
        self._hosts = _LOOPBACK | set(settings.allowed_hosts)
        self._origins = settings.allowed_origins
        self._key = settings.key.get_secret_value().encode() if settings.key else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            host = ",".join(headers.getlist("host")).lower()
            self._check_host(host)
            for origin in headers.getlist("origin"):
                self._check_origin(origin.lower(), host)
            if self._key and scope["path"] not in _KEYLESS:
                _check_key(headers.get("authorization", ""), self._key)
        await self._app(scope, receive, send)

    def _check_host(self, host: str) -> None:
        if self._hosts.isdisjoint(("*", host, _PORT.sub("", host))):
            raise RefusalError("host_refused", "This Host is not in TABLEHIT_SERVER_ALLOWED_HOSTS.")

    def _check_origin(self, origin: str, host: str) -> None:
        scheme, _, place = origin.partition("://")
        own = scheme in ("http", "https") and (place == host or _PORT.sub("", place) in _LOOPBACK)
        if not own and origin not in self._origins:
            raise RefusalError("origin_refused", "This Origin is not in TABLEHIT_SERVER_ALLOWED_ORIGINS.")


def _check_key(authorization: str, key: bytes) -> None:
    scheme, _, given = authorization.partition(" ")
    if scheme.lower() != "bearer" or not given.strip():
        raise RefusalError("key_missing", "Send the server's key in the header Authorization: Bearer <key>.")
    if not hmac.compare_digest(given.strip().encode(), key):
        raise RefusalError("key_wrong", "That is not the server's key.")
