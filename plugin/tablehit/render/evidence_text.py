"""A result's cells and evidence, in words. Row numbers, and counts that raise no doubt, stay in the data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

from tablehit.common.text import counted, listing
from tablehit.render.figures import with_unit

if TYPE_CHECKING:  # results import this package, to show themselves in notebooks
    from tablehit.results import Source, SqlResult

NO_VALUES = "no values"

_CELLS_READ_AS_MISSING = ("unread_cells", "null_markers", "missing_value_code", "upper_bounds")
_MOST_FILES = 4
_MOST_COLUMNS = 8
_MOST_LABELS = 8
_EXAMPLES_A_LABEL = 3
_QUOTE_CHARS = 100


def display_rows(result: SqlResult) -> list[list[str]]:
    """Return the cells with their units. Null is blank, and an aggregate of nothing says so, even if it was made 0."""
    columns = list(zip_longest(result.columns, result.units, result.scales))
    fed = [_values_fed(result, name) for name in result.columns]
    return [
        [
            NO_VALUES if counts and counts[index] == 0 and _is_zero(cell) else with_unit(cell or "", unit, scale)
            for cell, counts, (_, unit, scale) in zip(row, fed, columns, strict=True)
        ]
        for index, row in enumerate(result.rows)
    ]


def source_lines(result: SqlResult) -> Iterator[str]:
    """Yield what a result covers: each table's files, title, size and period, and how many of its rows matched."""
    evidence = result.evidence
    tables: dict[str, list[Source]] = {}
    for source in result.sources:
        tables.setdefault(source.combined or source.table, []).append(source)
    places = {table: _place(sources) for table, sources in tables.items()}
    uses = Counter(places.values())
    alone = len(tables) == len(evidence.total_rows) == 1 and not evidence.joined
    for table, sources in tables.items():
        line = f"From {places[table]}" + (f", table {table}" if uses[places[table]] > 1 else "")
        if len(titles := {source.title for source in sources}) == 1 and (title := titles.pop()):
            line += f", titled {_quoted(title, 2 * _QUOTE_CHARS)}"
        if (total := evidence.total_rows.get(table)) is not None:
            line += f": {_size(total, evidence.matched_rows if alone else None)}"
        yield f"{line}.{_period(result, table, sources)}"
    if evidence.joined and evidence.matched_rows is not None:
        yield f"{counted(evidence.matched_rows, 'joined row')} matched."


def doubt_lines(result: SqlResult) -> Iterator[str]:
    """Yield the evidence that could change a reader's mind about a result."""
    yield from _judged(result)
    for total in result.evidence.file_totals:
        if not total.agrees:
            yield f"The rows of {total.column} add up to {total.computed}, but the file's own total is {total.stated}."
    yield from _missing_values(result)


def _is_zero(cell: str | None) -> bool:
    return re.fullmatch(r"[0.]*", cell or "") is not None


def _values_fed(result: SqlResult, name: str) -> list[int]:
    """Return how many values fed each cell of a column; nothing for a count, since a count of nothing is a true 0."""
    aggregate = result.evidence.aggregates.get(name)
    counts = [] if aggregate and aggregate.function == "count" else result.evidence.contributing_rows.get(name, [])
    return counts[: len(result.rows)]


def _quoted(text: str, most: int = _QUOTE_CHARS) -> str:
    return f'"{text}"' if len(text) <= most else f'"{text[:most]}…"'


def _place(sources: list[Source]) -> str:
    files = list(dict.fromkeys(source.file for source in sources))
    if len(files) > _MOST_FILES:
        return f"{len(files):,} files ({files[0]}, …, {files[-1]})"
    sheets = list(dict.fromkeys(source.sheet for source in sources if source.sheet))
    if files[1:] or not sheets:
        return ", ".join(files)
    return f"{files[0]}, {'sheets' if sheets[1:] else 'sheet'} {listing(sheets, _MOST_FILES)}"


def _size(total: int, matched: int | None) -> str:
    if matched == total > 1:
        return f"all {total:,} rows"
    if matched is not None and matched < total:
        return f"{matched:,} of {counted(total, 'row')} matched"
    return f"a table of {counted(total, 'row')}"


def _period(result: SqlResult, table: str, sources: list[Source]) -> str:
    """Return a sentence on the period of the whole table, which a query's filters may narrow, or ""."""
    first, last = result.evidence.periods.get(table) or (sources[0].period, sources[-1].period)
    if not first or not last:
        return ""
    return f" The table is for {first}." if first == last else f" The table runs from {first} to {last}."


def _judged(result: SqlResult) -> Iterator[str]:
    for judged in result.evidence.judged:
        texts = counted(judged.texts, "distinct text") + (f" of {judged.column}" if judged.column else "")
        yield f"A model judged {texts} by {_quoted(judged.instruction, 2 * _QUOTE_CHARS)}, and may have erred on some."
        for label, examples in islice(judged.examples.items(), _MOST_LABELS):
            if examples:
                yield f"Judged {label}: {'; '.join(map(_quoted, examples[:_EXAMPLES_A_LABEL]))}."


def _missing_values(result: SqlResult) -> Iterator[str]:
    """Yield where rows behind the cells shown gave no value, unless a cell already says so."""
    evidence = result.evidence
    group_rows = (evidence.group_rows or [])[: len(result.rows)]
    behind = sum(group_rows)
    is_counted_once = evidence.matched_rows is None or behind <= evidence.matched_rows  # not so under ROLLUP
    rows = f"the {counted(behind, 'row')}" if is_counted_once else "the rows"
    rows += " behind the figures shown" if is_counted_once and behind != evidence.matched_rows else " used"
    blanks: dict[str, int] = {}
    partial: dict[str, int] = {}
    for at, name in enumerate(result.columns):
        counts, aggregate = _values_fed(result, name), evidence.aggregates.get(name)
        if any(count == 0 and not _is_zero(row[at]) for count, row in zip(counts, result.rows, strict=False)):
            yield f"{name} comes from no values{' in some of its rows' * any(counts)}."
        elif any(counts) and sum(counts) < behind:
            if aggregate and aggregate.column:
                blanks[aggregate.column] = behind - sum(counts)
            else:
                partial[name] = sum(counts)
    if [behind] == list(evidence.total_rows.values()):  # then a note on the whole column may be about the same cells
        for note in result.note_details:
            if note.code in _CELLS_READ_AS_MISSING and note.columns and blanks.get(note.columns[0]) == len(note.rows):
                del blanks[note.columns[0]]
    for column, count in islice(blanks.items(), _MOST_COLUMNS):
        yield f"{column} has no value in {f'{count:,}' if is_counted_once else 'some'} of {rows}."
    if partial and is_counted_once:
        feeds = [f"{count:,} gave a value to {name}" for name, count in partial.items()]
        yield f"Of {rows}, {listing(feeds, _MOST_COLUMNS)}."
