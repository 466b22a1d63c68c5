"""What the loop does with the checks' findings."""

import pytest

from scripted import plan

JOINED = "FROM invoices JOIN payments USING (invoice)"
REPEATED = plan(f"SELECT sum(total) {JOINED}")
MENDED = plan("SELECT sum(total) FROM invoices WHERE invoice IN (SELECT invoice FROM payments)")
DROPS_BLANKS = "SELECT count(*) FROM invoices WHERE state <> 'void'"


@pytest.fixture
def books(write):
    return [
        write("invoices.csv", "invoice,total,state\nA1,100,void\nA2,40,open\nA3,7,\n"),
        write("payments.csv", "invoice,paid\nA1,60\nA1,40\nA2,40\nA3,7\n"),
    ]


def test_a_proven_fault_goes_back_and_can_be_mended(analyst, model, books):
    model.will_reply(REPEATED, MENDED)
    assert analyst.ask("Invoiced?", books).result.rows == [["147"]]
    assert "Fault:" in model.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(("repairs", "calls"), [(0, 1), (2, 2)])
def test_a_proven_fault_that_stays_gives_the_reason_and_no_number(analyst, model, books, repairs, calls):
    model.will_reply(REPEATED)
    answer = analyst.with_options(repairs=repairs).ask("Invoiced?", books)
    assert (answer.result, answer.error.code, len(model.requests)) == (None, "unanswerable", calls)
    assert ("total" in answer.error.message, "247" in answer.error.message) == (True, False)


def test_a_proven_fault_in_a_later_part_withholds_the_whole_answer(analyst, model, books):
    model.will_reply(MENDED | {"more_queries": [REPEATED["sql"]]})
    answer = analyst.ask("Invoiced?", books)
    assert (answer.status, answer.result, answer.parts) == ("failed", None, [])


@pytest.mark.parametrize("again", [DROPS_BLANKS, DROPS_BLANKS.replace("(*)", "(*) AS n")])
def test_a_model_may_stand_by_a_suspicion_and_the_answer_carries_it(analyst, model, books, again):
    model.will_reply({"sql": DROPS_BLANKS}, {"sql": again})
    for _ in range(2):
        result = analyst.ask("How many are not void?", books).result
        assert (result.rows, [note.severity for note in result.note_details]) == ([["1"]], ["suspicion"])
    assert len(model.requests) == 2
