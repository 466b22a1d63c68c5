"""Turns one correction into reading options.

They say only what was corrected, so that rows which are added to the file later are still detected.
"""

from dataclasses import replace

from tablehit.errors import TablehitError
from tablehit.options import ReadOptions, RowLayout, TableLayout
from tablehit.sheets.request import Change, HeaderChange, RoleChange, TypeChange
from tablehit.sheets.results import Sheet

_LONGEST_LABEL = 200


def changed_options(options: ReadOptions, sheet: Sheet, change: Change) -> ReadOptions:
    """Return `options` with the change. `sheet` is as they read it, and starts at the row that a change names."""
    if isinstance(change, TypeChange):
        return replace(options, types=options.types | {change.column: change.type})
    layouts = list(options.layout or ())
    own = [layout for layout in layouts if layout.sheet == sheet.sheet]
    others = [layout for layout in layouts if layout not in own]
    own = own or [replace(layout, sheet=sheet.sheet) for layout in layouts if layout.sheet is None]
    if isinstance(change, RoleChange):
        return replace(options, layout=(*others, *_with_role(own, sheet, change)))
    return replace(options, layout=(*others, *_with_header(own, sheet, change)), header_row=None, header_rows=None)


def _with_role(layouts: list[TableLayout], sheet: Sheet, change: RoleChange) -> list[TableLayout]:
    """Return the sheet's layouts with the row's new role. It is named by its label too, in case it moves."""
    if not sheet.rows or sheet.rows[0].number != change.row:
        raise TablehitError("invalid_argument", f"Row {change.row} has no cells.")
    tops = [max(table.layout.header_rows or [0]) for table in sheet.tables]
    if change.role == "header" or change.row <= min(tops):
        raise TablehitError("invalid_argument", "Only a row under the header has a role to change. Move the header.")
    texts = (cell.strip() for cell in sheet.rows[0].cells if cell)
    label = next((text for text in texts if any(map(str.isalpha, text)) and len(text) <= _LONGEST_LABEL), None)
    earlier = [row for layout in layouts if _has_only_rows(layout) for row in layout.rows if row.row != change.row]
    rows = (*earlier, RowLayout(row=change.row, label=label, role=change.role))
    return [*(layout for layout in layouts if not _has_only_rows(layout)), TableLayout(sheet=sheet.sheet, rows=rows)]


def _with_header(layouts: list[TableLayout], sheet: Sheet, change: HeaderChange) -> list[TableLayout]:
    """Return a layout for each table of the sheet, one with its new header, and the roles that were given."""
    names = [table.name for table in sheet.tables]
    if change.table is not None and change.table not in names:
        raise TablehitError("invalid_argument", f'This sheet has no table "{change.table}".')
    moved, found = names.index(change.table or names[0]), [table.layout for table in sheet.tables]
    are_side_by_side = len({layout.columns for layout in found}) > 1
    placed = []
    for at, layout in enumerate(found):
        header = tuple(sorted(set(change.header_rows))) if at == moved else layout.header_rows or ()
        is_above_another = any((other.first_row or 0) > (layout.last_row or 0) for other in found)
        placed.append(
            TableLayout(
                sheet=sheet.sheet,
                columns=layout.columns if are_side_by_side else None,
                header_rows=header,
                first_row=None if header else min(layout.header_rows or [layout.first_row or 1]),
                last_row=layout.last_row if is_above_another else None,
            )
        )
    rows = tuple(row for layout in layouts for row in layout.rows if row.row not in change.header_rows)
    return [*placed, *([TableLayout(sheet=sheet.sheet, rows=rows)] if rows else [])]


def _has_only_rows(layout: TableLayout) -> bool:
    return layout == TableLayout(sheet=layout.sheet, rows=layout.rows)
