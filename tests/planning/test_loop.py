import asyncio
import logging

import pytest

from scripted import Http, completion, plan
from tablehit.planning.question import Question

TOTAL = "SELECT sum(amount) FROM orders"


@pytest.fixture
def clients(write):
    rows = [
        "Café Lumière,paid,1",
        "Café Lumière,Paid,2",
        "Acme Holdings Ltd,unpaid,4",
        "Unit 12,paid,8",
        "北京华信公司,paid,16",
    ]
    return write("clients.csv", "\n".join(["client,status,amount", *rows]))


def where(condition):
    return plan(f"SELECT sum(amount) FROM clients WHERE {condition}")


def test_a_question_is_answered_with_one_strict_call(analyst, model, orders):
    model.will_reply(plan(TOTAL, assumptions=["All statuses count."]))
    answer = analyst.ask("Total?", [orders]).model_dump(mode="json")
    assert (answer["status"], answer["result"]["rows"], answer["result"]["sql"]) == ("answered", [["10.25"]], TOTAL)
    assert (answer["model"], answer["assumptions"]) == ("scripted", ["All statuses count."])
    assert [answer["usage"][count] for count in ("model_calls", "prompt_tokens", "completion_tokens")] == [1, 100, 20]
    (request,) = model.requests
    form = request["response_format"]["json_schema"]
    assert (request["temperature"], form["strict"], form["schema"]["additionalProperties"]) == (0.1, True, False)
    assert (
        form["schema"]["required"]
        == list(form["schema"]["properties"])
        == ["plan", "sql", "more_queries", "assumptions", "cannot_answer"]
    )


def test_no_sql_means_that_no_analysis_is_needed(analyst, model, orders):
    model.will_reply({"sql": ""})
    answer = analyst.ask("Hello!", [orders])
    assert (answer.status, answer.result, answer.error) == ("not_needed", None, None)


def test_a_question_that_the_files_cannot_answer_gets_the_reason(analyst, model, orders):
    model.will_reply(plan(TOTAL, cannot_answer="There is no cost column."))
    answer = analyst.ask("Profit?", [orders])
    assert (answer.status, answer.result, answer.error.code) == ("failed", None, "unanswerable")
    assert answer.error.message == "There is no cost column."


@pytest.mark.parametrize(
    ("first", "told"),
    [
        (plan("SELECT sum(price) FROM orders"), "price"),
        (plan("DELETE FROM orders"), "did not work"),
        (plan("SELECT 10.25"), "table"),
        ("I think it is about ten.", "JSON"),
        (Http(200, completion('{"sql": "SELECT sum(amount) FROM orders"}', "length")), "cut off"),
    ],
)
def test_a_fault_is_shown_to_the_model_for_repair(analyst, model, orders, first, told):
    model.will_reply(first, plan(TOTAL))
    answer = analyst.ask("Total?", [orders])
    assert (answer.result.rows, answer.usage.model_calls) == ([["10.25"]], 2)
    assert told in model.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(("reply", "code"), [(plan("DROP TABLE orders"), "sql_refused"), ("???", "model_reply")])
def test_repair_is_tried_twice_at_most(analyst, model, orders, reply, code):
    model.will_reply(reply)
    assert (analyst.ask("Total?", [orders]).error.code, len(model.requests)) == (code, 3)


def test_giving_up_after_a_failed_query_is_a_failure(analyst, model, orders):
    model.will_reply(plan("SELECT sum(price) FROM orders"), plan(""))
    assert analyst.ask("Total?", [orders]).status == "failed"


@pytest.mark.parametrize(
    ("wrong", "held"),
    [
        ("client = 'cafe lumiere'", "Café Lumière"),
        ("client = 'Acme'", "Acme Holdings Ltd"),
        ("client IN ('Acme Holdngs Ltd')", "Acme Holdings Ltd"),
        ("client LIKE '%acme%'", "Acme Holdings Ltd"),
        ("client = '华信'", "北京华信公司"),
        ("lower(trim(client)) = 'cafe lumiere'", "Café Lumière"),
        ("contains(client, 'acme')", "Acme Holdings Ltd"),
    ],
)
def test_a_filter_that_just_misses_a_value_is_repaired(analyst, model, clients, wrong, held):
    model.will_reply(where(wrong), where(f"client = '{held}'"))
    answer = analyst.ask("How much?", [clients])
    assert (answer.usage.model_calls, answer.result.rows[0][0] is None) == (2, False)
    assert held in model.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize("condition", ["status = 'refunded'", "client = 'Unit 13'", "amount > 99", "client = 'Unit 1'"])
def test_a_true_zero_costs_no_second_call(analyst, model, clients, condition):
    model.will_reply(where(condition))
    answer = analyst.ask("How much?", [clients])
    assert (answer.usage.model_calls, answer.result.rows) == (1, [[None]])


@pytest.mark.parametrize(
    ("asked", "held"),
    [
        ("Dose 1.5", "Dose 15"),
        ("A+", "A-"),
        ("C++", "C#"),
        ("Phase III", "Phase II"),
        ("付款", "未付款"),
        ("paid", "not paid"),
        ("Iran", "Iraq"),
        ("バス", "パス"),
    ],
)
def test_a_value_that_means_something_else_is_not_near(analyst, model, write, asked, held):
    model.will_reply(plan(f"SELECT count(*) FROM t WHERE label = '{asked}'"))
    answer = analyst.ask("How many?", [write("t.csv", f"label,n\n{held},1\nother,2\n")])
    assert (answer.usage.model_calls, answer.result.rows, answer.result.notes) == (1, [["0"]], [])


