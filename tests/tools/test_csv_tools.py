import hashlib
import random
from decimal import ROUND_HALF_UP, Decimal, localcontext

import pytest
import xlsxwriter

from tablehit import TablehitError
from tablehit.tools import Toolbox

ITEMS = "id,name,price\n00123,Apple,9\n00124,apple,10.0\n00125,Pear,\n00126, Plum ,-.5\n00127,,10\n"
FIGURES = [{"op": op, "column": "n", "as": op} for op in ("count", "sum", "avg", "min", "max")]


def ids(result):
    return "".join(row[0][-1] for row in result["rows"])


def test_paid_orders_by_region_tell_no_values_from_zero(toolbox, orders):
    result = toolbox.call(
        "csv_query",
        {
            "path": "orders.csv",
            "filters": [{"column": "status", "op": "eq", "value": "paid"}],
            "group_by": ["region"],
            "metrics": [{"op": "count", "as": "orders"}, {"op": "sum", "column": "amount", "as": "paid"}],
        },
    )
    assert result["columns"] == ["region", "orders", "paid"]
    assert result["rows"] == [["广州", "3", "0.25"], ["上海", "1", "0"]]
    assert result["contributingRows"] == {"orders": [3, 1], "paid": [3, 0]}
    counts = [result[key] for key in ("totalRows", "matchedRows", "resultRows", "returnedRows", "truncated")]
    assert counts == [5, 4, 2, 2, False]
    assert result["sha256"] == hashlib.sha256(orders.read_bytes()).hexdigest()
    assert "not a true zero" in toolbox.text("csv_query", result)


def test_cells_keep_their_original_text(query):
    assert query(ITEMS, offset=2)["rows"] == [["00125", "Pear", ""], ["00126", " Plum ", "-.5"], ["00127", "", "10"]]
    assert query(ITEMS, select=["price", "id"], limit=1)["rows"] == [["9", "00123"]]
    assert query(ITEMS, metrics=[{"op": "min", "column": "id"}])["rows"] == [["00123"]]


@pytest.mark.parametrize(
    ("column", "op", "value", "mode", "expected"),
    [
        ("name", "eq", "apple", None, "4"),
        ("name", "!=", "apple", None, "3567"),
        ("name", "eq", "", None, "7"),
        ("name", "contains", "P", None, "56"),
        ("name", "not_contains", "pp", None, "567"),
        ("name", "startsWith", "P", None, "5"),
        ("name", "ends_with", "ple", None, "34"),
        ("name", "in", ["Pear", "Apple"], None, "35"),
        ("name", "in", [], None, ""),
        ("name", "not_in", ["Pear", "Apple"], None, "467"),
        ("price", "is_empty", None, None, "5"),
        ("price", "is_not_empty", None, None, "3467"),
        ("price", "eq", "10", "text", "7"),
        ("price", "eq", 10, "decimal", "47"),
        ("price", "ne", "10", "decimal", "36"),
        ("price", "gt", "9", "decimal", "47"),
        ("price", ">=", "9.000000000000000000001", "decimal", "47"),
        ("price", "lt", 1e20, "decimal", "3467"),
        ("price", "lte", -0.5, "decimal", "6"),
        ("price", "in", ["+9.00", "-0.5"], "decimal", "36"),
        ("price", "not_in", ["9"], "decimal", "467"),
        ("id", "eq", "123", None, ""),
    ],
)
def test_a_filter_keeps_the_rows_for_which_it_holds(query, column, op, value, mode, expected):
    assert ids(query(ITEMS, filters=[{"column": column, "op": op, "value": value, "mode": mode}])) == expected


@pytest.mark.parametrize(
    ("sort", "expected"),
    [
        ([{"column": "price", "mode": "decimal"}], "63475"),
        ([{"column": "price", "mode": "decimal", "direction": "desc"}], "47365"),
        ([{"column": "price", "mode": "decimal", "order": "DESC"}, {"column": "id", "desc": True}], "74365"),
        ("name", "63547"),
    ],
)
def test_sorting_is_stable_with_blanks_last(query, sort, expected):
    assert ids(query(ITEMS, sort=sort)) == expected


