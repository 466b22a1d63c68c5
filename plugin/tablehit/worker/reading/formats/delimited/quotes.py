"""Quotation marks that open a field by accident, and so swallow the rows after them."""

import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc
import stringzilla

from tablehit.errors import TablehitError
from tablehit.worker.arrays import where
from tablehit.worker.reading.formats.delimited.delimiter import is_figure
from tablehit.worker.reading.values.shapes import Kind, shape_of_cell

_SAMPLE_LINES = 60
_MOST_CHECKED = 5
_MOST_STRAYS = 10_000


def has_a_row_a_line(text: bytes, rows: int, delimiter: str) -> bool:
    """Return whether a text that gave so many rows leaves no quote open at the end of a line.

    One that is left open swallows a line, unless it is on the last. Counting is far quicker than following the quotes.
    """
    lines = stringzilla.Str(text).count("\n") + (not text.endswith(b"\n"))
    return rows == lines and not unclosed_quote(text[text.rfind(b"\n", 0, -1) + 1 :], delimiter)


def unclosed_quote(text: bytes, delimiter: str) -> TablehitError | None:
    """Return the error for a quote that is never closed, of which Arrow says nothing, if there is one."""
    mark = _escaped(delimiter)
    rest = f'(?:[^"{mark}\\r\\n][^{mark}\\r\\n]*)?'
    field = f'(?:"(?:[^"]|"")*"[ \\t]*|(?:"(?:[^"\\r\\n]|"")*")?{rest})'
    fields = f"^(?:{field}[{mark}\\r\\n])*"
    everything = pa.array([text], pa.large_binary())
    if pc.match_substring_regex(everything, f"{fields}{field}$")[0].as_py():
        return None
    good = pc.extract_regex_span(everything, f"(?P<good>{fields})")[0].as_py()["good"][1]
    line = len(text[: good + 1].splitlines())
    message = f"a quotation mark on line {line} is never closed, so the rows after it run together. Close or remove it."
    return TablehitError("file_unreadable", message)


def escape_stray_quotes(text: bytes, delimiter: str) -> tuple[bytes, list[int]]:
    '''Return the text with stray opening quotes made part of their fields, and the numbers of their lines.

    A quote is a stray if its own line, the one before and those that it would swallow are each a whole record, with
    figures where the table has them. The lines of a real cell of several lines are not.

    >>> escape_stray_quotes(b'item,n\\n"stool,6\\ntray,9\\nrule 12",5\\n', ",")
    (b'item,n\\n"""stool",6\\ntray,9\\nrule 12",5\\n', [2])
    '''
    mark = _escaped(delimiter)
    lines = pc.split_pattern(pa.array([text], pa.large_binary()), "\n").flatten()
    records = _Records(lines, delimiter)
    field = f'(?:"(?:[^"]|"")*"[^{mark}]*|[^"{mark}][^{mark}]*|)'
    opens = pc.match_substring_regex(lines, f'^(?:{field}{mark})*"(?:[^"]|"")*$')
    full = pc.greater_equal(pc.count_substring(lines, delimiter), records.width - 1)
    next_full = pa.concat_arrays([pc.or_(full, pc.less(pc.binary_length(lines), 2))[1:], pa.array([True])])
    strays: list[int] = []
    for at in where(pc.and_(opens, pc.and_(full, next_full)))[:_MOST_STRAYS] if records.width > 1 else ():
        strays += [at] if records.has_stray(at, after_another=bool(strays)) else []
    if not strays:
        return text, []
    mended = text.split(b"\n")
    for at in strays:
        mended[at] = records.escaped(at)
    return b"\n".join(mended), [at + 1 for at in strays]


class _Records:
    """The lines of a file, each taken for a record, with a quote that does not close on its line as plain text."""

    def __init__(self, lines: pa.Array, delimiter: str) -> None:
        self._lines, self._delimiter = lines, delimiter
        mark = re.escape(delimiter)
        self._field = re.compile(f'(?:^|{mark})("(?:[^"]|"")*"(?={mark}|$)|[^{mark}]*)')
        sample = [fields for at in range(min(len(lines), _SAMPLE_LINES)) if len(fields := self._fields(at)) > 1]
        self.width = Counter(map(len, sample)).most_common(1)[0][0] if sample else 0
        sample = [fields for fields in sample if len(fields) == self.width][1:]
        columns = enumerate(zip(*sample, strict=True))
        self._figures = [at for at, cells in columns if 2 * sum(is_figure(c.strip('"')) for c in cells) > len(cells)]

    def has_stray(self, at: int, *, after_another: bool) -> bool:
        """Tell whether the quote that this line leaves open was not meant to open a field."""
        swallowed = []
        for later in range(at + 1, min(at + 1 + _MOST_CHECKED, len(self._lines))):
            swallowed += [later] if (line := self._line(later)).strip() else []
            if '"' in line:
                break
        enough = len(swallowed) >= (0 if after_another else 1) + (not self._figures) and (
            self._figures or self.width > 2
        )
        follows_a_record = at > 0 and (len(self._fields(at - 1)) == self.width or not self._line(at - 1).strip())
        return bool(enough and follows_a_record and all(map(self._is_record, [at, *swallowed])))

    def escaped(self, at: int) -> bytes:
        """Return a line with each field that an unclosed quote starts quoted as a whole."""
        fields = self._fields(at)
        closed = [re.fullmatch('"(?:[^"]|"")*"|[^"].*|', field) for field in fields]
        quoted = [f if ok else '"{}"'.format(f.replace('"', '""')) for f, ok in zip(fields, closed, strict=True)]
        return self._delimiter.join(quoted).encode(errors="surrogateescape")

    def _line(self, at: int) -> str:
        return str(self._lines[at].as_py().decode(errors="surrogateescape").removesuffix("\r"))

    def _fields(self, at: int) -> list[str]:
        line = self._line(at)
        return self._field.findall(f" {line}" if line.startswith(self._delimiter) else line)

    def _is_record(self, at: int) -> bool:
        fields = self._fields(at)
        if len(fields) != self.width:
            return False
        texts = (fields[column].strip('" ').encode(errors="replace").decode() for column in self._figures)
        kinds = [shape_of_cell(text).kind for text in texts if text]
        return Kind.WORD not in kinds and bool(kinds or not self._figures)


def _escaped(delimiter: str) -> str:
    return f"\\x{ord(delimiter):02x}"
