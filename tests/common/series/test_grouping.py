import random

import pytest

from common.series.drives import catalog, dated, drive, figures, groups, parsed
from tablehit.common.series import TableShape, table_names
from tablehit.worker.catalog import Catalog, CatalogFile
from tablehit.worker.shapes import shapes_of

GENERIC = "Name,Amount"
OTHERS = {f"other {letter}.csv": figures(0, f"Kind {letter},Weight {letter}") for letter in "abcdefghij"}


def sizes(files):
    return sorted((len(group.files) for group in groups(files) if group.series), reverse=True)


@pytest.mark.parametrize(
    ("names", "header", "sites"),
    [
        ("sales_north|sales_south", GENERIC, "north|south"),
        ("Leeds sales|New York sales", GENERIC, "Leeds|New York"),
        ("Leeds/sales|York/sales", GENERIC, "Leeds|York"),
        ("Leeds/Leeds_sales|York/York_sales", GENERIC, "Leeds|York"),
        ("North/Hull/sales|North/York/sales|South/Bath/sales", GENERIC, "North Hull|North York|South Bath"),
        ("Stores/Leeds|Stores/York", GENERIC, "Leeds|York"),
        ("Doors/Hull|Doors/Leeds|Doors/York", "Name,Footfall", "Hull|Leeds|York"),
        ("store_101|store_102", GENERIC, "101|102"),
        ("销售明细北京|销售明细南京", GENERIC, "销售明细北京|销售明细南京"),
        ("东区仓库/盘点|西区仓库/盘点", GENERIC, "东区仓库|西区仓库"),
        ("Line A/scrap|Line B/scrap", GENERIC, "Line A|Line B"),
        ("s_Leeds_jan|s_York_jan|s_Leeds_feb|s_York_feb", GENERIC, "Leeds|York|Leeds|York"),
        ("Leeds/2026-01|York/2026-01|York/2026-02", "Name,Footfall", "Leeds|York|York"),
    ],
)
def test_the_files_of_several_sites_are_one_series(names, header, sites):
    [series] = [group.series for group in groups(drive(names.split("|"), header) | OTHERS) if group.series]
    assert [member.site for member in series.members] == sites.split("|")


@pytest.mark.parametrize(
    ("names", "header", "expected"),
    [
        ("rent|donations|travel", GENERIC, []),
        ("Finance/rent|Finance/donations|Finance/travel", GENERIC, []),
        ("Book1|Book2", GENERIC, []),
        ("Waste/data|Water/data", GENERIC, []),
        ("orders|orders_open", "Product,Margin", []),
        ("sales_actual|sales_budget", "Product,Margin", []),
        ("uk_sales|uk_purchases", "Product,Margin", []),
        ("a/b/costs|c/costs", "Product,Margin", []),
        ("sales_jan|sales_feb|refunds_jan|refunds_feb", "Product,Margin", [2, 2]),
        ("Budget/2025|Budget/2026|Actuals/2025|Actuals/2026", "Product,Margin", [2, 2]),
    ],
)
def test_files_that_only_share_columns_are_not_a_series(names, header, expected):
    assert sizes(drive(names.split("|"), header) | OTHERS) == expected


def test_unrelated_tables_in_a_heap_are_not_a_series_however_special_their_columns():
    names = [
        "medals of the winter games in the north",
        "who won at the island rowing cup",
        "youth chess league of the coast",
    ]
    medals = {f"{name}.csv": f"Nation,Gold,Silver,Bronze\nPeru,{n},2,3\nChad,1,0,2\n" for n, name in enumerate(names)}
    assert sizes(medals | OTHERS) == []


@pytest.mark.parametrize(
    "stray", ["till_mar from Anna", "Copy of till_mar", "Archive/till_mar", "TILL MARCH", "Sent late/till_mar"]
)
def test_a_file_that_is_named_a_little_differently_fills_its_period(stray):
    [group] = groups(drive(["till_jan", "till_feb", "till_apr", stray]))
    assert (group.name, group.series.gaps, group.series.site_column) == ("till_all", [], None)


