import pytest
import yaml

expect = pytest.importorskip("playwright.sync_api", reason="The page's tests need the package playwright.").expect

HTML = '<img src=x onerror="document.title=1"><b>bold</b>'


@pytest.fixture(scope="module")
def served(serve):
    return serve({"sales.csv": "Region,Amount\nEast,10\nWest,5\n"})


@pytest.fixture
def server(served):
    served.knowledge.write_text("# Ours.\nformat: 1\n")
    return served


def stored(server, section):
    return yaml.safe_load(server.knowledge.read_text(encoding="utf-8")).get(section)


def save(page):
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_definition_is_added_edited_and_removed_and_stays_text(server, visit):
    page = visit(server, "knowledge")
    page.get_by_role("button", name="Add a definition").click()
    page.get_by_label("Term").fill("revenue")
    page.get_by_label("Meaning").fill(HTML)
    page.get_by_label("Other names").fill("turnover\nsales, net")
    page.get_by_label("SQL that computes it").fill("sum(Amount)")
    save(page)
    expect(page.locator(".entries")).to_contain_text(HTML)
    entry = {"meaning": HTML, "sql": "sum(Amount)", "also": ["turnover", "sales, net"]}
    assert (stored(server, "terms"), page.locator(".entries :is(img, b)").count()) == ({"revenue": entry}, 0)

    page.get_by_role("button", name="Edit revenue").click()
    page.get_by_label("Meaning").fill("Without tax.")
    save(page)
    assert stored(server, "terms") == {"revenue": entry | {"meaning": "Without tax."}}

    page.get_by_role("button", name="Remove revenue").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("No definitions yet")).to_be_visible()
    assert (stored(server, "terms"), server.knowledge.read_text()[:7]) == (None, "# Ours.")


def test_many_entries_are_searched_and_a_new_one_never_replaces_another(server, visit):
    server.knowledge.write_text("terms:\n" + "".join(f"  band {n}: Number {n}.\n" for n in range(120)))
    page = visit(server, "knowledge")
    page.get_by_role("button", name="Show more (70 left)").click()
    expect(page.get_by_role("listitem")).to_have_count(100)
    page.get_by_label("Search these entries").fill("number 117")
    expect(page.get_by_role("listitem")).to_have_count(1)
    page.get_by_role("button", name="Add a definition").click()
    page.get_by_label("Term").fill("Band 7")
    page.get_by_label("Meaning").fill("Other.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("is there already")
    assert stored(server, "terms")["band 7"] == "Number 7."


def test_a_question_is_confirmed_only_with_sql_that_runs(server, visit):
    page = visit(server, "knowledge?section=confirmed")
    page.get_by_role("button", name="Confirm a question").click()
    page.get_by_label("Question", exact=True).fill("Sales in all?")
    page.get_by_label("SQL that answers it").fill("SELECT sum(Amont) FROM sales")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Amont")
    for key in ("ControlOrMeta+a", "Backspace"):
        page.get_by_label("SQL that answers it").press(key)
    page.get_by_label("SQL that answers it").fill("SELECT sum(Amount) FROM sales")
    save(page)
    assert server.post("/v1/ask", json={"question": "Sales in all?"}).json()["confirmed"]

    page.get_by_role("button", name="Edit Sales in all?").click()
    page.get_by_label("Use it only as an example").check()
    save(page)
    expect(page.get_by_text("Only an example")).to_be_visible()


def test_tables_joins_and_versions_are_edited_and_a_saved_layout_stays(server, visit):
    server.knowledge.write_text("files:\n  /sales.csv:\n    read:\n      layout: [{header_rows: [1]}]\n")
    page = visit(server, "knowledge?section=tables")
    page.get_by_role("button", name="Describe a table").click()
    page.get_by_role("dialog").get_by_label("Table").fill("sales")
    page.get_by_label("Column", exact=True).fill("Amount")
    page.get_by_label("What it means").fill("In euros.")
    page.get_by_role("button", name="Another column").click()
    save(page)
    page.get_by_role("link", name="Joins").click()
    page.get_by_role("button", name="Add a join").click()
    page.get_by_role("textbox", name="Join").fill("sales.Region = regions.Name")
    save(page)
    page.get_by_role("link", name="Corrections").click()
    expect(page.get_by_text("header in row 1")).to_be_visible()
    page.get_by_role("button", name="Edit /sales.csv").click()
    page.get_by_label("The files that it replaces").fill("sales old.csv")
    save(page)
    assert [stored(server, section) for section in ("tables", "joins", "files")] == [
        {"sales": {"columns": {"Amount": "In euros."}}},
        {"sales.Region = regions.Name": None},
        {"/sales.csv": {"read": {"layout": [{"header_rows": [1]}]}, "replaces": ["sales old.csv"]}},
    ]


def test_a_mistake_in_the_file_shows_with_its_line_and_only_an_admin_gets_in(server, visit):
    server.knowledge.write_text("terms:\n  a: b\n  a: c\n")
    expect(visit(server, "knowledge").get_by_role("alert")).to_contain_text("line 3")
    expect(visit(server, "knowledge", key=None, locale="zh-CN").get_by_text("仅限管理员")).to_be_visible()
