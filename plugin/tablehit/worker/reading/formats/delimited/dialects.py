"""Rewrites the ways in which programs depart from CSV, where those would shift or lose fields."""

import re

import stringzilla

from tablehit.common.notes import Note
from tablehit.worker.reading.formats.delimited.delimiter import find_delimiter, is_figure, split
from tablehit.worker.reading.values.vocabulary import DATE_HEADER, KEY_HEADER

_WRAPPED_LINE = r'(?<![^\r\n])"((?:[^"\r\n]|"")*)"[;,\t]*(?![^\r\n])'
_LABEL_HEADER = re.compile(r"(?i)name|label|item|title|description|country|region|city|state|product|customer|category")
_CONTROL_ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"0": b""}
_SAMPLE_LINES = 100


def unwrap_lines(text: bytes, sample: str) -> bytes:
    """Unquote whole lines, as a spreadsheet saves them after it has opened a file with the wrong delimiter.

    >>> unwrap_lines(b'"a,b"\\n"1,""x"" "', '"a,b"\\n"1,""x"" "')
    b'a,b\\n1,"x" '
    """
    lines = [line for line in sample.splitlines()[:_SAMPLE_LINES] if line.strip()]
    wrapped = [found[1] for line in lines if (found := re.fullmatch(_WRAPPED_LINE, line))]
    if not wrapped or len(lines) < 2:
        return text
    everywhere = 2 * len(wrapped) > len(lines)

    def unwrapped(content: str) -> str:
        return re.sub(_WRAPPED_LINE, lambda m: m[1].replace('""', '"') if everywhere or '""' in m[1] else m[0], content)

    inner = unwrapped("\n".join(lines))
    delimiter = find_delimiter(inner)
    rows, own = split(inner, delimiter), split("\n".join(wrapped).replace('""', '"'), delimiter)
    width = len(own[-1]) if own else 0
    even = sum(len(row) == width for row in rows) / max(len(rows), 1)
    is_table = (width > 1 and even >= 0.7 and len(rows[0]) > 1) or (width > 2 and even >= 0.9)  # or has a title
    is_prose = all(delimiter not in line.replace(f"{delimiter} ", "") for line in wrapped)
    if not is_table or is_prose or all(map(is_figure, wrapped)):
        return text
    return unwrapped(text.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def standardize_quotes(text: bytes, sample: str, delimiter: str) -> bytes:
    """Rewrite two dialects that shift fields: a space before an opening quote, and a backslash before an inner one."""
    mark = re.escape(delimiter)
    if re.search(f'{mark} +"[^"{mark}\r\n]', sample) and f'{delimiter}"' not in sample:
        text = re.sub(f'{mark} +"'.encode(), lambda _: f'{delimiter}"'.encode(), text)
    if re.search(r'\\"\w', sample):
        text = text.replace(b'\\"', b'""')
    return text


def undo_backslash_escapes(text: bytes, delimiter: str) -> bytes:
    """Turn a database's dump, which is known by its `\\N` fields, into CSV. There a backslash escapes a delimiter."""
    data, mark = stringzilla.Str(text), re.escape(delimiter).encode()
    if not (nulls := data.count("\\N")) or nulls == data.count("\\"):
        return text
    if not re.search(rb"(?<![^%b\n])\\N(?![^%b\r\n])" % (mark, mark), text):
        return text

    def character(escape: re.Match[bytes]) -> bytes:
        return b'""' if escape[0][-1:] == b'"' else _CONTROL_ESCAPES.get(escape[1], escape[1])

    def field(found: re.Match[bytes]) -> bytes:
        if b"\\" not in found[0] or found[0] == b"\\N":
            return found[0]
        content = found[0] if found[1] is None else found[1]
        return b'"%b"' % re.sub(rb'(?s)\\([nrt0"\\\n\r%b])|"' % mark, character, content)

    return re.sub(rb'(?s)"((?:[^"\\]|\\.)*+)"(?![^%b\r\n])|(?:[^\\%b\r\n]|\\.)++' % (mark, mark), field, text)


def row_names_note(sample: str, delimiter: str) -> Note | None:
    """Return a note if the header has no field over the rows' names, as R and many lab programs write a table.

    Evidence: every row has one field more than the header, the first differs in each, and the first header is not
    what such a column is called.
    """
    header, *rows = split(sample[: sample.rfind("\n") + 1] if len(sample) > 50_000 else sample, delimiter) or [[]]
    if len(rows) < 2 or not all(header) or any(len(row) != len(header) + 1 for row in rows):
        return None
    first, second = sample.splitlines()[:2]
    if len({row[0] for row in rows}) < len(rows) or not all(row[-1].strip() for row in rows) or not second:
        return None
    counted = [row[0] for row in rows] == [str(number) for number in range(1, len(rows) + 1)]
    as_r_quotes = first.count('"') == 2 * len(header) and second.startswith('"')
    as_r_quotes = as_r_quotes and (counted or second.count('"') < 2 * len(rows[0]))
    matrix = delimiter == "\t" and len(header) > 1 and all(all(map(is_figure, row[1:])) for row in rows)
    keyed = KEY_HEADER.search(header[0]) or DATE_HEADER.search(header[0]) or _LABEL_HEADER.search(header[0])
    if not (as_r_quotes and (counted or not keyed or not is_figure(rows[0][1]))) and not (matrix and not keyed):
        return None
    text = "The header has one field fewer than the rows, so the first column was taken for their names."
    return Note(text, code="row_names", severity="detail" if as_r_quotes else "caveat")
