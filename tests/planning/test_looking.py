"""Looks, several parts, and the limits on the loop."""

import pytest

from scripted import plan
from tablehit import File
from tablehit.planning.prompt.budget import tokens

COUNT = "SELECT count(*) FROM tickets"
SPELLINGS = "SELECT DISTINCT code FROM tickets WHERE code ILIKE 'zq%' ORDER BY 1"


@pytest.fixture(scope="module")
def tickets():
    """Too long to be shown whole. The last rows hold spellings that only a look finds."""
    codes = [f"K-{n:04}" for n in range(400)] + ["ZQ-7", "zq 007"]
    return File("tickets.csv", "\n".join(["code,hours", *(f"{code},{n % 9}" for n, code in enumerate(codes))]).encode())


def fields(request):
    return set(request["response_format"]["json_schema"]["schema"]["properties"])


def told(model, number=-1):
    return model.requests[number]["messages"][-1]["content"]


def test_the_model_sees_what_it_looked_at_and_then_answers(analyst, model, tickets):
    model.will_reply({"look": [{"sql": SPELLINGS}, "SELECT nothing FROM tickets", "DROP TABLE tickets"]}, plan(COUNT))
    answer = analyst.ask("How many?", tickets)
    assert (answer.result.rows, answer.usage.calls) == ([["402"]], {"sql_plan": 2})
    assert all(text in told(model) for text in ("ZQ-7\nzq 007", "Look 2 failed", "Look 3 failed"))
    assert model.requests[1]["messages"][:2] == model.requests[0]["messages"]


def test_a_look_is_offered_only_where_rows_are_unseen(analyst, model, tickets, orders):
    for asker, file in [(analyst, tickets), (analyst, orders), (analyst.with_options(planning_calls=1), tickets)]:
        asker.ask("How many?", file)
    assert ["look" in fields(request) for request in model.requests] == [True, False, False]
    assert ["- look:" in model.prompt(number) for number in range(3)] == [True, False, False]


def test_without_sharing_a_look_gives_nothing_back(analyst, model, tickets):
    model.will_reply({"look": ["SELECT max(code), count(*) * 7 FROM tickets"]}, plan(COUNT))
    assert analyst.with_options(share_values=False).ask("How many?", tickets).result.rows == [["402"]]
    assert ("look" in fields(model.requests[0]), "zq" in model.prompt(), "2814" in model.prompt()) == (False,) * 3


@pytest.mark.parametrize("budget", [1800, 8000])
def test_endless_looking_ends_at_the_limit_and_every_request_fits(analyst, model, tickets, budget):
    model.will_reply(lambda _: {"look": [f"SELECT repeat(code, 90), {len(model.requests)} FROM tickets"] * 9})
    answer = analyst.with_options(prompt_tokens=budget).ask("How many?", tickets)
    assert (answer.error.code, len(model.requests)) == ("limit_exceeded", 6)
    assert ["last reply" in told(model, number) for number in (-2, -1)] == [False, True]
    assert max(tokens(model.prompt(number)) for number in range(6)) <= budget


def test_a_look_is_no_repair(analyst, model, tickets):
    model.will_reply({"look": [SPELLINGS]}, plan("SELECT nothing FROM tickets"))
    assert (analyst.with_options(repairs=0).ask("How many?", tickets).error.code, len(model.requests)) == (
        "sql_error",
        2,
    )


def test_repairs_may_be_raised_past_the_usual_limit_on_calls(analyst, model, tickets):
    model.will_reply(*["???"] * 7, plan(COUNT))
    assert analyst.with_options(repairs=7).ask("How many?", tickets).result.rows == [["402"]]


def test_calls_of_all_purposes_have_one_limit(analyst, model, tickets):
    model.will_reply("???")
    error = analyst.with_options(max_model_calls=2).ask("How many?", tickets).error
    assert (error.code, "max_model_calls" in error.message, len(model.requests)) == ("limit_exceeded", True, 2)


def test_a_query_beside_a_look_that_was_taken_is_the_answer(analyst, model, tickets):
    model.will_reply(plan(COUNT, look=[SPELLINGS], open=["tickets"]))
    assert (analyst.ask("How many?", tickets).result.rows, len(model.requests)) == ([["402"]], 2)


def test_the_plan_after_a_look_is_cached(analyst, model, tickets):
    model.will_reply({"look": [SPELLINGS]}, plan(COUNT))
    assert [analyst.ask("How many?", tickets).usage.model_calls for _ in range(2)] == [2, 0]


def test_a_question_in_two_parts_gets_both(analyst, model, tickets):
    def both(sql):
        return plan(COUNT, more_queries=[{"label": "Odd codes", "sql": sql}])

    model.will_reply(both("SELECT nothing FROM tickets"), both(SPELLINGS))
    for _ in range(2):
        answer = analyst.ask("How many, and which are odd?", tickets)
        (part,) = answer.parts
        assert (answer.result.rows, part.label, part.result.rows) == ([["402"]], "Odd codes", [["ZQ-7"], ["zq 007"]])
    assert len(model.requests) == 2


def test_a_table_that_had_no_room_can_be_opened(analyst, model):
    def file(name):
        header = ",".join(f"{name} measure number {n}" for n in range(40))
        return File(f"{name}.csv", f"{header}\n{','.join(['1'] * 40)}\n".encode())

    files = [file(f"unit{letter}") for letter in "abcdefghijklmnop"] + [file("turbines")]
    model.will_reply({"open": ["UNITP", "nowhere"]}, plan("SELECT count(*) FROM unitp"))
    assert analyst.with_options(prompt_tokens=2000).ask("How many turbines?", files).result.rows == [["1"]]
    assert ['Table "unitp"' in model.prompt(number) for number in (0, 1)] == [False, True]
    assert "nowhere" in told(model)
