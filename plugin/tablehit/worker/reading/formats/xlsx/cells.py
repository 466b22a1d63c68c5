"""The cells in a chunk of a worksheet's XML, as text."""

import re
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from string import ascii_uppercase, digits

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.options import ReadLimits
from tablehit.worker.arrays import NO_TEXT, blanks_as_nulls, count, lookup, text_bytes, whole
from tablehit.worker.reading.formats.builder import PLAIN, CellStyle, StyledCells
from tablehit.worker.reading.formats.cell_text import CellFormat
from tablehit.worker.reading.formats.facts import CellRange
from tablehit.worker.reading.formats.sheet import check_unpacked
from tablehit.worker.reading.formats.xlsx.xml import YES, attributes_of, rich_text, split_at, unescaped

_OPENING = '<c r="'
_RANGE = re.compile(r"\$?([A-Z]+)\$?(\d+)(?::\$?([A-Z]+)\$?(\d+))?")
_DOUBLE = r"^[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?$"


@dataclass(frozen=True)
class Workbook:
    """What a workbook's sheets share."""

    strings: pa.Array
    styles: list[CellStyle]
    epoch: int
    limits: ReadLimits

    def style(self, number: int) -> CellStyle:
        return self.styles[number] if number < len(self.styles) else PLAIN


@dataclass
class ChunkCells:
    """The cells of one chunk, or of several together."""

    values: list[pa.Table] = field(default_factory=list)
    """Tables of `row`, `column`, `text` and `stored`."""
    styled: StyledCells = field(default_factory=list)
    formulas: list[pa.Table] = field(default_factory=list)
    """Tables of `row`, `column`, `style`, the `tag` and `text` of the formula, and its saved `value` or null."""

    def extend(self, other: "ChunkCells") -> None:
        self.values += other.values
        self.styled += other.styled
        self.formulas += other.formulas


@lru_cache(maxsize=1024)
def position_of(letters: str) -> int:
    """Return the position of a column from its letters: A is 0."""
    return reduce(lambda total, letter: total * 26 + ord(letter) - ord("A") + 1, letters, 0) - 1


def parse_range(reference: str) -> CellRange | None:
    """Return the range of a reference such as `A1:C9` or `B2`."""
    if not (found := _RANGE.fullmatch(reference.upper())):
        return None
    left, top, right, bottom = found.groups()
    return CellRange(int(top), position_of(left), int(bottom or top), position_of(right or left))


def read_cells(xml: bytes, book: Workbook) -> ChunkCells:
    """Read a chunk in which each cell has its address as its first attribute."""
    cells, result = split_at(xml, _OPENING), ChunkCells()
    if not len(cells):
        return result
    tag, body = _halves(cells, ">")
    reference, attributes = _halves(tag, '"')
    letters = pc.ascii_rtrim(reference, digits).dictionary_encode()
    positions = [position_of(name) for name in letters.dictionary.to_pylist()]
    rows = pc.ascii_ltrim(reference, ascii_uppercase).cast(pa.int32())
    found = pa.table({"row": rows, "column": lookup(positions, letters.indices, pa.int16()), "body": body})
    distinct = attributes.dictionary_encode()
    named = [None if text.endswith("/") else attributes_of(text) for text in distinct.dictionary.to_pylist()]
    styles = [int(given.get("s") or 0) if given else 0 for given in named]
    types = [None if given is None else given.get("t") or "n" for given in named]
    ways = [_way_to_read(kind, book.style(style)) for kind, style in zip(types, styles, strict=True)]
    for way in dict.fromkeys(filter(None, ways)):
        group = found.filter(lookup([other == way for other in ways], distinct.indices, pa.bool_()))
        cell_type, style = way
        text, stored = _text(whole(group["body"]), cell_type, style.format, book)
        group = group.drop_columns("body").append_column("text", text).append_column("stored", stored)
        result.values.append(group.filter(text.is_valid()) if text.null_count else group)
        result.styled += [(style, result.values[-1])] if style.is_telling else []
    if "<f" in text_bytes(body):
        found = found.append_column("style", lookup(styles, distinct.indices, pa.int32()))
        found = found.append_column("is_text", lookup([kind == "str" for kind in types], distinct.indices, pa.bool_()))
        result.formulas.append(_formulas(found.filter(pc.starts_with(pc.ascii_ltrim_whitespace(body), "<f"))))
    return result


