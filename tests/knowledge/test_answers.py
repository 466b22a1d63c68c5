import re
import shutil
from pathlib import Path

import pytest

from scripted import plan
from tablehit import Access, Collection, File, TablehitError
from tablehit.batch import evaluate
from tablehit.planning.prompt.budget import tokens

AVERAGE = "What is the average salary?"
STAYERS = 'SELECT avg(Salary) FROM staff WHERE "Left" IS NULL'
EVERYONE = plan("SELECT avg(Salary) FROM staff")


def figure(answer):
    return float(answer.result.rows[0][0])


def test_a_definition_outdates_the_cached_plan_and_the_answer_names_it(analyst, model, staff):
    model.will_reply(EVERYONE, plan(STAYERS))
    assert figure(analyst.ask(AVERAGE, staff)) == 200
    analyst.define("average salaries", "Leaves out leavers.")
    answer = analyst.ask(AVERAGE, staff)
    assert (figure(answer), "Leaves out leavers." in model.prompt()) == (150, True)
    assert [definition.name for definition in answer.definitions] == ["average salaries"]


def test_an_empty_knowledge_file_changes_no_request(analyst, model, staff):
    for each in (analyst, analyst.with_options(knowledge_file=None)):
        each.with_options(plan_cache=False).ask(AVERAGE, staff)
    assert model.requests[0] == model.requests[1]


def test_among_thousands_of_entries_those_that_bear_reach_the_model_within_the_budget(analyst, model, staff, knowledge):
    terms = "".join(f"  salary band {n}: A band of pay, number {n}, as the handbook has it.\n" for n in range(3000))
    asked = "".join(f"  Average pay in zone {n}?: SELECT {n} FROM staff\n" for n in range(2000))
    knowledge.write_text(
        f"fiscal_year_starts: April\nterms:\n{terms}"
        "  average salary: Without any leaver.\n  leaver: Has a date in Left.\n"
        f"tables:\n  staff:\n    columns: {{Salary: In hundreds a month.}}\n  other: Not here.\nconfirmed:\n{asked}"
        "  Average salary by team?: SELECT Team, avg(Salary) FROM staff GROUP BY 1\n"
    )
    analyst.with_options(as_of="2027-01-02").ask(AVERAGE, staff)
    wanted = (
        "Without any leaver",
        "Has a date in Left",
        "In hundreds",
        "2026-04-01 to 2027-03-31",
        "GROUP BY 1",
        "Not here",
    )
    assert [text in model.prompt() for text in wanted] == [True] * 5 + [False]
    assert tokens(model.prompt()) <= analyst.settings.tokens_allowed


def test_a_confirmed_question_is_answered_from_todays_data_with_no_model(analyst, model, staff):
    model.will_reply(EVERYONE)
    analyst.ask(AVERAGE, staff)
    assert analyst.confirm(AVERAGE, STAYERS, staff).example_only is None
    staff.write_text(staff.read_text() + "Di,Stores,600.30,\n")
    for files in (staff, Collection(staff.parent.parent)):
        answer = analyst.with_options(model=None).ask("what is the average  salary", files)
        assert (figure(answer), answer.confirmed, len(model.requests)) == (300.1, True, 1)


def test_a_question_that_depends_on_the_asker_is_only_an_example_and_never_without_share_values(analyst, model, staff):
    assert (
        "asker" in analyst.confirm("What do I earn?", "SELECT Salary FROM staff WHERE Name = 'Ada'", staff).example_only
    )
    for share in (True, False):
        assert not analyst.with_options(share_values=share).ask("What do I earn?", staff).confirmed
        assert ("Name = 'Ada'" in model.prompt()) is share


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("Left", "Gone", "Left"), ("Salary", "Pay", "Salary"), ("00,", "00 EUR,", "was number, and is now number")],
)
def test_a_confirmed_query_that_no_longer_fits_is_reported_and_not_applied(analyst, model, staff, old, new, cause):
    analyst.confirm(AVERAGE, STAYERS, staff)
    staff.write_text(staff.read_text().replace(old, new))
    model.will_reply(plan("SELECT count(*) FROM staff"))
    answer = analyst.ask(AVERAGE, staff)
    assert (figure(answer), answer.confirmed, STAYERS in model.prompt()) == (3, False, False)
    assert cause in answer.stale_knowledge[0]


