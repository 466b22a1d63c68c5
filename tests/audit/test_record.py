"""What is recorded of an answer, and for how long."""

import asyncio
import json
import shutil
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from hashlib import sha256
from pathlib import Path
from unittest.mock import ANY

import pytest

from audit.conftest import TOTAL
from scripted import error, plan
from tablehit import Collection, File, TablehitError
from tablehit.audit import AuditLog

FORMAT_1 = Path(__file__).parent / "format_1"


def on_disk(log):
    return "".join(path.read_text(encoding="utf-8") for path in log.folder.rglob("*") if path.is_file())


def test_every_answer_has_an_id_and_nothing_is_kept_unless_asked(analyst, model, pay, tmp_path):
    model.will_reply(plan(TOTAL))
    ids = [analyst.ask(question, pay).id for question in ("Total?", "Total?", "")]
    assert len(set(filter(None, ids))) == 3
    assert not [*analyst.settings.cache_dir.rglob("*.jsonl"), *tmp_path.rglob("*.jsonl")]


def test_a_record_keeps_who_asked_what_and_all_that_followed(audited, model, log, pay):
    model.will_reply(plan("SELECT sum(amunt) FROM pay"), plan(TOTAL))
    user = {"id": "u7", "groups": {"hr"}, "api_token": "t0psecret"}
    history = [{"role": "user", "content": "Hello \ud800"}]
    answer = audited.with_options(api_key="sk-marked").ask("Total?", pay, user=user, history=history, hints="x: y")

    record = log.get(answer.id)
    assert (record.user, record.question, record.hints) == ({"id": "u7", "groups": ["hr"]}, "Total?", "x: y")
    assert [(file.name, file.sha256) for file in record.files] == [("pay.csv", sha256(pay.read_bytes()).hexdigest())]
    recorded = [step.request | {"max_tokens": ANY} for step in record.steps if step.stage == "model"]
    assert recorded == model.requests
    assert TOTAL in [step for step in record.steps if step.reply][-1].reply["choices"][0]["message"]["content"]
    queries = [(step.sql, step.error) for step in record.steps if step.stage == "query"]
    assert queries == [("SELECT sum(amunt) FROM pay", "sql_error"), (TOTAL, None)]
    assert (record.answer, record.usage.prompt_tokens) == (answer, 200)
    assert all(0 <= step.start <= step.start + step.seconds for step in record.steps)
    assert "t0psecret" not in on_disk(log)
    assert "sk-marked" not in on_disk(log)


def test_only_its_owner_can_read_the_record(audited, log, pay):
    audited.ask("Total?", pay)
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [log.folder, *log.folder.rglob("*")]} == {0}


def test_failures_and_cancelled_questions_are_recorded_too(audited, model, log, pay):
    model.will_reply(error(401, "No."))
    failed = log.get(audited.ask("Total?", pay).id)
    assert (failed.status, failed.steps[-1].error) == ("failed", "model_rejected")
    assert log.get(audited.ask("Total?", pay, history=7).id).status == "failed"

    arrived = threading.Event()
    model.will_reply(lambda body: (arrived.set(), model.stall(body))[1])

    async def cancel():
        asking = asyncio.create_task(audited.ask_async("Stop?", pay))
        await asyncio.to_thread(arrived.wait, 30)
        asking.cancel()
        await asyncio.wait([asking])

    audited.run(cancel())
    [cancelled] = log.list(status="cancelled")
    assert "Markedcell" in json.dumps(log.get(cancelled.id).steps[-1].request)


def test_an_answer_that_cannot_be_recorded_is_withheld(audited, log, pay):
    log.folder.write_text("a file, not a folder")
    answer = audited.ask("Total?", pay)
    assert (answer.result, answer.error.code) == (None, "write_failed")


def test_questions_at_once_each_get_their_own_record(audited, log, pay):
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda n: audited.ask(f"Total {n}?", pay), range(6)))
    for number, answer in enumerate(answers):
        [request] = [step.request for step in log.get(answer.id).steps if step.request]
        assert f"Total {number}?" in json.dumps(request)


