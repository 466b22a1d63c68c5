"""The Ask view, in a browser."""

import re
import threading

import pytest

from scripted import error, plan

expect = pytest.importorskip("playwright.sync_api", reason="The page's tests need the package playwright.").expect

HTML = "<img src=x onerror=alert(1)>"
FILES = {
    "sales.csv": "region,amount,status\nEast,€1200.50,paid\nWest,€300.00,paid\nEast,€50.00,open\nNorth,€9.50,paid\n",
    "odd.csv": f"<b>name</b>,n\n{HTML},1\n<script>alert(2)</script>,2\n",
}
TOTAL = "SELECT sum(amount) AS total FROM sales"
BY_REGION = "SELECT region, sum(amount) AS total FROM sales GROUP BY 1"


@pytest.fixture(scope="module")
def drive(serve):
    return serve(FILES)


def ask(page, question):
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")
    turn = page.locator(".turn").last
    expect(turn.get_by_role("heading", level=2).first).to_have_text(question)
    return turn


def type_sql(editor, sql):
    editor.click()
    editor.press("ControlOrMeta+a")
    editor.page.keyboard.insert_text(sql)
    editor.press("ControlOrMeta+Enter")


def test_an_answer_has_its_unit_and_assumptions_and_a_follow_up_has_a_chart(visit, drive, model):
    page = visit(drive)
    assert "key" not in page.url
    model.will_reply(plan(TOTAL, assumptions=["Open orders count."]))
    first = ask(page, "What are the sales?")
    expect(first.locator(".figures dd")).to_have_text("€1,560.00")
    expect(first).to_contain_text("Open orders count.")
    expect(first).to_contain_text("sales.csv")

    model.will_reply(plan(BY_REGION))
    second = ask(page, "And by region?")
    expect(second.get_by_role("row", name="East €1,250.50")).to_be_visible()
    expect(second.locator(".chart .mark-rect path")).to_have_count(3)
    assert "What are the sales?" in model.prompt()

    page.get_by_role("link", name="Files", exact=True).click()
    page.go_back()
    expect(page.locator(".turn")).to_have_count(2)
    page.get_by_role("button", name="New conversation").click()
    expect(page.locator(".turn")).to_have_count(0)


def test_stages_show_as_they_happen_and_a_question_can_be_stopped_and_tried_again(visit, drive, model, wait_for):
    page, arrived = visit(drive), threading.Event()
    model.will_reply(lambda body: (arrived.set(), model.stall(body))[1])
    turn = ask(page, "A slow question?")
    expect(turn).to_contain_text("Asking the model")
    assert arrived.wait(30)
    page.get_by_role("button", name="Stop").click()
    expect(turn).to_contain_text("You stopped this question.")
    wait_for(lambda: drive.metric("tablehit_requests_in_progress") <= 1)  # only the request for the metrics

    model.will_reply(plan(TOTAL))
    turn.get_by_role("button", name="Try again").click()
    expect(turn.locator(".figures dd")).to_have_text("€1,560.00")


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (plan("", cannot_answer="No table has costs."), "No table has costs."),
        (plan(""), "nothing in this question to compute"),
        (error(401, "No."), "There is no answer"),
    ],
    ids=["unanswerable", "not needed", "failed"],
)
def test_it_says_why_there_is_no_answer(visit, drive, model, reply, words):
    model.will_reply(reply)
    expect(ask(visit(drive), f"Why {words}?").locator(".notice")).to_contain_text(words)


def test_sql_can_be_edited_run_downloaded_and_confirmed(visit, drive, model):
    page = visit(drive)
    model.will_reply(plan(TOTAL))
    turn = ask(page, "What was paid?")
    turn.get_by_role("button", name="SQL", exact=True).click()
    editor = turn.get_by_label("The answer's SQL")
    type_sql(editor, "SELECT nothing FROM sales")
    expect(turn.get_by_role("alert")).to_contain_text("nothing")
    type_sql(editor, f"{TOTAL} WHERE status = 'paid'")
    expect(turn.locator(".figures dd")).to_have_text("€1,510.00")

    turn.get_by_role("button", name="Download").click()
    page.get_by_label("CSV").check()
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()
    assert download.value.path().read_text().split() == ["total", "1510.00"]

    turn.get_by_role("button", name="Confirm").click()
    page.get_by_role("dialog").get_by_role("button", name="Confirm").click()
    expect(turn.locator(".badge.good")).to_have_text("Confirmed")
    calls = len(model.requests)
    again = ask(visit(drive), "What was paid?")
    expect(again.locator(".figures dd")).to_have_text("€1,510.00")
    expect(again.locator(".badge.good")).to_have_text("Confirmed")
    assert len(model.requests) == calls


