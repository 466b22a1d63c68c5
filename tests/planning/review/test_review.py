"""A model settles a doubtful layout once, and every later call uses what it said."""

import asyncio
import os

import pytest

from scripted import error, plan
from tablehit import File, TablehitError

SUM = "SELECT sum(People) FROM {}"


def census(extra=""):
    """Its first row takes in the others, and more that are not listed, so no sum proves it."""
    return f"Area,People\nWorld,9000\nAston,410\nBrill,275\nCleve,330\nDunn,125\n{extra}"


def layout(last_row=6, **rows):
    changed = [{"row": row, "role": role} for role, row in rows.items()]
    return {"tables": [{"header_rows": [1], "first_row": 2, "last_row": last_row, "columns": None, "rows": changed}]}


def purposes(model):
    return [request["response_format"]["json_schema"]["name"] for request in model.requests]


def total(analyst, path):
    return analyst.sql(SUM.format(path.stem), path).rows[0][0]


@pytest.fixture
def areas(write):
    return write("areas.csv", census())


def test_a_review_is_made_once_for_a_content_and_used_by_every_later_call(analyst, model, areas, write):
    model.will_reply(layout(total=2))
    assert total(analyst, areas) == "10140"
    (table,) = analyst.review(areas).tables
    assert (table.row_count, table.layout.doubts) == (4, ())
    copy = write("elsewhere/copy.csv", census())
    analyst.review([areas, copy])
    assert (total(analyst, areas), total(analyst, copy), purposes(model)) == ("1140", "1140", ["layout_review"])
    assert "areas" not in model.prompt()


def test_a_tidy_file_costs_no_call_and_needs_no_model(analyst, model, orders):
    assert analyst.with_options(model=None).review(orders) == analyst.inspect(orders)
    assert not model.requests


def test_a_review_outlasts_the_cache_age_and_goes_with_forget(analyst, model, areas):
    model.will_reply(layout(total=2))
    analyst.review(areas)
    for path in analyst.settings.cache_dir.glob("*/*"):
        os.utime(path, (1, 1))
    analyst.cache_contents()
    assert total(analyst, areas) == "1140"
    analyst.forget(areas)
    assert (analyst.cache_contents()[1]["reviews"], total(analyst, areas)) == (0, "10140")


def test_one_review_serves_a_series(analyst, model, areas, write):
    model.will_reply(layout(7, total=2))
    longer = write("longer.csv", census("Eton,60\n"))
    analyst.review([areas, longer])
    later = write("later.csv", census("Eton,60\nFord,90\n"))
    analyst.review(later)
    assert ([total(analyst, path) for path in (areas, longer, later)], len(model.requests)) == (
        ["1140", "1200", "1290"],
        1,
    )


def test_a_reply_that_does_not_fit_goes_back_once(analyst, model, areas):
    model.will_reply(layout(last_row=1), layout(total=2))
    analyst.review(areas)
    assert ("cannot be used" in model.prompt(), total(analyst, areas)) == (True, "1140")


def test_a_persons_options_outrank_a_review(analyst, model, areas):
    model.will_reply(layout(total=2))
    analyst.review(areas)
    for options in ({"totals": False}, {"layout": [{"rows": [{"row": 2, "role": "data"}]}]}):
        assert analyst.sql(SUM.format("areas"), File(areas, options=options)).rows == [["10140"]]


def test_a_review_that_cannot_be_made_says_why(analyst, model, areas):
    (table,) = analyst.with_options(share_values=False).review(areas).tables
    assert ("share_values" in table.notes[-1], model.requests) == (True, [])
    with pytest.raises(TablehitError) as raised:
        analyst.with_options(model=None).review(areas)
    assert raised.value.code == "no_model"


def test_ask_reviews_just_the_table_that_it_uses_and_plans_again(analyst, model, areas, write):
    other = write("other.csv", census().replace("People", "Sheep"))
    model.will_reply(plan(SUM.format("areas")), layout(total=2), plan(SUM.format("areas")))
    answer = analyst.ask("How many people?", [areas, other])
    assert (answer.result.rows, purposes(model)) == ([["1140"]], ["sql_plan", "layout_review", "sql_plan"])
    assert "Sheep" not in model.prompt(1)


def test_the_plan_made_after_a_review_is_the_one_that_a_later_asker_gets(analyst, model, areas):
    model.will_reply(plan(SUM.format("areas")), layout(total=2), plan(SUM.format("areas")))
    answers = [analyst.ask("How many people?", areas) for _ in range(2)]
    assert [(answer.result.rows, answer.usage.model_calls) for answer in answers] == [([["1140"]], 3), ([["1140"]], 0)]


def test_a_confirmed_layout_keeps_the_plan_and_loses_the_doubt(analyst, model, areas):
    model.will_reply(plan(SUM.format("areas")), layout())
    answer = analyst.ask("How many people?", areas)
    assert (answer.result.rows, answer.result.notes, len(model.requests)) == ([["10140"]], [], 2)


@pytest.mark.parametrize("failure", ["no JSON", error(400, "Too long")])
def test_a_failed_review_leaves_the_doubt_in_the_answer(analyst, model, areas, failure):
    model.will_reply(lambda body: failure if purposes(model)[-1] == "layout_review" else plan(SUM.format("areas")))
    result = analyst.ask("How many people?", areas).result
    assert (result.rows, "maybe_total" in [note.code for note in result.note_details]) == ([["10140"]], True)


def test_a_model_that_cannot_review_a_sheet_is_not_asked_again(analyst, model, areas):
    model.will_reply(lambda body: "no JSON" if purposes(model)[-1] == "layout_review" else plan(SUM.format("areas")))
    for question in ("How many people?", "People in all?"):
        analyst.ask(question, areas)
    assert purposes(model).count("layout_review") == 2


def test_no_cell_is_sent_for_review_without_share_values(analyst, model, areas):
    model.will_reply(plan("SELECT sum(#2) FROM areas"))
    result = analyst.with_options(share_values=False).ask("How many people?", areas).result
    assert ("layout_review" in purposes(model), "maybe_total" in [n.code for n in result.note_details]) == (False, True)


def test_questions_asked_at_once_share_a_review(analyst, model, areas):
    def reply(body):
        is_review = body["response_format"]["json_schema"]["name"] == "layout_review"
        return layout(total=2) if is_review else plan(SUM.format("areas"))

    async def ask_all():
        return await asyncio.gather(*(analyst.ask_async(f"People, {n}?", areas) for n in range(3)))

    model.will_reply(reply)
    assert [answer.result.rows for answer in asyncio.run(ask_all())] == [[["1140"]]] * 3
    assert purposes(model).count("layout_review") == 1


@pytest.mark.parametrize(
    ("condition", "reviews"),
    [
        ("Area = 'World'", 0),
        ("Area IN ('Aston', 'Brill')", 0),
        ("Area IN ('World', 'Brill')", 1),
        ("People = (SELECT max(People) FROM areas)", 1),
    ],
)
def test_a_question_draws_a_review_only_if_the_doubt_could_change_its_number(analyst, model, areas, condition, reviews):
    query = plan(f"{SUM.format('areas')} WHERE {condition}")
    model.will_reply(query, layout(), query)
    analyst.ask("How many people?", areas)
    assert purposes(model).count("layout_review") == reviews
