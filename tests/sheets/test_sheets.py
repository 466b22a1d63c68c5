import io

import openpyxl
import pytest

from tablehit import Access, Collection, File, TablehitError

COSTS = b"Costs for 2026\n\nItem,Team,Cost\nRent,A,10.50\nPower,B,20\nFee,A,7\nTotal,,37.50\n\nNote: before tax.\n"


@pytest.fixture
def costs():
    return File("costs.csv", COSTS)


def roles(sheet):
    return {row.number: row.roles[0] for row in sheet.rows}


def sums(sheet, table=0):
    return {column.name: column.sum for column in sheet.tables[table].columns if column.sum}


def marked(sheet):
    return [row.number for row in sheet.rows if row.is_matched]


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return File("book.xlsx", content.getvalue())


def test_a_sheet_has_the_files_own_cells_with_each_rows_role_and_exact_sums(analyst, costs):
    sheet = analyst.sheet(costs)
    assert roles(sheet) == {1: "title", 3: "header", 4: "data", 5: "data", 6: "data", 7: "total", 9: "footnote"}
    assert (sheet.letters, sheet.rows[3].cells, sums(sheet)) == (
        ["A", "B", "C"],
        ["Power", "B", "20"],
        {"Cost": "37.50"},
    )


@pytest.mark.parametrize("start", [{"offset": 3}, {"row": 5}])
def test_a_window_is_cut_in_both_directions(analyst, costs, start):
    sheet = analyst.sheet(costs, limit=2, first_column=1, columns=1, outline=False, **start)
    assert (sheet.offset, sheet.row_count, [row.cells for row in sheet.rows], sheet.tables) == (
        3,
        7,
        [["B"], ["A"]],
        [],
    )


def test_every_row_behind_a_number_is_marked_however_scattered(analyst):
    file = File("t.csv", b"n,m\n" + b"".join(b"%d,%d\n" % (n, n % 7) for n in range(30_000)))
    sql = "SELECT sum(n) FROM t WHERE m = 3"
    sheet = analyst.sheet(file, sql=sql, row=29_980)
    assert (marked(sheet), sheet.matched_rows, sheet.first_matched) == ([29_986, 29_993, 30_000], 4286, 4)
    only = analyst.sheet(file, sql=sql, only_matched=True, offset=4284)
    assert (only.row_count, list(roles(only))) == (4286, [29_993, 30_000])


def test_the_rows_of_a_join_are_marked_in_each_table(analyst, costs):
    files = [costs, File("teams.csv", b"Team,City\nA,Leeds\nB,York\nC,Leeds\n")]
    sql = "SELECT sum(Cost) FROM costs JOIN teams USING (Team) WHERE City = 'Leeds'"
    assert [marked(analyst.sheet(files, sql=sql, table=table)) for table in ("costs", "teams")] == [[4, 6], [2]]


def test_a_series_opens_at_its_first_member_with_matching_rows(analyst, write):
    for month in (1, 2, 3):
        folder = write(f"drive/till_2026-0{month}.csv", f"item,n\ntea,{month}\nmug,{10 * month}\n").parent
    sheet = analyst.sheet(Collection(folder), sql="SELECT sum(n) FROM till_2026_all WHERE n > 15")
    assert (sheet.file, marked(sheet)) == ("till_2026-02.csv", [3])
    assert sheet.matched_tables == {"till_2026-02": 1, "till_2026-03": 1}
    assert [column.name for column in sheet.tables[0].columns if column.is_used] == ["n"]


def test_a_series_is_searched_in_the_order_of_its_periods_and_codes_are_not_summed(analyst):
    files = [File(f"till_{month}.csv", b"Store No,n\n101,%d\n" % n) for n, month in enumerate(["feb", "jan"], 1)]
    sheet = analyst.sheet(files, sql="FROM till_all")
    assert (sheet.file, sums(sheet)) == ("till_jan.csv", {"n": "2"})


def test_rows_that_cannot_be_told_are_not_marked(analyst, costs):
    sheet = analyst.sheet(costs, sql="SELECT sum(Cost) FROM costs WHERE random() < 0.5")
    assert (marked(sheet), sheet.matched_rows) == ([], None)


def test_changes_add_up_and_their_options_read_the_file_the_same_way(analyst, costs):
    first = analyst.sheet(costs, change={"row": 7, "role": "data"})
    second = analyst.sheet(costs.read_with(first.options), change={"row": 4, "role": "of_which"})
    assert (sums(first), sums(second)) == ({"Cost": "75.00"}, {"Cost": "64.50"})
    longer = File("costs.csv", COSTS.replace(b"Fee", b"Tea,A,1\nFee"), options=second.options)
    assert analyst.sql("SELECT sum(Cost) FROM costs", longer).rows == [["65.50"]]


def test_a_header_and_a_type_can_be_changed(analyst, costs):
    moved = analyst.sheet(costs, change={"header_rows": [4]})
    assert [column.name for column in moved.tables[0].columns][:2] == ["Rent", "A"]
    assert roles(analyst.sheet(costs, change={"header_rows": []}))[3] == "data"
    assert sums(analyst.sheet(costs, change={"column": "Cost", "type": "text"})) == {}


def test_a_change_leaves_the_other_tables_and_sheets_as_they_were(analyst):
    upper, lower = [["Item", "Cost"], ["a", 1], ["b", 2]], [["Who", "Hours"], ["c", 5], ["d", 6], ["e", 8]]
    book = workbook(One=upper, Two=[*upper, [], [], *lower])
    sheet = analyst.sheet(book, sheet="Two", change={"header_rows": [7], "table": "book_Two_2"})
    assert (sheet.sheets, sums(sheet, 0), list(sums(sheet, 1).values())) == (["One", "Two"], {"Cost": "3"}, ["14"])


@pytest.mark.parametrize(
    ("window", "said"),
    [
        ({"sheet": "x"}, "no sheet"),
        ({"table": "x"}, "no table"),
        ({"limit": -1}, "limit"),
        ({"change": {"row": 2, "role": "total"}}, "no cells"),
        ({"change": {"row": 1, "role": "data"}}, "Move the header"),
        ({"sql": "DROP TABLE costs"}, "SELECT"),
    ],
)
def test_a_bad_window_is_a_clear_error(analyst, costs, window, said):
    with pytest.raises(TablehitError, match=said):
        analyst.sheet(costs, **window)


def test_a_partial_asker_sees_their_own_cells_and_can_change_nothing(analyst, costs):
    asker = analyst.with_options(access=lambda *_: Access(where={"Team": "A"}, hide="Item")).for_user({"id": 1})
    sheet = asker.sheet(costs)
    assert [row.cells for row in sheet.rows] == [["Team", "Cost"], ["A", "10.50"], ["A", "7"]]
    assert (roles(sheet), sums(sheet), sheet.is_partial) == (
        {3: "header", 4: "data", 6: "data"},
        {"Cost": "17.50"},
        True,
    )
    with pytest.raises(TablehitError, match="all of a file"):
        asker.sheet(costs, change={"header_rows": [5]})
