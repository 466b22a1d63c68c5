"""Shows a window on a sheet of some open files."""

from dataclasses import replace

from pydantic import TypeAdapter

from tablehit.common.protocol.sheet import SHEET, SheetRequest
from tablehit.errors import TablehitError
from tablehit.files import File
from tablehit.options import ReadOptions
from tablehit.sheets.changes import changed_options
from tablehit.sheets.request import RoleChange, Window
from tablehit.sheets.results import Sheet
from tablehit.storage.file_set import FileSet

_OPTIONS = TypeAdapter(ReadOptions)


async def show_sheet(file_set: FileSet, files: list[File], window: Window) -> Sheet:
    """Open the files and return the window, after reading the sheet's file again if a change is to be tried."""
    change = window.change
    async with file_set.opened(files):
        if change is None:
            return await _window(file_set, window)
        row = change.row if isinstance(change, RoleChange) else None
        before = await _window(file_set, Window(table=window.table, sheet=window.sheet, row=row, limit=1))
        file = _file_of(before, file_set)
    if before.is_partial:
        raise TablehitError("access_denied", "Only a user who may see all of a file can change how it is read.")
    changed = file.read_with(changed_options(file.options, before, change))
    trial = replace(file_set, entries={}, unread={})
    async with trial.opened([changed]):
        return await _window(trial, window.model_copy(update={"table": None, "sheet": before.sheet, "sql": None}))


async def _window(file_set: FileSet, window: Window) -> Sheet:
    request = SheetRequest(
        table=window.table,
        sheet=window.sheet,
        query=None if window.sql is None else file_set.query_fields(window.sql, ()),
        only_matched=window.only_matched,
        offset=window.offset,
        row=window.row,
        limit=window.limit,
        first_column=window.first_column,
        columns=window.columns,
        outline=window.outline,
    )
    sheet = Sheet.model_validate(await file_set.run(SHEET, request, sql=window.sql))
    file = _file_of(sheet, file_set)
    sheet.is_partial = not file_set.sees_whole(file)
    # A layout may quote a row's label.
    sheet.options = {} if sheet.is_partial else _OPTIONS.dump_python(file.options, mode="json", exclude_defaults=True)
    return sheet


def _file_of(sheet: Sheet, file_set: FileSet) -> File:
    return next(file for file in file_set.entries if file.name == sheet.file)
