"""The cases of `cases/layouts.txt`."""

from collections import defaultdict
from pathlib import Path

import pytest

from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading import read_tables
from tablehit.worker.tables import Table

CASES = (Path(__file__).parent / "cases" / "layouts.txt").read_text(encoding="utf-8").split("\n=== ")[1:]
assert CASES


def expected_rows(parts: list[str]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for kind, *runs in map(str.split, parts):
        for first, _, last in (run.partition("-") for run in runs):
            rows[kind] += range(int(first), int(last or first) + 1)
    return rows


def rows_by_kind(table: Table) -> dict[str, list[int]]:
    rows = defaultdict(list, data=table.data["_row"].to_pylist())
    for run in table.set_aside:
        rows[run.kind] += [n for n in table.cells["_row"].to_pylist() if run.first_row <= n <= run.last_row]
    return {kind: numbers for kind, numbers in rows.items() if numbers}


@pytest.mark.parametrize("case", CASES, ids=[case.partition("\n")[0] for case in CASES])
def test_each_row_is_read_as_what_it_is(case):
    text, _, expected = case.partition("\n")[2].partition("-->\n")
    tables = read_tables(text.encode(), ".csv", ReadOptions(), ReadLimits())
    lines = [line.partition(" ! ") for line in expected.strip().split("\n")]
    layouts = [layout.split("; ") for layout, _, _ in lines]

    found = [("|".join(column.name for column in table.columns), rows_by_kind(table)) for table in tables]
    assert found == [(names, expected_rows(parts)) for names, *parts in layouts]
    for table, (_, _, words) in zip(tables, lines, strict=True):
        caveats = " ".join(str(note) for note in table.notes if note.severity != "detail")
        assert words in caveats if words else not caveats
