"""A result's evidence and cells, in words for people."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tablehit.common.text import counted, listing

if TYPE_CHECKING:  # results import this package, to show themselves in notebooks
    from tablehit.results import SqlResult

NO_VALUES = "no values"
MOST_LISTED = 12


def evidence_lines(result: SqlResult) -> list[str]:
    """Return the evidence in short sentences."""
    parts = (_matched, _sources, _contributing, _file_totals, _cut, _row_numbers)
    return list(dict.fromkeys(line for part in parts for line in part(result)))


def display_rows(result: SqlResult) -> list[list[str]]:
    """Return the cells as people should see them: null is blank, and an aggregate of nothing says so, even if 0."""
    fed = [_values_fed(result, name) for name in result.columns]
    return [
        [
            NO_VALUES if counts and counts[index] == 0 and re.fullmatch(r"[0.]*", cell or "") else cell or ""
            for cell, counts in zip(row, fed, strict=True)
        ]
        for index, row in enumerate(result.rows)
    ]


def _values_fed(result: SqlResult, name: str) -> list[int]:
    """Return how many values fed each cell of a column; nothing for a count, since a count of nothing is a true 0."""
    aggregate = result.evidence.aggregates.get(name)
    return [] if aggregate and aggregate.function == "count" else result.evidence.contributing_rows.get(name, [])


def _listed(items: list[str], complete: bool = True) -> str:
    return listing(items, MOST_LISTED, count_rest=False, complete=complete)


def _matched(result: SqlResult) -> Iterator[str]:
    sizes, matched = result.evidence.total_rows, result.evidence.matched_rows
    if matched is not None and len(sizes) == 1 and not result.evidence.joined:
        [(table, total)] = sizes.items()
        if matched == total:
            yield f"All {total:,} rows of {table} were used." if total > 1 else f"{table} has {counted(total, 'row')}."
            return
        if matched < total:
            yield f"{matched:,} of {counted(total, 'row')} in {table} matched."
            return
    if sizes:
        read = [f"{counted(total, 'row')} of {table}" for table, total in sizes.items()]
        yield f"Read {_listed(read)}."
    if matched is not None:
        yield f"{counted(matched, 'joined row' if result.evidence.joined else 'row')} matched."


def _sources(result: SqlResult) -> Iterator[str]:
    for table, sizes in result.evidence.source_rows.items():
        sources = [f"{label} ({counted(rows, 'row')})" for label, rows in sizes.items()]
        yield f"{table} combines {_listed(sources)}."


def _contributing(result: SqlResult) -> Iterator[str]:
    evidence = result.evidence
    grouped = sum(evidence.group_rows or ())
    for name in evidence.contributing_rows:
        counts, aggregate = _values_fed(result, name), evidence.aggregates.get(name)
        if not counts:
            continue
        if aggregate and aggregate.column and grouped:
            rows = counted(grouped, "matching row" if grouped == evidence.matched_rows else "row")
            scope = "" if grouped == evidence.matched_rows else " behind the result shown"
            verb = "has" if sum(counts) == 1 or grouped == 1 else "have"
            yield f"{sum(counts):,} of {rows}{scope} {verb} {_a_value(aggregate.column)}."
        elif len(counts) == 1:
            yield f"{name} comes from {counted(counts[0], 'value') if counts[0] else NO_VALUES}."
        elif len(counts) <= MOST_LISTED:
            yield f"Values behind {name}, row by row: {_listed([str(count) for count in counts])}."
        else:
            yield f"Each {name} comes from {min(counts):,} to {max(counts):,} values."


def _a_value(column: str) -> str:
    """Return `an amount` for a name whose article is beyond doubt, and otherwise `a value for <name>`."""
    if re.fullmatch(r"(?![hu]|eu|on)[a-z]{3,}(?<!s)(?<!ed)", column):
        return f"{'an' if column[0] in 'aeio' else 'a'} {column}"
    return f"a value for {column}"


def _file_totals(result: SqlResult) -> Iterator[str]:
    for total in result.evidence.file_totals:
        place = f"row{'s' * (len(total.rows) > 1)} {_listed([str(row) for row in total.rows])}"
        if total.agrees:
            yield f"The sum of {total.column}, {total.computed}, agrees with the file's own total in {place}."
        else:
            yield f"The sum of {total.column} is {total.computed}, but the file's total in {place} says {total.stated}."


def _cut(result: SqlResult) -> Iterator[str]:
    first, shown, whole = result.offset + 1, result.returned_rows, counted(result.result_rows, "result row")
    if result.truncated and not shown:
        yield f"The output is cut: this page has none of the {whole}."
    elif result.truncated:
        part = f"rows {first:,} to {first + shown - 1:,}" if result.offset else f"the first {shown:,}"
        yield f"The output is cut: it shows {part} of {whole}."


def _row_numbers(result: SqlResult) -> Iterator[str]:
    evidence = result.evidence
    if evidence.matched_rows == sum(evidence.total_rows.values()):
        return
    for found in evidence.matched_ranges[:MOST_LISTED]:
        runs = [str(first) if first == last else f"{first}-{last}" for first, last in found.ranges]
        where = found.table if len(result.sources) > 1 else "the file"
        complete = found.complete or found is not evidence.matched_ranges[-1]
        yield f"Matching rows in {where}: {_listed(runs, complete)}."
