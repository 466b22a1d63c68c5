"""Cells, as people spell them, become exact values or stay text."""

import pytest

from tablehit import TablehitError


@pytest.fixture
def column(read):
    """The column `header` of a file that has these cells, separated by ` | `: its description, values and caveats."""

    def make(cells, header="Value", **options):
        rows = "".join(f"item\t{cell}\n" for cell in cells.split(" | "))
        (table,) = read(f"Item\t{header}\n{rows}", header_row=1, **options)
        values = [plain(value) for value in table.data[header].to_pylist()]
        return (
            table.columns[1],
            " | ".join(values),
            " ".join(str(note) for note in table.notes if note.severity != "detail"),
        )

    return make


def plain(value):
    text = format(value, "f") if hasattr(value, "quantize") else str(value)
    return text.rstrip("0").rstrip(".") if hasattr(value, "quantize") and "." in text else text


@pytest.mark.parametrize(
    ("cells", "kind", "values", "unit"),
    [
        ("1 | -2 | +3 | 0", "integer", "1 | -2 | 3 | 0", None),
        ("1,234.5 | 12 | .5", "decimal", "1234.5 | 12 | 0.5", None),
        ("1.234,5 | 1.000 | 7", "decimal", "1234.5 | 1000 | 7", None),
        ("0,125 | 1,250", "decimal", "0.125 | 1.25", None),
        ("498 | 2,666", "integer", "498 | 2666", None),
        ("1 234,50 | 12\u00a0345,00 | 1\u202f000", "decimal", "1234.5 | 12345 | 1000", None),
        ("1'234.50 | 1’000", "decimal", "1234.5 | 1000", None),
        ("12,34,567.89 | 1,00,000", "decimal", "1234567.89 | 100000", None),
        ("(1,200.50) | 30.25- | −4 | △5", "decimal", "-1200.5 | -30.25 | -4 | -5", None),
        ("$1,200 | -$3 | $-4 | ($5) | $ (6) | 7", "integer", "1200 | -3 | -4 | -5 | -6 | 7", "$"),
        ("12,50 € | EUR 3 | -1.000,00€ | 4,- €", "decimal", "12.5 | 3 | -1000 | 4", "€"),
        ("$1.2M | $350k | $2bn | $5m", "integer", "1200000 | 350000 | 2000000000 | 5000000", "$"),
        ("12.5% | -3 % | (4%) | 0", "decimal", "0.125 | -0.03 | -0.04 | 0", "%"),
        ("1.2万 | 3亿 | 9500", "integer", "12000 | 300000000 | 9500", None),
        ("1.5万元 | ￥20 | 3元", "integer", "15000 | 20 | 3", "¥"),
        ("１２３ | １，２３４．５ | －７", "decimal", "123 | 1234.5 | -7", None),
        ("12 kg | 3.5kg", "decimal", "12 | 3.5", "kg"),
        ("1.5e-3 | 2E+3 | 1.234e0", "decimal", "0.0015 | 2000 | 1.234", None),
        ("0.1 | 12345678901234567890.123456789", "decimal", "0.1 | 12345678901234567890.123456789", None),
        ("1.5e+20 | 0.5 | 2.5", "decimal", "150000000000000000000 | 0.5 | 2.5", None),
        ("1e-300 | 2.5", "float", "1e-300 | 2.5", None),
        ("000123.45 | -000001.00", "decimal", "123.45 | -1", None),
        ("TRUE | false", "boolean", "True | False", None),
        ("2024-01-31 | 2024/2/1 | 2024.03.04.", "date", "2024-01-31 | 2024-02-01 | 2024-03-04", None),
        ("01/02/2024 | 25/03/2024", "date", "2024-02-01 | 2024-03-25", None),
        ("1/2/24 | 3/25/24", "date", "2024-01-02 | 2024-03-25", None),
        ("01.02.2024 | 03.04.24", "date", "2024-02-01 | 2024-04-03", None),
        ("5 Jan 2024 | March 3rd, 2024 | 07-SEP-24", "date", "2024-01-05 | 2024-03-03 | 2024-09-07", None),
        ("3. März 2024 | 1 de enero de 2024 | 2 août 2024", "date", "2024-03-03 | 2024-01-01 | 2024-08-02", None),
        ("Mon, 5 Feb 2024 | May\u00a017,\u00a02001", "date", "2024-02-05 | 2001-05-17", None),
        ("2024年1月5日 | ２０２４年１２月３１日", "date", "2024-01-05 | 2024-12-31", None),
        ("2024-01-31 00:00:00 | 2024-02-01T00:00", "date", "2024-01-31 | 2024-02-01", None),
        ("1/31/2024 12:05 AM | 2/1/2024 1:30:15 pm", "timestamp", "2024-01-31 00:05:00 | 2024-02-01 13:30:15", None),
        ("2024-01-31T23:30:00.25+08:00", "timestamp", "2024-01-31 23:30:00.250000+08:00", "UTC+08:00"),
        ("2024-01-31T23:30:00Z", "timestamp", "2024-01-31 23:30:00+00:00", "UTC"),
        ("2024-01-31 23:30 PST", "timestamp", "2024-01-31 23:30:00-08:00", "UTC-08:00"),
        ("2024-01-31T23:30+05:30", "timestamp", "2024-01-31 23:30:00+05:30", "UTC+05:30"),
        (
            "2024-03-30T12:00+01:00 | 2024-03-31T12:00+02:00",
            "timestamp",
            "2024-03-30 12:00:00+01:00 | 2024-03-31 12:00:00+02:00",
            "UTC+01:00/+02:00",
        ),
        ("5.97e24 | 1.9e27 | 2e7", "decimal", f"{597 * 10**22} | {19 * 10**26} | 20000000", None),
        ("1.2K | 900 | 3.4M | 15k", "integer", "1200 | 900 | 3400000 | 15000", None),
        ("1.5×10^3 | 2e2", "integer", "1500 | 200", None),
        ("2024-01-01 23:00 | 2024-01-01 24:00", "timestamp", "2024-01-01 23:00:00 | 2024-01-02 00:00:00", None),
        ("112:45:00 | 7:30:00 | -0:15:00", "decimal", "112.75 | 7.5 | -0.25", "h"),
        ("30:20:00 | 45:00", "float", "30.333333333333332 | 0.75", "h"),
        ("2 days 03:00:00 | 1h 30m | 45m | PT2H15M", "decimal", "51 | 1.5 | 0.75 | 2.25", "h"),
        ("令和6年1月5日 | 平成31年4月30日 | 民國113/02/29", "date", "2024-01-05 | 2019-04-30 | 2024-02-29", None),
        ("1.1 | 1.10 | 1.25 | 2.05", "decimal", "1.1 | 1.1 | 1.25 | 2.05", None),
        ("`12.50 | '-3", "decimal", "12.5 | -3", None),
        ("Cafe\u0301\u00a0Roma", "text", "Café Roma", None),
        ("09:30 | 5:45 PM | 23:59:59", "time", "09:30:00 | 17:45:00 | 23:59:59", None),
    ],
)
def test_a_clear_spelling_gives_its_exact_value_with_no_caveat(column, cells, kind, values, unit):
    described, found, caveats = column(cells)
    assert (described.type, found, described.unit, caveats) == (kind, values, unit, "")


