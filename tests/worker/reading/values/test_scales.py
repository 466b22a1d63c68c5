"""A scale belongs to the columns that it is about, and to no others."""

import pytest

from tablehit.common.protocol.csv_tools import CSV_INSPECT


def scales(table):
    return {column.name: (column.scale, column.unit) for column in table.columns if column.scale != 1 or column.unit}


def test_a_title_reaches_only_the_amounts(read):
    header = "Unit,Year,Revenue,Gross margin,Net margin,Growth,Share %,EPS,Revenue per head,Headcount,Area (ha),Stores"
    rows = "North,2024,5200,1400,12.5,4%,61,1.25,410,310,45,12\nSouth,2025,3100,950,9.1,2%,39,0.80,380,120,30,7\n"
    (table,) = read(f"Results (USD thousands)\n\n{header}\n{rows}")
    assert scales(table) == {"Revenue": (1000, "USD"), "Gross margin": (1000, "USD"), "Growth": (1, "%")}
    assert table.data["Revenue"].to_pylist() == [5200, 3100]


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        ("Line,Budget (€m),Actual (€000)", {"Budget (€m)": (10**6, "€"), "Actual (€000)": (1000, "€")}),
        ("Line,Budget,Actual\n,£000,£000", {"Budget £000": (1000, "£"), "Actual £000": (1000, "£")}),
        ("$ in millions,Budget,Actual", {"Budget": (10**6, "$"), "Actual": (10**6, "$")}),
        ("In thousands\n\nLine,Budget,Debt ($bn)", {"Budget": (1000, None), "Debt ($bn)": (10**9, "$")}),
        ('"(in millions, except tickets)"\n\nLine,Budget,Tickets', {"Budget": (10**6, None)}),
        ("Population in thousands\n\nLine,Count,Share of all", {"Count": (1000, None)}),
        ("单位：万元\n\n项目,预算,人数", {"预算": (10**4, "¥")}),
        ("HR budget (USD)\n\nLine,Budget,Hours", {"Budget": (1, "USD")}),
        ("Top 1000 firms with sales over $5 million\n\nLine,Sales,Depth (m)", {}),
    ],
)
def test_each_place_that_states_a_scale_counts(read, top, expected):
    assert scales(read(f"{top}\nTravel,75,26\nRent,14,33\n")[0]) == expected


def test_per_share_rows_are_never_shown_in_thousands(read):
    text = '"(In thousands, except per share data)"\n\nLine,2024,2025\nSales,5200,6100\nDividend per share,1.25,1.4\n'
    (table,) = read(text, totals=False)
    (note,) = [note for note in table.notes if note.code == "scale_with_exceptions"]
    assert (scales(table), note.rows, "in thousands" in note.text) == ({}, (5,), True)


@pytest.mark.parametrize(
    ("header", "code", "scale", "said"),
    [
        ("Revenue (in thousands)", "#,##0,", 1, True),
        ("Revenue (in millions)", "#,##0,", 1000, True),
        ("Revenue (in millions)", '0.0,,"M"', 1, True),
        ("Revenue", "#,##0,", 1, False),
        ("Revenue (in thousands)", "#,##0", 1000, False),
    ],
)
def test_a_format_and_a_header_never_scale_twice(read, xlsx, header, code, scale, said):
    def amount(book, sheet):
        sheet.write("B2", 1234567, book.add_format({"num_format": code}))

    (table,) = read(xlsx([["Region", header], ["North"]], amount))
    assert (table.data[header].to_pylist(), table.columns[1].scale) == ([1234567], scale)
    assert ("stored_in_full" in [note.code for note in table.notes]) == said


def test_titles_that_disagree_give_no_scale_and_say_so(read):
    (table,) = read("Returns (thousands)\nReceipts ($ billions)\n\nSize,2024,2025\nSmall,75,26\nLarge,14,33\n")
    assert (scales(table), [note.code for note in table.notes]) == ({}, ["several_scales"])


def test_the_csv_tools_name_the_scale(analyst, write):
    path = write("budget.csv", "Budget (USD thousands)\n\nLine,Apr\nTravel,75\nRent,14\n")
    request = {"table": None, "max_result_bytes": 9999, "sample_rows": 1}
    notes = analyst.run(analyst.job_async(CSV_INSPECT, [path], request))["notes"]
    assert 'The figures of "Apr" are in thousands of USD.' in notes
