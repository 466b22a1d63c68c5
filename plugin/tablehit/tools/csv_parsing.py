"""CSV text as rows of strings, strictly, with a warning for each thing that had to be mended."""

import io
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec, module_from_spec
from types import ModuleType

from tablehit.errors import TablehitError

MOST_BYTES = 256_000
_MOST_WARNINGS = 20


@dataclass
class ParsedCsv:
    """The rows of CSV text, and what had to be repaired in them."""

    delimiter: str
    names: list[str] = field(default_factory=list)
    width: int = 0
    rows: list[list[str]] = field(default_factory=list)
    """Extra fields are joined already. Short rows are still short, since padding all of them could take gigabytes."""
    blank_lines: int = 0
    repairs: list[str] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        more = len(self.repairs) - _MOST_WARNINGS
        return self.repairs[:_MOST_WARNINGS] + [f"There are {more:,} more warnings like these."] * (more > 0)

    def padded(self, row: list[str]) -> list[str | None]:
        return [*row, *[None] * (self.width - len(row))]

    def add(self, row: list[str], line: int) -> None:
        """Append a row, noting if it is short, and joining any extra fields to the last."""
        if len(row) < self.width:
            self.repairs.append(f"Line {line} is short, with {len(row)} of {self.width} fields: padded with null.")
        elif len(row) > self.width:
            self.repairs.append(f"Line {line} has {len(row)} fields, not {self.width}: the extra ones join the last.")
            row[self.width - 1 :] = [self.delimiter.join(row[self.width - 1 :])]
        self.rows.append(row)

    def name_columns(self, headers: list[str]) -> None:
        """Name the columns after the headers, with a number after a repeated one."""
        taken, uses = set(headers), Counter[str]()
        for header in headers:
            uses[header] += 1
            name = header
            if uses[header] > 1:
                while (name := f"{header}_{uses[header]}") in taken:
                    uses[header] += 1
                taken.add(name)
                self.repairs.append(f'The header "{header[:80]}" is repeated: the duplicate is called "{name[:90]}".')
            self.names.append(name)


@cache
def _parser() -> ModuleType:
    """Return our own instance of `csv`'s parser, whose limit on a field can be raised without touching the host's."""
    spec = find_spec("_csv")
    assert spec and spec.loader
    parser = module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(MOST_BYTES)
    return parser


def parse(text: str, delimiter: str, *, header: bool) -> ParsedCsv:
    """Parse CSV text. The first row sets the number of columns."""
    if len(text) > MOST_BYTES or len(text.encode(errors="replace")) > MOST_BYTES:
        message = f"The CSV text is over the limit of {MOST_BYTES:,} bytes. Use csv_query or sql on a file."
        raise TablehitError("limit_exceeded", message)
    lines = io.StringIO(text.removeprefix("\ufeff"), newline="").readlines()
    reader, parsed, done = _parser().reader(lines, delimiter=delimiter, strict=True), ParsedCsv(delimiter), 0
    try:
        for row in reader:
            if len(row) <= 1 and lines[done].isspace():
                parsed.blank_lines += 1
            elif header and not parsed.width:
                parsed.width = len(row)
                parsed.name_columns(row)
            else:
                parsed.width = parsed.width or len(row)
                parsed.add(row, done + 1)
            done = reader.line_num
    except _parser().Error as error:
        message = f"Line {reader.line_num} has a character after a closing quote. Double a quote that is in a field."
        if "end of data" in str(error):
            message = f"The row that starts on line {done + 1} has an unterminated quote."
        raise TablehitError("invalid_argument", message) from None
    return parsed
