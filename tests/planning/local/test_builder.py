"""When the embedded model's reply becomes an answer. The replies are scripted, with the probability of each."""

import json
from math import log

import pytest

from tablehit import Collection
from tablehit.planning.question import Question

CLIENTS = "Client ID,Company,City\n1,Aster,Oslo\n2,Birch,Oslo\n3,Cedar,Lima\n4,Dune,Lima\n"
ORDERS = """Order ID,Client ID,Order Date,Product,Status,Net Amount
101,1,2024-03-01,Tea,shipped,10.50
102,1,2024-03-31,Coffee,shipped,20.00
103,1,2025-03-15,Tea,returned,5.00
104,2,2024-04-01,Tea,shipped,40.00
105,3,2024-02-29,Coffee,shipped,1.25
"""
SURE, UNSURE = 0.9, 0.1
TEA = "SELECT SUM(net_amount) FROM orders WHERE product = 'Tea'"


@pytest.fixture
def ask(warm_analyst, write, tmp_path):
    """Gives the answer, and keeps each request in `ask.requests`."""

    def ask(question, *replies, files=None, history=None, hints=None, **settings):
        analyst = warm_analyst.with_options(model="local", cache_dir=tmp_path / "cache", **settings)

        async def relay(request, send):
            content, probability = replies[min(len(ask.requests), len(replies) - 1)]
            ask.requests.append(request)
            logprobs = {"content": [{"logprob": log(probability)}]}
            return {"choices": [{"message": {"content": content}, "logprobs": logprobs}]}

        ask.requests = []
        asked = Question(question, files or [write("orders.csv", ORDERS)], history, hints)
        return analyst.run(analyst.answer_async(asked, relay))

    return ask


def rows(answer):
    assert answer.status == "answered", answer.error
    return [",".join(row) for row in answer.result.rows]


def test_a_reply_that_the_model_is_sure_of_takes_one_call(ask):
    assert rows(ask("Net amount of tea?", (TEA, SURE))) == ["55.50"]
    assert len(ask.requests) == 1


def test_the_query_runs_as_it_was_written_whatever_the_wording(ask):
    sql = "SELECT order_id, rank() OVER (ORDER BY net_amount DESC) FROM orders WHERE product = 'Tea' ORDER BY 2"
    answer = ask("Tea orders, highest first, including returned ones", (f"```sql\n{sql};\n```", SURE))
    assert rows(answer) == ["104,1", "101,2", "103,3"]


def test_an_unsure_reply_is_trusted_when_an_independent_try_agrees(ask):
    other = "-- a number\nSELECT product, SUM(net_amount) FROM orders WHERE product <> 'Coffee' GROUP BY 1"
    assert rows(ask("Net amount of tea?", (TEA, UNSURE), (other, UNSURE))) == ["55.50"]
    assert TEA not in json.dumps(ask.requests[1])
    assert ask.requests[0]["messages"][-1] != ask.requests[1]["messages"][-1]


def test_tries_that_differ_decline_and_name_the_remedy(ask):
    answer = ask("Net amount of tea?", (TEA, UNSURE), ("SELECT SUM(net_amount) FROM orders", UNSURE))
    assert (answer.result, answer.error.code) == (None, "unanswerable")
    assert "different results" in answer.error.message
    assert "stronger model" in answer.error.message


@pytest.mark.parametrize(
    ("question", "sql", "reason"),
    [
        ("Profit on tea?", "SELECT SUM(profit) FROM orders", "did not run"),
        ("Net amount in 2023?", "SELECT SUM(net_amount) FROM orders WHERE year(order_date) = 2023", "no row"),
        ("Net amount in 2024?", "SELECT SUM(net_amount) FROM orders", "left out a number"),
        ("2024年的净额是多少？", "SELECT SUM(net_amount) FROM orders", "left out a number"),
        ("How many tea orders?", "SELECT COUNT(*) FROM orders WHERE product = 'tea'", "a check found fault"),
        ("Net amount lately?", "SELECT SUM(net_amount) FROM orders WHERE order_date > '2025-02-01'", "does not give"),
        ("How many tea orders?", "SELECT 3", "did not run"),
        ("How many tea orders?", "NONE", "wrote no query"),
    ],
)
def test_a_flawed_query_gives_no_number_however_sure_the_model_is(ask, question, sql, reason):
    answer = ask(question, (sql, SURE))
    assert answer.result is None
    assert reason in answer.error.message


def test_a_year_that_the_files_name_gives_needs_no_filter(ask, write):
    files = [write("fees 2024.csv", "Member,Fee\nAster,4\nBirch,5\n")]
    assert rows(ask("Fees in 2024?", ("SELECT SUM(fee) FROM fees_2024", SURE), files=files)) == ["9"]


def test_small_talk_is_not_a_failure(ask):
    assert ask("Good morning!", ("NONE", SURE)).status == "not_needed"


def test_joined_tables_are_shown_with_their_key(ask, write):
    files = [write("orders.csv", ORDERS), write("clients.csv", CLIENTS)]
    sql = "SELECT SUM(o.net_amount) FROM orders o JOIN clients c USING (client_id) WHERE c.city = 'Oslo'"
    assert rows(ask("Net amount of orders from Oslo?", (sql, SURE), files=files)) == ["75.50"]
    assert "orders.client_id = clients.client_id" in ask.requests[0]["messages"][-1]["content"]


def test_on_a_collection_it_sees_the_table_that_search_ranks_first(ask, write, tmp_path):
    write("drive/sales/orders.csv", ORDERS)
    for topic in ("parking", "lockers", "plants", "keys"):
        write(f"drive/office/{topic}.csv", f"{topic} number,floor of {topic}\n1,4\n2,7\n")
    assert rows(ask("Net amount of tea?", (TEA, SURE), files=Collection(tmp_path / "drive"))) == ["55.50"]
    assert ask.requests[0]["messages"][-1]["content"].startswith("CREATE TABLE orders")


def test_without_share_values_no_try_sees_a_cell(ask):
    ask("Net amount by product?", ("SELECT 1", UNSURE), share_values=False)
    assert len(ask.requests) == 2
    assert not any(cell in json.dumps(ask.requests) for cell in ("Coffee", "shipped", "10.50"))


def test_hints_and_the_question_before_are_shown(ask):
    history = [{"role": "user", "content": "Net amount of coffee?"}, {"role": "assistant", "content": "21.25"}]
    ask("And tea?", (TEA, SURE), history=history, hints={"net": "without tax"})
    shown = ask.requests[0]["messages"][-1]["content"]
    assert "Net amount of coffee?" in shown
    assert "net: without tax" in shown


def test_a_question_past_the_budget_is_refused_without_a_call(ask):
    assert ask("Net amount of tea? " * 100, (TEA, SURE), prompt_tokens=700).error.code == "limit_exceeded"
    assert not ask.requests
