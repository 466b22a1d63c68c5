"""What becomes of the replies that a small model gives, on real tables. The replies are scripted."""

import json

import pytest

from tablehit.planning.question import Question

CLIENTS = "Client ID,Company,City\n1,Aster,Oslo\n2,Birch,Oslo\n3,Cedar,Lima\n4,Dune,Lima\n"
BUDGETS = "Client ID,Company,Budget\n1,Aster,100\n2,Birch,10\n3,Cedar,1\n4,Dune,1000\n"
ORDERS = """Order ID,Client ID,Order Date,Product,Status,Net Amount
101,1,2024-03-01,Tea,shipped,10.50
102,1,2024-03-31,Coffee,shipped,20.00
103,1,2025-03-15,Tea,returned,5.00
104,2,2024-04-01,Tea,shipped,40.00
105,3,2024-02-29,Coffee,shipped,1.25
"""


@pytest.fixture
def ask(warm_analyst, write, tmp_path):
    """Gives the answer, and keeps each request in `ask.requests`."""

    def ask(question, *replies, history=None, hints=None, share_values=True, **tables):
        files = [write(f"{name}.csv", text) for name, text in (tables or {"orders": ORDERS}).items()]
        analyst = warm_analyst.with_options(model="local", cache_dir=tmp_path / "cache", share_values=share_values)

        async def relay(request, send):
            ask.requests.append(request)
            return {"choices": [{"message": {"content": replies[min(len(ask.requests), len(replies)) - 1]}}]}

        ask.requests = []
        return analyst.run(analyst.answer_async(Question(question, files, history, hints), relay))

    return ask


def rows(answer):
    assert answer.status == "answered", answer.error
    return sorted(",".join(cell or "" for cell in row) for row in answer.result.rows)


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("Net amount by product", "product, SUM(net_amount) FROM orders", ["Coffee,21.25", "Tea,55.50"]),
        ("Net amount per product", "SUM(net_amount) FROM orders GROUP BY product", ["Coffee,21.25", "Tea,55.50"]),
        ("How many orders are there?", "COUNT(*) FROM orders GROUP BY status", ["5"]),
        ("How many orders are over 20?", "COUNT(*) FROM orders WHERE net_amount >= 20", ["1"]),
        ("How many orders were returned?", "COUNT(*) FROM orders", ["1"]),
        ("How many orders are not tea?", "COUNT(*) FROM orders WHERE product = 'Tea'", ["2"]),
        ("Orders of tea and coffee?", "COUNT(*) FROM orders WHERE product = 'Tea' AND product = 'Coffee'", ["5"]),
        ("Net amount in March 2024?", "net_amount FROM orders WHERE order_date = '2021-03-01'", ["30.50"]),
        ("Orders in March?", "COUNT(*) FROM orders WHERE YEAR(order_date) = 2021", ["3"]),
        ("Which order is the largest?", "order_id, MAX(net_amount) FROM orders", ["104,40.00"]),
    ],
)
def test_the_query_is_held_to_the_questions_words(ask, question, reply, expected):
    assert rows(ask(question, f"SELECT {reply};")) == expected


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("Total net amount in Oslo?", "SUM(net_amount) FROM orders WHERE orders.city = 'Oslo'", ["75.50"]),
        ("Which clients have no orders?", "company FROM clients WHERE orders.client_id IS NULL", ["Dune"]),
        ("Which clients never took tea?", "company FROM clients WHERE product != 'Tea'", ["Cedar", "Dune"]),
        (
            "Which clients took both tea and coffee?",
            "company FROM clients WHERE product = 'Tea' AND product = 'Coffee'",
            ["Aster"],
        ),
        (
            "How many clients have at least 2 orders?",
            "COUNT(*) FROM clients JOIN orders GROUP BY clients.client_id HAVING COUNT(*) >= 2",
            ["1"],
        ),
        (
            "Which company has the most orders?",
            "company FROM clients GROUP BY company ORDER BY COUNT(*) DESC",
            ["Aster"],
        ),
    ],
)
def test_tables_are_joined_for_the_model_and_the_link_is_stated(ask, question, reply, expected):
    answer = ask(question, f"SELECT {reply};", clients=CLIENTS, orders=ORDERS)
    assert rows(answer) == expected
    assert any('"orders"."Client ID"' in assumption for assumption in answer.assumptions)


