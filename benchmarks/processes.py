"""Calling tablehit in a process of its own: as a command, or as an HTTP server."""

import http.client
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_KEY = "benchmark-key-0123456789"

_TABLEHIT = [sys.executable, "-m", "tablehit"]


def command(folder: Path, *words: object) -> dict:
    """Run a command in a folder, and return the JSON that it prints."""
    words = [*_TABLEHIT, *map(str, words), "--json"]
    return json.loads(subprocess.check_output(words, cwd=folder, stderr=subprocess.DEVNULL))


@contextmanager
def served(flags: list[str]) -> Iterator[http.client.HTTPConnection]:
    """Start a server on loopback, and give a connection to it."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    words, keyed = [*_TABLEHIT, "serve", "--port", str(port), *flags], os.environ | {"TABLEHIT_SERVER_KEY": _KEY}
    with subprocess.Popen(words, env=keyed, stderr=subprocess.DEVNULL) as server:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        for _ in range(300):
            with suppress(ConnectionError):
                connection.connect()
                break
            time.sleep(0.1)
        try:
            yield connection
        finally:
            connection.close()
            server.terminate()


def post(connection: http.client.HTTPConnection, route: str, body: dict) -> dict:
    """Post to a route of the API, and return its reply. A connection that the server has closed is opened again."""
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {_KEY}"}

    def send() -> http.client.HTTPResponse:
        connection.request("POST", f"/v1/{route}", json.dumps(body).encode(), headers)
        return connection.getresponse()

    try:
        reply = send()
    except ConnectionError:
        connection.close()
        reply = send()
    if reply.status != 200:
        raise SystemExit(f"/v1/{route} gave {reply.status}: {reply.read().decode()}")
    return json.load(reply)
