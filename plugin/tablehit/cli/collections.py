"""The commands `index` and `search`."""

import json
import sys
from typing import Annotated

import typer

from tablehit.cli.flags import AsJson, ReadFlags, SettingFlags
from tablehit.cli.status import StatusLine
from tablehit.collection.results import IndexReport
from tablehit.common.text import counted, one_line

Root = Annotated[str, typer.Argument(metavar="FOLDER", help="A folder of data files, or an fsspec URL.")]

_MOST_SHOWN = 30


def index_command(root: Root, settings: SettingFlags, reading: ReadFlags, as_json: AsJson = False) -> None:
    """Index a folder ahead of the questions, and show what it holds. Only new and changed files are read."""
    with StatusLine() as status, settings.analyst(status) as analyst:
        report = analyst.index(reading.collection(root))
    if as_json:
        print(report.model_dump_json())
    else:
        _show_report(report)


def search_command(
    query: Annotated[str, typer.Argument(help="Words that a table's path, title, columns or cells would have.")],
    root: Root,
    settings: SettingFlags,
    reading: ReadFlags,
    limit: Annotated[int, typer.Option(min=1, help="How many tables to show.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Find the tables in a folder that match some words, best first. No model is needed."""
    with StatusLine() as status, settings.analyst(status) as analyst:
        matches = analyst.search(query, reading.collection(root), limit=limit)
    if as_json:
        print(json.dumps({"tables": [match.model_dump(mode="json") for match in matches]}, ensure_ascii=False))
    elif matches:
        print(*(one_line(match.description) for match in matches), sep="\n")
    else:
        print("No table matches.", file=sys.stderr)


def _show_report(report: IndexReport) -> None:
    held = f"{counted(report.files, 'file')}, {counted(report.tables, 'table')}"
    print(f"{held}. Read {report.updated:,} new or changed, and dropped {report.removed:,}, in {report.seconds:.1f} s.")
    _show_list("Series, each one table", [f"{name}: {summary}" for name, summary in report.series.items()])
    _show_list("Not read", [failure.message for failure in report.unread.values()])


def _show_list(heading: str, lines: list[str]) -> None:
    if lines:
        print(f"\n{heading}:", *(f"  {one_line(line)}" for line in lines[:_MOST_SHOWN]), sep="\n")
    if more := len(lines[_MOST_SHOWN:]):
        print(f"  and {more:,} more, which --json lists")
