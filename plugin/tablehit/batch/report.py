"""Writes the answers as a spreadsheet for people to read, with a row for each question."""

import codecs
import csv
import io
import zipfile
from collections.abc import Iterable
from itertools import starmap
from pathlib import Path
from typing import BinaryIO

from tablehit.batch.inputs.items import Item
from tablehit.batch.state.answers import Answer
from tablehit.batch.state.outputs import check_target, replacing_output
from tablehit.common.formula_escape import csv_text, write_text
from tablehit.common.text import one_line, printable
from tablehit.errors import TablehitError
from tablehit.render.view import TableView, answer_view

_WIDTHS = {"id": 14, "question": 50, "status": 12, "answer": 45, "notes": 60, "files": 24, "sql": 60, "as_of": 12}
_MARK = "Answers from tablehit batch"
_ROWS_SHOWN = 50
_CELL_CHARS = 32_000
_SHEET_ROWS = 1_048_575


def check_report(path: Path) -> None:
    """Raise unless a report can be written to `path`."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise TablehitError("invalid_argument", f"{path}: a report must end in .xlsx or .csv.")
    check_target(path, "a report", _is_report)


def write_report(results: Iterable[tuple[Item, Answer | None]], path: Path) -> None:
    """Write a row for each question, as CSV or XLSX by the suffix. One with no answer shows as pending."""
    rows = ([_fit_cell(cell) for cell in row] for row in starmap(_row, results))
    with replacing_output(path) as stream:
        (_write_csv if path.suffix.lower() == ".csv" else _write_xlsx)(rows, stream)


def _row(item: Item, answer: Answer | None) -> list[str]:
    opening, files = [str(item.id), item.asked.question], "\n".join(_file_names(item, answer))
    if answer is None:
        return [*opening, "pending", "", "", files, "", ""]
    shown, notes = "", [answer.error.message] if answer.error else []
    if answer.result:
        view = answer_view(answer, "The answers file has more.", _ROWS_SHOWN)
        shown, notes = "\n\n".join(map(_table_text, view.tables)), view.remarks
    return [*opening, answer.status, shown, "\n".join(notes), files, answer.sql or "", answer.as_of.isoformat()]


def _file_names(item: Item, answer: Answer | None) -> Iterable[str]:
    """Return the names of the question's files or, if it has a collection, of those that its answer read."""
    if item.asked.collection and answer and answer.result:
        return dict.fromkeys(source.file for source in answer.result.sources)
    return (ref.path.name for ref in item.asked.files)


def _table_text(table: TableView) -> str:
    """Return a single value as it is, and any other result as lines of text."""
    is_one_value = len(table.rows) == len(table.columns) == 1
    lines = table.rows[0] if is_one_value else [" | ".join(map(one_line, row)) for row in [table.columns, *table.rows]]
    return "\n".join([table.label, *lines] if table.label else lines)


def _fit_cell(cell: str) -> str:
    return printable(cell if len(cell) <= _CELL_CHARS else f"{cell[:_CELL_CHARS]}… (cut)")


def _write_csv(rows: Iterable[list[str]], stream: BinaryIO) -> None:
    """Write CSV with a byte order mark, so that Excel reads UTF-8, and with formulas escaped."""
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(_WIDTHS)
    for row in rows:
        writer.writerow(map(csv_text, row))
    text.detach()


def _write_xlsx(rows: Iterable[list[str]], stream: BinaryIO) -> None:
    """Write every cell as a string, which keeps all digits of a number and runs nothing."""
    import xlsxwriter

    with xlsxwriter.Workbook(stream, {"constant_memory": True}) as book:
        book.set_properties({"comments": _MARK})
        bold, wrapped = book.add_format({"bold": True}), book.add_format({"text_wrap": True, "valign": "top"})
        for number, row in enumerate(rows):
            if number % _SHEET_ROWS == 0:
                sheet = book.add_worksheet()
                sheet.freeze_panes(1, 0)
                for column, (name, width) in enumerate(_WIDTHS.items()):
                    sheet.set_column(column, column, width)
                    sheet.write_string(0, column, name, bold)
            for column, cell in enumerate(row):
                write_text(sheet, (number % _SHEET_ROWS + 1, column), cell, wrapped)


def _is_report(stream: BinaryIO) -> bool:
    if stream.readline(200).rstrip() == codecs.BOM_UTF8 + ",".join(_WIDTHS).encode():
        return True
    try:
        with zipfile.ZipFile(stream) as book, book.open("docProps/core.xml") as properties:
            return _MARK.encode() in properties.read(4096)
    except Exception:  # a foreign or damaged archive fails in many ways
        return False
