from datetime import date

import pytest

from common.series.drives import combined, dated, drive, figures, groups


def series_of(files):
    [group] = groups(files)
    return group.series


def periods(files):
    return [member.period and member.period.label for member in series_of(files).members]


def gaps(files):
    return [(gap.period.label, gap.site, gap.certain) for gap in series_of(files).gaps]


MONTHS = "2025-11 2025-12 2026-02"


@pytest.mark.parametrize(
    ("names", "labels", "missing"),
    [
        ("s_2025-11|s_2025-12|s_2026-02", MONTHS, "2026-01"),
        ("s202511|s202512|s202602", MONTHS, "2026-01"),
        ("11-2025 s|12-2025 s|02-2026 s", MONTHS, "2026-01"),
        ("s 2025M11|s 2025M12|s 2026M02", MONTHS, "2026-01"),
        ("SalesNov25|SalesDec25|SalesFeb26", MONTHS, "2026-01"),
        ("s November 2025|s 2025 Dec|s Feb-2026", MONTHS, "2026-01"),
        ("2025/s_Nov|2025/s_Dec|2026/s_Feb", MONTHS, "2026-01"),
        ("2025/11/s|2025/12/s|2026/2/s", MONTHS, "2026-01"),
        ("2025/11|2025/12|2026/02", MONTHS, "2026-01"),
        ("2025/pay_11|2025/pay_12|2026/pay_02", MONTHS, "2026-01"),
        ("Pay 2025/11 November|Pay 2025/12 December|Pay 2026/02 February", MONTHS, "2026-01"),
        ("2025/Q4/Nov|2025/Q4/Dec|2026/Q1/Feb", MONTHS, "2026-01"),
        ("2025-11/pay_20251203|2025-12/pay_20260105|2026-02/pay_20260302", MONTHS, "2026-01"),
        ("pay_nov_20251203|pay_dec_20260105|pay_feb_20260302_0915", MONTHS, "2026-01"),
        ("s 2025-11-01 to 2025-11-30|s 2025-12-01_2025-12-31|s 20260201-20260228", MONTHS, "2026-01"),
        ("Umsatz November 2025|Umsatz Dezember 2025|Umsatz Februar 2026", MONTHS, "2026-01"),
        ("ventes novembre 2025|ventes décembre 2025|ventes février 2026", MONTHS, "2026-01"),
        ("ventas noviembre de 2025|ventas diciembre de 2025|ventas febrero de 2026", MONTHS, "2026-01"),
        ("продажи ноябрь 2025|продажи декабрь 2025|продажи февраль 2026", MONTHS, "2026-01"),
        ("销售2025年11月|销售2025年十二月|销售２０２６年２月份", MONTHS, "2026-01"),
        ("매출 2025년 11월|매출 2025년 12월|매출 2026년 2월", MONTHS, "2026-01"),
        ("s_2510|s_2511|s_2512|s_2602", f"2025-10 {MONTHS}", "2026-01"),
        ("s 11-25|s 12-25|s 02-26", MONTHS, "2026-01"),
        ("s_1125|s_1225|s_0226", MONTHS, "2026-01"),
        ("vendas ago|vendas set|vendas out|vendas dez", "Aug Sep Oct Dec", "Nov"),
        ("check_out_jan|check_out_feb", "Jan Feb", ""),
        ("s_jan|s_nov|s_dec", "Nov Dec Jan", ""),
        ("s 2011-10|s 2011-12|s 2012-01", "2011-10 2011-12 2012-01", "2011-11"),
        ("s Q4 2025|s 2026Q1|s 3Q26", "2025-Q4 2026-Q1 2026-Q3", "2026-Q2"),
        ("s 1. Quartal 2026|s 3. Quartal 2026", "2026-Q1 2026-Q3", "2026-Q2"),
        ("s T1 2026|s T2 2026", "2026-Q1 2026-Q2", ""),
        ("s Jan-Mar 2026|s Jul-Sep 2026", "2026-Q1 2026-Q3", "2026-Q2"),
        ("销售2026年第一季度|销售2026年第3季度", "2026-Q1 2026-Q3", "2026-Q2"),
        ("s H2 2025|s H1 2026", "2025-H2 2026-H1", ""),
        ("s 2025-W52|s 2026-W01|s 2026-W03", "2025-W52 2026-W01 2026-W03", "2026-W02"),
        ("2026/s KW 7|2026/s KW 9", "2026-W07 2026-W09", "2026-W08"),
        ("s week 1|s week 2|s week 4", "W01 W02 W04", "W03"),
        ("s 2023|s 2024|s 2026", "2023 2024 2026", "2025"),
        ("s FY24|s FY2026", "FY2024 FY2026", "FY2025"),
        ("s 2010-11|s 2011-12|s 2013-14", "2010/11 2011/12 2013/14", "2012/13"),
        ("FY25/s P12|FY26/s P01|FY26/s P03", "FY2025-P12 FY2026-P01 FY2026-P03", "FY2026-P02"),
        ("s FY26 Q1|s FY26 Q3", "FY2026-Q1 FY2026-Q3", "FY2026-Q2"),
        ("s 2024|s 2025-01|s 2025-03", "2024 2025-01 2025-03", "2025-02"),
        ("s 31.01.2026|s 28.02.2026|s 30.04.2026", "2026-01-31 2026-02-28 2026-04-30", "2026-03"),
        ("s 01-31-2026|s 03-01-2026", "2026-01-31 2026-03-01", "2026-02"),
        ("2026/s Mar 02|2026/s Mar 09|2026/s Mar 23", "2026-03-02 2026-03-09 2026-03-23", "2026-03-16"),
        ("s 5 Jan 2026|s 17 Jan 2026|s 2 Feb 2026", "2026-01-05 2026-01-17 2026-02-02", ""),
    ],
)
def test_a_period_is_read_from_the_path_and_a_missing_one_is_found(names, labels, missing):
    files = drive(names.split("|"))
    assert periods(files) == labels.split()
    assert gaps(files) == [(label, None, True) for label in missing.split()]
    assert series_of(files).site_column is None