def test_a_correction_is_saved_and_the_question_asked_again(visit, drive, model):
    page = visit(drive)
    model.will_reply(plan(TOTAL))
    turn = ask(page, "What is the turnover?")
    turn.get_by_role("button", name="Correct").click()
    page.get_by_label("Term").fill("turnover")
    page.get_by_label("Meaning").fill("Only what is still open.")
    model.will_reply(plan(f"{TOTAL} WHERE status = 'open'"))
    page.get_by_role("button", name="Save and ask again").click()
    expect(turn.locator(".figures dd")).to_have_text("€50.00")
    assert "Only what is still open." in model.prompt()
    assert "Only what is still open." in drive.knowledge.read_text()


def test_one_click_opens_the_sheet_behind_a_number(visit, drive, model):
    page = visit(drive)
    model.will_reply(plan(f"{TOTAL} WHERE region = 'West'"))
    ask(page, "Sales in the West?").get_by_role("link", name="See the rows").click()
    expect(page).to_have_url(re.compile(r"#/sheet\?file=sales.csv.*West"))
    expect(page.get_by_role("main")).to_contain_text("North")


def test_cells_names_and_the_models_words_stay_text(visit, drive, model):
    page = visit(drive)
    model.will_reply(plan("FROM odd", assumptions=[f"<i>x</i>{HTML}"]))
    turn = ask(page, f"What is in odd? {HTML}")
    expect(turn.get_by_role("cell", name=HTML)).to_be_visible()
    expect(turn.get_by_role("columnheader", name="<b>name</b>")).to_be_visible()
    expect(turn.locator(".chart")).to_contain_text("<img")
    expect(turn).to_contain_text("<i>x</i>")
    expect(page.locator("main :is(img, script, b, i)")).to_have_count(0)


def test_a_file_of_ones_own_can_be_attached(visit, drive, model):
    page = visit(drive, key=None)
    mine = {"name": "mine.csv", "mimeType": "text/csv", "buffer": b"item,n\na,40\nb,2\n"}
    page.locator("input[type=file]").set_input_files(mine)
    expect(page.get_by_role("button", name="Remove mine.csv")).to_be_visible()
    model.will_reply(plan("SELECT sum(n) FROM mine"))
    turn = ask(page, "How many are mine?")
    expect(turn.locator(".figures dd")).to_have_text("42")
    assert not (drive.drive / "mine.csv").exists()
    turn.get_by_role("button", name="Confirm").click()
    expect(page.get_by_role("dialog")).to_contain_text("This is for admins")
    page.keyboard.press("Escape")
    turn.get_by_role("link", name="See the rows").click()
    expect(page.get_by_role("main")).to_contain_text("40")


def test_on_a_narrow_screen_in_chinese_nothing_runs_off_the_side(visit, drive, model):
    page = visit(drive, width=360, locale="zh-CN", color_scheme="dark")
    model.will_reply(plan(BY_REGION))
    page.get_by_label("你的问题").fill("各地区的销售额？")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="查看数据行")).to_be_visible()
    expect(page.locator(".chart svg")).to_be_visible()
    assert page.evaluate("() => [document.body, document.querySelector('main')].every(e => e.scrollWidth <= 360)")
    page.get_by_role("button", name="English").click()
    expect(page.get_by_role("link", name="See the rows")).to_be_visible()
    page.get_by_role("button", name="Light or dark").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    expect(page.locator("html")).to_have_attribute("lang", "en")


def test_with_a_key_and_nothing_else_set_sql_works_and_the_page_says_what_is_missing(visit, start, tmp_path):
    (tmp_path / "sales.csv").write_text(FILES["sales.csv"], encoding="utf-8")
    server = start(root=tmp_path, key="the-server-key", flags=["--model", ""])
    page = visit(server, key=None)
    page.get_by_role("button", name="Enter a key").click()
    for key, said in (("a-wrong-key", page.get_by_role("alert")), (server.key, page.get_by_text("No model is set."))):
        page.get_by_role("dialog").locator("input").fill(key)
        page.keyboard.press("Enter")
        expect(said).to_be_visible()

    page.get_by_role("link", name="Choose the files to ask about").click()
    page.get_by_role("button", name="Ask about it").click()
    type_sql(page.get_by_label("SQL to run"), TOTAL)
    expect(page.locator(".figures dd")).to_have_text("€1,560.00")
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_role("dialog")).to_contain_text("TABLEHIT_KNOWLEDGE_FILE")
    page.keyboard.press("Escape")

    server.stop()
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
