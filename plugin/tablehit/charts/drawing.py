"""Draws a chart into a file."""

import html
import json
import os
import unicodedata
from importlib.util import find_spec
from pathlib import Path

from tablehit.charts.spec import chart_spec
from tablehit.errors import TablehitError
from tablehit.results import SqlResult

_PAGE = '<!doctype html>\n<meta charset="utf-8">\n<title>{title}</title>\n{picture}\n'
_SWATCH = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24">'
    '<text y="18" font-family="sans-serif">{}</text></svg>'
)
_IN_NO_FONT = "\U0010fffd"


def check_chart_path(path: Path) -> None:
    """Raise unless `path` has a chart's suffix and the drawing library is installed."""
    if path.suffix.lower() not in (".svg", ".png", ".html"):
        raise TablehitError("invalid_argument", f"{path.name}: a chart must end in .svg, .png or .html.")
    if not find_spec("vl_convert"):
        raise TablehitError("invalid_settings", 'Charts need an extra. In the checkout, run: pip install ".[charts]"')


def save_chart(result: SqlResult, path: str | os.PathLike[str]) -> None:
    """Draw the result as .svg, .png or .html, by the suffix. A page holds no script and fetches nothing."""
    path = Path(path)
    check_chart_path(path)
    import vl_convert

    spec = chart_spec(result)
    if path.suffix.lower() == ".png":
        _check_fonts(json.dumps(spec, ensure_ascii=False))
        content = vl_convert.vegalite_to_png(spec, scale=2)
    else:
        picture = vl_convert.vegalite_to_svg(spec)
        page = _PAGE.format(title=html.escape(", ".join(result.columns)), picture=picture)
        content = (page if path.suffix.lower() == ".html" else picture).encode()
    try:
        path.write_bytes(content)
    except OSError as error:
        raise TablehitError("write_failed", f"{path.name}: it cannot be written ({error.strerror}).") from error


def _check_fonts(text: str) -> None:
    """Raise if this machine's fonts, with which a PNG is drawn, lack one of the scripts in `text`."""
    import vl_convert

    letters = {unicodedata.name(c, "").partition(" ")[0]: c for c in text if c.isalpha() and not c.isascii()}
    for letter in letters.values():
        if vl_convert.svg_to_png(_SWATCH.format(letter)) == vl_convert.svg_to_png(_SWATCH.format(_IN_NO_FONT)):
            remedy = "Install one (such as Noto Sans CJK), or use .svg or .html."
            raise TablehitError("write_failed", f'No font on this machine has "{letter}". {remedy}')
