"""The commands `serve` and `mcp`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from tablehit.cli.flags import ModelFlags
from tablehit.errors import TablehitError

Root = Annotated[Path, typer.Option(exists=True, file_okay=False, metavar="FOLDER", help="The data files.")]


def serve_command(root: Root, settings: ModelFlags) -> None:
    """Serve a folder of data files over HTTP, with MCP at /mcp and Dify's API at /retrieval."""
    _need_extra()


def mcp_command(root: Root, settings: ModelFlags) -> None:
    """Serve a folder of data files to an MCP client, on standard input and output."""
    _need_extra()


def _need_extra() -> None:
    if not all(map(find_spec, ("fastapi", "mcp", "prometheus_client", "python_multipart", "uvicorn"))):
        raise TablehitError("invalid_settings", 'This needs the server extra. In the checkout: pip install ".[server]"')
