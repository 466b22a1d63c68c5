"""Reads questions one at a time from a JSONL file, a spreadsheet, or the caller's own dicts."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic_core import from_json, to_json

from tablehit.analyst import Analyst
from tablehit.batch.inputs.items import Item, item_of
from tablehit.batch.options import Questions, RunOptions
from tablehit.collection.collection import Collection
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError
from tablehit.files import is_data_file

Numbered = Iterator[tuple[int, Json | str]]
"""Each line's number, with its fields or with what is wrong with it."""

_PAGE = 2000


def read_items(analyst: Analyst, questions: Questions, options: RunOptions) -> Iterator[Item]:
    """Yield an item for each line, a bad line included."""

    def as_json(value: object) -> object:
        if isinstance(value, Collection):
            return options.collections.name_of(value)
        return dict(value) if isinstance(value, Mapping) else repr(value)

    if isinstance(questions, str | os.PathLike):
        path = Path(questions)
        folder, lines = path.parent, _sheet(analyst, path) if is_data_file(path.name) else json_lines(path)
    else:
        folder, lines = Path(), _objects(to_json(fields, fallback=as_json) for fields in questions)
    for number, fields in lines:
        yield Item.faulty(number, fields, {}) if isinstance(fields, str) else item_of(number, fields, folder, options)


def json_lines(path: Path) -> Numbered:
    """Yield the objects of a JSONL file."""
    try:
        with path.open("rb") as stream:
            yield from _objects(stream)
    except FileNotFoundError:
        raise TablehitError("file_not_found", f"{path}: there is no such file. Check the path.") from None
    except OSError as error:
        raise TablehitError("file_unavailable", f"{path}: it cannot be opened ({error.strerror}).") from None


def _objects(lines: Iterable[bytes]) -> Numbered:
    for number, line in enumerate(lines, 1):
        if text := line.removeprefix(codecs.BOM_UTF8).strip():
            try:
                value = from_json(text)
            except ValueError as error:
                yield number, f"it is not JSON in UTF-8 ({str(error).replace('line 1 ', '')})."
            else:
                yield number, value if isinstance(value, dict) else "it is not a JSON object."


def _sheet(analyst: Analyst, path: Path) -> Numbered:
    """Yield the rows of the first sheet that has a column headed `question`."""
    for table in analyst.inspect(path).tables:
        rows = _raw_rows(analyst, path, table.name)
        for _, cells in rows:
            header = [cell.lower() for cell in cells]
            if "question" in header:
                yield from ((number, _fields(header, cells, table.sheet is None)) for number, cells in rows)
                return
    raise TablehitError("invalid_argument", f'{path}: no column has the header "question".')


def _raw_rows(analyst: Analyst, path: Path, table: str) -> Iterator[tuple[int, list[str]]]:
    """Yield a sheet's rows untyped, so that the id 007 keeps its zeros and a question on a "Total" is kept."""
    name, after = table.replace('"', '""'), 0
    while rows := analyst.sql(
        f'SELECT * FROM "{name}__cells" WHERE _row > {after} ORDER BY _row', path, limit=_PAGE
    ).rows:
        for number, *cells in rows:
            after = int(number or 0)
            yield after, [(cell or "").strip() for cell in cells]


def _fields(header: list[str], cells: list[str], delimited: bool) -> Json | str:
    """Return a row's fields by their headers, or what is wrong with it."""
    fields: Json = {name: cell for name, cell in zip(header, cells, strict=True) if cell}
    if fields.pop("", None) and delimited:
        return "it has more cells than the header. Put quotes round a question that holds a comma."
    for name in ("history", "hints", "hits", "passages", "user"):
        if fields.get(name, "").startswith(("[", "{")):
            with suppress(ValueError):
                fields[name] = from_json(fields[name])
    if "files" in fields:
        fields["files"] = re.split(r"\s*[;\n]\s*", fields["files"].strip(";"))
    return fields
