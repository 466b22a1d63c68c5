"""Values cut by a delimiter with no quotes around it."""

import random

import pytest


def values(table):
    return [
        [None if row[column.name] is None else str(row[column.name]) for column in table.columns]
        for row in table.data.to_pylist()
    ]


@pytest.mark.parametrize(
    ("header", "sound", "cut", "joined"),
    [
        ("Name,Age,Pay", "Ana,30,41", "Smith, John,41,40", ["Smith, John", "41", "40"]),
        ("Name,Team,Hours,Bonus", "Ana,Ops,38,5", "Smith, John,Ops,40,", ["Smith, John", "Ops", "40", None]),
        ("Name,Team,Hours,Bonus", "Ana,Ops,38,5", "Smith, John,Ops,40", ["Smith, John", "Ops", "40", None]),
        ("Firm,Street,n", "Acme,Elm,1", "Bolt, Inc.,2 Main St, Apt 4,2", ["Bolt, Inc.", "2 Main St, Apt 4", "2"]),
        ("Name,Pay,Note", "Ana,10,ok", "Bo,20,late, again", ["Bo", "20", "late, again"]),
        ("Name;Ort;Zahl", "Ana;Ulm;1", "Bo; Cy;Bonn;2", ["Bo; Cy", "Bonn", "2"]),
        ("Date,Payee,n", "2024-01-03,Shop,1", "Jan 5, 2024,Cafe,2", ["2024-01-05", "Cafe", "2"]),
        ("Firm,Amount,Note", "Acme,950.00,paid", "Bolt,1,250.00,", ["Bolt", "1250.00", None]),
        ("Firm,Amount,Note", "Acme,950.00,", "Bolt,1,250.00", ["Bolt", "1250.00", None]),
        ("Firm,Amount", "Acme,950.00", "Bolt,1,234,567.00", ["Bolt", "1234567.00"]),
    ],
)
@pytest.mark.parametrize("rows", [3, 400])
def test_a_cut_value_is_joined_again(read, header, sound, cut, joined, rows):
    (table,) = read("\n".join([header, *[sound] * rows, cut, sound, sound]))
    assert values(table)[rows] == joined
    assert len(table.data) == rows + 3
    (note,) = (note for note in table.notes if note.severity != "detail")
    assert (note.code, note.rows) == ("rejoined_cells", (rows + 2,))


def test_every_row_may_be_cut(read):
    (table,) = read("Name,Team,Pay\nSmith, John,Sales,40\nDoe, Jane,Ops,35\n")
    assert values(table) == [["Smith, John", "Sales", "40"], ["Doe, Jane", "Ops", "35"]]
    assert table.cells["B"].to_pylist() == ["Team", " John", " Jane"]


@pytest.mark.parametrize(
    "text",
    [
        "Name, Team, Pay\nAna, Ops, 10\nSmith, John, Ops, 20\nBo, Ops, 30\n",
        "Name,Team,Pay\nAna,Ops,10\nSmith, John,Ops,20,extra\nBo,Ops,30\n",
        "Name,Count,Pay\nAna,1,10\nCy,2,250,7\nBo,3,30\n",
    ],
)
def test_a_row_is_only_pointed_out_when_the_cut_cannot_be_placed(read, text):
    (table,) = read(text)
    assert "more fields than headers in row 3" in table.notes[0].text


def test_a_space_before_a_value_in_a_row_that_fits_is_no_cut(read):
    (table,) = read("Name,Team,Pay\nAna, Ops,10\nBo,Ops,20\n")
    assert values(table) == [["Ana", "Ops", "10"], ["Bo", "Ops", "20"]]
    assert not table.notes


@pytest.mark.parametrize("fee", ["5", "0"])
def test_whole_amounts_are_not_joined_to_the_next_column(read, fee):
    (table,) = read(f"Name,Fee,Refund\nAna,4.50,\nBo,{fee},250.00\nCy,7,\nDi,2.25,\n")
    assert values(table)[1] == ["Bo", f"{fee}.00", "250.00"]


@pytest.mark.parametrize("seed", range(10))
def test_totals_are_those_of_the_quoted_file(read, seed):
    rng = random.Random(seed)
    records = [(rng.choice(["Ana", "Bo", "Cy", "Li, Di"]), rng.randint(1, 30), rng.random() * 1200) for _ in range(90)]
    bare, quoted = (
        read("Name,Days,Pay\n" + "".join(f"{q}{name}{q},{days},{q}{pay:,.2f}{q}\n" for name, days, pay in records))[0]
        for q in ("", '"')
    )
    assert values(bare) == values(quoted)


def test_a_cut_with_no_space_is_placed_by_the_values_that_the_columns_usually_have(read):
    sound = "2025-04-01,Bakery,food,out,4.50,card\n2025-04-02,Kiosk,food,out,2.00,card\n" * 3
    (table,) = read(f"Day,Payee,Kind,Way,Amount,Paid by\n{sound}2025-04-03,HERON CO.,LIMITED,food,out,248.00,card\n")
    assert values(table)[-1] == ["2025-04-03", "HERON CO.,LIMITED", "food", "out", "248.00", "card"]