def test_a_confirmed_total_is_not_taken_over_a_part_of_its_series(analyst, model, write):
    months = [write(f"sales_2026-0{n}.csv", f"Product,Units\nKettle,{n}\n") for n in (1, 2, 3)]
    analyst.confirm("Units sold?", "SELECT sum(Units) FROM sales_2026_all", months)
    model.will_reply(plan("", cannot_answer="March is missing."))
    assert figure(analyst.ask("Units sold?", months)) == 6
    assert analyst.ask("Units sold?", months[:2]).result is None


def test_terms_descriptions_and_joins_that_no_longer_fit_are_reported(analyst, model, staff, write, knowledge):
    knowledge.write_text(
        "tables:\n  staff:\n    columns: {Bonus: Yearly.}\n"
        "joins:\n  staff.Unit = teams.Team:\n  staff.Team = teams.Team:\n"
    )
    analyst.define("average salary", "With bonus.", sql="avg(Salary + Bonus)", table="staff")
    analyst.define("leaver", "Gone.", sql='"Left" IS NOT NULL', table="staff")
    model.will_reply(EVERYONE)
    answer = analyst.ask(AVERAGE, [staff, write("teams.csv", "Team,Floor\nSales,1\n")])
    texts = ("With bonus", "Yearly", '"Unit"', "IS NOT NULL", '"staff"."Team" = "teams"."Team"')
    assert [text in model.prompt() for text in texts] == [False, False, False, True, True]
    assert (len(answer.stale_knowledge), answer.definitions) == (3, [])


def test_an_entry_keeps_the_layout_that_it_was_confirmed_on_while_the_file_grows(analyst, write):
    path = write("costs.csv", "Item,Cost\nRent,10\nPower,5\nCarried,7\n")
    layout = [{"header_rows": [1], "last_row": 4, "rows": [{"row": 4, "label": "Carried", "role": "result"}]}]
    analyst.confirm("All costs?", "SELECT sum(Cost) FROM costs", File(path, options={"layout": layout}))
    path.write_text("Item,Cost\nRent,10\nPower,5\nWater,3\nCarried,7\nPost,1\n")
    assert figure(analyst.ask("All costs?", path)) == 19


def test_a_layout_that_needs_its_row_numbers_holds_for_that_content_alone(analyst, model, write):
    path = write("costs.csv", "Item,Cost\nRent,10\nPower,5\nOther,7\n")
    analyst.confirm("All costs?", "SELECT sum(Cost) FROM costs", File(path, options={"layout": [{"last_row": 3}]}))
    assert figure(analyst.ask("All costs?", path)) == 15
    path.write_text("Item,Cost\nRent,10\nWater,3\nPower,5\nOther,7\n")
    answer = analyst.ask("All costs?", path)
    assert (answer.confirmed, "has changed" in answer.stale_knowledge[0]) == (False, True)


@pytest.mark.parametrize("sql", ["SELECT nothing FROM staff", "DROP TABLE staff", "SELECT 42"])
def test_a_query_that_is_no_answer_cannot_be_confirmed(analyst, staff, knowledge, sql):
    with pytest.raises(TablehitError):
        analyst.confirm(AVERAGE, sql, staff)
    assert not knowledge.exists()


def test_a_reading_correction_reaches_files_and_the_index_at_once(analyst, staff):
    drive = Collection(staff.parent.parent)
    assert "3 rows" in analyst.search("staff", drive)[0].description
    analyst.knowledge_file.correct("HR/*.csv", {"header_row": 0})
    assert "4 rows" in analyst.search("staff", drive)[0].description
    own = File(staff, options={"header_row": 1})
    assert [analyst.sql("SELECT count(*) FROM staff", files).rows[0][0] for files in (staff, drive, own)] == [
        "4",
        "4",
        "3",
    ]
    assert "3 rows" in analyst.with_options(knowledge_file=None).search("staff", drive)[0].description


def test_only_the_version_that_counts_is_read(analyst, write):
    versions = [write(f"drive/plan v{n}.csv", f"Shop,Target\nYork,{n}\n") for n in (1, 2, 3)]
    analyst.knowledge_file.put("files", "plan v2.csv", {"replaces": "plan*.csv"})
    drive = Collection(versions[0].parent)
    assert [match.files for match in analyst.search("target", drive)] == [["plan v2.csv"]]
    assert [table.file for table in analyst.inspect(versions).tables] == ["plan v2.csv"]
    assert "version that counts" in analyst.sql('FROM "plan v2"', drive).notes[-1]
    assert "replaces plan v3.csv" in analyst.sql('FROM "plan v3"', versions[2]).notes[-1]


