"""Running a recorded answer again, from Python and from the command line."""

import json

import pytest
from typer.testing import CliRunner

from audit.conftest import TOTAL
from scripted import plan
from tablehit import Access, Collection, File, TablehitError
from tablehit.audit import rerun
from tablehit.cli.app import build


@pytest.mark.parametrize("as_collection", [False, True])
def test_it_says_which_file_and_which_rows_changed(audited, model, pay, as_collection):
    answer = audited.ask("Total?", Collection(pay.parent) if as_collection else pay)
    again = rerun(audited, answer.id)
    assert (again.same, again.changes) == (True, [])
    pay.write_text("name,amount\nAl,10\nBo,70\n")
    again = rerun(audited, answer.id)
    assert (again.same, again.changes) == (False, ["Changed: pay.csv.", "Was: 15.", "Now: 80."])
    pay.unlink()
    assert rerun(audited, answer.id).error
    assert len(model.requests) == 1


def test_it_keeps_the_day_and_the_reading_options(audited, model, write):
    file = File(write("pay.csv", "day,amount\n01/02/2024,1\n02/01/2024,2\n"), options={"day_first": True})
    model.will_reply(plan(f"{TOTAL} WHERE month(day) = month(current_date)"))
    answer = audited.with_options(as_of="2024-02-10").ask("This month?", file)
    again = rerun(audited, answer.id)
    assert (again.same, again.results[0].rows) == (True, [["1"]])


def test_it_runs_as_the_user_who_asked(audited, pay):
    def access(user, name):
        return name == "pay.csv" and Access(where={"name": [user["name"]]})

    restricted = audited.with_options(access=access)
    answer = restricted.ask("My total?", pay, user={"name": "Bo"})
    again = rerun(restricted, answer.id)
    assert (again.same, again.results[0].rows) == (True, [["5"]])
    assert any(change.startswith("No longer noted") for change in rerun(audited, answer.id).changes)


def test_asking_again_shows_new_sql(audited, model, pay):
    answer = audited.ask("Total?", pay, hints="Leave out no one.")
    model.will_reply(plan(f"{TOTAL} WHERE amount > 5"))
    again = rerun(audited, answer.id, ask=True)
    assert again.changes == [f"The SQL is now: {TOTAL} WHERE amount > 5", "Was: 15.", "Now: 10."]
    assert "Leave out no one." in model.prompt()


def test_files_that_were_in_memory_must_be_given_again(audited, pay):
    answer = audited.ask("Total?", File("pay.csv", pay.read_bytes()))
    with pytest.raises(TablehitError, match="Give them"):
        rerun(audited, answer.id)
    assert rerun(audited, answer.id, pay).same


def test_the_command_lists_shows_and_runs_again(audited, log, pay):
    def audit(*arguments):
        outcome = CliRunner().invoke(build("audit"), ["audit", *arguments, "--audit-dir", str(log.folder)])
        return outcome.exit_code, outcome.stdout

    answer = audited.ask("Total \x1b[2J?", pay, user={"id": "u7"})
    assert audit()[1].split()[:3] == [answer.id, "answered", "u7"]
    assert (audit("--asked-by", "u8")[1], audit("--status", "answered")[1].count("\n")) == ("", 1)
    shown = audit(answer.id, "--requests")[1]
    assert all(part in shown for part in (TOTAL, "Markedcell", "100 tokens in", "15"))
    assert "\x1b" not in shown
    assert json.loads(audit(answer.id, "--json")[1])["answer"]["result"]["rows"] == [["15"]]
    pay.write_text("name,amount\nAl,10\nBo,70\n")
    status, said = audit(answer.id, "--rerun")
    assert (status, "Now: 80." in said) == (1, True)
    assert audit("--prune") == (0, "Removed 0 records.\n")
