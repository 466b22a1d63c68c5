"""CSV and its relatives, parsed by Arrow with every field as text."""

import csv
import io
import re
from functools import partial
from itertools import zip_longest

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from tablehit.common.notes import Note
from tablehit.common.protocol import HUGE_FILE
from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading.formats.delimited import dialects
from tablehit.worker.reading.formats.delimited.delimiter import NO_DELIMITER, find_delimiter, named_delimiter, split
from tablehit.worker.reading.formats.delimited.quotes import escape_stray_quotes, has_a_row_a_line, unclosed_quote
from tablehit.worker.reading.formats.encoding import undecodable
from tablehit.worker.reading.formats.sheet import Sheet, Spreadsheet, check_size, row_numbers

_SAMPLE_BYTES = 100_000
_BLOCK_BYTES = 1 << 20
_BLOCK_BYTES_A_COLUMN = 8192
_FEW_COLUMNS = 10
_SPARE_BYTES = 256 << 20
_MOST_ROWS = 20
_DISTINCT_SHARE = 0.8
_PADDING = {"pad_short_rows": True} if hasattr(arrow_csv.ParseOptions, "pad_short_rows") else {}
_DICTIONARY = pa.dictionary(pa.int32(), pa.string())
_TEXT_GUARDS = {'="': r'^="([^"]*)"\s*$', "`": "^`([^`]*)$", "'": r"^'([-+]\d[\d.,]*|\d{3,})$"}
"""How exports keep Excel from dropping a code's zeros, by the mark that starts the field."""
_SEP_LINE = re.compile(rb'"?sep=([ -~\t])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)


def read_delimited(text: bytes, spreadsheet: Spreadsheet, options: ReadOptions, limits: ReadLimits) -> Spreadsheet:
    """Add the one sheet of some UTF-8 text to `spreadsheet`, and return that."""
    declared = _SEP_LINE.match(text)
    text = text[declared.end() if declared else 0 :].rstrip(b"\0")
    sample = text[:_SAMPLE_BYTES].decode(errors="ignore")
    if '"' in sample and not declared:
        text = dialects.unwrap_lines(text, sample)
        sample = text[:_SAMPLE_BYTES].decode(errors="ignore")
    if options.delimiter is not None:
        delimiter = named_delimiter(options.delimiter)
    else:
        delimiter = declared[1].decode() if declared else find_delimiter(sample)
    if options.header_row is None and (note := dialects.row_names_note(sample, delimiter)):
        text = delimiter.encode() + text
        spreadsheet.notes.append(note)
    text = dialects.undo_backslash_escapes(text, delimiter)
    if quoted := b'"' in text:
        text = dialects.standardize_quotes(text, sample, delimiter)
    checked = options.encoding is None and spreadsheet.decisions["encoding"] != "utf-8"  # all ASCII, or transcoded
    width = max(map(len, split(sample, delimiter)), default=1)
    guards = _text_guards(sample, delimiter)
    repetitive = _repetitive_columns(sample, delimiter) if len(text) >= HUGE_FILE and not guards else set()
    parse = partial(_parse, delimiter=delimiter, width=width, quoted=quoted, limits=limits, checked=checked)
    table = parse(text, repetitive=repetitive)
    if quoted and not has_a_row_a_line(text, len(table), delimiter):
        text, lines = escape_stray_quotes(text, delimiter)
        if error := unclosed_quote(text, delimiter):
            raise error
        if lines:
            table = parse(text, repetitive=repetitive)
            said = "A quotation mark that would have run several rows into one cell was read as plain text."
            spreadsheet.notes.append(Note(said, code="stray_quotes", rows=tuple(lines[:_MOST_ROWS])))
    columns = table.columns
    for guarded in guards:
        columns = [pc.replace_substring_regex(column, guarded, r"\1") for column in columns]
    spreadsheet.sheets.append(Sheet(None, row_numbers(len(table)), dict(enumerate(columns))))
    if delimiter != NO_DELIMITER:
        spreadsheet.decisions["delimiter"] = "tab" if delimiter == "\t" else delimiter
    return spreadsheet


def _text_guards(sample: str, delimiter: str) -> list[str]:
    """Return the patterns of the guards that start some field of a sample, within quotes or not."""
    starts = [f"{before}{quote}" for before in (delimiter, "\n") for quote in ("", '"')]
    return [guarded for mark, guarded in _TEXT_GUARDS.items() if any(start + mark in sample for start in starts)]


def _repetitive_columns(sample: str, delimiter: str) -> set[int]:
    """Find the columns that repeat themselves early on. Parsed as dictionaries, they take a third of the memory."""
    rows = split(sample, delimiter, most=len(sample))
    return {at for at, cells in enumerate(zip_longest(*rows)) if len(set(cells)) < _DISTINCT_SHARE * len(rows)}


def _pool_for(text_columns: int, size: int) -> pa.MemoryPool:
    """Return an allocator under which parsing takes memory in proportion to the file.

    Arrow reserves a whole block for each column of text, then shrinks it. glibc's heap keeps the holes, which come to
    the file's size for each column and count against a worker's cap. mimalloc uses them again.
    """
    is_wide = text_columns > _FEW_COLUMNS and text_columns * size > _SPARE_BYTES
    return (
        pa.mimalloc_memory_pool()
        if is_wide and "mimalloc" in pa.supported_memory_backends()
        else pa.default_memory_pool()
    )


def _parse(
    text: bytes, delimiter: str, width: int, quoted: bool, limits: ReadLimits, *, checked: bool, repetitive: set[int]
) -> pa.Table:
    """Return the fields, with short rows padded. A row wider than `width`, or longer than a block, means another go."""
    block = max(_BLOCK_BYTES * (4 if repetitive else 1), width * _BLOCK_BYTES_A_COLUMN)
    if len(text) < block and not text.endswith((b"\n", b"\r")):
        text += b"\n"
    while True:
        check_size(0, width, limits)
        names = [str(position) for position in range(width)]
        try:
            return arrow_csv.read_csv(
                pa.BufferReader(text),
                arrow_csv.ReadOptions(column_names=names, block_size=block, use_threads=len(text) > block),
                arrow_csv.ParseOptions(
                    delimiter=delimiter, newlines_in_values=quoted, ignore_empty_lines=False, **_PADDING
                ),
                arrow_csv.ConvertOptions(
                    column_types={name: _DICTIONARY if int(name) in repetitive else pa.string() for name in names},
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=not checked,
                ),
                memory_pool=_pool_for(width - len(repetitive), len(text)),
            )
        except pa.ArrowInvalid as error:
            fields = int(found[1]) if (found := re.search(r"Expected \d+ columns, got (\d+)", str(error))) else width
            check_size(text.count(b"\n") if fields != width else 0, max(fields, width), limits)
            if fields > width:
                width = max(fields, min(width + width // 2, limits.max_columns))
            elif fields < width:
                text = _padded(text, delimiter, width)
            elif "invalid UTF8" in str(error):
                raise undecodable("utf-8") from error
            elif block < len(text):
                block = min(block * 16, 2**31 - 1)
            else:
                raise


def _padded(text: bytes, delimiter: str, width: int) -> bytes:
    """Return a text with blank fields at the end of its short rows, which pyarrow 26 cannot add itself."""
    csv.field_size_limit(2**31 - 1)
    rows = csv.reader(io.StringIO(text.decode("latin-1"), newline=""), delimiter=delimiter)
    csv.writer(out := io.StringIO(), delimiter=delimiter).writerows(row + [""] * (width - len(row)) for row in rows)
    return out.getvalue().encode("latin-1")
