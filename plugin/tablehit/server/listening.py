"""Running the application on an address."""

import logging
import mimetypes
import os
import socket
from collections.abc import Callable
from ipaddress import ip_address
from pathlib import Path

import uvicorn

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.errors import TablehitError
from tablehit.server.app import create_app
from tablehit.server.settings import ServerSettings

_GRACE_SECONDS = 5
_KEEP_ALIVE_SECONDS = 75
"""Longer than proxies keep an idle connection, so that none sends a request into one that is closing."""

_log = logging.getLogger("tablehit.server")


def serve(
    analyst: Analyst,
    root: Path | Collection,
    host: str,
    port: int,
    settings: ServerSettings,
    on_listening: Callable[[str], object] = lambda _: None,
) -> None:
    """Serve the application until SIGINT or SIGTERM. `on_listening` is given its URL, once that can be opened."""
    mimetypes.add_type("text/javascript", ".js")  # Windows may have another type on record, which browsers refuse
    host = "127.0.0.1" if host.lower() == "localhost" else host.strip("[]")
    config = uvicorn.Config(
        create_app(analyst, root, settings_for(host, settings)),
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    with _listen_on(host, port) as listener:
        url = f"http://{_host_for_url(host)}:{listener.getsockname()[1]}"
        _log.info("Serving on %s (docs at /docs)", url)
        on_listening(url)
        uvicorn.Server(config).run([listener])


def settings_for(host: str, settings: ServerSettings) -> ServerSettings:
    """Return the settings with the Host names to accept on an address, or refuse to serve there without a key.

    Off loopback the key guards every name, unless `allowed_hosts` narrows them.
    """
    if _is_loopback(host):
        return settings.model_copy(update={"allowed_hosts": (*settings.allowed_hosts, _host_for_url(host))})
    if settings.key is None:
        message = f"Anyone who reaches {host or 'this machine'} could read the files. Set TABLEHIT_SERVER_KEY first."
        raise TablehitError("invalid_settings", message)
    return settings.model_copy(update={"allowed_hosts": settings.allowed_hosts or ("*",)})


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:  # a name may come to mean any address
        return False


def _host_for_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _listen_on(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        message = f"Cannot listen on {_host_for_url(host)}:{port} ({cause}). Choose another --host or --port."
        raise TablehitError("invalid_argument", message) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply's body waits 40 ms behind its headers
    return listener
