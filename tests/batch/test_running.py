import threading
from datetime import date
from decimal import Decimal
from types import MappingProxyType

import openpyxl
import pytest

from scripted import error, plan
from tablehit import Access, TablehitError
from tablehit.batch import read_answers, run_batch, throttle
from tablehit.common.file_stamp import seconds_unsettled


def test_each_line_is_the_ask_result_with_its_id_date_and_version(bench, orders):
    bench.ask(2, bench.line(1, id=1))
    summary = bench.run()
    first, second = bench.lines_of(bench.output)
    assert (first["id"], second["id"], first["format_version"], first["as_of"]) == ("q2", 1, 1, str(date.today()))
    asked = bench.analyst.ask("Add 2.", orders).model_dump(mode="json", exclude={"usage", "id"})
    assert first["answer_id"] != second["answer_id"]
    assert asked.items() <= first.items()
    assert (summary.answered, summary.usage.prompt_tokens, summary.usage.completion_tokens) == (2, 200, 40)


def test_calls_overlap_up_to_the_concurrency_and_no_further(bench):
    together, flying, most = threading.Barrier(12), set(), []

    def reply(body):
        flying.add(bench.number(body))
        most.append(len(flying))
        together.wait(60)
        flying.remove(bench.number(body))
        return bench.adding(body)

    bench.model.will_reply(reply)
    bench.ask(*range(24))
    progress = []
    bench.run(concurrency=12, progress=lambda *counts: progress.append(counts))
    assert (max(most), list(bench.answers().items())) == (12, list(bench.right(*range(24)).items()))
    assert progress == [(done, 24) for done in range(25)]


def test_a_file_is_read_once_for_all_its_questions(bench, monkeypatch, orders):
    pool, jobs = bench.analyst._resources.current().pool, []
    run = pool.run
    monkeypatch.setattr(pool, "run", lambda job: jobs.append(job.type.name) or run(job))
    bench.until(lambda: not seconds_unsettled(orders.stat()))  # or it could still change unseen
    bench.ask(*range(20))
    assert (bench.run().answered, jobs.count("read")) == (20, 1)


def test_under_a_rate_limit_the_run_loses_no_question(bench, monkeypatch):
    monkeypatch.setattr(throttle, "_FIRST_WAIT", 0)

    def reply(body):
        tries = bench.asked().count(bench.number(body))
        return error(429, "Slow down") if tries < 3 else bench.adding(body)

    bench.model.will_reply(reply)
    bench.ask(*range(12))
    bench.run(concurrency=8)
    assert (bench.answers(), len(bench.model.requests)) == (bench.right(*range(12)), 36)


def test_a_bad_line_or_file_fails_only_its_own_question(bench, write):
    write("broken.xlsx", b"PK\x03\x04 not a workbook")
    bench.ask(
        1,
        '{"id": "cut", "quest',
        "[1]",
        "",
        {"id": "silent", "files": ["orders.csv"]},
        {"id": "fileless", "question": "Add 2."},
        bench.line(3, files=["gone.csv"]),
        bench.line(4, files=["broken.xlsx"]),
        bench.line(5, files=[{"path": "orders.csv", "options": {"colour": "red"}}]),
        bench.line(6, history="no"),
        bench.line(7, id="q1"),
        bench.line(8, id=[8]),
        bench.line(9, files=["nul\0.csv"]),
        10,
    )
    summary = bench.run()
    invalid = ["line-2", "line-3", "silent", "fileless", "q5", "q6", "q1#11", "line-12"]
    files = {"q3": "file_not_found", "q4": "file_unreadable", "q9": "invalid_argument"}
    assert bench.answers() == bench.right(1, 10) | dict.fromkeys(invalid, "invalid_argument") | files
    assert summary.failed == {"invalid_argument": 9, "file_not_found": 1, "file_unreadable": 1}
    assert "already used on line 1" in bench.output.read_text()


@pytest.mark.parametrize(("settings", "code"), [({}, "model_rejected"), ({"model": None}, "no_model")])
def test_a_wrong_key_or_no_model_stops_the_run_early(bench, settings, code):
    bench.model.will_reply(error(401, "Incorrect API key"))
    bench.ask(*range(30))
    with pytest.raises(TablehitError, match="The run stopped") as stop:
        bench.run(settings, concurrency=2)
    assert (stop.value.code, len(bench.answers()) <= 4, len(bench.model.requests) <= 4) == (code, True, True)
    bench.model.will_reply(bench.adding)
    assert bench.run().answered == 30


def test_questions_that_a_provider_always_rejects_do_not_bar_the_rest(bench):
    bench.model.will_reply(lambda body: error(403, "Flagged") if bench.number(body) < 4 else bench.adding(body))
    bench.ask(*range(6))
    with pytest.raises(TablehitError):
        bench.run(concurrency=1)
    assert bench.run(concurrency=1).answered == 2


