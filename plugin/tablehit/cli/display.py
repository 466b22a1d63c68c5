"""Results as people read them in a terminal."""

import shutil
import sys
from collections.abc import Collection, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tablehit.common.text import counted, listing, one_line, printable
from tablehit.render.figures import unit_name
from tablehit.render.view import AnswerView, answer_view, long_series_tables, result_view
from tablehit.results import AskResult, ColumnInfo, InspectResult, SqlResult, TableInfo

_FOR_THE_REST = "For the rest, raise --limit, or write the whole result to a file with --output."
_SET_ASIDE_SHOWN = 30
_MEMBERS_SHOWN = 4


def show_table(header: Sequence[str], rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> None:
    """Print a table, with the columns in `right` aligned as numbers.

    A number is never wrapped or cut: a table that is too wide for that overflows the terminal.
    """
    cells = [[one_line(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    least = sum(3 + (width if at in right else min(width, 16)) for at, width in enumerate(widths)) + 1
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sum(widths) + 3 * len(widths) + 1
    table = Table(box=box.SQUARE)
    for at, name in enumerate(cells[0]):
        table.add_column(Text(name), justify="right" if at in right else "left", no_wrap=at in right, overflow="fold")
    for row in cells[1:]:
        table.add_row(*map(Text, row))
    Console(width=max(room, least)).print(table)


def show_result(result: SqlResult) -> None:
    _show_view(result_view(result, _FOR_THE_REST))


def show_answer(answer: AskResult) -> None:
    if answer.error:
        print(f"Error: {printable(answer.error.message)}", file=sys.stderr)
    elif answer.result:
        view = answer_view(answer, _FOR_THE_REST)
        _show_view(view)
        for table in view.tables:
            print(f"\nSQL: {printable(table.sql)}")
    else:
        print("There is nothing in this question to compute from the files.")


def _show_view(view: AnswerView) -> None:
    for table in view.tables:
        if table.label:
            print(one_line(table.label))
        show_table(table.columns, table.rows, table.numeric)
    for remark in view.remarks:
        print(one_line(remark))


def show_inspection(result: InspectResult) -> None:
    """Print each table, then each combined table. A long series' columns are shown once."""
    in_long_series = long_series_tables(result)
    for number, table in enumerate(result.tables):
        print("\n" if number else "", end="")
        _show_table_info(table, with_columns=table.name not in in_long_series)
    for combined in result.combined:
        members = listing(combined.tables, _MEMBERS_SHOWN)
        print("\n" + one_line(f"{combined.name}: {counted(combined.row_count, 'row')}, those of {members} together"))
        _show_columns(combined.columns)
        for line in [*filter(None, [combined.summary]), *combined.notes]:
            print(one_line(line))


def _show_columns(columns: list[ColumnInfo]) -> None:
    rows = [[c.name, c.type, unit_name(c.unit, c.scale), f"{c.null_count:,}"] for c in columns]
    show_table(["column", "type", "unit", "blank"], rows, right={3})


def _show_table_info(table: TableInfo, *, with_columns: bool) -> None:
    place = table.file + (f", sheet {table.sheet}" if table.sheet else "")
    period = f", for {table.period}" if table.period else ""
    print(one_line(f"{table.name}: {counted(table.row_count, 'row')}, from {place}{period}"))
    if table.title:
        print(one_line(f"Title: {table.title}"))
    if with_columns:
        _show_columns(table.columns)
    if table.decisions:
        print("Read with: " + one_line(", ".join(f"{name}={value!r}" for name, value in table.decisions.items())))
    for aside in table.set_aside[:_SET_ASIDE_SHOWN]:
        one = aside.first_row == aside.last_row
        place = f"Row {aside.first_row}" if one else f"Rows {aside.first_row}-{aside.last_row}"
        print(one_line(f"{place} set aside as {aside.kind}: {aside.text[:100]}"))
    if more := len(table.set_aside[_SET_ASIDE_SHOWN:]):
        print(f"{more:,} more runs of rows were set aside; --json lists them.")
    for note in table.notes:
        print(one_line(note))
