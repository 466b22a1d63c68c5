"""Describes a collection's tables in a line each, for a model to choose from."""

import json
import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, filterfalse
from pathlib import PurePosixPath

from tablehit.collection.records import IndexedTable
from tablehit.common.series import TableGroup
from tablehit.common.series.vocabulary import is_filler_name
from tablehit.common.text import counted, listing, one_line


@dataclass(frozen=True)
class Listing:
    lines: list[str]
    left_out: int
    """How many tables had no room. The last line then says so, and names the collection's folders."""


@dataclass(frozen=True)
class _Detail:
    columns: int
    examples: int
    """How many columns show some of their values."""


_FULL, _BRIEF = _Detail(30, 3), _Detail(8, 0)
_DETAILS = (_FULL, _Detail(16, 1), _Detail(16, 0), _BRIEF)
_NAME_CHARS = 60
_TITLE_CHARS = 120
_VALUES = 3
_VALUE_CHARS = 30
_MOST_UNREAD = 5
_MOST_FOLDERS = 30


class TableLines:
    """Writes the lines of a view's tables, which it knows by position. With no `share_values`, none has a cell."""

    def __init__(
        self,
        groups: Sequence[TableGroup],
        members: Sequence[Sequence[IndexedTable]],
        unread: list[str],
        share_values: bool,
    ) -> None:
        self._groups, self._members, self._unread, self._share_values = groups, members, unread, share_values
        self._written: dict[tuple[int, _Detail], str] = {}

    def line(self, at: int, detail: _Detail = _FULL) -> str:
        """Return a table's line: its name, place, title, size and period, and columns."""
        if (at, detail) not in self._written:
            group, first = self._groups[at], self._members[at][0]
            is_whole = self.is_whole(at)
            title = first.shape.title if self.may_quote(at) else None
            titles_differ = any(shape.title != title for shape in group.shapes)
            examples = dict(list(first.examples.items())[: detail.examples])
            columns = [_column(name, examples.get(name)) for name in group.columns[: detail.columns]]
            more = len(group.columns) - len(columns)
            parts = [
                _place(group),
                title and f"titled {'like ' * titles_differ}{_quoted(title, _TITLE_CHARS)}",
                ", ".join(filter(None, [counted(group.rows, "row") if is_whole else "", self.summary(at)])),
                ", ".join(columns) + (f" and {more:,} more" if more else ""),
            ]
            self._written[at, detail] = one_line(f"{_quoted(group.name)}: {' | '.join(filter(None, parts))}")
        return self._written[at, detail]

    def summary(self, at: int) -> str:
        """Return a table's period or, for a series, its files, span, gaps and versions."""
        return self._groups[at].summary(self.may_quote(at))

    def may_quote(self, at: int) -> bool:
        """Return whether a table's title, and what its cells say, may be shown."""
        return self._share_values and self.is_whole(at)

    def is_whole(self, at: int) -> bool:
        """Return whether the asker sees all rows and columns of a table."""
        return not any(table.own_terms for table in self._members[at])

    def listing(self, max_chars: int, first: Sequence[int], skip: set[int]) -> Listing:
        """Return all the lines in the most detail that fits; or else as many brief ones as fit, `first` first."""
        unread = [one_line(f"Files that could not be read: {listing(self._unread, _MOST_UNREAD)}")] * bool(self._unread)
        unread = _fitting(unread, max_chars // 4)
        room, wanted = max_chars - _size(unread), len(self._groups) - len(skip)
        for detail in _DETAILS:
            lines = _fitting((self.line(at, detail) for at in range(len(self._groups)) if at not in skip), room)
            if len(lines) == wanted:
                return Listing(lines + unread, 0)
        folders = self._folders(room // 4)
        room -= _size([_rest(wanted, folders)])
        leading = dict.fromkeys(first)
        order = (at for at in chain(leading, filterfalse(leading.__contains__, self._largest_first)) if at not in skip)
        lines = _fitting((self.line(at, _BRIEF) for at in order), room)
        rest = _fitting([_rest(wanted - len(lines), folders)], max_chars)
        return Listing(lines + unread + rest, wanted - len(lines))

    @cached_property
    def _largest_first(self) -> list[int]:
        sizes = [(-len(g.shapes), -g.shapes[0].rows * self.is_whole(at)) for at, g in enumerate(self._groups)]
        return sorted(range(len(sizes)), key=sizes.__getitem__)

    @cached_property
    def _folder_sizes(self) -> list[tuple[str, int]]:
        """The first level of folders at which the tables part ways, with the number of tables in each."""
        folders = [posixpath.dirname(group.shapes[0].file) for group in self._groups]
        depth = len(PurePosixPath(posixpath.commonpath(folders)).parts) + 1
        return Counter("/".join(folder.split("/")[:depth]) for folder in folders if folder).most_common(_MOST_FOLDERS)

    def _folders(self, room: int) -> str:
        return ", ".join(_fitting((one_line(f"{folder}/ ({size:,})") for folder, size in self._folder_sizes), room))


def _place(group: TableGroup) -> str:
    """Return a table's file and sheet, or the first file of a series."""
    files, sheets = group.files, {shape.sheet for shape in group.shapes}
    if len(files) > 1:
        return f"{files[0]} and others"
    sheet = sheets.pop()
    return files[0] if sheets or not sheet or is_filler_name(sheet) else f"{files[0]}, sheet {sheet}"


def _column(name: str, examples: list[str] | None) -> str:
    values = [_quoted(value, _VALUE_CHARS) if at < _VALUES else "…" for at, value in enumerate(examples or ())]
    return _cut(name, _NAME_CHARS) + (f" ({', '.join(values)})" if values else "")


def _rest(count: int, folders: str) -> str:
    return f"And {count:,} more, which a search can find." + (f" Tables by folder: {folders}" if folders else "")


def _quoted(text: str, most: int = 1000) -> str:
    return json.dumps(_cut(text, most), ensure_ascii=False)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def _size(lines: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def _fitting(lines: Iterable[str], room: int) -> list[str]:
    """Return the first lines, as many as fit."""
    kept = []
    for line in lines:
        room -= len(line) + 1
        if room < 0:
            break
        kept.append(line)
    return kept
