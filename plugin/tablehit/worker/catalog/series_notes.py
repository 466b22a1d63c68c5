"""What the model and the reader of an answer are told about a combined table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tablehit.common.notes import Note, Severity
from tablehit.common.series import Period, Series
from tablehit.common.series.summary import gap_labels
from tablehit.common.series.versions import Duplicate
from tablehit.common.text import counted, listing
from tablehit.worker.catalog.named import NamedTable
from tablehit.worker.tables import Column

_MOST_LISTED = 6
_MOST_NOTES = 4
"""More duplicates than this, or more notes of one kind from the members, are summed up in one note."""
_RELATIONS = {
    "copy": "a copy of",
    "version": "an earlier version of",
    "roll_up": "the total of",
    "part": "a part of",
    "template": "a template",
}


def on_tables(name: str, series: Series, tables: Sequence[NamedTable]) -> Iterator[tuple[Note, Period | None]]:
    """Yield the notes on a series' gaps, snapshots and duplicates, each with its period if it has just one."""
    for is_certain in (True, False):
        if gaps := [gap for gap in series.gaps if gap.certain == is_certain]:
            ending = "so no figure that needs such a period can be given" if is_certain else "perhaps rightly"
            note = _naming(series, f"{name} has no file for {{}}, {ending}.", gap_labels(gaps), "missing_periods")
            yield note, gaps[0].period if len(gaps) == 1 else None
    if snapshots := series.snapshots:
        what = " and ".join(filter(None, [listing(snapshots.columns, _MOST_LISTED), "counts of rows" * snapshots.rows]))
        text = f"Each file of {name} {'is' if snapshots.certain else 'may be'} a snapshot, so {what} must not be added"
        yield (
            Note(f"{text} up over periods: take one {series.period_column}.", code="snapshots", severity="detail"),
            None,
        )
    duplicates = sorted(series.duplicates, key=lambda duplicate: (duplicate.is_sure, duplicate.kind == "copy"))
    for duplicate in duplicates[:_MOST_NOTES]:
        yield _on_duplicate(name, duplicate, tables), series.tables[duplicate.at].period
    for is_counted in (True, False):
        if rest := [tables[each.at].name for each in duplicates[_MOST_NOTES:] if each.is_counted == is_counted]:
            fate = "counts {}, which may repeat others" if is_counted else "leaves out {}, which repeat others"
            yield Note(f"{name} also {fate.format(listing(rest, _MOST_LISTED))}.", code="more_duplicates"), None
    if series.period_column and (undated := [tables[m.at].name for m in series.members if not m.period]):
        text = f"{name} includes {listing(undated, _MOST_LISTED)}, whose period is not known."
        yield Note(text, code="no_period"), None


def _naming(series: Series, text: str, labels: list[str], code: str, columns: tuple[str, ...] = ()) -> Note:
    """Return a note with periods or sites in place of `{}`; or as its examples, if they come from cells."""
    before, _, after = text.rpartition("{}")
    if not series.quotes_cells:
        return Note(before + listing(labels, _MOST_LISTED) + after, columns, code=code)
    return Note(f"{before}some periods{after}", columns, tuple(labels[:_MOST_LISTED]), code=code)


def _on_duplicate(name: str, duplicate: Duplicate, tables: Sequence[NamedTable]) -> Note:
    named, others = tables[duplicate.at], listing([tables[at].name for at in duplicate.others], 3)
    relation = f"{named.name} {'is' if duplicate.is_sure else 'may be'} {_RELATIONS[duplicate.kind]} {others}".rstrip()
    if duplicate.is_counted:
        return Note(f"{relation}, and {name} counts both.", code=f"counted_{duplicate.kind}")
    fate = "counts it once" if duplicate.kind == "copy" else "leaves it out"
    title = named.table.title if duplicate.kind == "version" else None
    is_telling = title and title != tables[duplicate.others[0]].table.title
    text = f"{relation}, so {name} {fate}{'; its title is' if is_telling else ''}."
    return Note(text, examples=(title[:120],) if title and is_telling else (), code=duplicate.kind)


def on_column(
    column: Column, parts: Sequence[Column | None], series: Series, members: Sequence[NamedTable]
) -> Iterator[Note]:
    """Yield the notes on how a column differs between the members, in which it is `parts`."""
    name = column.name
    present = [(part, member) for part, member in zip(parts, members, strict=True) if part]
    filled = [part for part, member in present if part.null_count < member.table.data.num_rows]

    def note(text: str, code: str, severity: Severity = "caveat") -> Note:
        return Note(text, (name,), code=code, severity=severity)

    if other_names := list(dict.fromkeys(part.name for part, _ in present if part.name.casefold() != name.casefold())):
        files = _which([bool(part and part.name in other_names) for part in parts], series, members)
        yield note(f"{name} is taken to be the column that is called {listing(other_names, 3)} in {files}.", "renamed")
    if len(present) < len(parts):
        files = _which([not part for part in parts], series, members)
        yield note(f"{name} is blank for {files}, where there is no such column.", "added_column")
    if len(types := sorted({part.type for part in filled})) > 1 and column.type == "text":
        yield note(f"{name} is {' or '.join(types)} depending on the source, so it is text.", "types_differ")
    if len(units := sorted({part.unit for part in filled if part.unit})) > 1:
        yield note(f"The unit of {name} differs between the sources: {', '.join(units)}.", "units_differ")
    if len({part.scale for part in filled}) > 1:
        yield note(
            f"The sources give {name} on different scales, so it is in full units here.", "scales_differ", "detail"
        )


def _which(are_meant: list[bool], series: Series, members: Sequence[NamedTable]) -> str:
    """Name some of a series' members: as those before or from a period, if they are, or else one by one."""
    turn = are_meant.index(not are_meant[0]) if len(set(are_meant)) > 1 else 0
    before, after = series.members[turn - 1].period, series.members[turn].period
    is_one_run = turn and len(set(are_meant[turn:])) == 1
    if is_one_run and before and after and before != after and not series.quotes_cells:
        return f"the files {'before' if are_meant[0] else 'from'} {after.label}"
    return listing([member.name for member, is_meant in zip(members, are_meant, strict=True) if is_meant], 3)


def of_members(series: Series, members: Sequence[NamedTable]) -> Iterator[Note]:
    """Yield the members' own notes, each once and on the series' columns. Of a kind, only the first few are given."""
    owners: dict[Note, list[str]] = {}
    examples: dict[Note, tuple[str, ...]] = {}
    for member, named in zip(series.members, members, strict=True):
        if named.table.notes:
            names = {source.name: c.name for c in series.columns if (source := c.sources[member.at])}
            for note in named.table.notes:
                columns = tuple(names.get(column, column) for column in note.columns)
                plain = replace(note, columns=columns, examples=(), rows=())
                owners.setdefault(plain, []).append(named.name)
                examples.setdefault(plain, note.examples)
    kinds: dict[object, list[Note]] = {}
    for note in owners:
        kinds.setdefault((note.code, note.columns, note.severity), []).append(note)
    for notes in kinds.values():
        if notes[0].code == "asker_rows":
            yield notes[0]
            continue
        for note in notes[:_MOST_NOTES]:
            yield replace(note, text=f"{listing(owners[note], 3)}: {note.text}", examples=examples[note])
        if rest := {table for note in notes[_MOST_NOTES:] for table in owners[note]}:
            text = f"The like holds for {counted(len(rest), 'more table')}, such as {min(rest)}."
            yield replace(notes[0], text=text)