def test_records_are_listed_newest_first_by_filter_and_by_page(audited, log, pay):
    asked = [("Total?", {"id": "ann"}), ("Grand TOTAL?", {"id": "bo", "number": 7}), ("", None)]
    first, second, third = (audited.ask(question, pay, user=user).id for question, user in asked)

    def ids(**filters):
        return [summary.id for summary in log.list(**filters)]

    assert ids() == [third, second, first]
    assert (ids(limit=1), ids(before=third, limit=1)) == ([third], [second])
    assert (ids(user="ann"), ids(user="7"), ids(text="total")) == ([first], [second], [second, first])
    assert (ids(status="failed"), ids(until=date(2020, 1, 1)), len(ids(since=date(2020, 1, 1)))) == ([third], [], 3)


def test_a_damaged_or_later_record_is_named_and_hides_no_other(audited, log, pay):
    damaged, later, sound = (audited.ask("Total?", pay).id for _ in range(3))
    next(log.folder.rglob(f"{damaged}*")).write_text("{")
    path = next(log.folder.rglob(f"{later}*"))
    path.write_bytes(path.read_bytes().replace(b'"format": 1', b'"format": 2'))
    for answer_id, message in {damaged: "damaged", later: "Upgrade", "../pay.csv": "looks like"}.items():
        with pytest.raises(TablehitError, match=message):
            log.get(answer_id)
    assert [summary.id for summary in log.list()] == [sound, later]


def test_a_record_of_format_1_opens_whole():
    [path] = FORMAT_1.rglob("*.jsonl")
    summary, rest = map(json.loads, path.read_bytes().splitlines())
    del summary["marks"]

    def holds(now, stored):
        if isinstance(stored, dict):
            return all(key in now and holds(now[key], value) for key, value in stored.items())
        return all(map(holds, now, stored)) and len(now) == len(stored) if isinstance(stored, list) else now == stored

    assert holds(AuditLog(FORMAT_1).get(path.stem).model_dump(mode="json"), summary | rest)
    assert [each.question for each in AuditLog(FORMAT_1).list()] == [summary["question"]]


def test_old_records_go_as_new_ones_come_and_other_files_stay(audited, log, pay):
    shutil.copytree(FORMAT_1, log.folder)
    (own := next(log.folder.iterdir()) / "notes.txt").write_text("mine")
    kept = audited.with_options(audit_days=100_000).ask("Total?", pay)
    assert len(log.list()) == 2
    last = audited.with_options(audit_days=1).ask("Total?", pay)
    assert ([summary.id for summary in log.list()], own.exists()) == ([last.id, kept.id], True)


@pytest.mark.parametrize("form", ["path", "changed", "deleted", "bytes", "collection", "file of a collection"])
def test_forget_removes_the_records_of_a_file_and_no_others(audited, model, log, pay, write, form):
    given = {"bytes": File("pay.csv", pay.read_bytes())}.get(form, Collection(pay.parent) if "coll" in form else pay)
    audited.ask("Total?", given)
    other = audited.ask("Total?", write("other/pay.csv", "name,amount\nCy,1\nDi,2\n"))
    assert "Markedcell" in on_disk(log)
    if form == "changed":
        pay.write_text("name,amount\nEd,3\n")
    elif form in ("deleted", "collection"):
        pay.unlink()
    audited.forget(pay if form == "file of a collection" else given)
    assert "Markedcell" not in on_disk(log)
    assert [summary.id for summary in log.list()] == [other.id]


def test_forget_covers_a_files_passages_and_its_line_in_a_listing(audited, model, log, pay, write):
    for number in range(7):
        write(f"drive/stock {'abcdefg'[number]}x.csv", f"item{number},count{number}\nnail,1\nbolt,2\n")
    listed = write("drive/vault.csv", "Markedheader,code\nx,1\ny,2\n")
    quoted = audited.ask("Total?", pay, passages=[{"text": "Markedpassage", "source": "docs/vault.csv"}])
    listing = audited.ask("Total amount of pay?", Collection(pay.parent))
    assert "Markedheader" in on_disk(log)
    audited.forget(listed)
    assert "Markedheader" not in on_disk(log)
    assert "Markedpassage" not in on_disk(log)
    assert log.get(listing.id).answer == listing
    assert quoted.id not in [summary.id for summary in log.list()]


def test_a_question_under_way_leaves_no_record_of_a_file_that_is_forgotten_meanwhile(audited, model, log, pay):
    model.will_reply(lambda _: (audited.forget(pay), plan(TOTAL))[1])
    audited.ask("Total?", pay)
    assert "Markedcell" not in on_disk(log)
