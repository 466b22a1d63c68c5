"""Layouts that a person gives."""

import json
from dataclasses import asdict
from pathlib import Path

import pytest

from tablehit import File, TablehitError

CASES = (Path(__file__).parent / "cases" / "layouts.txt").read_text(encoding="utf-8").split("\n=== ")[1:]
SHEET = "Costs\nItem,Amount\nRent,800\nFood,300\nFixed,77\nFuel,50\n"


def test_every_detected_layout_gives_the_same_tables_when_it_is_handed_back_as_json(read):
    for case in CASES:
        text = case.partition("\n")[2].partition("-->\n")[0]
        tables = read(text)
        again = read(text, layout=json.loads(json.dumps([asdict(table.layout) for table in tables])))
        assert [(t.data, t.aside, t.columns) for t in again] == [(t.data, t.aside, t.columns) for t in tables], case
        assert not any(table.doubts for table in again), case


@pytest.mark.parametrize("row", [{"row": 5}, {"label": "fixed"}, {"row": 3, "label": "Fixed"}])
def test_a_row_is_named_by_its_number_or_its_label(read, row):
    (table,) = read(SHEET, layout=[{"rows": [row | {"role": "subtotal"}]}])
    assert (table.data["Item"].to_pylist(), table.aside["_kind"].to_pylist()) == (
        ["Rent", "Food", "Fuel"],
        ["subtotal"],
    )


def test_a_total_can_be_kept_as_data_while_the_rest_is_detected(read):
    text = "Item,Amount\nRent,800\nTotal,800\nSource: me\n"
    (table,) = read(text, layout=[{"rows": [{"row": 3, "role": "data"}]}])
    assert (len(table.data), table.doubts, table.set_aside[-1].kind) == (2, [], "footnote")


def test_rows_outside_the_given_range_are_set_aside(read):
    (table,) = read(SHEET, layout=[{"header_rows": [2], "first_row": 4, "last_row": 5}])
    assert table.data["_row"].to_pylist() == [4, 5]
    assert [(run.kind, run.first_row) for run in table.set_aside] == [("title", 1), ("header", 2), ("footnote", 6)]


def test_columns_split_tables_that_touch(read):
    left, right = read(
        "Item,Qty,Site,Staff\nLamp,1,Leeds,30\nDesk,2,York,12\n", layout=[{"columns": "A:B"}, {"columns": "c:d"}]
    )
    assert (left.data.column_names[:2], right.data["Staff"].to_pylist()) == (["Item", "Qty"], [30, 12])


def test_a_layout_applies_to_its_own_sheet(read, xlsx):
    rows = [["Item", "Qty"], ["Lamp", 1], ["Desk", 5]]
    book = xlsx(rows, lambda book, _: book.add_worksheet("Other").write_column(0, 0, ["n", 1, 5]))
    tables = read(book, layout=[{"sheet": "data", "last_row": 2}])
    assert [len(table.data) for table in tables] == [1, 2]


@pytest.mark.parametrize(
    ("layout", "words"),
    [
        ([{"sheet": "Q1"}], "no sheet"),
        ([{"columns": "X:Z"}], "no cells"),
        ([{"columns": "1-3"}], "as letters"),
        ([{"header_rows": [40]}], "row 40"),
        ([{"header_rows": [2], "last_row": 5}, {"header_rows": [4]}], "overlap"),
        ([{"header_rows": [2]}, {"header_rows": [2]}], "overlap"),
    ],
)
def test_a_layout_that_does_not_fit_is_refused(read, layout, words):
    with pytest.raises(TablehitError, match=words):
        read(SHEET, layout=layout)


@pytest.mark.parametrize(
    "layout",
    [
        {"header_rows": [10**12]},
        {"header_rows": [4], "first_row": 3},
        {"header_rows": [4], "last_row": 2},
        {"rows": [{"row": 0, "role": "total"}]},
        {"rows": [{"role": "total"}]},
        {"rows": [{"row": 2, "role": "boss"}]},
    ],
)
def test_a_layout_that_could_fit_no_file_is_refused_at_once(layout):
    with pytest.raises(TablehitError, match="layout"):
        File("t.csv", b"a", options={"layout": [layout]})
