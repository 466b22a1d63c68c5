"""The index jobs: from a file to what a collection's index holds about its tables."""

import hashlib
import re
from itertools import chain, zip_longest
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.collection.search.terms import terms_of
from tablehit.common.protocol.index import (
    FileSummary,
    SmallFile,
    SummarizeFilesReply,
    SummarizeFilesRequest,
    TableSummary,
)
from tablehit.common.series import TableShape
from tablehit.errors import TablehitError
from tablehit.options import ReadLimits
from tablehit.worker.arrays import by_frequency, whole
from tablehit.worker.read_job import parse, read_stable
from tablehit.worker.shapes import shapes_of
from tablehit.worker.tables import ParsedFile, Table

_MOST_ROWS = 100_000
"""A longer column's values are taken from this many rows, spread along it."""
_MOST_VALUES = 5000
_VALUE_CHARS = 200
_FIELD_CHARS = 40_000
_EXAMPLE_COLUMNS = 3
_EXAMPLES = 4
_LABEL = re.compile(r"\D{1,40}")
"""A value that is neither a code nor free text."""


def summarize_files(request: SummarizeFilesRequest) -> SummarizeFilesReply:
    """Read and sum up several small files. They get no cache entry, which would take longer than reading them."""
    return {"files": [_summarize_small(file, request["share_values"]) for file in request["files"]]}


def summarize(parsed: ParsedFile, share_values: bool) -> FileSummary:
    """Sum up a file's tables. Without `share_values`, no term or example comes from a title or a cell."""
    tables = zip(parsed.tables, shapes_of(parsed), strict=True)
    return {"sha256": parsed.sha256, "tables": [_summarize_table(*each, share_values) for each in tables]}


def _summarize_small(file: SmallFile, share_values: bool) -> FileSummary | None:
    try:
        data, _ = read_stable(Path(file["path"]), ReadLimits(**file["method"]["limits"]))
        sha256 = hashlib.sha256(data).hexdigest()
        if sha256 in file["known"]:
            return {"sha256": sha256, "tables": None}
        return summarize(ParsedFile(sha256, len(data), parse(data, file["method"])), share_values)
    except TablehitError:
        return None


def _summarize_table(table: Table, shape: TableShape, share_values: bool) -> TableSummary:
    names = [f"{column.name} {column.unit or ''}" for column in table.columns]
    titles, cells, values = list[str](), list[str](), dict[str, list[str]]()
    if share_values:
        values = {c.name: _common_values(table.data[at]) for at, c in enumerate(table.columns) if c.type == "text"}
        titles = [table.title or "", *(rows.text for rows in table.set_aside if rows.kind == "title")]
        captions = [rows.text for rows in table.set_aside if rows.kind not in ("title", "header")]
        in_turn = filter(None, chain.from_iterable(zip_longest(captions, *values.values())))
        cells = [*_years(table), *in_turn]
    return {
        "shape": shape.to_json(),
        "examples": _examples(values),
        "doubts": [note.text for note in table.doubts],
        "terms": {
            "sheet": _terms([table.sheet or ""]),
            "title": _terms(titles),
            "columns": _terms(names),
            "cells": _terms([cell[:_VALUE_CHARS] for cell in cells[:_MOST_VALUES]]),
        },
    }


def _common_values(column: pa.ChunkedArray) -> list[str]:
    """Return a text column's distinct values, the most frequent first."""
    distinct = whole(column).dictionary if pa.types.is_dictionary(column.type) else by_frequency(whole(_spread(column)))
    return [value for value in distinct[:_MOST_VALUES].to_pylist() if value]


def _spread(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return at most `_MOST_ROWS` rows, in runs from all along the column."""
    if len(column) <= _MOST_ROWS:
        return column
    runs = [column.slice(start, _MOST_ROWS // 100) for start in range(0, len(column), len(column) // 100 + 1)]
    return pa.chunked_array([chunk for run in runs for chunk in run.chunks])


def _years(table: Table) -> list[str]:
    """Return the years that the table's dates fall in, and the whole numbers in it that may be years."""
    years: set[int] = set()
    for at, column in enumerate(table.columns):
        if column.type in ("date", "timestamp"):
            years.update(pc.year(_spread(table.data[at])).unique().drop_null().to_pylist())
        elif column.type == "integer":
            ends = pc.min_max(table.data[at]).as_py()
            if ends["min"] and ends["min"] >= 1500 and ends["max"] <= 2200:
                years.update(table.data[at].unique().drop_null().to_pylist())
    return [" ".join(map(str, sorted(years)[at : at + 40])) for at in range(0, len(years), 40)]


def _examples(values: dict[str, list[str]]) -> dict[str, list[str]]:
    """Return the commonest values of the columns that have the fewest, which tend to be kinds and categories."""
    worded = [name for name, found in values.items() if found and _LABEL.fullmatch(found[0])]
    chosen = sorted(worded, key=lambda name: len(values[name]))[:_EXAMPLE_COLUMNS]
    return {name: [value[:_VALUE_CHARS] for value in values[name][:_EXAMPLES]] for name in chosen}


def _terms(texts: list[str]) -> str:
    return terms_of("\n".join(texts)[:_FIELD_CHARS])
