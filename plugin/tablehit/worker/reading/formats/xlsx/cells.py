"""The cells in a chunk of a worksheet's XML, as text."""

import re
from dataclasses import dataclass
from functools import lru_cache, reduce
from string import ascii_uppercase, digits

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.options import ReadLimits
from tablehit.worker.arrays import NO_TEXT, lookup
from tablehit.worker.reading.formats.cell_text import CellFormat
from tablehit.worker.reading.formats.sheet import check_unpacked
from tablehit.worker.reading.formats.xlsx.xml import rich_text, split_at, unescaped

_OPENING = '<c r="'


@dataclass(frozen=True)
class Workbook:
    """What a workbook's sheets share."""

    strings: pa.Array
    formats: list[CellFormat]
    epoch: int
    uncalculated: bool
    """Its writer asks for every formula to be calculated on opening."""
    limits: ReadLimits


@lru_cache(maxsize=1024)
def position_of(letters: str) -> int:
    """Return the position of a column from its letters: A is 0."""
    return reduce(lambda total, letter: total * 26 + ord(letter) - ord("A") + 1, letters, 0) - 1


def read_cells(xml: bytes, book: Workbook) -> list[pa.Table]:
    """Return tables of `row`, `column`, `text`, `stored` and `formula`. A formula with no saved value has null text."""
    cells = split_at(xml, _OPENING)
    if not len(cells):
        return []
    tag, body = _halves(cells, ">")
    reference, attributes = _halves(tag, '"')
    letters = pc.ascii_rtrim(reference, digits).dictionary_encode()
    found = pa.table(
        {
            "row": pc.ascii_ltrim(reference, ascii_uppercase).cast(pa.int32()),
            "column": lookup(
                [position_of(name) for name in letters.dictionary.to_pylist()], letters.indices, pa.int16()
            ),
            "formula": pc.starts_with(pc.ascii_ltrim_whitespace(body), "<f"),
            "body": body,
        }
    )
    styles = attributes.dictionary_encode()
    types = [_cell_type(text, book) for text in styles.dictionary.to_pylist()]
    tables = []
    for cell_type in dict.fromkeys(filter(None, types)):
        group = found.filter(lookup([other == cell_type for other in types], styles.indices, pa.bool_()))
        text = _text(group["body"].chunk(0), cell_type, book)
        stored = isinstance(cell_type, CellFormat) and not (cell_type.date or cell_type.clock)
        group = (
            group.drop_columns("body").append_column("text", text).append_column("stored", pa.repeat(stored, len(text)))
        )
        tables.append(group.filter(pc.or_(text.is_valid(), group["formula"])) if text.null_count else group)
    return tables


def _halves(texts: pa.Array, mark: str) -> tuple[pa.Array, pa.Array]:
    both = pc.split_pattern(texts, mark, max_splits=1)
    return pc.list_element(both, 0), pc.list_element(both, 1)


def _cell_type(attributes: str, book: Workbook) -> CellFormat | str | None:
    """Return how to read cells with these attributes: a number format, a type such as `s`, or None if empty."""
    if attributes.endswith("/"):
        return None
    named = dict(re.findall(r"(\w+)=[\"']([^\"']*)", attributes))
    style = int(named.get("s") or 0)
    if named.get("t", "n") not in ("n", ""):
        return str(named["t"])
    return book.formats[style] if style < len(book.formats) else CellFormat()


def _text(body: pa.Array, cell_type: CellFormat | str, book: Workbook) -> pa.Array:
    if cell_type == "inlineStr":
        return rich_text(body)
    value = _value(body)
    if cell_type == "str":
        return unescaped(value)
    value = pc.if_else(pc.binary_length(value).cast(pa.bool_()), value, NO_TEXT)
    if isinstance(cell_type, CellFormat):
        return cell_type.render(value, book.epoch)
    if cell_type == "s":
        index = value.cast(pa.int32())
        check_unpacked(pc.sum(pc.binary_length(book.strings).take(index)).as_py() or 0, book.limits)
        return book.strings.take(index)
    if cell_type == "d":
        return pc.replace_substring(pc.replace_substring_regex(value, r"T00:00:00(\.0+)?Z?$", ""), "T", " ")
    return pc.if_else(pc.equal(value, "0"), "FALSE", "TRUE") if cell_type == "b" else value


def _value(body: pa.Array) -> pa.Array:
    """Return the content of each cell's `<v>` element."""
    if pc.all(pc.starts_with(body, "<v>")).as_py():
        return pc.list_element(pc.split_pattern(pc.binary_replace_slice(body, 0, 3, ""), "<", max_splits=1), 0)
    return pc.extract_regex(body, "<v[^>]*>(?P<value>[^<]*)").flatten()[0]