def test_a_filter_on_related_rows_never_counts_a_row_twice(ask):
    reply = "SELECT SUM(budget) FROM clients JOIN orders WHERE product = 'Tea';"
    assert rows(ask("Total budget of clients who took tea?", reply, clients=BUDGETS, orders=ORDERS)) == ["110"]


def test_a_total_that_a_join_repeats_says_so(ask):
    reply = "SELECT product, SUM(budget) FROM clients JOIN orders GROUP BY product;"
    answer = ask("Total budget by product?", reply, clients=BUDGETS, orders=ORDERS)
    assert any("counts once for each row" in assumption for assumption in answer.assumptions)


def test_like_files_are_totalled_together(ask):
    def reply():
        table = ask.requests[0]["messages"][-1]["content"].split()[2]
        return f"SELECT SUM(amount) FROM {table};"

    tables = {"sales_north": "item,amount\na,1\nb,2\n", "sales_south": "item,amount\nc,4\nd,8\n"}
    ask("Total amount?", "NONE;", **tables)
    assert rows(ask("What is the total amount?", reply(), **tables)) == ["15"]
    assert rows(ask("What is the total amount in the south?", reply(), **tables)) == ["12"]


def test_a_word_that_the_query_ignores_is_reported(ask):
    answer = ask("How many urgent orders are there?", "SELECT COUNT(*) FROM orders;")
    assert '"urgent"' in answer.assumptions[-1]
    assert not ask("How many orders are there?", "SELECT COUNT(*) FROM orders;").assumptions


@pytest.mark.parametrize(
    ("question", "reply", "reason"),
    [
        ("What is the average discount?", "SELECT AVG(discount) FROM orders;", 'No column is named "discount"'),
        ("How did the net amount grow?", "SELECT SUM(net_amount) FROM orders;", "larger model"),
    ],
)
def test_what_the_tables_or_the_grammar_lack_is_declined(ask, question, reply, reason):
    error = ask(question, reply).error
    assert error.code == "unanswerable"
    assert reason in error.message


@pytest.mark.parametrize("question", ["Good morning!", "Write an email about the late order."])
def test_small_talk_stays_out_whatever_the_model_replies(ask, question):
    assert ask(question, "SELECT COUNT(*) FROM orders;").status == "not_needed"


def test_the_grammar_allows_only_filters_that_the_question_gives_grounds_for(ask):
    ask("How many orders are there?", "NONE;")
    assert "WHERE" not in ask.requests[0]["grammar"]
    ask("How many orders of Cocoa were cancelled?", "NONE;")
    grammar = ask.requests[0]["grammar"]
    assert "Cocoa" in grammar
    assert "cancelled" in grammar
    assert "shipped" not in grammar


def test_an_earlier_question_counts_only_for_a_follow_up(ask):
    history = [{"role": "user", "content": "How many orders were returned?"}]
    reply = "SELECT COUNT(*) FROM orders;"
    assert rows(ask("How many orders are there?", reply, history=history)) == ["5"]
    assert rows(ask("How many of those are tea?", reply, history=history)) == ["1"]


def test_a_glossary_term_brings_its_filter(ask):
    hints = {"revenue": "net amount of shipped orders", "losses": "returned orders"}
    assert rows(ask("What is the revenue?", "SELECT SUM(net_amount) FROM orders;", hints=hints)) == ["71.75"]


def test_withheld_values_are_in_no_request(ask):
    reply = "SELECT COUNT(*) FROM orders WHERE product = 'Cofee';"
    ask("How many orders of Cofee?", reply, share_values=False)
    assert ask.requests
    assert not any(value in json.dumps(ask.requests) for value in ("Coffee", "shipped"))


def test_a_misspelt_value_is_asked_again_with_the_near_one(ask):
    wrong, right = (f"SELECT COUNT(*) FROM orders WHERE product = '{value}';" for value in ("Cofee", "Coffee"))
    answer = ask("How many orders of Cofee?", wrong, right)
    assert rows(answer) == ["2"]
    assert "Coffee" in ask.requests[1]["grammar"]
    assert '"Coffee"' in answer.assumptions[0]


def test_an_unusable_reply_is_sampled_afresh(ask):
    assert rows(ask("How many orders are there?", "SELECT", "SELECT COUNT(*) FROM orders;")) == ["5"]
    first, second = ask.requests
    assert first["messages"] == second["messages"]
    assert first["temperature"] < second["temperature"]
