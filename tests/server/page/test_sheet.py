"""The sheet view, in a real browser."""

import json
from urllib.parse import urlencode

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

COSTS = """Costs (EUR thousands)

Item,Team,Cost
Rent,A,1010.50
Power,B,20
Fee,A,7
Total,,1037.50

Note: before tax.
"""
HTML = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
LONG = 400_000
"""More rows than a browser can scroll through at their real height."""
TOTAL = "SELECT sum(Cost) FROM costs"


@pytest.fixture(scope="module")
def server(serve):
    marked_up = HTML.replace('"', '""')
    return serve(
        {
            "Finance/costs.csv": COSTS,
            "html.csv": f'"<b>name</b>",n\n"{marked_up}",1\nplain,2\n',
            "long.csv": "n,kind\n" + "".join(f"{n},k{n % 1000}\n" for n in range(LONG)),
            "wide.csv": ",".join(f"c{n}" for n in range(120)) + "\n" + ",".join(f"v{n}" for n in range(120)) + "\n",
            **{f"till_2026-0{n}.csv": f"item,sold\ntea,{n}\nmug,{10 * n}\n" for n in (1, 2, 3)},
        }
    )


def sheet(**params):
    return f"sheet?{urlencode(params)}"


def cell(page, text):
    return page.locator("regular-table td").get_by_text(text, exact=True)


def test_rows_say_what_they_are_and_columns_their_type_and_unit(visit, server):
    page = visit(server, sheet(file="Finance/costs.csv"))
    expect(page.locator("tbody th + th")).to_have_text(["Title", "Header", "", "", "", "Total", "Footnote"])
    expect(page.locator("thead")).to_contain_text("Decimal · EUR thousands")
    expect(page.locator(".sheet-sums")).to_contain_text("1,037.50")


def test_a_correction_changes_the_sums_and_once_saved_the_answers_until_it_is_undone(visit, server):
    def total():
        return server.post("/v1/sql", json={"sql": TOTAL}).json()["rows"][0][0]

    page = visit(server, sheet(file="Finance/costs.csv"))
    cell(page, "Fee").click()
    page.get_by_label("This row is").select_option("of_which")
    expect(page.locator(".sheet-sums .changed").last).to_contain_text("1,037.50 1,030.50")
    assert total() == "1037.50"
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("This file has saved corrections")).to_be_visible()
    assert (total(), "of_which" in server.knowledge.read_text()) == ("1030.50", True)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".sheet-sums")).to_contain_text("1,037.50")
    assert total() == "1037.50"


def test_a_header_and_a_type_can_be_tried_without_a_key_and_undone_one_by_one(visit, server):
    page = visit(server, sheet(file="Finance/costs.csv"), key=None)
    cell(page, "20").click()
    page.get_by_label("Cost holds").select_option("text")
    expect(page.locator(".sheet-sums .changed")).to_contain_text("–")
    expect(page.get_by_text("Only an admin can save them.")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Make it the header").click()
    expect(page.locator("thead")).to_contain_text("Power")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("thead")).to_contain_text("Item")


def test_the_keyboard_reaches_any_row_of_a_long_sheet_and_few_rows_exist(visit, server):
    page = visit(server, sheet(file="long.csv"))
    page.get_by_label("Go to row").fill("300002")
    page.keyboard.press("Enter")
    expect(page.locator("td.selected")).to_have_text("300000")
    page.keyboard.press("ArrowDown")
    expect(page.locator("td.selected")).to_have_text("300001")
    page.keyboard.press("Control+End")
    expect(page.locator("td.selected")).to_have_text("k999")
    expect(page.locator("tr.current th").first).to_have_text(str(LONG + 1))
    assert page.locator("tbody tr").count() < 40


def test_the_keyboard_reaches_the_last_column_of_a_wide_sheet(visit, server):
    page = visit(server, sheet(file="wide.csv"))
    cell(page, "v0").click()
    page.keyboard.press("End")
    expect(page.locator("td.selected")).to_have_text("v119")
    expect(page.locator("td.selected")).to_be_in_viewport()


def test_it_opens_at_the_rows_behind_a_number(visit, server):
    page = visit(server, sheet(sql="SELECT sum(n) FROM long WHERE kind = 'k700' AND n > 250000", table="long"))
    expect(page.locator("tr.matched td")).to_have_text(["250700", "k700"])
    expect(page.get_by_text("150 rows of this sheet are behind the answer.")).to_be_visible()
    page.get_by_label("Only these").check()
    expect(page.locator("tr.matched td").nth(2)).to_have_text("251700")


def test_the_other_files_behind_a_number_are_one_choice_away(visit, server):
    sources = json.dumps([{"file": f"till_2026-0{n}.csv", "table": f"till_2026-0{n}"} for n in (1, 2, 3)])
    page = visit(server, sheet(sql="SELECT sum(sold) FROM till_2026_all WHERE sold > 15", sources=sources))
    expect(page.locator("tr.matched td")).to_have_text(["mug", "20"])
    page.get_by_label("The tables behind the answer").select_option(label="till_2026-03.csv (1)")
    expect(page.locator("tr.matched td")).to_have_text(["mug", "30"])


def test_cells_and_names_that_hold_html_stay_text(visit, server):
    page = visit(server, sheet(file="html.csv"))
    cell(page, HTML).click()
    expect(page.locator(".sheet-cell")).to_have_text(HTML)
    expect(page.locator("thead")).to_contain_text("<b>name</b>")
    assert page.locator("main :is(img, script, b)").count() == 0


def test_a_missing_file_is_a_clear_error_in_chinese_on_a_narrow_screen(visit, server):
    page = visit(server, sheet(file="gone.csv"), width=390, locale="zh-CN")
    expect(page.get_by_role("alert")).to_contain_text("gone.csv")
    expect(page.get_by_role("button", name="重试")).to_be_visible()
