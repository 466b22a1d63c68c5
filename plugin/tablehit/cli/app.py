"""The commands, and how any failure becomes a message and an exit status."""

import sys
from importlib import import_module
from typing import Annotated

import typer

from tablehit.cli.flags import flatten_flag_groups
from tablehit.cli.process import exit_status
from tablehit.common.text import printable
from tablehit.errors import TablehitError

_COMMANDS = {
    "ask": "questions",
    "sql": "questions",
    "inspect": "questions",
    "index": "collections",
    "search": "collections",
    "define": "knowledge",
    "confirm": "knowledge",
    "batch": "batch",
    "eval": "eval",
    "ui": "serve",
    "serve": "serve",
    "mcp": "serve",
    "cache": "cache",
    "audit": "audit",
}
"""Each command, and the module of this package that has its function, `<name>_command`."""


def build(only: str | None = None) -> typer.Typer:
    """Return the typer application. With `only`, the other commands' modules are not loaded."""
    app = typer.Typer(
        context_settings={"help_option_names": ["-h", "--help"]},
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_root)
    for name in [only] if only in _COMMANDS and only else _COMMANDS:
        module = import_module(f"tablehit.cli.{_COMMANDS[name]}")
        app.command(name)(flatten_flag_groups(getattr(module, f"{name}_command")))
    return app


def run() -> None:
    """Run the command, and turn any failure into a message and an exit status."""
    try:
        build(sys.argv[1] if sys.argv[1:] else None)(prog_name="tablehit")
    except TablehitError as error:
        _fail(error.code, error.message)
    except OSError as error:
        _fail("write_failed", f"{error.filename or 'output'}: {error.strerror}.")
    except Exception as error:
        _fail("internal", f"A fault in tablehit: {type(error).__name__}: {error}")


def _fail(code: str, message: str) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(exit_status(code))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("tablehit"))
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Exact answers from spreadsheets."""