@pytest.mark.parametrize(
    "cells",
    [
        "00417 | 417",
        "6222021234567890123 | 12",
        "+447700900123 | +447700900124",
        "NA | ZA | -",
        "1E5 | 2E7",
        "1,2,3 | 4,5",
        "1,5 | 2.5 | 3,25 | 4.75",
        "$5 | €5",
        "5% | 7",
        "5 kg | 7 lb",
        "10² | 3",
        "101 | 102 | 103 | 104 | 105 | 106 | 107 | 108 | 109 | 110 | 214B",
        "1 | 2 | red | blue",
        "25/03/2024 | 03/25/2024",
        "2024-01 | 2024-02",
        "1.2.3 | 1.2.10",
        "3:45 | 4:10",
        "12:30 | 37:15",
        "23:00 | 24:00",
        "5K | 10K | 21",
        "113/01/05 | 113/02/07",
        "20s | 30s | 40s",
        "<5 | 5-10 | 11 | >20",
        "1 | 2 | 3 | 4 | K | K",
        "$1.20 | $3.50 | 50 p",
        "1.1 | 1.2 | 1.3 | 1.4 | 1.5 | 1.6 | 1.7 | 1.8 | 1.9 | 1.10 | 2.1",
        "Yes | No",
    ],
)
def test_codes_and_mixed_kinds_stay_text_as_written(column, cells):
    described, found, _ = column(cells)
    assert (described.type, found) == ("text", cells)


