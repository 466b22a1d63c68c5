"""Results as people read them in a terminal."""

import shutil
import sys
from collections.abc import Collection, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tablehit.common.text import one_line, printable
from tablehit.render.figures import unit_name
from tablehit.render.view import AnswerView, answer_view, result_view
from tablehit.results import AskResult, InspectResult, SqlResult, TableInfo

_FOR_THE_REST = "For the rest, raise --limit, or write the whole result to a file with --output."
_SET_ASIDE_SHOWN = 30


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
    for number, table in enumerate(result.tables):
        print("\n" if number else "", end="")
        _show_table_info(table)
    for combined in result.combined:
        members = ", ".join(combined.tables)
        print("\n" + one_line(f"{combined.name}: the rows of {members}, told apart by {combined.source_column}"))
        for note in combined.notes:
            print(one_line(note))


def _show_table_info(table: TableInfo) -> None:
    place = table.file + (f", sheet {table.sheet}" if table.sheet else "")
    print(one_line(f"{table.name}: {table.row_count:,} rows, from {place}"))
    if table.title:
        print(one_line(f"Title: {table.title}"))
    rows = [
        [column.name, column.type, unit_name(column.unit, column.scale), f"{column.null_count:,}"]
        for column in table.columns
    ]
    show_table(["column", "type", "unit", "blank"], rows, right={3})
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
