import pytest

from scripted import plan

expect = pytest.importorskip("playwright.sync_api", reason="The page's tests need the package playwright.").expect

HTML = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def server(serve, model):
    server = serve({"sales.csv": f"Region,Amount\n{HTML},10\nWest,5\n"})
    model.will_reply(
        plan("SELECT Region, sum(Amount) AS Total FROM sales GROUP BY 1"), plan("", cannot_answer="No costs.")
    )
    for question in (f"Sales by region {HTML}?", *(f"Profit {n}?" for n in range(51))):
        server.post("/v1/ask", json={"question": question}).raise_for_status()
    return server


def test_the_records_are_paged_and_filtered_and_going_back_keeps_the_filter(server, visit):
    page = visit(server, "history")
    expect(page.get_by_role("listitem")).to_have_count(50)
    page.get_by_role("button", name="Show older ones").click()
    expect(page.get_by_role("listitem")).to_have_count(52)
    page.get_by_label("Search the questions").fill("profit 17")
    expect(page.get_by_role("listitem")).to_have_count(1)
    page.get_by_role("link", name="Profit 17?").click()
    expect(page.get_by_text("No costs.", exact=True)).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Search the questions")).to_have_value("profit 17")
    page.get_by_label("Outcome").select_option("answered")
    expect(page.get_by_text("No question matches")).to_be_visible()


def test_a_record_shows_its_answer_and_exchange_as_text_and_what_has_changed_since(server, visit):
    page = visit(server, "history?status=answered")
    page.get_by_role("link", name="Sales by region").click()
    expect(page.get_by_role("cell", name=HTML)).to_be_visible()
    page.get_by_text(" steps").click()
    page.get_by_text("What the model was sent").click()
    expect(page.get_by_text("[system]")).to_contain_text(HTML)
    assert page.locator("main img").count() == 0

    page.get_by_role("button", name="Run its SQL").click()
    expect(page.get_by_text("The result is the same.")).to_be_visible()
    (server.drive / "sales.csv").write_text("Region,Amount\nWest,7\n")
    page.get_by_role("button", name="Run its SQL").click()
    expect(page.get_by_text("Changed: sales.csv.")).to_be_visible()


def test_only_an_admin_sees_the_record_and_an_unknown_id_is_an_error(server, visit):
    expect(visit(server, "history", key=None).get_by_text("This is for admins")).to_be_visible()
    expect(visit(server, "history?id=nothing").get_by_role("alert")).to_be_visible()
