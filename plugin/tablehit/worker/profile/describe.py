"""The describe job: all that a prompt might say about the tables. The host picks what fits."""

import re
from itertools import pairwise
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from tablehit.common.notes import Note
from tablehit.common.protocol.describe import (
    ColumnDescription,
    CombinedDescription,
    DescribeReply,
    LongDescription,
    TableCells,
    TableDescription,
    TextRow,
)
from tablehit.worker.catalog import Catalog, NamedTable
from tablehit.worker.engine.evidence.ranges import runs
from tablehit.worker.profile.columns import cell_text, profile_of, text_rows
from tablehit.worker.profile.joins import likely_joins
from tablehit.worker.profile.mentions import Mentions
from tablehit.worker.row_tree import has_tree
from tablehit.worker.tables import KIND, ROW, Table

if TYPE_CHECKING:
    from tablehit.worker.catalog.combined import Combined

_SAMPLE_ROWS = 3
_ASIDE_ROWS = 80
_CAPTIONS = 8
_SHORT_BYTES = 11
_MOST_PROFILED = 400
"""Columns beyond this many, the least relevant, are only named: no prompt has room for their values."""
_FEW_MEMBERS = 3
"""In a plain list, so few tables with the same columns are described one by one, unless their periods differ."""
_SOURCES = 2
"""How many values of a series' source column are shown when its period or site says the same."""
_MAY_BE_PERIOD = re.compile(r"\d|[月季]|\b(jan|feb|mar|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])", re.IGNORECASE)

_joins: WeakKeyDictionary[Catalog, dict[tuple[str, ...], list[list[str]]]] = WeakKeyDictionary()


def describe(
    catalog: Catalog, question: str, share_values: bool, most_cells: int, only: list[str] | None = None
) -> DescribeReply:
    """Describe the tables, and rate each by how much of it the question mentions.

    A series is described once, as one table. Without `share_values`, no cell leaves the worker.
    """
    shown, series, combined = _choose(catalog, only)
    mentions = Mentions(question)
    for named in shown if share_values else ():
        profile_of(named.table).prepare()
    tables = [_outline(named, series.get(named), mentions, share_values) for named in shown]
    if share_values:
        ranked = sorted(
            (-column["relevance"], at, number)
            for number, table in enumerate(tables)
            for at, column in enumerate(table["columns"])
        )
        for _, at, number in ranked[:_MOST_PROFILED]:
            column = tables[number]["columns"][at]
            summary = profile_of(shown[number].table).columns[column["name"]].summary
            if (whole := series.get(shown[number])) and column["name"] == whole.source_column and _is_labelled(whole):
                summary = {**summary, "values": summary["values"][:_SOURCES]}
            tables[number]["columns"][at] = {**column, **summary}
        for number, named in enumerate(shown):
            known = profile_of(named.table).cells
            if most_cells not in known:
                known[most_cells] = _cells(named.table, most_cells)
            tables[number] = {**tables[number], **known[most_cells]}
    joins, names = _joins.setdefault(catalog, {}), tuple(named.name for named in shown)
    if names not in joins:
        joins[names] = likely_joins(shown)
    return {"tables": tables, "combined": [_combined(each, share_values) for each in combined], "joins": joins[names]}


def _choose(
    catalog: Catalog, only: list[str] | None
) -> "tuple[list[NamedTable], dict[NamedTable, Combined], list[Combined]]":
    """Return the tables to describe, the series that some of them stand for, and the other combined tables."""
    wanted = None if only is None else set(map(str.casefold, only))
    series: dict[NamedTable, Combined] = {}
    others: list[Combined] = []
    shown_as: dict[NamedTable, NamedTable] = {}
    for combined in catalog.combined:
        if not combined.joins_others and (wanted is None or combined.name.casefold() in wanted):
            if combined.tables[0].given or len(combined.tables) > _FEW_MEMBERS or combined.series.period_column:
                series[combined.as_one] = combined
                shown_as |= dict.fromkeys(combined.tables, combined.as_one)
            else:
                others.append(combined)
                shown_as |= {named: named for named in combined.tables}
    shown: list[NamedTable] = []
    for named in catalog.tables:
        shown += [shown_as[named]] if named in shown_as else []
        shown += [named] if (named not in shown_as if wanted is None else named.name.casefold() in wanted) else []
    return list(dict.fromkeys(shown)), series, others


def _combined(combined: "Combined", share_values: bool) -> CombinedDescription:
    return {
        "name": combined.name,
        "tables": [member.name for member in combined.members],
        "source_column": combined.source_column,
        "labels": combined.labels,
        "notes": _sentences(combined.notes, share_values),
    }


def _is_labelled(combined: "Combined") -> bool:
    return bool(combined.series.period_column or combined.series.site_column)


def _long(table: Table) -> LongDescription:
    if sum(bool(_MAY_BE_PERIOD.search(column.name)) for column in table.columns) < 3:
        return {}
    from tablehit.worker.catalog.long_form import long_form  # most tables are described sooner without it

    if (form := long_form(table)) is None:
        return {}
    ends = [form.labels[0], form.labels[-1]]
    return {"long_columns": [column.name for column in form.columns], "long_periods": ends}


def _sentences(notes: list[Note], share_values: bool) -> list[str]:
    return [str(note) if share_values else note.text for note in notes]


def _outline(named: NamedTable, series: "Combined | None", mentions: Mentions, share_values: bool) -> TableDescription:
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
                "scale": column.scale,
                "zone": getattr(profile.columns[column.name].data.type, "tz", None),
                "letter": column.letter,
                "blanks": column.null_count,
                "matches": [cell_text(value) for _, value in matches],
                "match_score": matches[0][0] if matches else 0,
                "relevance": share + (matches[0][0] if matches else 0),
            }
        )
    if profile.long is None:
        profile.long = _long(table)
    own_notes = series.note_periods if series else {}
    described: TableDescription = {
        "name": named.name,
        "file": named.file,
        "sheet": table.sheet,
        "title": cell_text(table.title) if table.title and share_values else None,
        "series": series.summary(share_values) if series else None,
        "row_count": table.data.num_rows,
        "notes": _sentences([n for n in table.notes if n.severity != "detail" or n in own_notes], share_values),
        "has_tree": any(has_tree(member.table.layout) for member in (series.members if series else [named])),
        "aside_count": table.aside.num_rows,
        "relevance": 2 * name_share + sum(sorted(column["relevance"] for column in columns)[-3:]),
        "columns": columns,
    }
    return {**described, **profile.long}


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
    if not plain and 0 < table.cells.num_rows * table.cells.num_columns <= 2 * most_cells:
        view["grid"] = [table.cells.column_names, *map(_abridged, text_rows(table.cells))]
        view["data_rows"] = [list(run) for run in runs(table.data[ROW].to_pylist(), most=data.num_rows)]
    return view


def _abridged(cells: TextRow) -> TextRow:
    """Put an arrow for each repeat of a long label. A merged one fills every cell that it spans."""
    return [
        "←" if cell == left and cell and len(cell.encode()) > _SHORT_BYTES and not cell[0].isdigit() else cell
        for left, cell in pairwise([None, *cells])
    ]
