import json
import re
from datetime import date

import pytest

from scripted import plan
from tablehit import Settings, TablehitError
from tablehit.batch import offline, read_answers
from tablehit.batch.summary import ImportCounts

NO_MODEL = {"model": None}


def test_an_export_holds_the_live_requests_in_openais_format_and_calls_no_model(bench):
    bench.ask(1, bench.line(2, id="问题 / " * 30), bench.line(3, sql="SELECT 8 FROM orders"))
    summary = bench.run(export_requests=bench.requests)
    assert (summary.pending, bench.answers(), bench.model.requests) == (2, bench.right(3), [])
    requests = bench.lines_of(bench.requests)
    assert {(line["method"], line["url"]) for line in requests} == {("POST", "/v1/chat/completions")}
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", line["custom_id"]) for line in requests)
    bench.run(concurrency=1)
    assert [line["body"] | {"max_tokens": 8192} for line in requests] == bench.model.requests  # bounded on sending


def test_a_repair_stays_pending_and_goes_out_with_the_next_export(bench):
    def reply(body):
        return (bench.adding_after_a_repair if bench.number(body) == 2 else bench.adding)(body)

    bench.ask(1, 2, 3)
    bench.run(export_requests=bench.requests)
    for pending, done in [(1, (1, 3)), (0, (1, 2, 3))]:
        summary = bench.run(import_responses=bench.respond(reply), export_requests=bench.requests)
        assert (summary.pending, len(bench.lines_of(bench.requests))) == (pending, pending)
        assert list(bench.answers().items()) == list(bench.right(*done).items())
    assert (summary.usage.model_calls, bench.model.requests) == (4, [])


def test_partial_and_repeated_imports_are_harmless(bench):
    bench.ask(1, 2, 3)
    bench.run(export_requests=bench.requests)
    assert bench.run(import_responses=bench.respond(keep=slice(1))).pending == 2
    bench.run(import_responses=[bench.respond(), bench.responses])
    finished = bench.output.read_bytes()
    again = bench.run(import_responses=bench.responses)
    assert (bench.answers(), bench.output.read_bytes()) == (bench.right(1, 2, 3), finished)
    assert (again.kept, again.imported.unmatched) == (3, 0)


def test_importing_the_last_bad_reply_twice_leaves_its_failure(bench):
    bench.ask(1)
    bench.run({"repairs": 1}, export_requests=bench.requests)
    bench.run({"repairs": 1}, import_responses=bench.respond(lambda _: "?"), export_requests=bench.requests)
    bench.respond(lambda _: "?")
    for _ in range(2):
        assert bench.run({"repairs": 1}, import_responses=bench.responses).failed == {"model_reply": 1}


@pytest.mark.parametrize("journal_lost", [False, True])
def test_an_import_on_a_later_day_answers_as_of_the_export(bench, monkeypatch, journal_lost):
    bench.ask(1)
    bench.run(export_requests=bench.requests)
    monkeypatch.setattr(Settings, "today", property(lambda settings: settings.as_of or date(2099, 1, 1)))
    if journal_lost:
        bench.output = bench.folder / "elsewhere.jsonl"
    bench.run(import_responses=bench.respond())
    assert [(answer.status, answer.as_of) for answer in read_answers(bench.output)] == [("answered", date.today())]


@pytest.mark.parametrize("change", ["question", "file", "model", "prompt"])
def test_a_reply_serves_only_the_request_that_it_answers(bench, orders, change):
    bench.ask(1)
    bench.run(export_requests=bench.requests)
    if change == "question":
        bench.ask(bench.line(2, id="q1"))
    if change == "file":
        orders.write_text("a\n1\n")
    settings = {"model": {"model": "other"}, "prompt": {"share_values": False}}.get(change)
    summary = bench.run(settings, import_responses=bench.respond())
    assert (summary.pending, summary.imported.unmatched, bench.answers()) == (1, 1, {})