@pytest.mark.parametrize(
    ("cells", "values", "words"),
    [
        ("1,234 | 5,678", "1234 | 5678", "decimal_mark"),
        ("1.234 | 5.678", "1.234 | 5.678", "decimal_mark"),
        ("01/02/2024 | 03/04/2024", "2024-01-02 | 2024-03-04", "month first"),
        ("24-01-05 | 24-01-19 | 24-02-27", "2024-01-05 | 2024-01-19 | 2024-02-27", "year first"),
        ("25/03/68 | 01/02/49", "1968-03-25 | 2049-02-01", "two-digit years"),
        ("[c] | - | #DIV/0! | n/a | 5", "None | None | None | None | 5", "4 cells with no number"),
        ("1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | lost", "1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | None", '"lost"'),
        ("10.00 CR | 4.50 DR", "10 | -4.5", "DR"),
        ("12* | 14 [p]", "12 | 14", "footnote mark"),
        ("$5 | €5", "$5 | €5", "differ in currency"),
        (
            "2024-03-30T12:00+01:00 | 2024-03-30T12:00-07:00",
            "2024-03-30 11:00:00+00:00 | 2024-03-30 19:00:00+00:00",
            "UTC",
        ),
        ("14/03/38 | 27/11/49 | 02/06/57", "1938-03-14 | 1949-11-27 | 1957-06-02", "1938 to 2037"),
        ("28/02/2563 | 29/02/2563 | 13 ก.ค. 2563", "2020-02-28 | 2020-02-29 | 2020-07-13", "Buddhist"),
        ("<5 | 9 | 105 | < 0.5", "None | 9 | 105 | None", "below a limit"),
        ("9 | >500 | 105", "9 | 500 | 105", "above a limit"),
        ("12.5 p | 14.1 | 7.5E | ~9", "12.5 | 14.1 | 7.5 | 9", "with a flag"),
        ("2.5 | . . | 3 | Undetermined", "2.5 | None | 3 | None", "2 cells with no number"),
        ("2.5 | Awaited | 310 | awaited | 4", "2.5 | None | 310 | None | 4", "2 cells with no number"),
        ("red | \\N | NULL | Null", "red | None | None | Null", "database"),
        ("11 | -999 | 55 | -999 | -3", "11 | None | 55 | None | -3", "code for a missing value"),
        ("1.5 | -9999.0 | 2 | 3", "1.5 | -9999 | 2 | 3", "may be a code"),
        ("100+ | 20 | 5", "100 | 20 | 5", "above a limit"),
        ("640[1] | 1,200.5 [2][3] | 5", "640 | 1200.5 | 5", "footnote mark"),
        ("0000-00-00 | 2024-01-05", "None | 2024-01-05", "1 cell with no date"),
        ("34 | 999 | 81 | 999", "34 | None | 81 | None", "code for a missing value"),
        ("9:30 | 137:15", "9.5 | 137.25", "hours or minutes"),
    ],
)
def test_what_was_assumed_or_left_out_is_said(column, cells, values, words):
    _, found, caveats = column(cells)
    assert found == values
    assert words in caveats


