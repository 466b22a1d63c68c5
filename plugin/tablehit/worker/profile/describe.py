"""The describe job: all that a prompt might say about the tables. The host picks what fits."""

from itertools import pairwise
from weakref import WeakKeyDictionary

from tablehit.common.protocol import Json
from tablehit.worker.catalog import Catalog, NamedTable
from tablehit.worker.engine.evidence.ranges import runs
from tablehit.worker.inspect_job import combined_table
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


def describe(catalog: Catalog, question: str, share_values: bool, most_cells: int) -> Json:
    """A `Context` as JSON data. Without `share_values`, no cell leaves the worker."""
    mentions = Mentions(question)
    for entry in catalog.entries if share_values else ():
        profile_of(entry.table).prepare()
    tables = [_outline(entry, mentions, share_values) for entry in catalog.entries]
    if share_values:
        ranked = sorted(
            (-column["relevance"], at, number)
            for number, table in enumerate(tables)
            for at, column in enumerate(table["columns"])
        )
        for _, at, number in ranked[:_MOST_PROFILED]:
            column = tables[number]["columns"][at]
            column |= profile_of(catalog.entries[number].table).columns[column["name"]].summary
        for entry, table in zip(catalog.entries, tables, strict=True):
            views = profile_of(entry.table).views
            if most_cells not in views:
                views[most_cells] = _cells(entry.table, most_cells)
            table |= views[most_cells]
    if catalog not in _joins:
        _joins[catalog] = likely_joins(catalog)
    combined = [combined_table(whole) | {"labels": whole.labels} for whole in catalog.combined]
    return {"tables": tables, "combined": combined, "joins": _joins[catalog]}


def _outline(entry: NamedTable, mentions: Mentions, share_values: bool) -> Json:
    table, profile = entry.table, profile_of(entry.table)
    named, *shares = mentions.share_of([entry.name, *profile.columns])
    columns: list[Json] = []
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
        "name": entry.name,
        "file": entry.file,
        "sheet": table.sheet,
        "row_count": table.data.num_rows,
        "notes": [str(note) if share_values else note.text for note in table.notes if note.caveat],
        "aside_count": table.aside.num_rows,
        "relevance": 2 * named + sum(sorted(column["relevance"] for column in columns)[-3:]),
        "columns": columns,
    }


def _cells(table: Table, most_cells: int) -> Json:
    """The rows themselves where they are few; and the sheet as it looks, where it is more than a plain table."""
    data = table.data.drop_columns(ROW)
    small = data.num_rows * data.num_columns <= most_cells
    captions = [rows for rows in table.set_aside if rows.kind in ("title", "section", "footnote")]
    view: Json = {
        "rows": text_rows(data if small else data.slice(0, _SAMPLE_ROWS)),
        "aside": text_rows(table.aside.select([ROW, KIND, *data.column_names]).slice(0, _ASIDE_ROWS)),
        "captions": [cell_text(rows.text) for rows in captions[:_CAPTIONS]],
    }
    plain = table.cells.num_rows == data.num_rows + 1 and table.cells.num_columns == data.num_columns + 1
    if not plain and table.cells.num_rows * table.cells.num_columns <= 2 * most_cells:
        view["grid"] = [table.cells.column_names, *map(_abridged, text_rows(table.cells))]
        view["data_rows"] = runs(table.data[ROW].to_pylist(), most=data.num_rows)
    return view


def _abridged(cells: tuple[str | None, ...]) -> list[str | None]:
    """A merged label fills every cell that it spans, which would cost its tokens each time."""
    return [
        "←" if cell == left and cell and len(cell.encode()) > _SHORT_BYTES and not cell[0].isdigit() else cell
        for left, cell in pairwise([None, *cells])
    ]