@pytest.mark.parametrize(
    ("at_export", "at_import", "recorded"), [(None, None, "served"), (None, "later", "later"), ("early", None, "early")]
)
def test_the_model_can_be_named_at_either_end_or_at_neither(bench, at_export, at_import, recorded):
    bench.ask(1)
    bench.run({"model": at_export}, export_requests=bench.requests)
    assert bench.lines_of(bench.requests)[0]["body"]["model"] == (at_export or "MODEL_NAME")
    bench.run({"model": at_import}, import_responses=bench.respond())
    assert [(answer.status, answer.model) for answer in read_answers(bench.output)] == [("answered", recorded)]


def test_a_live_run_finishes_the_repairs_of_an_import(bench):
    bench.ask(1)
    bench.run(NO_MODEL, export_requests=bench.requests)
    bench.run(NO_MODEL, import_responses=bench.respond(bench.adding_after_a_repair))
    assert (bench.run().new_calls, len(bench.model.requests[0]["messages"]), bench.answers()) == (1, 4, bench.right(1))
    assert bench.run({"model": "other"}).usage.model_calls == 1


def test_requests_that_got_an_error_are_reported_and_exported_again(bench):
    bench.ask(1, 2, 3)
    bench.run(export_requests=bench.requests)
    _, *unlucky = bench.lines_of(bench.requests)
    errors = [
        {"response": None, "error": {"code": "batch_expired", "message": "Out of time."}},
        {"response": {"status_code": 500, "body": {"error": {"message": "Oops."}}}, "error": None},
    ]
    lines = [json.dumps({"custom_id": r["custom_id"], **e}) for r, e in zip(unlucky, errors, strict=True)]
    (error_file := bench.folder / "errors.jsonl").write_text("\n".join([*lines, '{"custom_id": "cut']))
    summary = bench.run(import_responses=[bench.respond(keep=slice(1)), error_file], export_requests=bench.requests)
    assert summary.imported == ImportCounts(replies=1, errors=2, first_error="Out of time.", unreadable=1)
    assert bench.lines_of(bench.requests) == unlucky


def test_importing_the_requests_by_mistake_is_refused(bench):
    bench.ask(1)
    bench.run(export_requests=bench.requests)
    with pytest.raises(TablehitError, match="no line is a response"):
        bench.run(import_responses=bench.requests)


@pytest.mark.parametrize("limit", ["MOST_REQUESTS", "MOST_BYTES"])
def test_an_export_is_split_at_the_providers_limits_and_leaves_no_old_part(bench, monkeypatch, limit):
    bench.ask(*range(5))
    bench.run(export_requests=bench.requests)
    whole = bench.requests.read_bytes()
    monkeypatch.setattr(offline, limit, 2 if limit == "MOST_REQUESTS" else len(whole) // 2)
    parts = bench.run(export_requests=bench.requests).exported
    assert [len(bench.lines_of(part)) for part in parts] == [2, 2, 1]
    assert b"".join(part.read_bytes() for part in parts) == whole
    later = bench.run(import_responses=bench.respond(), export_requests=bench.requests).exported
    assert sorted(bench.folder.glob("requests*")) == later == parts[:2]


def test_calls_that_go_out_together_take_one_round_whatever_their_purpose(bench, write):
    write("notes.csv", "id,body\n" + "".join(f"{n},parcel {n:03} was late\n" for n in range(120)))

    def reply(body):
        if len(texts := re.findall(r'"id": ?(\d+), ?"text"', body["messages"][-1]["content"])) > 1:
            return {"labels": [{"id": int(number), "label": "yes"} for number in texts]}
        return plan("SELECT count(*) FROM notes WHERE ai_filter(body, 'Is it about a delay?')")

    bench.ask(bench.line(1, files="notes.csv"))
    waiting = [bench.run(export_requests=bench.requests).requests]
    for keep in (slice(None), slice(1), slice(None)):
        summary = bench.run(import_responses=bench.respond(reply, keep), export_requests=bench.requests)
        waiting.append(summary.requests)
    assert (waiting, bench.answers(), bench.model.requests) == ([1, 3, 2, 0], {"q1": "120"}, [])
