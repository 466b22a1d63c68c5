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


def render(own: Path | None, name: str, /, **values: object) -> str:
    try:
        text = _environment(own).get_template(name).render(values)
    except jinja2.TemplateError as error:
        raise TablehitError("invalid_settings", f"The template {name} cannot be used: {error}.") from error
    return encodable(text.strip())


def _inert(text: str) -> str:
    """Keeps a cell from closing the block that it stands in, or from spelling a chat template's control token."""
    return _MARKUP.sub("‹", text) if "<" in text else text


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def _name(name: str) -> str:
    return '"' + _cell(name).replace('"', '""') + '"'


def _literal(value: str, most: int = 80) -> str:
    return "'" + _cell(_cut(value, most)).replace("'", "''") + "'"


def _row(cells: Iterable[str | None]) -> str:
    """One line of CSV, whatever the cells hold."""
    texts = (_cell(cell or "") for cell in cells)
    return ",".join('"' + t.replace('"', '""') + '"' if _NEEDS_QUOTES.search(t) else t for t in texts).rstrip(",")


def _cell(text: str) -> str:
    return _inert(text if text.isprintable() else one_line(text.replace("\r\n", "\n").replace("\n", "\\n")))


@lru_cache(maxsize=16)
def _environment(own: Path | None) -> jinja2.Environment:
    if own and not own.is_dir():
        raise TablehitError("invalid_settings", "prompts_dir is not a folder.")
    packaged = find_spec("tablehit.prompts")
    assert packaged and packaged.origin
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*filter(None, [own]), Path(packaged.origin).parent]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=own is not None,
    )
    environment.filters.update(
        name=_name,
        literal=_literal,
        row=_row,
        code=code_block,
        line=lambda text, most=2000: _inert(_cut(one_line(text), most)),
        markdown=lambda text, most=2000: markdown(_cut(text, most)),
        sql_type=lambda kind: _SQL_TYPES.get(kind, kind.upper()),
    )
    return environment