def test_plain_numbers_are_dates_only_under_a_header_that_says_so(column):
    assert column("20240131 | 20240201", "Trade date")[1] == "2024-01-31 | 2024-02-01"
    assert column("45322 | 45323", "Date")[1] == "2024-01-31 | 2024-02-01"
    assert column("20240131 | 20240201", "Invoice")[0].type == "integer"
    assert column("45322 | 45323", "Sales to date")[0].type == "integer"


def test_the_rest_of_the_file_settles_an_ambiguous_column(read):
    (table,) = read("a\tb\tc\td\n01/02/2024\t25/03/2024\t1.250\t2,5\n")
    assert [str(value) for value in table.data.to_pylist()[0].values()][:3] == ["2024-02-01", "2024-03-25", "1250"]
    assert not table.notes


def test_the_last_row_of_a_long_column_counts_in_its_type(read):
    rows = "".join(f"{n},{n % 7},01/02/2024\n" for n in range(1, 30_000))
    (table,) = read(f"code,hours,day\n{rows}007,0.6,25/03/2024\n")
    assert [column.type for column in table.columns] == ["text", "decimal", "date"]
    assert [str(table.data[name][-1]) for name in ("code", "hours")] == ["007", "0.6"]
    assert str(table.data["day"][0]) == "2024-02-01"


def test_figures_are_found_among_thousands_of_different_remarks(read):
    words = ["".join(chr(97 + int(digit)) for digit in str(n)) for n in range(6000)]
    (table,) = read("name,n\n" + "".join(f"{word} ltd,1\n" for word in words) + "Grand total,6000\n")
    assert (len(table.data), table.aside["n"].to_pylist()) == (6000, [6000])


def test_repeated_text_has_one_dictionary_of_its_values_only(read):
    (table,) = read("Sales\nregion,n\n" + "North,1\n North ,2\nSouth,3\n" * 200 + "Total,1200\n")
    assert table.data["region"].chunk(0).dictionary.to_pylist() == ["North", "South"]
    assert table.aside.column_names[:3] == table.data.column_names


def test_a_ratio_set_aside_is_not_rounded_to_fit_whole_amounts(read):
    (table,) = read("Item,A,B\nSales,500,600\nCosts,310,350\nMargin,38.5%,41%\n")
    assert str(table.aside["A"][0]) == "0.385"


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        ("01/02/2024", {"day_first": True}, "2024-02-01"),
        ("1,234", {"decimal_mark": ","}, "1.234"),
        ("1.50 | 2", {"types": {"Value": "text"}}, "1.50 | 2"),
        ("007 | 12", {"types": {"Value": "integer"}}, "7 | 12"),
        ("7 | 12", {"types": {"Value": "decimal"}}, "7 | 12"),
        ("7 | 1.5", {"types": {"Value": "float"}}, "7.0 | 1.5"),
        ("20240131", {"types": {"Value": "date"}}, "2024-01-31"),
        ("yes | N", {"types": {"Value": "boolean"}}, "True | False"),
    ],
)
def test_an_option_overrides_the_reader(column, cells, options, values):
    assert column(cells, **options)[1:] == (values, "")


@pytest.mark.parametrize(("cells", "kind"), [("1.5 | 2", "integer"), ("red | blue", "date"), ("red", "decimal")])
def test_a_type_that_cannot_hold_the_column_is_refused(column, cells, kind):
    with pytest.raises(TablehitError, match=f"cannot be read as {kind}"):
        column(cells, types={"Value": kind})