@pytest.mark.parametrize(
    "sql",
    ["FROM m_all WHERE source = 'M_JAN'", "FROM m_jan__rows WHERE item = 'Tea'", "FROM m_jan__cells WHERE A = 'Tea'"],
)
def test_filters_on_companions_and_sources_are_checked_too(analyst, write, sql):
    files = [write("m_jan.csv", "item,n\ntea,1\n"), write("m_feb.csv", "item,n\nmilk,2\n")]
    table = analyst.inspect(files).combined[0].name
    assert any("but it holds" in note for note in analyst.sql(sql.replace("m_all", table), files).notes)


def test_a_filter_that_trims_raw_cells_needs_no_repair(analyst, model, write):
    model.will_reply(plan("SELECT B FROM t__cells WHERE trim(A) = 'Cash'"))
    answer = analyst.ask("Cash?", [write("t.csv", "item,n\n   Cash,7\nCash at bank,9\n")])
    assert (answer.usage.model_calls, answer.result.rows, answer.result.notes) == (1, [["7"]], [])


def test_a_model_that_insists_is_believed_and_the_near_value_is_reported(analyst, model, clients):
    model.will_reply(where("client = 'Acme'"))
    answer = analyst.ask("How much?", [clients])
    assert (answer.usage.model_calls, answer.result.rows) == (2, [[None]])
    assert any("Acme Holdings Ltd" in note for note in answer.result.notes)


@pytest.mark.parametrize(
    ("sql", "reported"),
    [
        ("SELECT count(*) FROM clients WHERE status = 'paid'", True),
        ("SELECT status, count(*) FROM clients GROUP BY 1", True),
        ("SELECT count(*) FROM clients WHERE status IN ('paid', 'Paid')", False),
        ("SELECT count(*) FROM clients WHERE status ILIKE 'paid'", False),
        ("SELECT count(*) FROM clients WHERE lower(status) = 'paid'", False),
    ],
)
def test_spelling_variants_are_reported_unless_the_query_covers_them(analyst, clients, sql, reported):
    assert any('"Paid"' in note for note in analyst.sql(sql, [clients]).notes) == reported


def test_a_repeated_question_makes_no_call_until_something_changes(analyst, model, orders):
    model.will_reply(plan("SELECT nonsense FROM orders"), plan(TOTAL))
    calls = [analyst.ask("Total?", [orders]).usage.model_calls for _ in range(2)]
    calls.append(analyst.ask("Total?", [orders], hints="Net of tax.").usage.model_calls)
    calls.append(analyst.with_options(model="other").ask("Total?", [orders]).usage.model_calls)
    calls.append(analyst.with_options(plan_cache=False).ask("Total?", [orders]).usage.model_calls)
    orders.write_text("amount\n3\n")
    changed = analyst.ask("Total?", [orders])
    assert (calls, changed.usage.model_calls, changed.result.rows) == ([2, 0, 1, 1, 1], 1, [["3"]])


def test_without_sharing_no_cell_reaches_the_model_not_even_in_a_repair(analyst, model, write):
    path = write("staff.csv", "Payroll of Zebulon Works\n\nname,salary\nQuixote,73519\nXanthippe,61877\nTotal,135396\n")
    model.will_reply(
        plan("SELECT name::INTEGER FROM staff"),
        plan("SELECT salary FROM staff WHERE name = 'xanthipe'"),
        plan("SELECT sum(salary) FROM staff"),
    )
    answer = analyst.with_options(share_values=False).ask("Pay?", [path])
    assert (answer.result.rows, answer.usage.model_calls) == ([["135396"]], 3)
    assert "salary" in model.prompt()
    assert not [cell for cell in ("Zebulon", "Quixote", "Xanthippe", "73519", "135396") if cell in model.prompt()]


def test_a_slow_model_meets_the_deadline_and_the_next_question_works(analyst, model, orders):
    model.will_reply(plan(TOTAL))
    analyst.ask("Warm?", [orders])
    model.will_reply(model.stall)
    assert analyst.with_options(deadline=0.3).ask("Total?", [orders]).error.code == "timeout"
    model.will_reply(plan(TOTAL))
    assert analyst.ask("Total?", [orders]).status == "answered"


def test_cancelling_a_question_stops_its_call(analyst, model, orders):
    async def main():
        asked, stopped, loop = asyncio.Event(), asyncio.Event(), asyncio.get_running_loop()
        model.will_reply(lambda body: loop.call_soon_threadsafe(asked.set) and model.stall(body))

        async def relay(request, send):
            try:
                return await send(request)
            except asyncio.CancelledError:
                loop.call_soon_threadsafe(stopped.set)
                raise

        task = asyncio.create_task(analyst.answer_async(Question("Total?", [orders]), relay))
        await asked.wait()
        task.cancel()
        await asyncio.wait_for(stopped.wait(), 30)
        await asyncio.wait([task])
        return task.cancelled()

    assert (asyncio.run(main()), len(model.requests)) == (True, 1)


def test_logs_hold_no_cells_questions_or_keys(analyst, model, orders, caplog):
    model.will_reply(plan("SELECT status::INTEGER FROM orders"))
    with caplog.at_level(logging.DEBUG):
        analyst.with_options(api_key="hunter2").ask("Merger totals?", [orders])
    assert "sql_error" in caplog.text
    assert not [secret for secret in ("hunter2", "Merger", "pending") if secret in caplog.text]