def test_sorting_numbers_as_text_is_pointed_out(query):
    result = query(ITEMS, sort=[{"column": "price"}])
    assert ids(result) == "67435"
    assert "sorted as text" in result["notes"][-1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"filters": [{"column": "price", "op": "gt", "value": "1"}]}, 'needs mode: "decimal"'),
        ({"filters": [{"column": "price", "op": "gt", "value": "1,0", "mode": "decimal"}]}, "plain decimal"),
        ({"filters": [{"column": "price", "op": "contains", "value": "1", "mode": "decimal"}]}, "searches text"),
        ({"filters": [{"column": "price", "op": "eq"}]}, "needs a value"),
        ({"filters": [{"column": "price", "op": "eq", "value": ["1"]}]}, "one value"),
        ({"filters": [{"column": "price", "op": "is_empty", "value": "no"}]}, "takes no value"),
        ({"filters": [{"column": "price", "op": "like", "value": "1"}]}, "starts_with"),
        ({"filters": [{"column": "price", "value": "1", "case": False}]}, "case"),
        ({"filters": [{"column": "price", "value": "\ud800"}]}, "not text"),
        ({"select": ["cost"]}, 'no column "cost". There are: "id", "name", "price"'),
        ({"metrics": [{"op": "sum"}]}, "needs a column"),
        ({"metrics": [{"op": "count"}, {"op": "count"}]}, "Two result columns"),
        ({"group_by": ["name"], "sort": ["price"]}, "neither in group_by"),
        ({"group_by": ["name"], "select": ["price"]}, "neither in group_by"),
        ({"limit": 201}, "200"),
        ({"offset": -1}, "offset"),
        ({"delimiter": "||"}, "one character"),
    ],
)
def test_a_query_that_makes_no_sense_says_why(query, arguments, words):
    with pytest.raises(TablehitError, match=words) as raised:
        query(ITEMS, **arguments)
    assert raised.value.code == "invalid_argument"


@pytest.mark.parametrize("cell", ["¥100", '"1,000"', "1e3", "NaN", "N/A", "１２", "1.2.3", "-"])
def test_a_cell_that_is_no_plain_decimal_is_an_error_unless_a_text_filter_leaves_it_out(query, cell):
    text = f"kind,n\na,1\na,2\nb,{cell}\na,4\n"
    positive = {"column": "n", "op": "gt", "value": "0", "mode": "decimal"}
    for arguments in ({"metrics": FIGURES}, {"filters": [positive]}, {"sort": [{"column": "n", "mode": "decimal"}]}):
        with pytest.raises(TablehitError, match=r'Row 4, column "n".*sql'):
            query(text, **arguments)
    assert query(text, filters=[positive, {"column": "kind", "value": "a"}], metrics=FIGURES)["rows"][0][1] == "7"


def test_a_point_that_groups_thousands_is_not_read_as_a_decimal_point(query):
    with pytest.raises(TablehitError, match=r'"1\.500" is not a plain decimal'):
        query("kind;n\na;1.500\nb;2.000,50\n", filters=[{"column": "kind", "value": "a"}], metrics=FIGURES)


def test_metrics_of_no_rows_are_empty_not_missing(query):
    nothing = {"filters": [{"column": "kind", "value": "z"}], "metrics": FIGURES, "sort": ["avg"]}
    result = query("kind,n\na,1.5\n", **nothing)
    assert result["rows"] == [["0", "0", None, None, None]]
    assert result["contributingRows"]["sum"] == [0]
    assert query("kind,n\na,1.5\n", group_by=["kind"], **nothing)["rows"] == []
    assert query("kind,n\n", **nothing)["rows"] == result["rows"]


@pytest.mark.parametrize("digits", [3, 17, 33, 50])
def test_metrics_and_their_order_agree_with_python_decimals(query, digits):
    chance = random.Random(digits)
    numbers = [
        f"{Decimal(f'{chance.randint(-(10**digits), 10**digits)}e-{chance.randint(0, 3)}'):f}" for _ in range(400)
    ]
    rows = [(chance.choice("abcdef"), chance.choice("uvwxyz"), chance.choice([n, n, n, ""])) for n in numbers]
    groups = {}
    for first, second, cell in rows:
        groups.setdefault((first, second), []).extend([Decimal(cell)] if cell else [])
    text = "first,second,n\n" + "".join(",".join(row) + "\n" for row in rows)
    result = query(text, group_by=["first", "second"], metrics=FIGURES, sort=[{"column": "avg", "direction": "desc"}])
    with localcontext(prec=100, rounding=ROUND_HALF_UP):
        expected = [
            [*key, len(values), sum(values), round(sum(values) / len(values), 12), min(values), max(values)]
            for key, values in sorted(groups.items(), key=lambda group: -sum(group[1]) / len(group[1]))
        ]
    assert [[*row[:2], *map(Decimal, row[2:])] for row in result["rows"]] == expected
    assert [row[3] for row in result["rows"]] == [str(row[3]) for row in expected]


