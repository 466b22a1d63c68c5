"""The commands `serve`, `ui` and `mcp`."""

import asyncio
import logging
import os
import secrets
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from tablehit.cli.browser import open_privately
from tablehit.cli.flags import ModelFlags, names_a_collection
from tablehit.collection.collection import Collection
from tablehit.errors import TablehitError

_SERVER_MODULES = ("fastapi", "mcp", "prometheus_client", "python_multipart", "uvicorn")


@dataclass
class RootFlags:
    """What is served."""

    folder: Annotated[str | None, typer.Argument(metavar="[FOLDER]", help="The same as --root.")] = None
    root: Annotated[str | None, typer.Option(metavar="FOLDER", help="The folder of data files.")] = None
    collection: Annotated[
        bool,
        typer.Option("--collection", help="Index the folder, or an fsspec URL, and let any question use all of it."),
    ] = False

    def resolve(self) -> Path | Collection:
        """Return the folder, or with `--collection` its collection."""
        if not (root := self.root or self.folder) or (self.root and self.folder):
            raise typer.BadParameter("Name one folder of data files, as --root FOLDER.")
        if not (names_a_collection(root) if self.collection else Path(root).is_dir()):
            raise typer.BadParameter(f"{root} is not a folder.{' A URL needs --collection.' * ('://' in root)}")
        return Collection(root) if self.collection else Path(root)


def serve_command(
    served: RootFlags,
    settings: ModelFlags,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Annotated[str, typer.Option(help="Any address but loopback needs TABLEHIT_SERVER_KEY.")] = "127.0.0.1",
) -> None:
    """Serve a folder of data files over HTTP, with a page at /, MCP at /mcp and Dify's API at /retrieval."""
    root = served.resolve()
    _check_extra_and_start_logging()
    _serve(settings, root, host, port)


def ui_command(
    folder: Annotated[str, typer.Argument(help="A folder of data files, or an fsspec URL.")],
    settings: ModelFlags,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page, or only print its address.")] = True,
) -> None:
    """Open a page on which to see a folder's tables, ask about them, and correct them."""
    root = RootFlags(root=folder, collection=True).resolve()
    _check_extra_and_start_logging(logging.WARNING)
    admin_key = secrets.token_urlsafe(24)

    def show(url: str) -> None:
        address = f"{url}/#key={admin_key}"  # a browser sends no fragment to any server
        print(f"The page is at {address}\nPress Ctrl-C to stop.", flush=True)
        if browser:
            open_privately(address, Path(private_folder))

    with TemporaryDirectory(prefix="tablehit-ui-") as private_folder:
        _serve(settings, root, "127.0.0.1", port, show, admin_key=admin_key)


def _serve(
    settings: ModelFlags,
    root: Path | Collection,
    host: str,
    port: int,
    on_listening: Callable[[str], None] = lambda _: None,
    **server_settings: str,
) -> None:
    with settings.analyst() as analyst:
        from tablehit.server.listening import serve
        from tablehit.server.settings import ServerSettings

        signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn raises it again once it has wound down
        with suppress(KeyboardInterrupt):
            serve(analyst, root, host, port, ServerSettings.load(**server_settings), on_listening)


def mcp_command(served: RootFlags, settings: ModelFlags) -> None:
    """Serve a folder of data files to an MCP client, on standard input and output."""
    root = served.resolve()
    _check_extra_and_start_logging()
    with settings.analyst() as analyst:
        from tablehit.server.routes.mcp import serve_stdio
        from tablehit.tools import Toolbox

        def stop(*_: object) -> None:
            """Exit at once. An ordinary exit would wait for the SDK's thread, which is blocked on standard input."""
            analyst.close()
            os._exit(0)

        signal.signal(signal.SIGINT, stop)
        signal.signal(signal.SIGTERM, stop)
        asyncio.run(serve_stdio(Toolbox(analyst, root)))


def _check_extra_and_start_logging(level: int = logging.INFO) -> None:
    if not all(map(find_spec, _SERVER_MODULES)):
        raise TablehitError("invalid_settings", 'This needs the server extra. In the checkout: pip install ".[server]"')
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("tablehit.server").setLevel(level)
