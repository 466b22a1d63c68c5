"""Knowledge and access, as the ask loop applies them."""

import pytest

from scripted import plan
from tablehit import Access, Collection, TablehitError

CLAIMS = "claimant,team,amount,status\nAnn,Sales,10,paid\nBo,Sales,20,void\nZephyrine,Legal,400,paid\n"
ALL = "SELECT sum(amount) FROM claims"
PAID = f"{ALL} WHERE status = 'paid'"
ANN = {"id": "u7", "name": "Ann", "team": "Sales", "session_token": "s3cret"}
BOSS = {"id": "u1", "team": "Board"}


def by_team(user, _name):
    return user["team"] == "Board" or Access(where={"team": [user["team"]]})


@pytest.fixture
def claims(write):
    return write("drive/claims.csv", CLAIMS)


@pytest.fixture
def team(analyst, tmp_path):
    return analyst.with_options(knowledge_file=tmp_path / "knowledge.yaml")


@pytest.fixture(params=["files", "collection"])
def files(request, claims):
    return claims if request.param == "files" else Collection(claims.parent)


def test_an_empty_knowledge_file_changes_no_request(analyst, team, model, claims):
    for each in (analyst, team):
        each.with_options(plan_cache=False).ask("Spend?", claims)
    assert model.requests[0] == model.requests[1]


@pytest.mark.parametrize(
    ("question", "reply"), [("Spend?", {"sql": PAID}), ("Ausgaben?", plan(PAID, definitions=["Spend"]))]
)
def test_a_new_definition_ends_the_cached_plan_and_is_named(team, model, files, question, reply):
    model.will_reply(plan(ALL), reply)
    assert team.ask(question, files).result.rows == [["430"]]
    team.define("spend", "Paid claims only.")
    for _ in range(2):
        answer = team.ask(question, files)
        assert (answer.result.rows, [vars(each) for each in answer.definitions]) == (
            [["410"]],
            [{"name": "spend", "text": "Paid claims only."}],
        )
    assert (len(model.requests), "spend: Paid claims only." in model.prompt()) == (2, True)


def test_a_confirmed_question_beats_the_cached_plan_on_todays_data_and_needs_no_model(team, model, files, claims):
    model.will_reply(plan(ALL))
    team.ask("Total spend?", files)
    team.confirm("Total spend?", PAID, files)
    claims.write_text(f"{CLAIMS}Cy,Sales,5,paid\n")
    answer = team.with_options(model=None).ask("total spend", files)
    assert (answer.result.rows, answer.confirmed, len(model.requests)) == ([["415"]], True, 1)


def test_a_confirmed_question_that_no_longer_fits_is_reported_and_the_model_asked(team, model, claims):
    team.confirm("Total spend?", PAID, claims)
    claims.write_text(CLAIMS.replace("status", "stage"))
    model.will_reply(plan(ALL))
    answer = team.ask("Total spend?", claims)
    assert (answer.result.rows, answer.confirmed, len(answer.stale_knowledge)) == ([["430"]], False, 1)


def test_a_question_confirmed_on_other_files_is_passed_over_in_silence(team, model, claims, orders):
    team.confirm("Total spend?", PAID, claims)
    model.will_reply(plan("SELECT sum(amount) FROM orders"))
    answer = team.ask("Total spend?", orders)
    assert (answer.result.rows, answer.stale_knowledge) == ([["10.25"]], [])


def test_a_question_that_depends_on_the_asker_is_only_an_example(team, model, claims):
    team.confirm("How much did I claim?", f"{ALL} WHERE claimant = 'Bo'", claims)
    model.will_reply(plan(f"{ALL} WHERE claimant = 'Ann'"))
    answer = team.ask("How much did I claim?", claims, user=ANN)
    assert (answer.result.rows, answer.confirmed) == ([["10"]], False)
    assert all(text in model.prompt() for text in ("A confirmed example", "name 'Ann'"))
    assert "s3cret" not in model.prompt()