def _halves(texts: pa.Array, mark: str) -> tuple[pa.Array, pa.Array]:
    both = pc.split_pattern(texts, mark, max_splits=1)
    return pc.list_element(both, 0), pc.list_element(both, 1)


def _way_to_read(cell_type: str | None, style: CellStyle) -> tuple[str, CellStyle] | None:
    """Return what cells must share to be read together. Only a number's format matters."""
    if cell_type is None:
        return None
    return cell_type, style if cell_type == "n" else CellStyle(bold=style.bold, indent=style.indent)


def _text(body: pa.Array, cell_type: str, number_format: CellFormat, book: Workbook) -> tuple[pa.Array, pa.Array]:
    """Return the text of cells of one type and format, and which of them are stored as quantities."""
    as_text = pa.repeat(False, len(body))
    if cell_type == "inlineStr":
        text = rich_text(body)
        if "<v" in text_bytes(body):
            text = pc.coalesce(blanks_as_nulls(text), unescaped(_value(body)))
        return text, as_text
    value = _value(body)
    if cell_type == "str":
        text, stored = unescaped(value), as_text
    elif cell_type == "n":
        text, stored = _numbers(_trimmed(value), number_format, book.epoch)
    else:
        text, stored = _coded(_trimmed(value), cell_type, book), as_text
    if text.null_count and "<is" in text_bytes(body):  # inline text whose writer left out its type
        text, stored = pc.coalesce(text, blanks_as_nulls(rich_text(body))), pc.and_(stored, text.is_valid())
    return text, stored


def _numbers(value: pa.Array, number_format: CellFormat, epoch: int) -> tuple[pa.Array, pa.Array]:
    """Return the text of numbers, and which are quantities. A value that is no number stays the text that it is."""
    try:
        return number_format.render(value, epoch), pa.repeat(number_format.is_quantity, len(value))
    except ValueError:
        real = pc.match_substring_regex(value, _DOUBLE)
        shown = number_format.render(pc.if_else(real, value, NO_TEXT), epoch)
        return pc.coalesce(shown, unescaped(value)), pc.and_(real.fill_null(False), number_format.is_quantity)


def _coded(value: pa.Array, cell_type: str, book: Workbook) -> pa.Array:
    """Return the text of shared strings, ISO dates, booleans or errors."""
    if cell_type == "s":
        index = value.cast(pa.int32())
        check_unpacked(pc.sum(pc.binary_length(book.strings).take(index)).as_py() or 0, book.limits)
        return book.strings.take(index)
    if cell_type == "d":
        value = pc.replace_substring_regex(value, r"T00:00:00(\.0+)?Z?$|^T|Z$", "")
        return pc.replace_substring(value, "T", " ")
    if cell_type == "b":
        truth = pc.is_in(pc.ascii_lower(value), pa.array([*YES, "-1"]))
        return pc.if_else(value.is_valid(), pc.if_else(truth, "TRUE", "FALSE"), NO_TEXT)
    return value


def _value(body: pa.Array) -> pa.Array:
    """Return the content of each cell's `<v>` element."""
    if pc.all(pc.starts_with(body, "<v>")).as_py():
        return pc.list_element(pc.split_pattern(pc.binary_replace_slice(body, 0, 3, ""), "<", max_splits=1), 0)
    return pc.extract_regex(body, r"<v(?:\s[^>]*|/)?>(?P<value>[^<]*)").flatten()[0]


def _trimmed(value: pa.Array) -> pa.Array:
    padded = text_bytes(value).find_first_of(" \t\r\n") >= 0
    return blanks_as_nulls(pc.ascii_trim_whitespace(value) if padded else value)


def _formulas(cells: pa.Table) -> pa.Table:
    body = whole(cells["body"])
    tag, rest = _halves(body, ">")
    value = _value(rest)
    if count(empty := pc.and_not(pc.equal(pc.ascii_trim_whitespace(value), ""), whole(cells["is_text"]))):
        value = pc.if_else(empty, NO_TEXT, value)
    text = pc.list_element(pc.split_pattern(rest, "<", max_splits=1), 0)
    kept = {name: cells[name] for name in ("row", "column", "style")}
    return pa.table(kept | {"tag": tag, "text": pc.ascii_trim_whitespace(text), "value": value})
