"""The describe job: all that a prompt might say about the tables. The host picks what fits."""

from itertools import pairwise
from weakref import WeakKeyDictionary

from tablehit.common.protocol.describe import (
    ColumnDescription,
    CombinedDescription,
    DescribeReply,
    TableCells,
    TableDescription,
    TextRow,
)
from tablehit.worker.catalog import Catalog, Combined, NamedTable
from tablehit.worker.engine.evidence.ranges import runs
from tablehit.worker.profile.columns import cell_text, profile_of, text_rows
from tablehit.worker.profile.joins import likely_joins
from tablehit.worker.profile.mentions import Mentions
from tablehit.worker.tables import KIND, ROW, Table

_SAMPLE_ROWS = 3
_ASIDE_ROWS = 12
_CAPTIONS = 8
_SHORT_BYTES = 11
_MOST_PROFILED = 400
"""Columns beyond this many, the least relevant, are only named: no prompt has room for their values."""

_joins: WeakKeyDictionary[Catalog, list[list[str]]] = WeakKeyDictionary()


def describe(catalog: Catalog, question: str, share_values: bool, most_cells: int) -> DescribeReply:
    """Describe the tables, and rate each by how much of it the question mentions.

    Without `share_values`, no cell leaves the worker.
    """
    mentions = Mentions(question)
    for named in catalog.tables if share_values else ():
        profile_of(named.table).prepare()
    tables = [_outline(named, mentions, share_values) for named in catalog.tables]
    if share_values:
        ranked = sorted(
            (-column["relevance"], at, number)
            for number, table in enumerate(tables)
            for at, column in enumerate(table["columns"])
        )
        for _, at, number in ranked[:_MOST_PROFILED]:
            column = tables[number]["columns"][at]
            summary = profile_of(catalog.tables[number].table).columns[column["name"]].summary
            tables[number]["columns"][at] = {**column, **summary}
        for number, named in enumerate(catalog.tables):
            known = profile_of(named.table).cells
            if most_cells not in known:
                known[most_cells] = _cells(named.table, most_cells)
            tables[number] = {**tables[number], **known[most_cells]}
    if catalog not in _joins:
        _joins[catalog] = likely_joins(catalog)
    return {"tables": tables, "combined": list(map(_combined, catalog.combined)), "joins": _joins[catalog]}


def _combined(combined: Combined) -> CombinedDescription:
    return {
        "name": combined.name,
        "tables": [member.name for member in combined.members],
        "source_column": combined.source_column,
        "labels": combined.labels,
        "notes": [str(note) for note in combined.notes],
    }


def _outline(named: NamedTable, mentions: Mentions, share_values: bool) -> TableDescription:
    """Describe a table and its columns, without their summaries and cells."""
    table, profile = named.table, profile_of(named.table)
    name_share, *shares = mentions.share_of([named.name, *profile.columns])
    columns: list[ColumnDescription] = []
    for column, share in zip(table.columns, shares, strict=True):
        searched = share_values and column.type == "text"
        matches = mentions.found_in(profile.columns[column.name].vocabulary) if searched else []
        columns.append(
            {
                "name": column.name,
                "type": column.type,
                "unit": column.unit,
                "letter": column.letter,
                "blanks": column.null_count,
                "matches": [cell_text(value) for _, value in matches],
                "match_score": matches[0][0] if matches else 0,
                "relevance": share + (matches[0][0] if matches else 0),
            }
        )
    return {
        "name": named.name,
        "file": named.file,
        "sheet": table.sheet,
        "row_count": table.data.num_rows,
        "notes": [str(note) if share_values else note.text for note in table.notes if note.severity != "detail"],
        "aside_count": table.aside.num_rows,
        "relevance": 2 * name_share + sum(sorted(column["relevance"] for column in columns)[-3:]),
        "columns": columns,
    }


def _cells(table: Table, most_cells: int) -> TableCells:
    """Return the rows where they are few, and the sheet as it looks where it is more than a plain table."""
    data = table.data.drop_columns(ROW)
    small = data.num_rows * data.num_columns <= most_cells
    captions = [rows for rows in table.set_aside if rows.kind in ("title", "section", "footnote")]
    view: TableCells = {
        "rows": text_rows(data if small else data.slice(0, _SAMPLE_ROWS)),
        "aside": text_rows(table.aside.select([ROW, KIND, *data.column_names]).slice(0, _ASIDE_ROWS)),
        "captions": [cell_text(rows.text) for rows in captions[:_CAPTIONS]],
    }
    plain = table.cells.num_rows == data.num_rows + 1 and table.cells.num_columns == data.num_columns + 1
    if not plain and table.cells.num_rows * table.cells.num_columns <= 2 * most_cells:
        view["grid"] = [table.cells.column_names, *map(_abridged, text_rows(table.cells))]
        view["data_rows"] = [list(run) for run in runs(table.data[ROW].to_pylist(), most=data.num_rows)]
    return view


def _abridged(cells: TextRow) -> TextRow:
    """Put an arrow for each repeat of a long label. A merged one fills every cell that it spans."""
    return [
        "←" if cell == left and cell and len(cell.encode()) > _SHORT_BYTES and not cell[0].isdigit() else cell
        for left, cell in pairwise([None, *cells])
    ]
