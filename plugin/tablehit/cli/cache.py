"""The command `cache`."""

import json
import sys
from enum import StrEnum
from typing import Annotated

import typer

from tablehit.cli.flags import AsJson, SettingFlags, names_a_collection
from tablehit.collection.collection import Collection
from tablehit.common.text import one_line


class CacheAction(StrEnum):
    SHOW = "show"
    CLEAR = "clear"
    FORGET = "forget"


def cache_command(
    settings: SettingFlags,
    action: Annotated[CacheAction, typer.Argument()] = CacheAction.SHOW,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE...]", help="The files or folders to forget.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the cache of read tables and plans, clear it, or forget files."""
    if bool(paths) != (action == CacheAction.FORGET):
        raise typer.BadParameter("Name files with forget, and only with it.")
    with settings.analyst() as analyst:
        folder, held = analyst.cache_contents(clear=action == CacheAction.CLEAR)
        for path in paths or ():
            analyst.forget(Collection(path) if names_a_collection(path) else path)
            before, held = held, analyst.cache_contents()[1]
            if held == before:
                print(one_line(f"{path} was not in the cache."), file=sys.stderr)
        limit = analyst.settings.cache_bytes
    if as_json:
        print(json.dumps({"folder": str(folder), **held, "max_bytes": limit}))
    else:
        print(folder)
        size = f"{held['bytes'] / 2**20:,.1f} of {limit / 2**20:,.0f} MiB"
        print(f"Files read: {held['tables']:,}. Plans: {held['plans']:,}. Size: {size}.")