def test_an_asker_is_told_nothing_from_entries_on_what_is_withheld(analyst, model, staff, write, knowledge):
    write("drive/Board/merger.csv", "Target,Offer\nAcme,9\n")
    drive = Collection(staff.parent.parent)
    knowledge.write_text(
        "terms:\n  staff cost: {table: staff, sql: sum(Salary)}\n  staff offer: {table: merger, meaning: For Acme.}\n"
        "tables:\n  staff: {description: Cy is leaving., columns: {Salary: Gross., Team: Where they work.}}\n"
        "joins:\n  staff.Name = merger.Target:\n"
    )
    analyst.confirm("Staff count?", "SELECT count(*) FROM staff", drive)
    analyst.confirm("Staff cost and offer?", "SELECT count(*) FROM staff WHERE Name != 'Cy'", drive)
    sales = Access(where={"Team": "Sales"}, hide="Salary")
    asker = analyst.with_options(access=lambda _, name: name.startswith("HR/") and sales).for_user({"id": 1})
    assert figure(asker.ask("Staff count?", drive)) == 2
    model.will_reply(plan("SELECT count(*) FROM staff"))
    told = asker.ask("Staff cost and offer?", drive).model_dump_json() + model.prompt()
    assert [word for word in ("Salary", "Gross", "Acme", "merger", "Cy", "Where they") if word in told] == [
        "Where they"
    ]
    assert '"staff cost" does not run on what the asker may see' in told.replace("\\", "")
    with pytest.raises(TablehitError, match="Only a user who may see all"):
        asker.confirm("Staff count?", "SELECT count(*) + 1 FROM staff", drive)


def test_eval_replays_the_confirmed_questions_and_does_not_give_them_away(analyst, model, staff, knowledge):
    analyst.define("leaver", "Has a date in Left.")
    analyst.confirm(AVERAGE, STAYERS, staff)
    analyst.confirm("How many teams?", "SELECT count(DISTINCT Team) FROM staff", staff)
    analyst.confirm("And the lowest?", "SELECT min(Salary) FROM staff", staff)
    staff.write_text(staff.read_text().replace("Team", "Unit"))
    checked = evaluate(analyst.with_options(model=None), knowledge, files=staff).confirmed
    assert (checked.fit, list(checked.stale), checked.examples, model.requests) == (1, ["How many teams?"], 1, [])
    assert "Team" in checked.stale["How many teams?"]
    model.will_reply(EVERYONE)
    score = evaluate(analyst, knowledge, collection=staff.parent)
    assert (score.scored, score.wrong, float(score.misses[0].expected[0][0])) == (1, 1, 150)
    assert [text in model.prompt() for text in ("Has a date", "IS NULL")] == [True, False]


def test_a_file_of_format_1_answers_on_its_drive(analyst, model, project, knowledge):
    shutil.copy(Path(__file__).with_name("knowledge_v1.yaml"), knowledge)
    drive = Collection(project / "sample_data/drive/docs")
    answer = analyst.ask("What have warranty repairs cost us?", drive)
    assert (answer.confirmed, answer.result.rows, model.requests) == (True, [["5132.29"]], [])
    assert analyst.ask("Bike revenue?", drive).stale_knowledge == []
    assert "LIKE '%bike'" in model.prompt()


def test_entries_on_a_table_that_has_left_the_drive_are_reported(analyst, model, staff):
    drive = Collection(staff.parent.parent)
    analyst.confirm(AVERAGE, STAYERS, drive)
    analyst.define("salary", "Before tax.", table="staff")
    staff.rename(staff.with_name("people.csv"))
    model.will_reply(plan("SELECT avg(Salary) FROM people"))
    assert ['there is no table "staff"' in text for text in analyst.ask(AVERAGE, drive).stale_knowledge] == [True, True]


def test_a_term_on_a_combined_table_applies_to_the_files_that_make_it(analyst, model, write):
    files = [write(f"{name}.csv", f"Item,Cost\nRent,{len(name)}\n") for name in ("north", "southern")]
    [combined] = analyst.inspect(files).combined
    analyst.define("outlay", "All costs.", sql="sum(Cost)", table=combined.name)
    analyst.ask("Total outlay?", files)
    assert "All costs." in model.prompt()


def test_the_manuals_example_runs(project, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(project)
    monkeypatch.setattr("tempfile.mkdtemp", lambda *_, **__: str(tmp_path))
    exec(re.search(r"```python\n(.*?)```", Path("docs/knowledge.md").read_text(encoding="utf-8"), re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("True [['")
