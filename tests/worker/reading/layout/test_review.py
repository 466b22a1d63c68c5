"""What a review is shown, and what becomes of its reply."""

import pytest

from tablehit.worker.reading.layout.review import checked, views
from tablehit.worker.tables import ParsedFile

RATES = "Home ownership\nState,2023,2024\nNation,64.5,63.9\n\n" + "".join(
    f"{name},{60 + at}.3,{70 - at}.1\n" for at, name in enumerate(["Alby", "Brey", "Cole", "Dunn", "Esk", "Fal"])
)


def reply(*rows, header=(2,), first=3, last=10):
    changes = [{"row": row, "role": role} for row, role in rows]
    return {"tables": [{"header_rows": list(header), "first_row": first, "last_row": last, "rows": changes}]}


@pytest.fixture
def parse(read):
    return lambda text: ParsedFile("", 0, read(text))


def test_a_tidy_file_has_nothing_to_review(parse):
    assert views(parse("Name,Pay\nAna,1\nBo,5\n")) == []


def test_the_view_has_the_doubt_and_each_row_with_its_role(parse):
    (view,) = views(parse(RATES))
    assert "Doubt (rows 3)" in view["text"]
    assert "2 | header | State | 2023 | 2024\n3 | data | Nation | 64.5 | 63.9" in view["text"]


def test_a_reply_moves_rows_settles_the_doubts_and_is_said_to_have(read, parse):
    (table,) = read(RATES, layout=checked(parse(RATES), None, reply((3, "total"))))
    assert (len(table.data), table.aside["State"].to_pylist(), table.doubts) == (6, ["Nation"], [])
    assert [(note.code, note.rows) for note in table.notes] == [("reviewed_rows", (3,))]


def test_one_review_serves_a_longer_file_of_the_series(read, parse):
    later = RATES.replace("2024", "2025") + "Gow,61.0,62.5\n"
    assert views(parse(later))[0]["key"] == views(parse(RATES))[0]["key"]
    (table,) = read(later, layout=checked(parse(RATES), None, reply((3, "total"))))
    assert table.data["State"].to_pylist()[::6] == ["Alby", "Gow"]


def test_arithmetic_outranks_a_reply(read, parse):
    text = "Sales\nArea,Homes,People\nNorth,3579,9110\nAlby,1234,4000\nBrey,2345,5110\nIsle,222,555\n"
    layout = checked(parse(text), None, reply((3, "data"), (4, "subtotal"), (6, "of_which"), last=6))
    assert read(text, layout=layout)[0].data["Area"].to_pylist() == ["Alby", "Brey"]


def test_a_persons_options_outrank_a_reply(read, parse):
    layout = checked(parse(RATES), None, reply((3, "total")))
    assert len(read(RATES, layout=layout, totals=False)[0].data) == 7
    assert len(read(RATES, layout=[*layout, {"rows": [{"label": "Nation", "role": "data"}]}])[0].data) == 7


def test_a_reply_of_no_tables_leaves_the_sheet_as_it_is(read, parse):
    (table,) = read(RATES, layout=checked(parse(RATES), None, {"tables": []}))
    assert (len(table.data), table.doubts) == (7, [])


def test_a_reply_cannot_drop_rows_that_it_was_not_shown(parse):
    text = "Pay\nName,Pay\n" + "".join(f"p{at},{at % 7}\n" for at in range(500))
    with pytest.raises(ValueError, match="is data"):
        checked(parse(text), None, reply(last=20))


@pytest.mark.parametrize(
    "bad",
    [
        {},
        {"tables": [{"first_row": "x"}]},
        reply((3, "boss")),
        reply(header=[5]),
        reply(first=9, last=5),
    ],
)
def test_a_reply_that_does_not_fit_is_refused_with_a_reason(parse, bad):
    with pytest.raises(ValueError, match=r"\.$"):
        checked(parse(RATES), None, bad)
