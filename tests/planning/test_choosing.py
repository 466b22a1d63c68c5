"""Questions about a collection: what is shown, opened and searched for."""

import shutil

import pytest

from scripted import plan
from tablehit import Collection
from tablehit.collection.index import IndexNotReadyError
from tablehit.collection.indexes import Indexes
from tablehit.planning.prompt.budget import tokens
from tablehit.planning.question import Question

TOPICS = ["apples", "bricks", "candles", "drums", "easels", "fences", "gloves"]
QUESTION = "How many apples, bricks, candles, drums and easels?"
VANS = "SELECT count(*) FROM fleet"


@pytest.fixture
def drive(write, tmp_path):
    for topic in TOPICS:
        write(f"drive/stock/{topic}.csv", f"shelf of {topic},{topic} held\ntop,1\nlow,2\n")
    write("drive/transport/fleet.csv", "plate,fuel,seats\nA1,BEV,2\nB2,Diesel,3\nC3,BEV,9\n")
    for month in (1, 2, 3):
        write(f"drive/sales/2026-{month:02}.csv", f"shop,takings\nQuay,{month}0\nHill,{month}\n")
    return Collection(tmp_path / "drive")


def retrieved(analyst, text, drive, *proposed):
    return analyst.run(analyst.answer_async(Question(text, drive, retrieved=True, proposed=proposed)))


def test_the_likeliest_table_is_shown_in_full_and_the_others_in_a_line(analyst, model, drive):
    model.will_reply(plan(VANS))
    answer = analyst.ask("How large is the fleet?", drive)
    assert (answer.result.rows, answer.coverage, answer.usage.model_calls) == ([["3"]], "collection", 1)
    assert ('Table "fleet"' in model.prompt(), 'Table "gloves"' in model.prompt()) == (True, False)
    assert ("gloves held" in model.prompt(), "- search:" in model.prompt()) == (True, False)


def test_a_hit_on_one_file_brings_its_whole_series(analyst, model, drive):
    (series,) = analyst.index(drive).series
    model.will_reply(plan(f'SELECT sum(takings) FROM "{series}"'))
    answer = retrieved(analyst, "How much came in?", drive, "sales/2026-02.csv")
    assert (answer.result.rows, answer.usage.model_calls) == ([["66"]], 1)
    assert f'Table "{series}"' in model.prompt()


@pytest.mark.parametrize("step", [{"open": ["Fleet"]}, {"open": ["transport/fleet.csv"]}, {"search": "fuel seats"}])
def test_the_model_opens_a_table_by_name_or_by_search(analyst, model, drive, step):
    model.will_reply(step, plan(VANS))
    assert [analyst.ask(QUESTION, drive).result.rows for _ in range(2)] == [[["3"]]] * 2
    assert ['Table "fleet"' in model.prompt(number) for number in range(len(model.requests))] == [False, True]


def test_sql_on_a_listed_table_opens_it_with_no_further_call(analyst, model, drive):
    model.will_reply(plan("SELECT sum(seats) FROM fleet"))
    answer = analyst.ask(QUESTION, drive)
    assert (answer.result.rows, answer.usage.model_calls) == ([["14"]], 1)


def test_a_value_that_was_guessed_for_an_unseen_table_is_not_taken_for_an_answer(analyst, model, drive):
    model.will_reply(plan(f"{VANS} WHERE fuel = 'Electric'"), plan(f"{VANS} WHERE fuel = 'BEV'"))
    assert analyst.ask(QUESTION, drive).result.rows == [["2"]]
    assert "C3,BEV,9" in model.prompt(1)


def test_no_data_among_the_hits_and_no_good_match_costs_no_call(analyst, model, drive):
    assert (retrieved(analyst, "Who signs off holidays?", drive).status, model.requests) == ("not_needed", [])
    assert (analyst.ask("Who signs off holidays?", drive).status, len(model.requests)) == ("not_needed", 1)


def test_the_request_is_the_same_wherever_the_collection_lies(analyst, model, drive, tmp_path):
    moved = Collection(shutil.copytree(drive.root, tmp_path / "elsewhere/copy"))
    for collection in (drive, moved):
        analyst.with_options(plan_cache=False).ask("Takings of the fleet?", collection)
    assert model.requests[0] == model.requests[1]


def test_a_cached_plan_does_not_survive_a_change_to_a_table_that_was_only_listed(analyst, model, drive, write):
    model.will_reply(plan("SELECT sum(seats) FROM fleet"))
    calls = [analyst.ask(QUESTION, drive).usage.model_calls for _ in range(2)]
    write("drive/transport/fleet.csv", "plate,fuel,seats\nA1,BEV,2\nB2,Diesel,3\nC3,BEV,8\n")
    analyst.index(drive)
    changed = analyst.ask(QUESTION, drive)
    assert (calls, changed.usage.model_calls, changed.result.rows) == ([1, 0], 1, [["13"]])


def test_a_large_collection_stays_within_the_budget_and_offers_a_search(analyst, model, drive, write):
    for number in range(60):
        word = "".join("甲乙丙丁戊己庚辛壬癸"[int(digit)] for digit in f"{number:02}")
        write(f"drive/档案/{word}清单.csv", f"{word}名称,{word}数量\n物品,1\n")
    analyst.with_options(prompt_tokens=2500).ask("How large is the fleet?", drive)
    assert (tokens(model.prompt()) <= 2500, "- search:" in model.prompt()) == (True, True)


def test_without_sharing_no_cell_of_any_table_is_sent(analyst, model, drive):
    model.will_reply({"open": ["fleet"]}, plan(VANS))
    assert analyst.with_options(share_values=False).ask(QUESTION, drive).result.rows == [["3"]]
    assert not [cell for cell in ("BEV", "Diesel", "Quay") if cell in model.prompt(0) + model.prompt(1)]


def test_during_a_first_indexing_an_answer_says_that_it_had_only_the_hits(analyst, model, drive, monkeypatch):
    async def not_ready(*_, **__):
        raise IndexNotReadyError("timeout", "The collection is still being indexed.")

    monkeypatch.setattr(Indexes, "view", not_ready)
    model.will_reply(plan(VANS))
    answer = retrieved(analyst, "How many vans?", drive, "transport/fleet.csv")
    assert (answer.result.rows, answer.coverage) == ([["3"]], "partial_index")
    assert "still being indexed" in model.prompt()
    assert retrieved(analyst, "How many vans?", drive).status == "not_needed"
    assert analyst.ask("How many vans?", drive).error.code == "timeout"


def test_an_empty_collection_is_a_clear_failure(analyst, model, tmp_path):
    assert (analyst.ask("Total?", Collection(tmp_path)).error.code, model.requests) == ("file_not_found", [])


def test_a_file_that_vanishes_before_its_series_is_opened_is_the_reason_for_no_answer(analyst, model, drive):
    (series,) = analyst.index(drive).series
    model.will_reply(
        lambda _: (drive.root / "sales/2026-02.csv").unlink() or plan(f'SELECT sum(takings) FROM "{series}"')
    )
    error = analyst.ask(QUESTION, drive).error
    assert (error.code, "2026-02.csv" in error.message, len(model.requests)) == ("file_not_found", True, 1)