def test_history_and_hints_reach_the_model_and_other_fields_do_not(bench):
    history = [{"role": "user", "content": "Think of Guangzhou."}]
    bench.ask(bench.line(1, history=history, hints={"GMV": "paid amount"}, owner="back office"))
    bench.run()
    assert [text in bench.model.prompt() for text in ("Guangzhou", "paid amount", "back office")] == [True, True, False]


def test_hints_take_every_form_that_ask_takes(bench, write, orders):
    forms = ["VAT: 0.2", ["VAT: 0.2", 7], ("VAT: 0.2",), {"VAT": 0.2}, MappingProxyType({"VAT": Decimal("0.2")})]
    lines = [bench.line(number, files=orders, hints=hints) for number, hints in enumerate(forms)]
    run_batch(bench.analyst, lines, bench.folder / "first.jsonl")
    bench.questions = write("list.csv", 'question,hints\nAdd 8.,"{""VAT"": 0.2}"\nAdd 9.,[see] VAT: 0.2\n')
    bench.run(files=orders)
    assert ["VAT: 0.2" in bench.model.prompt(number) for number in range(7)] == [True] * 7


def test_a_lines_sql_is_checked_and_replayed_with_no_model(bench):
    bench.ask(bench.line(1, sql="SELECT sum(amount) FROM orders"), bench.line(2, sql="DROP TABLE orders"))
    bench.run({"model": None})
    assert (bench.answers(), bench.model.requests) == ({"q1": "10.25", "q2": "sql_refused"}, [])


def test_a_files_own_reading_options_win_over_the_runs(bench):
    count = "SELECT count(*) FROM orders"
    own = [{"path": "orders.csv", "options": {"header_row": 1}}]
    bench.ask(bench.line(1, sql=count), bench.line(2, sql=count, files=own))
    bench.run(reading={"header_row": 0})
    assert bench.answers() == {"q1": "6", "q2": "5"}


@pytest.mark.parametrize("name", ["list.csv", "list.xlsx"])
def test_a_spreadsheet_of_questions_is_taken_as_written(bench, orders, name):
    rows = [["ID", "Question"], ["007", "Add 1."], ["008", "Add 2."], ["Total", "Total, please. Add 3."]]
    bench.questions = bench.folder / name
    if name.endswith("csv"):
        bench.questions.write_text("".join(f'{key},"{text}"\n' for key, text in rows))
    else:
        book = openpyxl.Workbook()
        for row in [["Monthly questions"], *rows]:
            book.active.append(row)
        book.save(bench.questions)
    bench.run(files=orders)
    assert bench.answers() == {"007": "6", "008": "7", "Total": "8"}


def test_an_unquoted_comma_never_cuts_a_question_short(bench, write, orders):
    bench.questions = write("list.csv", "question\nAdd 1.\nAdd 2., for Shanghai only\nAdd 3.\n")
    bench.run(files=orders)
    assert "Add 2." not in [answer.question for answer in read_answers(bench.output) if not answer.error]
    assert list(bench.answers().values())[::2] == ["6", "8"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("list.csv", "a,b\n1,2\n", 'header "question"'), ("list.jsonl", "\n", "no questions"), ("x", None, "no such")],
)
def test_a_list_with_no_questions_is_refused_and_leaves_nothing_behind(bench, write, name, content, message):
    bench.questions = write(name, content) if content else bench.folder / name
    with pytest.raises(TablehitError, match=message):
        bench.run()
    assert list(bench.folder.glob("answers*")) == []


def test_python_callers_can_pass_dicts(bench, orders):
    bench.model.will_reply(bench.adding, plan(""))
    questions = ({"question": text, "files": orders} for text in ("Add 1.", "Hello"))
    summary = run_batch(bench.analyst, questions, bench.output, concurrency=1)
    assert [answer.status for answer in read_answers(bench.output)] == ["answered", "not_needed"]
    assert (summary.answered, summary.not_needed) == (1, 1)


def test_each_line_is_asked_as_its_user(bench):
    def rule(user, name):
        return name == "orders.csv" and Access(where={"region": user["region"]})

    bench.ask(bench.line(1, user={"region": "上海"}), bench.line(2, user={"region": "广州"}), bench.line(3, user="Ada"))
    bench.run({"access": rule})
    assert bench.answers() == {"q1": "3", "q2": "5", "q3": "access_denied"}


def test_a_change_to_the_knowledge_file_asks_again(bench):
    settings = {"knowledge_file": bench.folder / "knowledge.yaml"}
    bench.ask(1)
    bench.run(settings)
    bench.analyst.with_options(**settings).define("add", "Count the rows first.")
    assert [bench.run(settings).new_calls for _ in range(2)] == [1, 0]
