"""Confirms a question: runs its query, and records the columns and layouts that the answer rests on."""

from dataclasses import replace

from tablehit.common.event_loop import in_thread
from tablehit.common.protocol.inspect import INSPECT
from tablehit.common.protocol.job import Empty
from tablehit.errors import TablehitError
from tablehit.knowledge.corrections import FileCorrections, paths_of
from tablehit.knowledge.entries import Confirmed, ConfirmedReading, ConfirmedTable
from tablehit.knowledge.file import KnowledgeFile
from tablehit.knowledge.fit import OpenTable, changed_columns, kind_of, misfit_text
from tablehit.knowledge.knowledge import ConfirmedQuestion
from tablehit.knowledge.wording import names
from tablehit.options import ReadOptions, TableLayout
from tablehit.results import InspectResult, SqlResult, TableInfo
from tablehit.storage.file_set import FileSet

_ROWS_COMPARED = 1000


async def confirm(store: KnowledgeFile, question: str, sql: str, file_set: FileSet) -> ConfirmedQuestion:
    """Save the query as the question's answer, or raise if it does not run on the open files or has a proven fault."""
    if not isinstance(question, str) or not question.strip():
        raise TablehitError("invalid_argument", "The question is empty.")
    if file_set.is_partial:
        raise TablehitError("access_denied", "Only a user who may see all of the files can confirm a query on them.")
    result = await file_set.query(sql, limit=_ROWS_COMPARED, needs_table=True)
    if fault := next((note for note in result.note_details if note.severity == "proven"), None):
        raise TablehitError("sql_error", f"The query cannot be confirmed. {fault} {fault.advice}".strip())
    inspected = await _inspect(file_set)
    tables = {
        table.name: ConfirmedTable(
            columns={column.name: kind_of(column) for column in table.columns if names(sql, column.name)},
            files=_count_files(result, table.name),
        )
        for table in _tables(inspected)
        if _count_files(result, table.name)
    }
    entry = Confirmed(sql=sql.strip(), tables=tables)
    read, corrections = {source.file for source in result.sources}, (await in_thread(store.load)).corrections
    if layouts := _layouts(file_set, [table for table in inspected.tables if table.file in read], corrections):
        general = {name: ConfirmedReading(read=_for_any_content(each.read)) for name, each in layouts.items()}
        entry = entry.model_copy(update={"layouts": general})
        if await _rows_as_confirmed(ConfirmedQuestion(question, entry), file_set) != result.rows:
            entry = entry.model_copy(update={"layouts": layouts})
    await in_thread(store.put, "confirmed", question, entry)
    return ConfirmedQuestion(question.strip(), entry)


async def misfit(confirmed: ConfirmedQuestion, file_set: FileSet, outcome: SqlResult | TablehitError) -> str | None:
    """Return why the outcome of a confirmed query on the open files is no answer, as a sentence; None if it is one."""
    if isinstance(outcome, TablehitError):
        cause: str | None = outcome.redacted
    else:
        entry = confirmed.entry
        cause = changed_columns(entry, _tables(await _inspect(file_set))) if entry.tables else None
        cause = cause or _changed_files(entry, outcome, is_whole_drive=any(f.table_names for f in file_set.entries))
    return cause and misfit_text("The confirmed query", cause)


def _changed_files(entry: Confirmed, result: SqlResult, is_whole_drive: bool) -> str | None:
    for source in result.sources:
        if source.file in entry.layouts and entry.layouts[source.file].sha256 not in (None, source.sha256):
            return f"{source.file} has changed, and its layout held only for the earlier content"
    for name, table in () if is_whole_drive else entry.tables.items():
        if (count := _count_files(result, name)) < table.files:
            return f'"{name}" had {table.files} files, and only {count} are here'
    return None


async def _inspect(file_set: FileSet) -> InspectResult:
    return InspectResult.model_validate(await file_set.run(INSPECT, Empty()))


def _tables(inspected: InspectResult) -> list[OpenTable]:
    return [*inspected.tables, *inspected.combined]


def _count_files(result: SqlResult, table: str) -> int:
    """Return how many files a query read through the table of this name."""
    return len({s.file for s in result.sources if (s.combined or s.table).casefold() == table.casefold()})


def _layouts(file_set: FileSet, tables: list[TableInfo], corrections: FileCorrections) -> dict[str, ConfirmedReading]:
    """Return how each file was read, where the caller or a review decided that: a later question may have neither."""
    layouts = {}
    for file in file_set.entries:
        if own := [table for table in tables if table.file == file.name]:
            reviewed = file_set.loader.reviews.applied(own[0].sha256, file.options)
            is_usual = file.options in (ReadOptions(), corrections.options_for(*paths_of(file)))
            if reviewed or not is_usual:
                layouts[file.name] = ConfirmedReading(read=reviewed or file.options, sha256=own[0].sha256)
    return layouts


def _for_any_content(options: ReadOptions) -> ReadOptions:
    """Return options without the row numbers that a file outgrows, if each of its sheets has one table."""

    def general(layout: TableLayout) -> TableLayout:
        rows = [replace(row, last_row=None, parts=None) for row in layout.rows if row.label and row.role != "data"]
        return replace(layout, last_row=None, rows=tuple(rows), complete=False, doubts=())

    layouts = options.layout or ()
    is_one_a_sheet = len({layout.sheet for layout in layouts}) == len(layouts)
    return replace(options, layout=tuple(map(general, layouts)) if is_one_a_sheet else None)


async def _rows_as_confirmed(confirmed: ConfirmedQuestion, file_set: FileSet) -> list[list[str | None]] | None:
    """Return what the query gives under the entry's layouts alone; None if it fails."""
    other = replace(file_set, entries={}, unread={})
    files = [file.read_with({}) if file.name in confirmed.entry.layouts else file for file in file_set.entries]
    try:
        async with other.opened(confirmed.read_as_confirmed(files)):
            return (await other.query(confirmed.sql, limit=_ROWS_COMPARED)).rows
    except TablehitError:
        return None
