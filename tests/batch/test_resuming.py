import signal
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from scripted import error, plan
from tablehit import Settings, TablehitError
from tablehit.batch import read_answers

VERSION_1 = Path(__file__).with_name("answers_v1.jsonl")


@pytest.mark.parametrize(("blow", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_after_a_kill_every_id_appears_once_and_no_finished_call_is_paid_twice(bench, blow, status):
    stalled = []

    def reply(body):
        if bench.number(body) >= 4 and len(body["messages"]) > 2:
            stalled.append(body)
            return bench.model.stall(body)
        return bench.adding_after_a_repair(body)

    bench.model.will_reply(reply)
    bench.ask(*range(8))
    with bench.start("batch", bench.questions, "-o", bench.output, "--concurrency", 2) as process:
        try:
            bench.until(lambda: len(stalled) == 2)
            with pytest.raises(TablehitError, match="another run"):
                bench.run()
        finally:
            process.send_signal(blow)
        said = process.communicate()[1]
    assert (process.returncode, "Traceback" in said, bench.answers()) == (status, False, bench.right(*range(4)))
    bench.model.requests.clear()
    bench.model.will_reply(bench.adding_after_a_repair)
    summary = bench.run()
    assert (bench.answers(), bench.asked()) == (bench.right(*range(8)), [4, 5, 6, 6, 7, 7])
    assert (summary.kept, summary.new_calls, summary.usage.model_calls) == (4, 6, 16)


def test_a_file_cut_at_any_byte_is_completed_without_a_call(bench):
    bench.ask(1, 2)
    bench.run()
    whole = bench.output.read_bytes()
    first = whole.index(b"\n")
    for size in (0, 1, 10, 30, first - 1, first, first + 1, first + 5, len(whole) - 2, len(whole) - 1):
        bench.output.write_bytes(whole[:size])
        bench.run()
        assert list(bench.answers().items()) == list(bench.right(1, 2).items())
    assert bench.asked() == [1, 2]


def test_failures_of_the_model_are_tried_again_and_its_verdicts_only_on_request(bench):
    replies = {1: error(503, "Busy"), 2: "Gibberish", 3: plan("", cannot_answer="No."), 4: plan("SELECT x FROM orders")}
    bench.model.will_reply(lambda body: replies[bench.number(body)])
    bench.ask(1, 2, 3, 4)
    bench.run()
    verdicts = {"q3": "unanswerable", "q4": "sql_error"}
    assert bench.answers() == {"q1": "model_unavailable", "q2": "model_reply"} | verdicts
    bench.model.will_reply(bench.adding)
    bench.run()
    assert bench.answers() == bench.right(1, 2) | verdicts
    bench.run(retry_failed=True)
    assert bench.answers() == bench.right(1, 2, 3, 4)


def test_a_retry_on_a_later_day_keeps_its_date_and_its_first_call(bench, monkeypatch):
    bench.model.will_reply(plan("SELECT nothing FROM orders"), error(503, "Busy"), bench.adding)
    bench.ask(1)
    bench.run()
    monkeypatch.setattr(Settings, "today", property(lambda settings: settings.as_of or date(2099, 1, 1)))
    bench.ask(1, 2)
    assert bench.run().new_calls == 2
    assert [answer.as_of for answer in read_answers(bench.output)] == [date.today(), date(2099, 1, 1)]


def test_only_questions_whose_inputs_changed_are_asked_again(bench, write):
    write("other/orders.csv", "a\n1\n")
    bench.ask(1, 2, 3, bench.line(4, files=["other/orders.csv"]), 5)
    bench.run()
    bench.model.requests.clear()
    write("other/orders.csv", "a\n1\n2\n")
    (bench.folder / "orders.csv").touch()
    options = [{"path": "orders.csv", "options": {"header_row": 0}}]
    changed = [bench.line(7, id="q2"), bench.line(3, hints="New."), bench.line(4, files=["other/orders.csv"])]
    bench.ask(1, *changed, bench.line(5, files=options))
    bench.run()
    assert bench.asked() == [3, 4, 5, 7]
    assert bench.answers() == {"q1": "6", "q2": "12", "q3": "8", "q4": "6", "q5": "11"}


@pytest.mark.parametrize(
    ("settings", "calls"),
    [({"model": "other"}, 1), ({"as_of": "2020-01-01"}, 1), ({"share_values": False}, 1), ({"model": None}, 0)],
)
def test_a_setting_that_shapes_answers_is_an_input_and_going_back_is_free(bench, settings, calls):
    bench.ask(1)
    bench.run()
    assert bench.run(settings).new_calls == calls
    assert (bench.run({"as_of": date.today()}).new_calls, bench.answers()) == (0, bench.right(1))


def test_a_file_that_was_away_for_one_run_costs_nothing(bench, orders):
    bench.ask(1)
    bench.run()
    away = orders.rename(bench.folder / "away")
    assert bench.run().failed == {"file_not_found": 1}
    away.rename(orders)
    assert (bench.run().new_calls, bench.answers()) == (0, bench.right(1))


def test_a_removed_question_keeps_its_answer_and_a_mended_line_loses_its_failure(bench):
    bench.ask(1, "{oops", 3)
    bench.run()
    bench.ask(3, 2)
    summary = bench.run()
    assert (list(bench.answers()), summary.questions, summary.left_over) == (["q3", "q2", "q1"], 2, 1)


def test_questions_without_ids_keep_their_answers_when_lines_move(bench):
    one, two = ({"question": f"Add {number}.", "files": "orders.csv"} for number in (1, 2))
    bench.ask(one, one)
    bench.run()
    bench.ask(two, one, one)
    assert (bench.run().new_calls, list(bench.answers().values())) == (1, ["7", "6", "6"])


def test_a_question_without_an_id_has_the_id_that_stored_answers_know_it_by(bench):
    bench.ask({"question": "Add 1.", "files": "orders.csv", "hints": {"a": "b"}})
    bench.run()
    assert list(bench.answers()) == ["q-a2fc7259"]


def test_deleting_the_answers_starts_afresh(bench):
    bench.ask(1)
    bench.run()
    bench.output.unlink()
    assert bench.run().new_calls == 1


@pytest.mark.parametrize("content", [b"notes", b"a,b\n1,2\n", b'{"id": "q1", "status": "answered"}', b"\xff\x00\n"])
@pytest.mark.parametrize("name", ["answers.jsonl", "answers.jsonl.journal", "requests.jsonl", "r.csv", "r.xlsx"])
def test_it_never_overwrites_a_file_that_is_not_its_own(bench, write, name, content):
    bench.ask(1)
    path = write(name, content)
    before = set(bench.folder.iterdir())
    with pytest.raises(TablehitError, match="left alone"):
        bench.run(export_requests=bench.requests, report=path if name.startswith("r.") else None)
    assert (path.read_bytes(), set(bench.folder.iterdir())) == (content, before)


def test_another_programs_database_is_not_taken_for_a_journal(bench):
    bench.ask(1)
    with closing(sqlite3.connect(f"{bench.output}.journal")) as db:
        db.execute("CREATE TABLE replies (x)")
    with pytest.raises(TablehitError, match="left alone"):
        bench.run()


def test_a_version_1_file_opens_and_is_carried_on(bench):
    answered, declined = read_answers(VERSION_1)
    assert (answered.id, answered.as_of, answered.result.rows) == ("q1", date(2024, 3, 1), [["6"]])
    assert (declined.id, declined.error.code) == (2, "unanswerable")
    bench.output.write_bytes(VERSION_1.read_bytes())
    bench.ask(1, 3)
    assert (bench.run().kept, bench.asked(), list(bench.answers())) == (1, [3], ["q1", "q3", 2])


@pytest.mark.parametrize(
    ("line", "message"), [(b'{"format_version": 2}\n', "version 2.*Upgrade"), (b"my note\n", "line 3 is not an answer")]
)
def test_a_newer_or_damaged_file_is_refused_and_untouched(bench, line, message):
    bench.output.write_bytes(content := VERSION_1.read_bytes() + line)
    bench.ask(1)
    with pytest.raises(TablehitError, match=message):
        bench.run()
    assert bench.output.read_bytes() == content


def test_the_answers_keep_their_permissions_and_links(bench, write):
    real = write("elsewhere/real.jsonl", "")
    real.chmod(0o640)
    bench.output.symlink_to(real)
    bench.ask(1)
    bench.run()
    assert (bench.output.is_symlink(), real.stat().st_mode & 0o777, bench.answers()) == (True, 0o640, bench.right(1))
