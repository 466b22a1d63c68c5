import pytest

from common.series.drives import groups


def columns(*texts):
    [group] = groups({f"till_2026-0{month}.csv": text for month, text in enumerate(texts, 1)})
    return group.series.file_columns


def table(header, *rows):
    return "\n".join([header, *rows, ""])


@pytest.mark.parametrize(
    ("old", "new", "value"),
    [
        ("Net Sales", "net_sales", 90000),
        ("Units Sold", "Qty", 900),
        ("Takings", "Till reading", 12),
        ("Sales Jan", "Sales Feb", 12),
    ],
)
def test_a_renamed_column_is_one_column(old, new, value):
    first = table(f"Shop,Item,{old}", "a,tea,10", "b,mug,11")
    later = table(f"Shop,Item,{new},Remark", f"a,tea,{value},x", f"b,mug,{value},y")
    assert columns(first, later) == ["Shop", "Item", old.removesuffix(" Jan"), "Remark"]


@pytest.mark.parametrize(
    ("old", "new", "value"),
    [
        ("Net sales", "Gross sales", 12),
        ("Discount", "Tax", 12),
        ("Cost", "Price", 12),
        ("Margin", "Margin %", "12%"),
        ("Amount USD", "Amount EUR", 12),
        ("Weight", "Points", 9000),
        ("Weight", "Colour", "red"),
    ],
)
def test_another_column_in_the_same_place_is_another_column(old, new, value):
    first = table(f"Shop,Item,{old}", "a,tea,10", "b,mug,11")
    later = table(f"Shop,Item,{new}", f"a,tea,{value}", f"b,mug,{value}")
    assert columns(first, later) == ["Shop", "Item", old, new]


def test_text_columns_are_lined_up_by_their_values():
    first, later = table("Shop,Way,N", "a,web,1", "b,post,2"), table("Shop,N,Channel", "a,1,web", "b,3,phone")
    assert columns(first, later) == ["Shop", "Way", "N"]
    assert columns(first, table("Shop,Region,N", "a,north,1", "b,south,3")) == ["Shop", "Way", "N", "Region"]


def test_names_that_later_stand_side_by_side_are_two_columns():
    first, second = table("Shop,Fee", "a,10", "b,11"), table("Shop,Levy", "a,12", "b,13")
    [group] = groups({"t_jan.csv": first, "t_feb.csv": second, "t_mar.csv": table("Shop,Fee,Levy", "a,1,2", "b,3,4")})
    held = {c.name: [bool(c.sources[member.at]) for member in group.series.members] for c in group.series.columns}
    assert held == {"Shop": [True] * 3, "Fee": [True, False, True], "Levy": [False, True, True]}
