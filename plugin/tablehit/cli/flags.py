"""Groups of options that several commands share, each declared once."""

import glob
import inspect
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path, PurePath
from typing import Annotated, Any

import typer

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.errors import TablehitError
from tablehit.files import File, is_data_file
from tablehit.pipeline.user import parse_user
from tablehit.progress import OnProgress
from tablehit.settings import Settings

Paths = Annotated[list[str], typer.Argument(metavar="FILE...", help="CSV, Excel, ODS or Parquet files, or one folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def flatten_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Return `command` with each dataclass parameter shown to typer as that dataclass's fields."""
    parameters = inspect.signature(command).parameters
    groups = {name: p.annotation for name, p in parameters.items() if is_dataclass(p.annotation)}

    @wraps(command)
    def call(**given: Any) -> None:
        grouped = {name: kind(**{f.name: given.pop(f.name) for f in fields(kind)}) for name, kind in groups.items()}  # type: ignore[operator]
        command(**given, **grouped)

    flat = [p for name, p in parameters.items() if name not in groups]
    flat += [p for kind in groups.values() for p in inspect.signature(kind).parameters.values()]  # type: ignore[arg-type]
    call.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    call.__annotations__ = {p.name: p.annotation for p in flat}
    return call


@dataclass
class SettingFlags:
    """The settings that every command takes."""

    cache_dir: Annotated[Path | None, typer.Option(help="Where read tables and plans are kept.")] = None
    knowledge_file: Annotated[Path | None, typer.Option(help="The file of definitions and confirmed questions.")] = None
    access_file: Annotated[Path | None, typer.Option(help="The file of rules on who may see what.")] = None
    query_timeout: Annotated[float | None, typer.Option(metavar="SECONDS", help="The time a query may take.")] = None
    set: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Any other setting. Repeatable.")
    ] = None

    user: Annotated[
        str | None, typer.Option(metavar="ID|JSON", help="Who asks, for the access rules and the audit record.")
    ] = None

    def values(self) -> dict[str, Any]:
        """Return the settings that were given, by name."""
        given: dict[str, Any] = {name: value for name, value in vars(self).items() if value is not None}
        given.pop("user", None)
        for assignment in given.pop("set", ()):
            name, _, value = assignment.partition("=")
            if (name := name.replace("-", "_")) not in Settings.model_fields:
                raise typer.BadParameter(f"There is no setting {name}.")
            given[name] = _parse_extra_body(value) if name == "extra_body" else value
        return given

    @contextmanager
    def analyst(self, progress: OnProgress | None = None, **more: Any) -> Iterator[Analyst]:
        """Yield an Analyst with these settings and `more`, which acts as the user if one was named."""
        user = None if self.user is None else parse_user(self.user)
        with Analyst(progress=progress, **self.values() | more) as analyst:
            yield analyst if user is None else analyst.for_user(user)


@dataclass
class ModelFlags(SettingFlags):
    """The settings of commands that call a model."""

    model: Annotated[
        str | None, typer.Option("--model", "-m", help='The model\'s name; "local" runs one on this machine.')
    ] = None
    base_url: Annotated[
        str | None, typer.Option(help="An OpenAI-compatible server. Its key goes in TABLEHIT_API_KEY.")
    ] = None
    as_of: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="The date that counts as today.")] = None
    deadline: Annotated[float | None, typer.Option(metavar="SECONDS", help="The time a question may take.")] = None
    share_values: Annotated[
        bool | None, typer.Option("--share-values/--no-share-values", help="Whether the model may see any cells.")
    ] = None


def _per_file(metavar: str, text: str) -> Any:
    return typer.Option(metavar=f"[FILE:]{metavar}", help=text)


