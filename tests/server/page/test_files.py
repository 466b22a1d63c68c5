"""The Files view, in a browser."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="The page's tests need the package playwright.").expect

HTML = "<img src=x onerror=alert(1)>"


def month(number):
    return f"day,shop,amount\n2026-0{number}-05,Leeds,{number}0\n2026-0{number}-20,York,{number}5\n"


FILES = {f"Sales/sales_2026-0{number}.csv": month(number) for number in (1, 2, 4)} | {
    "Sales/sales_2026-02 (1).csv": month(2),
    "staff.csv": f"name,{HTML}\nQuillon,1\nBo,2\n",
    "broken.xlsx": b"PK\x03\x04 not a workbook",
}


@pytest.fixture(scope="module")
def drive(serve):
    return serve(FILES)


def drop(page, name, content):
    script = "([name, content]) => { const d = new DataTransfer(); d.items.add(new File([content], name)); return d }"
    carried = {"dataTransfer": page.evaluate_handle(script, [name, content])}
    expect(page.locator(".listing").first).to_be_visible()
    page.dispatch_event("main", "dragover", carried)
    expect(page.get_by_text("Drop to add")).to_be_visible()
    page.dispatch_event("main", "drop", carried)


def test_a_series_shows_its_gap_and_its_copy_and_an_unreadable_file_its_reason(visit, drive):
    page = visit(drive, "files")
    series = page.locator(".listing > li", has_text="A series of 3")
    expect(series).to_contain_text("Missing: 2026-03")
    series.get_by_role("button", name="Details").press("Enter")
    expect(series.get_by_role("row", name="(1).csv")).to_contain_text("Left out: a copy")
    page.get_by_text("1 file could not be read").click()
    expect(page.get_by_text("broken.xlsx", exact=True)).to_be_visible()
    series.get_by_role("link", name="2026-04").click()
    expect(page).to_have_url(re.compile("#/sheet.*2026-04"))
    expect(page.get_by_role("main")).to_contain_text("Leeds")


def test_search_finds_a_table_by_a_value_and_names_stay_text(visit, drive):
    page = visit(drive, "files", width=360)
    page.get_by_role("searchbox").fill("Quillon")
    expect(page.locator(".listing h2")).to_have_text(["staff"])
    page.get_by_role("button", name="Details of staff").click()
    expect(page.get_by_role("list", name="Columns")).to_contain_text(HTML)
    expect(page.locator("main img")).to_have_count(0)
    assert page.evaluate("() => document.querySelector('main').scrollWidth") <= 360
    page.get_by_role("searchbox").fill("zzyzx")
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_an_admin_drops_a_file_into_the_drive_and_never_over_another(visit, drive):
    page = visit(drive, "files")
    drop(page, "stock.csv", "item,count\nnail,5\nbolt,7\n")
    expect(page.get_by_role("link", name="stock", exact=True)).to_be_visible()
    drop(page, "stock.csv", "item,count\nscrew,1\n")
    expect(page.get_by_role("alert")).to_contain_text("stock.csv")
    assert "nail" in (drive.drive / "stock.csv").read_text()


def test_anyone_else_gets_a_private_upload(visit, drive):
    page = visit(drive, "files", key=None)
    drop(page, "own.csv", "item,count\nnail,5\nbolt,7\n")
    page.get_by_role("button", name="Ask about it").click()
    expect(page.get_by_role("button", name="Remove own.csv")).to_be_visible()
    assert not (drive.drive / "own.csv").exists()


def test_indexing_shows_its_progress_until_the_tables_are_there(visit, drive):
    page = visit(drive, "knowledge")
    listing = "**/v1/collection?*"
    page.route(listing, lambda asked: asked.fulfill(json={"indexing": {"done": 3, "total": 8}, "tables": []}))
    page.get_by_role("link", name="Files", exact=True).click()
    expect(page.get_by_text("Reading the files: 3 of 8")).to_be_visible()
    page.unroute(listing)
    expect(page.get_by_role("link", name="staff")).to_be_visible()
