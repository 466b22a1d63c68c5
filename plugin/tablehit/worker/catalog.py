"""The tables that one question may use, under their names."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count, permutations
from os.path import commonprefix
from pathlib import PurePath

from tablehit.common.notes import Note
from tablehit.options import ColumnType
from tablehit.worker.tables import Column, ParsedFile, Table

ROWS = "__rows"
CELLS = "__cells"

_COMPANIONS = ("", ROWS, CELLS)
_SEPARATORS = " _-.("
_WIDENINGS: tuple[tuple[ColumnType, set[str]], ...] = (
    ("decimal", {"integer", "decimal"}),
    ("float", {"integer", "decimal", "float"}),
    ("timestamp", {"date", "timestamp"}),
)


@dataclass(frozen=True, eq=False)
class NamedTable:
    """A file's table, under the name that queries use."""

    name: str
    file: str
    sha256: str
    table: Table


@dataclass(frozen=True, eq=False)
class Combined:
    """Tables with the same columns, queried as one."""

    name: str
    members: list[NamedTable]
    labels: list[str]
    """The value of `source_column` for each member."""
    columns: list[Column]
    """The members' columns, in types that hold all their values, then `source_column`."""
    notes: list[Note]

    @property
    def source_column(self) -> str:
        return self.columns[-1].name


class Catalog:
    """The named and combined tables of some files, given as pairs of a name and a content in the caller's order."""

    def __init__(self, files: list[tuple[str, ParsedFile]]) -> None:
        tables = [(file, parsed, table) for file, parsed in files for table in parsed.tables]
        wanted = [_natural_name(*each) for each in tables]
        names = distinct_names(wanted, _COMPANIONS)
        self.tables = self.entries = [
            NamedTable(name, file, parsed.sha256, table)
            for name, (file, parsed, table) in zip(names, tables, strict=True)
        ]

        alike: dict[frozenset[str], list[NamedTable]] = {}
        for named in self.tables:
            alike.setdefault(frozenset(column.name.casefold() for column in named.table.columns), []).append(named)
        groups = [group for columns, group in alike.items() if columns and len(group) > 1]
        names = distinct_names(names + [_group_name(group) for group in groups], _COMPANIONS)[len(names) :]
        self.combined = [_combine(name, group) for name, group in zip(names, groups, strict=True)]


def distinct_names(wanted: list[str], suffixes: Iterable[str] = ("",)) -> list[str]:
    """Return the names with each repeat numbered, never as another is called. Each also claims its `suffixes`.

    >>> distinct_names(["a", "A", "a_2"])
    ['a', 'A_3', 'a_2']
    """
    suffixes = tuple(suffixes)
    claimed = {(name + suffix).casefold() for name in wanted for suffix in suffixes if suffix}
    reserved = claimed | {name.casefold() for name in wanted}
    names = []
    for name in wanted:
        if name.casefold() in claimed:
            numbered = (f"{name}_{number}" for number in count(2))
            name = next(new for new in numbered if reserved.isdisjoint((new + end).casefold() for end in suffixes))
            reserved.update((name + suffix).casefold() for suffix in suffixes)
        claimed.add(name.casefold())
        names.append(name)
    return names


def _natural_name(file: str, parsed: ParsedFile, table: Table) -> str:
    several = any(other.sheet != table.sheet for other in parsed.tables)
    return PurePath(file).stem + (f"_{table.sheet}" if several else "")


def _group_name(group: list[NamedTable]) -> str:
    """Return what the files' names have in common, up to the end of a word, then `_all`."""
    stems = [PurePath(member.file).stem for member in group]
    prefix = commonprefix(stems)  # noqa: RUF071 - these are not paths
    while prefix and any(_splits_a_word(stem, len(prefix)) for stem in stems):
        prefix = prefix[:-1]
    prefix = prefix.rstrip(_SEPARATORS)
    return f"{prefix}_all" if prefix else "all_files"


def _splits_a_word(name: str, at: int) -> bool:
    pair = name[at - 1 : at + 1]
    return len(pair) == 2 and (pair.isdigit() or (pair.isascii() and pair.isalpha()))


def _combine(name: str, group: list[NamedTable]) -> Combined:
    members: list[NamedTable] = []
    notes = []
    for table in group:
        if original := next((member for member in members if _is_copy(table, member)), None):
            notes.append(Note(f"{table.name} is a copy of {original.name}, so {name} counts it once.", code="copy"))
        else:
            members.append(table)
    labels = _labels(members)
    notes += [
        Note(f"{longer} may be another version of {shorter}, and {name} counts both.", code="versions")
        for shorter, longer in permutations(labels, 2)
        if longer.startswith(shorter) and longer[len(shorter)] in _SEPARATORS and not longer[-1].isdigit()
    ]
    named = [{column.name.casefold(): column for column in member.table.columns} for member in members]
    columns = []
    for key in named[0]:
        column, differences = _unify([member[key] for member in named], members)
        columns.append(column)
        notes += differences
    source = distinct_names([*(column.name for column in columns), "source"])[-1]
    return Combined(name, members, labels, [*columns, Column(source, None, "text", 0, "")], notes)


def _is_copy(one: NamedTable, other: NamedTable) -> bool:
    """Return whether both are the same table of files with the same bytes."""
    mine, theirs = one.table, other.table
    return one.sha256 == other.sha256 and mine.sheet == theirs.sheet and mine.data.equals(theirs.data)


def _labels(members: list[NamedTable]) -> list[str]:
    """Return the shortest names that tell the members apart: their sheets within one file, else their files."""
    one_file = len({member.file for member in members}) == 1
    labels = [(member.table.sheet if one_file else None) or PurePath(member.file).stem for member in members]
    return labels if len(set(labels)) == len(labels) else [member.name for member in members]


def _unify(parts: list[Column], members: list[NamedTable]) -> tuple[Column, list[Note]]:
    """Return one column that holds all of `parts`, and notes on how they differ. A blank part has no say in it."""
    filled = [part for part, member in zip(parts, members, strict=True) if part.null_count < member.table.data.num_rows]
    name, types = parts[0].name, {part.type for part in filled or parts[:1]}
    units = sorted({part.unit for part in filled if part.unit})
    widened = (kind for kind, narrower in _WIDENINGS if types <= narrower)
    kind: ColumnType = next(iter(types)) if len(types) == 1 else next(widened, "text")
    notes = []
    if len(types) > 1 and kind == "text":
        text = f"{name} is {' or '.join(sorted(types))} depending on the source, so it is text."
        notes.append(Note(text, (name,), code="types_differ"))
    if len(units) > 1:
        text = f"The unit of {name} differs between the sources: {', '.join(units)}."
        notes.append(Note(text, (name,), code="units_differ"))
    nulls = sum(part.null_count for part in parts)
    return replace(parts[0], type=kind, null_count=nulls, unit=units[0] if len(units) == 1 else None), notes