def test_titles_give_the_sites_of_files_whose_names_say_nothing():
    sites = ["Harbour", "Old Town"]
    files = {f"Book{n}.csv": f"Bed census - {site}\n\n{figures(n, 'Ward,Beds')}" for n, site in enumerate(sites)}
    [group] = groups(files)
    assert [member.site for member in group.series.members] == sites


def test_a_series_goes_on_under_a_new_name():
    header = "Cashier,Takings"
    [group] = groups(drive(["till_jan", "till_feb", "register_mar", "register_apr"], header))
    assert (len(group.series.members), group.series.gaps) == (4, [])


def test_sites_join_with_a_column_more_or_under_other_headers():
    days = ["2026-01-01", "2026-06-30"]
    files = {
        f"Doors/{site}.csv": dated(days, "Date,Footfall", 100 + n)
        for n, site in enumerate(["Ayr", "Ely", "Rye", "Ure"])
    }
    files |= {f"Doors/{site}.csv": dated(days, "Day,Visitors", 150 + n) for n, site in enumerate(["Bath", "Hull"])}
    files["Doors/York.csv"] = "Date,Footfall,Remark\n2026-01-01,120,rain\n2026-06-30,130,\n"
    [group] = groups(files)
    assert group.columns == ["Date", "Footfall", "Remark", "source"]


def test_names_that_clash_are_told_apart_by_their_folders():
    files = drive(["UK/Shops/Leeds", "UK/Shops/York"], GENERIC) | drive(["Depots/Hull", "Depots/Ely"])
    files |= {"HR/list.csv": figures(0, "Person,Age"), "IT/list.csv": figures(0, "Laptop,Price")}
    assert [group.name for group in groups(files)] == ["Depots_all", "list_HR", "list_IT", "Shops_all"]


MIXED = (
    drive(["2025/till_dec", "2026/till_jan", "2026/till_jan (1)"])
    | drive(["2026/till_feb"], "Product,Gross margin")
    | drive(["Stores/Leeds", "Stores/York"], GENERIC)
    | OTHERS
)


def opened(files, names):
    return Catalog(CatalogFile(file, parsed(MIXED[file]), file, names[file]) for file in files)


def test_a_series_has_the_same_name_and_columns_when_it_is_opened_alone():
    listed = groups(MIXED)
    for group in listed:
        own = opened(reversed(group.files), table_names(listed))
        [table] = own.combined or own.tables
        assert (table.name, [column.name for column in table.table.columns]) == (group.name, group.columns)


def test_a_part_of_a_series_is_never_offered_under_its_name():
    assert opened(["2025/till_dec.csv", "2026/till_jan.csv"], table_names(groups(MIXED))).combined == []


def test_the_order_of_the_files_makes_no_difference():
    shuffled = dict(random.Random(1).sample(list(MIXED.items()), len(MIXED)))
    assert table_names(groups(shuffled)) == table_names(groups(MIXED))


def test_a_shape_is_the_same_after_json():
    [shape] = shapes_of(parsed("Booked,Who,Margin\n2026-01-02,Ada,1.5\n2026-01-03,Bob,2\n"), "a.csv")
    assert shape.signature and TableShape.from_json(shape.to_json()) == shape


def test_a_plain_list_combines_whatever_has_the_same_columns_and_offers_its_series_too():
    tables = catalog(drive(["sales_jan", "sales_feb", "rent"], GENERIC))
    assert {each.name: len(each.members) for each in tables.combined} == {"sales_all": 2, "all_files": 3}


def test_targets_do_not_take_the_name_of_a_plain_lists_series():
    tables = catalog(drive(["sales_jan", "sales_feb", "sales_target"], GENERIC))
    assert {each.name: len(each.members) for each in tables.combined} == {"sales_all": 2, "sales_all_2": 3}