def test_an_average_rounds_half_up_at_twelve_places(query):
    text = "kind,n\na,0.000000000001\na,0\nb,2\nb,0\nb,0\nc,100\nd,-0.0000000000001\n"
    result = query(text, group_by="kind", metrics={"op": "avg", "column": "n"})
    assert [row[1] for row in result["rows"]] == ["0.000000000001", "0.666666666667", "100", "0"]


def test_numbers_too_long_to_sum_exactly_are_refused(query):
    with pytest.raises(TablehitError, match="76"):
        query(f"kind,n\na,{'9' * 76}\nb,1\n", metrics=FIGURES)


def test_a_page_says_that_it_is_one(query, toolbox):
    text = "kind,n\n" + "".join(f"k{n},{n}\n" for n in range(250))
    first, last, beyond = query(text), query(text, offset=200, limit=200), query(text, offset=10**30)
    assert [(p["returnedRows"], p["resultRows"], p["truncated"]) for p in (first, last, beyond)] == [
        (100, 250, True),
        (50, 250, True),
        (0, 250, True),
    ]
    assert last["rows"][0] == ["k200", "200"]
    assert "next page starts at offset 100" in toolbox.text("csv_query", first)
    assert "next page" not in toolbox.text("csv_query", last)


def test_a_page_over_the_size_limit_is_refused(analyst, orders):
    with pytest.raises(TablehitError, match="max_result_bytes"):
        Toolbox(analyst.with_options(max_result_bytes=50), orders.parent).call("csv_query", {"path": "orders.csv"})


def test_rows_that_the_reader_set_aside_are_not_summed_and_that_is_said(query):
    text = "Sales report\n\nitem,n\na,1\nb,2\nSubtotal,3\nc,4\nd,6\nSubtotal,10\nTotal,13\n"
    result = query(text, metrics=FIGURES)
    assert result["rows"] == [["4", "13", "3.25", "1", "6"]]
    assert "Rows set aside as subtotal, and not counted: 6, 9." in result["notes"]
    assert query(text, filters=[{"column": "n", "op": "gt", "value": 3, "mode": "decimal"}])["rows"][0] == ["c", "4"]


def test_a_workbook_with_several_tables_needs_one_named(toolbox, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name, values in {"May": [1.5, 2], "June": [7, 8]}.items():
            book.add_worksheet(name).write_column(0, 0, ["n", *values])
    with pytest.raises(TablehitError, match='"book_May", "book_June"'):
        toolbox.call("csv_query", {"path": "book.xlsx"})
    assert toolbox.call("csv_query", {"path": "book.xlsx", "table": "May", "metrics": FIGURES})["rows"][0][1] == "3.5"


def test_cells_stay_text_in_what_a_model_reads(query, toolbox):
    text = toolbox.text("csv_query", query('kind,n\n"a|b\n![x](y)",1\n'))
    assert r"| a\|b !\[x\](y) | 1 |" in text


def test_csv_inspect_counts_kinds_of_cell_over_the_whole_file(toolbox, write):
    path = write("t.csv", " id |n|n\n" + "007|1.5|\n" * 300 + "008|¥2| \n")
    result = toolbox.call("csv_inspect", {"path": "t.csv", "delimiter": "|"})
    assert result["headers"] == [" id ", "n", "n"]
    assert result["columns"] == [
        {"name": "id", "empty": 0, "decimal": 301, "other": 0},
        {"name": "n", "empty": 0, "decimal": 300, "other": 1},
        {"name": "n_2", "empty": 301, "decimal": 0, "other": 0},
    ]
    assert result["sample"] == [["007", "1.5", ""]] * 5
    assert (result["totalRows"], result["bytes"]) == (301, path.stat().st_size)
    assert result["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert toolbox.call("csv_inspect", {"path": "t.csv", "sample_rows": 0})["sample"] == []


def test_headings_within_a_table_can_be_grouped_by(query):
    text = "item,n,m\nFruit,,\napple,1,1\npear,2,1\nSubtotal,3,2\nTools,,\nsaw,10,1\naxe,20,1\nSubtotal,30,2\n"
    assert query(text, group_by=["section"], metrics=FIGURES[1:2])["rows"] == [["Fruit", "3"], ["Tools", "30"]]


def test_a_long_file_of_repeated_cells_gives_the_same_answers(query):
    text = "shop,kind,n\n" + "x,a,1.250\nx,b,\nx,,2\nx,a, -1\n" * 2000
    result = query(text, filters=[{"column": "kind", "op": "ne", "value": "c"}], group_by="kind", metrics=FIGURES)
    assert result["rows"] == [
        ["a", "4000", "500.000", "0.125", "-1", "1.250"],
        ["b", "0", "0", None, None, None],
        ["", "2000", "4000", "2", "2", "2"],
    ]