def test_a_column_that_starts_late_still_shows_its_total(read):
    (table,) = read("name,team,pay\n" + "a,x,\n" * 60 + "b,y,5\nc,y,7\n,,12\n")
    assert (len(table.data), table.aside["pay"].to_pylist()) == (62, [12])


def test_repeated_text_is_held_once_with_the_most_frequent_first_whatever_its_padding(read):
    cells = ["tea"] * 100 + ["milk"] * 150 + [" tea"] * 100 + ["", "  "] * 200 + ["rum"] * 3
    [table] = read("drink,n\n" + "".join(f"{cell},1\n" for cell in cells))
    assert table.data["drink"].chunk(0).dictionary.to_pylist() == ["tea", "milk", "rum"]
    assert table.data["drink"].to_pylist() == [cell.strip() or None for cell in cells]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Amount", "20 | 35 | -999 | 48 | 12 | 60 | 75 | 15 | 9"),
        ("Value", "999 | 20 | -999 | -999 | 35"),
        ("Value", "-640 | 20 | -999 | -999 | 35"),
        ("Value", "1200 | 20 | -999 | 35 | 800 | 45 | 61 | 7 | 300"),
        ("Value", "450 | 999 | 999 | 20"),
        ("Price", "5 | 9 | 999 | 999"),
    ],
)
def test_a_real_999_stays(column, header, cells):
    assert column(cells, header)[1:] == (cells, "")


def test_a_type_keeps_a_code_for_missing(column):
    assert column("11 | -999 | 55 | -999", types={"Value": "integer"})[1] == "11 | -999 | 55 | -999"


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("Date of birth", "14/03/38 | 27/11/05", "1938-03-14 | 2005-11-27"),
        ("Maturity", "14/03/55 | 27/11/28", "2055-03-14 | 2028-11-27"),
        ("Date", "14/03/98 | 27/11/31", "1998-03-14 | 2031-11-27"),
        ("Date", "2024-01-05 | 2024-03-05 | 2500-01-01", "2024-01-05 | 2024-03-05 | 2500-01-01"),
        ("วันที่", "13/07/63 | 14/07/63", "2020-07-13 | 2020-07-14"),
        ("Visits all year", "1 161 | 1 269", "1161 | 1269"),
        ("Temperature", "1.5 | -9999.0 | 2 | 3", "1.5 | None | 2 | 3"),
        ("Age", "83 | 84 | 85+", "83 | 84 | 85+"),
        ("Date", "113/01/05 | 113/02/29", "2024-01-05 | 2024-02-29"),
        ("Python", "3.9 | 3.10 | 3.11", "3.9 | 3.10 | 3.11"),
        ("Clause", "1.1 | 1.10", "1.1 | 1.10"),
        ("Hours worked", "07:30 | 08:15", "7.5 | 8.25"),
        ("Lap", "59:30.0 | 1:15.0", "59.5 | 1.25"),
        ("Ratio", "50:50 | 5:15", "50:50 | 5:15"),
        ("Departure", "23:50:00 | 25:10:00", "23:50:00 | 25:10:00"),
        ("Size", "38.5 | 40 | 42 | XL | XL", "38.5 | 40 | 42 | XL | XL"),
        ("Surname", "SMITH | NULL", "SMITH | NULL"),
    ],
)
def test_a_header_settles_what_the_cells_leave_open(column, header, cells, values):
    assert column(cells, header)[1] == values


def test_a_stand_in_for_never_does_not_hide_the_zone(read):
    (table,) = read("to\n2025-01-05T00:30+01:00\n2025-07-05T00:30+02:00\n9999-12-31T23:59-11:00\n")
    assert table.data["to"].type.tz == "Europe/Berlin"


def test_the_columns_of_a_file_share_a_zone(read):
    (table,) = read("run,started,ended\nA,2025-03-30T00:30+01:00,2025-03-30T04:30+02:00\n")
    assert [table.data[name].type.tz for name in ("started", "ended")] == ["Europe/Berlin"] * 2