def test_a_term_leads_to_its_table_in_a_collection(team, model, claims, write):
    for name in ("apples", "bricks", "candles", "drums", "easels", "fences"):
        write(f"drive/{name}.csv", f"{name} held\n1\n")
    team.define("burn", "What was paid out.", sql="sum(amount)", table="claims")
    team.ask("What is our burn?", Collection(claims.parent))
    assert 'Table "claims"' in model.prompt()


def test_a_mistake_in_the_file_fails_the_question_with_its_line(team, claims):
    team.settings.knowledge_file.write_text("format: 1\nterms:\n  spend:\n    meening: x\n")
    error = team.ask("Spend?", claims).error
    assert (error.code, "line" in error.message) == ("invalid_settings", True)


def test_a_partial_asker_gets_no_confirmed_query_or_example_that_quotes_cells(team, model, files):
    team.confirm("What did the lawyer claim?", f"{ALL} WHERE claimant = 'Zephyrine'", files)
    team.confirm("Total claimed?", ALL, files)
    guarded = team.with_options(access=by_team)
    model.will_reply({"cannot_answer": "No lawyer."})
    answer = guarded.ask("What did the lawyer claim?", files, user=ANN)
    assert "Zephyrine" not in model.prompt() + answer.model_dump_json()
    assert guarded.ask("What did the lawyer claim?", files, user=BOSS).result.rows == [["400"]]
    own = guarded.ask("Total claimed?", files, user=ANN)
    assert (own.result.rows, own.confirmed) == ([["30"]], True)


def test_a_cached_plan_is_not_shared_between_askers_who_see_different_things(analyst, model, claims):
    teams = ["Board"]
    guarded = analyst.with_options(access=lambda _user, name: by_team({"team": teams[0]}, name), share_values=False)
    model.will_reply(plan(f"{ALL} WHERE claimant <> 'Zephyrine'"), plan(ALL))
    guarded.ask("Total?", claims, user={"groups": []})
    teams[0] = "Sales"
    assert guarded.ask("Total?", claims, user={"groups": []}).result.sql == ALL


def test_with_a_rule_and_no_user_nothing_is_asked(analyst, model, files):
    assert (analyst.with_options(access=by_team).ask("Total?", files).error.code, model.requests) == (
        "access_denied",
        [],
    )


def test_a_partial_asker_starts_no_review(analyst, model, write):
    rows = "World,9000,Sales\nAston,410,Sales\nBrill,275,Sales\nCleve,330,Legal\nDunn,125,Legal\n"
    doubtful = write("claims.csv", f"area,amount,team\n{rows}")
    guarded = analyst.with_options(access=by_team)
    model.will_reply(plan(ALL))
    assert guarded.ask("Total?", doubtful, user=ANN).usage.calls == {"sql_plan": 1}
    assert len(guarded.ask("Total?", doubtful, user=BOSS).usage.calls) == 2
    with pytest.raises(TablehitError, match="reviewed"):
        guarded.review(doubtful, user=ANN)


def test_a_total_over_a_series_says_when_some_of_its_files_are_withheld(analyst, model, write):
    for site in ("Quay", "Hill", "Mill"):
        path = write(f"drive/takings/{site}.csv", f"day,takings\n2026-01-01,{len(site)}\n2026-01-02,{ord(site[0])}\n")
    drive, guarded = Collection(path.parent.parent), analyst.with_options(access=lambda _, name: "Mill" not in name)
    (series,) = guarded.for_user(ANN).index(drive).series
    model.will_reply(plan(sql := f'SELECT sum(takings) FROM "{series}"'))
    for result in (guarded.sql(sql, drive, user=ANN), guarded.ask("Takings?", drive, user=ANN).result):
        assert (result.rows, "asker_files" in [note.code for note in result.note_details]) == ([["161"]], True)


def test_a_definition_that_the_model_says_it_did_not_use_is_not_named(team, model, claims):
    team.define("spend", "Paid claims only.")
    model.will_reply(plan(ALL, definitions=[]))
    assert [team.ask("Spend, but with void claims too?", claims).definitions for _ in range(2)] == [[], []]