def test_the_months_of_a_fiscal_year_keep_their_order_and_claim_no_days():
    series = series_of(drive(["FY26/s Jan", "FY26/s Oct", "FY26/s Dec"]))
    assert [member.period.label for member in series.members] == ["FY2026 Oct", "FY2026 Dec", "FY2026 Jan"]
    assert ([gap.period.label for gap in series.gaps], series.start_column) == (["FY2026 Nov"], None)


@pytest.mark.parametrize(
    "names", ["store_1998|store_1421|store_0007|store_3140", "hours_Jan|hours_Piet|hours_Anna", "line_p1|line_p2"]
)
def test_what_only_looks_like_a_period_is_a_site(names):
    series = combined(drive(names.split("|"))).series
    assert (series.period_column, series.gaps, len(series.members)) == (None, [], names.count("|") + 1)
    assert len({member.site for member in series.members} - {None}) == len(series.members)


@pytest.mark.parametrize("name", ["{site}/s {month}", "s_{site}_{month}"])
def test_a_site_may_be_called_like_a_month(name):
    files = drive(
        name.format(site=site, month=month) for site in ("May Street", "Ely") for month in ("2026-04", "2026-05")
    )
    members = [(member.period.label, member.site) for member in series_of(files).members]
    assert members == [(month, site) for month in ("2026-04", "2026-05") for site in ("Ely", "May Street")]


def test_dates_give_a_month_its_year():
    files = {"s_dec.csv": dated(["2025-12-02", "2025-12-30"]), "s_feb.csv": dated(["2026-02-03", "2026-02-20"])}
    assert (periods(files), gaps(files)) == (["2025-12", "2026-02"], [("2026-01", None, True)])


@pytest.mark.parametrize("names", [("export", "export (1)"), ("s_2026-02-03", "s_2026-04-01")])
def test_dates_give_the_period_where_the_name_has_none_or_only_the_day_of_the_export(names):
    days = ["2026-01-02", "2026-01-30"], ["2026-03-03", "2026-03-31"]
    files = {f"{name}.csv": dated(own, "Booked on,Margin") for name, own in zip(names, days, strict=True)}
    assert (periods(files), gaps(files)) == (["2026-01", "2026-03"], [("2026-02", None, True)])


def test_a_quarter_whose_dates_are_not_the_calendars_is_fiscal_and_has_their_days():
    files = {"s Q1 2026.csv": dated(["2026-04-01", "2026-06-30"]), "s Q3 2026.csv": dated(["2026-10-01", "2026-12-31"])}
    [gap] = series_of(files).gaps
    assert vars(gap.period) == {"label": "FY2026-Q2", "first_day": date(2026, 7, 1), "last_day": date(2026, 9, 30)}


def test_a_month_that_another_file_has_rows_for_is_not_missing():
    files = {
        "s_2026-01.csv": dated(["2026-01-02", "2026-01-20", "2026-02-27"]),
        "s_2026-03.csv": dated(["2026-03-03", "2026-03-30"]),
        "s_2026-04.csv": dated(["2026-04-03", "2026-04-30"]),
    }
    assert gaps(files) == []


def test_a_title_gives_the_period_but_not_the_day_of_printing():
    files = {
        f"Book{number}.csv": f"Printed 9 May 2026\nTakings for {month} 2026\n\n{figures(number)}"
        for number, month in enumerate(["March", "January"])
    }
    assert (periods(files), series_of(files).quotes_cells) == (["2026-01", "2026-03"], True)


def test_weekends_are_no_gaps_and_a_weekday_may_be_a_holiday():
    assert gaps(drive(f"till 2026-03-{day:02}" for day in (2, 3, 4, 5, 6, 9, 11, 12))) == [("2026-03-10", None, False)]


def test_a_site_may_lack_a_period_that_others_have():
    names = [
        f"{site}/s_2026-0{month}"
        for site, months in {"Hull": "123", "Leeds": "13", "York": "23"}.items()
        for month in months
    ]
    assert gaps(drive(names)) == [("2026-02", "Leeds", True), ("2026-01", "York", False)]
