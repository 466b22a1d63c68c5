"""Rendering the templates in `prompts/`, or a user's own in their place."""

import re
from collections.abc import Iterable
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import jinja2

from tablehit.common.text import code_block, encodable, markdown, one_line
from tablehit.errors import TablehitError

_SQL_TYPES = {"integer": "BIGINT", "float": "DOUBLE", "text": "VARCHAR"}
_MARKUP = re.compile(r"<(?=[|｜]|\s*/\s*tables)", re.IGNORECASE)
_NEEDS_QUOTES = re.compile(r'[,"]|^\s|\s$')


def render(prompts_dir: Path | None, name: str, /, **values: object) -> str:
    """Return the text of the template `name`, taken from `prompts_dir` if it is there."""
    try:
        text = _environment(prompts_dir).get_template(name).render(values)
    except jinja2.TemplateError as error:
        raise TablehitError("invalid_settings", f"The template {name} cannot be used: {error}.") from error
    return encodable(text.strip())


def _defuse(text: str) -> str:
    """Return text that cannot close the block that it stands in, or spell a chat template's control token."""
    return _MARKUP.sub("‹", text) if "<" in text else text


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def _sql_name(name: str) -> str:
    return '"' + _cell(name).replace('"', '""') + '"'


def _sql_literal(value: str, most: int = 80) -> str:
    return "'" + _cell(_cut(value, most)).replace("'", "''") + "'"


def _csv_row(cells: Iterable[str | None]) -> str:
    """Return the cells as one line of CSV, whatever they hold."""
    texts = (_cell(cell or "") for cell in cells)
    return ",".join('"' + t.replace('"', '""') + '"' if _NEEDS_QUOTES.search(t) else t for t in texts).rstrip(",")


def _cell(text: str) -> str:
    """Return a cell on one line, with its line breaks spelled out."""
    return _defuse(text if text.isprintable() else one_line(text.replace("\r\n", "\n").replace("\n", "\\n")))


@lru_cache(maxsize=16)
def _environment(prompts_dir: Path | None) -> jinja2.Environment:
    if prompts_dir and not prompts_dir.is_dir():
        raise TablehitError("invalid_settings", "prompts_dir is not a folder.")
    packaged = find_spec("tablehit.prompts")
    assert packaged and packaged.origin
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*filter(None, [prompts_dir]), Path(packaged.origin).parent]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=prompts_dir is not None,
    )
    environment.filters.update(
        name=_sql_name,
        literal=_sql_literal,
        row=_csv_row,
        code=code_block,
        line=lambda text, most=2000: _defuse(_cut(one_line(text), most)),
        markdown=lambda text, most=2000: markdown(_cut(text, most)),
        sql_type=lambda kind: _SQL_TYPES.get(kind, kind.upper()),
    )
    return environment