@dataclass
class ReadFlags:
    """The reading options. A value is for every file, or for one if it starts with that file's name and a colon."""

    encoding: Annotated[list[str] | None, _per_file("NAME", "The text encoding, such as gbk.")] = None
    delimiter: Annotated[list[str] | None, _per_file("CHAR", 'The field separator, or "tab".')] = None
    sheet: Annotated[list[str] | None, _per_file("NAME", "Read only this sheet.")] = None
    header_row: Annotated[list[str] | None, _per_file("N", "The row on which the header starts; 0 for none.")] = None
    header_rows: Annotated[list[str] | None, _per_file("N", "How many rows the header spans.")] = None
    day_first: Annotated[list[str] | None, _per_file("yes|no", "Whether 01/02/2024 is in February.")] = None
    decimal_mark: Annotated[list[str] | None, _per_file(".|,", "The decimal mark.")] = None
    totals: Annotated[list[str] | None, _per_file("yes|no", "Whether total rows are set aside.")] = None
    hidden_sheets: Annotated[list[str] | None, _per_file("yes|no", "Whether hidden sheets are read.")] = None
    hidden_rows: Annotated[list[str] | None, _per_file("yes|no", "Whether hidden and filtered rows are read.")] = None
    layout: Annotated[list[str] | None, _per_file("JSON_FILE", "The tables' layouts, as inspect --json gives.")] = None
    type: Annotated[list[str] | None, _per_file("COLUMN=TYPE", "A column's type, such as Zip=text.")] = None

    def files(self, paths: list[str]) -> list[File]:
        """Return the files, each with the options that apply to it."""
        for name, value in self._assignments():
            if (owner := _split_file_prefix(value)[0]) and not any(_refers_to(owner, path) for path in paths):
                raise typer.BadParameter(f"--{name.replace('_', '-')} is for {owner}, which is not among the files.")
        return [File(path, options=self.options(path)) for path in paths]

    def collection(self, root: str) -> Collection:
        """Return the collection in a folder or at a URL, read with these options."""
        return Collection(root, options=self.options if self._assignments() else None)

    def files_or_collection(self, paths: list[str]) -> list[File] | Collection:
        """Return the files or, for one folder or URL, its collection."""
        if not any(map(names_a_collection, paths)):
            return self.files(paths)
        if paths[1:]:
            raise typer.BadParameter("Give files, or one folder.")
        return self.collection(paths[0])

    def options(self, path: str) -> dict[str, Any]:
        """Return the options that apply to one file."""
        options: dict[str, Any] = {}
        scoped = [(name, *_split_file_prefix(value)) for name, value in self._assignments()]
        for name, owner, value in sorted(scoped, key=lambda flag: bool(flag[1])):  # the narrower one wins
            if owner and not _refers_to(owner, path):
                continue
            if name == "type":
                column, _, kind = value.rpartition("=")
                options.setdefault("types", {})[column] = kind
            elif name == "layout":
                options[name] = _read_layouts(value, path)
            else:
                options[name] = value
        return options

    def _assignments(self) -> list[tuple[str, str]]:
        return [(name, value) for name, values in vars(self).items() for value in values or ()]


def names_a_collection(path: str) -> bool:
    """Return whether an argument is a folder or a URL, and not a file."""
    return os.path.isdir(path) or ("://" in path and not is_data_file(path))  # noqa: PTH112 (Path's raises on a long name)


def _split_file_prefix(value: str) -> tuple[str, str]:
    """Return the file that a flag's value is for, or "" if it names none, and the value itself."""
    for colon in re.finditer(":", value):
        if is_data_file(value[: colon.start()]):
            return value[: colon.start()], value[colon.end() :]
    return "", value


def _refers_to(owner: str, path: str) -> bool:
    return owner == PurePath(path).name or PurePath(owner) == PurePath(path)


def _read_layouts(json_file: str, path: str) -> Any:
    """Return the layouts for `path` in a file that holds one, a list of them, or the output of `inspect --json`."""
    try:
        given = json.loads(Path(json_file).read_bytes())
        if isinstance(given, dict) and "tables" in given:
            return [table["layout"] for table in given["tables"] if PurePath(path).match(glob.escape(table["file"]))]
    except OSError as error:
        raise TablehitError("invalid_argument", f"{json_file}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError):
        message = f"{json_file}: --layout takes JSON: a layout, a list of them, or the output of inspect --json."
        raise TablehitError("invalid_argument", message) from None
    return [given] if isinstance(given, dict) else given


def _parse_extra_body(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise TablehitError("invalid_settings", "extra_body must be a JSON object.") from None
