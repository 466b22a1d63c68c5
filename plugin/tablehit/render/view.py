"""What a reader is shown of a result. The hit, the tools, the terminal and the notebook only lay it out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tablehit.common.notes import Note
from tablehit.options import NUMBER_TYPES
from tablehit.render.evidence_text import display_rows, doubt_lines, source_lines
from tablehit.render.figures import with_unit

if TYPE_CHECKING:  # results import this package, to show themselves in notebooks
    from tablehit.results import AskResult, InspectResult, SqlResult

_LONG_SERIES = 4
_ONLY_FOR_THE_AUTHOR = ("rows_set_aside",)
"""Notes that help in writing a query, and change nothing for who reads its answer."""
_GRAVEST_FIRST = ("proven", "suspicion", "caveat")
_PARTIAL_COVERAGE = {
    "search": "Only the data files that search found were considered. Others may hold more rows.",
    "partial_index": "The files are still being indexed, so some that hold more rows may have been missed.",
}


@dataclass(frozen=True)
class TableView:
    """One result's cells with their units, and after them any figure that decided which rows were returned."""

    label: str
    """Which part of the answer it is; empty if there is only one."""
    columns: list[str]
    rows: list[list[str]]
    numeric: frozenset[int]
    """The positions of the columns of numbers."""
    sql: str


@dataclass(frozen=True)
class AnswerView:
    """The tables of an answer, and the sentences that go under them."""

    tables: list[TableView]
    coverage: list[str]
    caveats: list[str]
    gaps: list[str] = field(default_factory=list)
    """Why each file that is missing from the answer could not be read."""
    assumptions: list[str] = field(default_factory=list)

    @property
    def remarks(self) -> list[str]:
        """Every sentence once: what the answer covers, then what could change the reader's mind."""
        gaps = [f"Not included: {gap}" for gap in self.gaps]
        assumed = [f"Assumed: {assumption}" for assumption in self.assumptions]
        return list(dict.fromkeys([*self.coverage, *gaps, *self.caveats, *assumed]))


def result_view(result: SqlResult, for_the_rest: str = "", most_rows: int | None = None) -> AnswerView:
    """Return the view of a query's result, for the one who wrote the query: its notes come with their advice.

    `for_the_rest` tells the reader how to get rows that are not shown. `{offset}` in it is the first of those.
    """
    shown = _first_rows(result, most_rows)
    caveats = _caveats(shown, for_the_rest, for_its_author=True)
    return AnswerView([_table(shown)], list(source_lines(shown)), caveats)


def answer_view(answer: AskResult, for_the_rest: str = "", most_rows: int | None = None) -> AnswerView:
    """Return the view of an answered question, with a table for each of its parts."""
    assert answer.result
    results = [_first_rows(result, most_rows) for result in [answer.result, *(part.result for part in answer.parts)]]
    labels = ["Part 1" if answer.parts else "", *(f"Part {n}: {part.label}" for n, part in enumerate(answer.parts, 2))]
    coverage = _by_part([list(source_lines(result)) for result in results])
    if answer.coverage in _PARTIAL_COVERAGE:
        coverage.append(_PARTIAL_COVERAGE[answer.coverage])
    coverage += [f"Definition of {definition.name}: {definition.text}" for definition in answer.definitions]
    if answer.confirmed:
        coverage.append("The query is one that was confirmed for this question, and was run on the present data.")
    coverage += [f"Taken from {citation.source}: {citation.text}" for citation in answer.citations]
    return AnswerView(
        list(map(_table, results, labels)),
        coverage,
        [
            *_by_part([_caveats(result, for_the_rest, for_its_author=False) for result in results]),
            *answer.stale_knowledge,
        ],
        [failure.message for failure in answer.unread.values()],
        answer.assumptions,
    )


def long_series_tables(result: InspectResult) -> set[str]:
    """Return the names of the tables whose columns are better shown once, with the series that they are part of."""
    return {name for combined in result.combined if len(combined.tables) >= _LONG_SERIES for name in combined.tables}


def _first_rows(result: SqlResult, most: int | None) -> SqlResult:
    if most is None or most >= len(result.rows):
        return result
    return result.model_copy(update={"rows": result.rows[:most], "returned_rows": most, "truncated": True})


def _table(result: SqlResult, label: str = "") -> TableView:
    rows, deciding = display_rows(result), result.evidence.deciding
    for figure in deciding:
        for row, value in zip(rows, figure.values, strict=False):
            row.append(with_unit(value or "", figure.unit, figure.scale))
    types = [*result.types, *(figure.type for figure in deciding)]
    numeric = frozenset(at for at, kind in enumerate(types) if kind in NUMBER_TYPES)
    return TableView(label, [*result.columns, *(figure.name for figure in deciding)], rows, numeric, result.sql)


def _caveats(result: SqlResult, for_the_rest: str, *, for_its_author: bool) -> list[str]:
    details = result.note_details or [Note(text, code="stored") for text in result.notes]  # as in older batch answers
    details = [note for note in details if for_its_author or note.code not in _ONLY_FOR_THE_AUTHOR]
    notes = [note for severity in _GRAVEST_FIRST for note in details if note.severity == severity]
    grave = [_note_line(note, for_its_author) for note in notes if note.severity != "caveat"]
    others = [_note_line(note, for_its_author) for note in notes if note.severity == "caveat"]
    return [*grave, *_cut_lines(result, for_the_rest), *doubt_lines(result), *others]


def _note_line(note: Note, for_its_author: bool) -> str:
    return f"{'Warning: ' * (note.severity == 'proven')}{note} {note.advice * for_its_author}".rstrip()


def _cut_lines(result: SqlResult, for_the_rest: str) -> Iterator[str]:
    if not result.truncated:
        return
    shown, end = len(result.rows), result.offset + len(result.rows)
    if not shown:
        part = "None"
    elif result.offset:
        part = f"Only rows {result.offset + 1:,} to {end:,}"
    else:
        part = f"Only the first {shown:,}"
    how = for_the_rest.format(offset=end) if end < result.result_rows else ""
    yield f"{part} of {result.result_rows:,} result rows {'is' if shown == 1 else 'are'} shown. {how}".rstrip()


def _by_part(lines: Sequence[list[str]]) -> list[str]:
    """Return the parts' lines as one list, in which a line that does not hold for every part names its own."""
    return [
        line if all(line in others for others in lines) else f"Part {number}: {line}"
        for number, own in enumerate(lines, 1)
        for line in own
    ]
