import pytest

from common.series.drives import combined, dated, drive, figures


def left_out(files):
    whole = combined(files)
    return {whole.tables[each.at].name: each.kind for each in whole.series.duplicates if not each.is_counted}


def rows(first, last):
    return "Order,Margin\n" + "".join(f"o{n},{n + 0.5}\n" for n in range(first, last))


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("till_jun", "till_jun_re-export"),
        ("till_jun", "till_jun v2"),
        ("till_jun_v2", "till_jun_v10"),
        ("till_jun v3", "till_jun FINAL"),
        ("DRAFT till_jun", "till_jun"),
        ("Drafts/till_jun", "till_jun"),
        ("till_jun_old", "till_jun"),
        ("till_jun", "till_jun (1)"),
        ("till_jun", "till_jun korrigiert"),
        ("till_jun_20260701", "till_jun_20260709"),
    ],
)
def test_only_the_latest_version_of_a_period_counts(earlier, later):
    files = drive(["till_may_20260601" if "2026" in later else "till_may", earlier, later])
    whole = combined(files)
    assert [member.file for member in whole.members][1:] == [f"{later}.csv"]


def test_a_correction_that_calls_the_original_void_is_not_void_itself():
    files = {"plan (1).csv": f"Plan, corrected; the first is superseded\n\n{figures(1)}", "plan.csv": figures(2)}
    assert left_out(files) == {"plan": "version"}


def test_a_draft_is_known_by_its_title():
    files = {"plan (1).csv": f"Plan - draft\n\n{figures(1)}", "plan.csv": f"Plan\n\n{figures(2)}"}
    assert left_out(files) == {"plan (1)": "version"}


@pytest.mark.parametrize("name", ["till_jun (1)", "till_jun part 2", "till_jun late orders", "till_jun new"])
def test_a_file_of_other_rows_is_a_part_of_its_period_and_counts(name):
    assert left_out({"till_may.csv": rows(0, 4), "till_jun.csv": rows(4, 8), f"{name}.csv": rows(8, 10)}) == {}


def test_an_export_that_stopped_early_gives_way_to_the_whole_one_whatever_it_is_called():
    files = {"till_may.csv": rows(0, 4), "till_jun.csv": rows(4, 6), "till_jun from Anna.csv": rows(4, 9)}
    assert left_out(files) == {"till_jun": "version"}


def test_a_copy_counts_once_even_if_it_was_saved_again():
    files = {"till_may.csv": rows(0, 4), "till_jun.csv": rows(4, 8), "till_jun (1).csv": rows(4, 8).replace(",", ";")}
    assert left_out(files) == {"till_jun (1)": "copy"}


def test_a_copy_under_the_next_months_name_leaves_that_month_missing():
    january, march = dated(["2026-01-02", "2026-01-30"]), dated(["2026-03-02", "2026-03-30"])
    files = {"s_2026-01.csv": january, "s_2026-02.csv": january, "s_2026-03.csv": march}
    assert (left_out(files), combined(files).missing) == ({"s_2026-02": "copy"}, ["2026-02"])


def test_figures_that_stay_the_same_from_month_to_month_count_each_month():
    files = {"rent_jan.csv": rows(0, 12), "rent_feb.csv": rows(0, 12)}
    assert (left_out(files), [note.code for note in combined(files).notes]) == ({}, ["counted_copy"])


@pytest.mark.parametrize("name", ["till_total", "till_all stores", "till_Gesamt"])
@pytest.mark.parametrize("parts", [["till_jan", "till_feb"], ["till_Leeds", "till_York"]])
def test_a_total_of_the_others_is_left_out(name, parts):
    assert left_out(drive([*parts, name])) == {name: "roll_up"}


def test_a_template_is_left_out():
    assert left_out(drive(["till_jan", "till_feb", "till_template"])) == {"till_template": "template"}


def test_a_year_beside_its_months_counts_once():
    months = {"s_2026-01.csv": rows(0, 4), "s_2026-02.csv": rows(4, 8), "s_2025.csv": rows(20, 30)}
    assert left_out(months | {"s_2026.csv": rows(0, 8)}) == {"s_2026": "roll_up"}
    assert left_out(months | {"s_2026.csv": rows(0, 15)}) == {"s_2026-01": "part", "s_2026-02": "part"}


def test_a_site_that_equals_all_the_others_stays_in_and_is_pointed_out():
    files = {"s_Leeds.csv": rows(0, 4), "s_York.csv": rows(4, 8), "s_England.csv": rows(0, 8)}
    assert (left_out(files), [note.code for note in combined(files).notes]) == ({}, ["counted_roll_up"])


@pytest.mark.parametrize(
    ("stem", "header", "columns", "rows_too"),
    [
        ("stock", "Item,Units,Units sold", ("Units",), True),
        ("Lagerbestand", "Artikel,Menge,Wert", ("Menge", "Wert"), True),
        ("库存", "品名,数量,入库", ("数量",), True),
        ("staff as at", "Team,Salary,Age", ("Salary", "Age"), True),
        ("sales ytd", "Item,Sales,Units", ("Sales", "Units"), True),
        ("depot", "Item,Received,Closing stock", ("Closing stock",), False),
    ],
)
def test_snapshots_are_known_by_their_words(stem, header, columns, rows_too):
    files = {f"{stem} 2026-0{n}.csv": f"{header}\ntea,{n},5\nmug,7,{n}\n" for n in (1, 2)}
    assert vars(combined(files).series.snapshots) == {"columns": columns, "rows": rows_too, "certain": True}


@pytest.mark.parametrize("stem", ["sales", "Month end/sales", "stock movements", "Stock/deliveries"])
def test_what_happened_in_each_period_is_no_snapshot(stem):
    assert combined(drive([f"{stem} 2026-01", f"{stem} 2026-02"])).series.snapshots is None


def test_the_balances_of_each_months_invoices_may_be_added():
    files = {f"s_2026-0{n}.csv": dated([f"2026-0{n}-02", f"2026-0{n}-20"], "Issued,Balance") for n in (1, 2)}
    assert combined(files).series.snapshots is None


def test_a_full_export_each_month_is_suspected():
    days = [f"2026-{month:02}-{day:02}" for month in (1, 2, 3) for day in (5, 15, 25)]
    snapshots = combined({f"orders_2026-0{n}.csv": dated(days[: 3 * n]) for n in (1, 2, 3)}).series.snapshots
    assert (snapshots.rows, snapshots.certain) == (True, False)


def test_quarterly_snapshots_lack_no_month():
    assert combined(drive(f"stock 2026-{month:02}" for month in (3, 6, 12))).missing == ["2026-Q3"]
