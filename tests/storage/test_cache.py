import asyncio
import os
import shutil
import stat
import subprocess
import sys
import threading
import time

import pytest

from scripted import plan
from steadiness.processes import until
from tablehit import Analyst, File
from tablehit.common.file_stamp import seconds_unsettled
from tablehit.storage.cache import Cache

TOTAL = "SELECT sum(amount) FROM orders"


def entries(analyst, kind="tables"):
    return sorted((analyst.settings.cache_dir / kind).iterdir())


def settle(*paths):
    """Wait until the files' times can be trusted."""
    assert until(lambda: not any(seconds_unsettled(path.stat()) for path in paths))


def test_a_later_question_does_not_read_the_file_again(analyst, orders):
    steps = []
    settle(orders)
    analyst.sql(TOTAL, [orders])
    assert analyst.with_options(progress=steps.append).sql("SELECT count(*) FROM orders", [orders]).rows == [["5"]]
    assert [step.stage for step in steps] == ["querying"]


def test_one_content_has_one_private_entry_that_holds_no_name(analyst, orders, write):
    analyst.inspect([orders, write("copy.csv", orders.read_bytes()), File("third.csv", orders.read_bytes())])
    (entry,) = entries(analyst)
    assert b"orders" not in entry.read_bytes()
    assert (stat.S_IMODE(entry.stat().st_mode), stat.S_IMODE(entry.parent.stat().st_mode)) == (0o600, 0o700)


@pytest.mark.parametrize("settled", [False, True])
def test_a_change_is_seen_even_with_the_same_size_and_modification_time(analyst, write, settled):
    path = write("orders.csv", "amount\n1\n")
    before = path.stat()
    for amount in "234":
        if settled:
            settle(path)
        analyst.sql(TOTAL, [path])
        path.write_text(f"amount\n{amount}\n")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert analyst.sql(TOTAL, [path]).rows == [[amount]]


def test_twenty_questions_at_once_read_a_new_file_once(analyst):
    loads = []

    async def main():
        files = [
            File("orders.csv", key="k", version=1, load=lambda: loads.append(1) or b"amount\n7") for _ in range(20)
        ]
        return await asyncio.gather(*(analyst.sql_async(TOTAL, [file]) for file in files))

    assert [result.rows for result in asyncio.run(main())] == [[["7"]]] * 20
    assert loads == [1]


def test_a_read_outlives_the_question_that_started_it(analyst, model):
    release, loads = threading.Event(), []
    file = File("orders.csv", key="k", version=1, load=lambda: loads.append(release.wait(30)) or b"amount\n7")
    answer = analyst.with_options(deadline=0.05).ask("Total?", [file])
    assert (answer.error.code, "reading" in answer.error.message) == ("timeout", True)
    release.set()
    assert (analyst.sql(TOTAL, [file]).rows, loads) == ([["7"]], [True])


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: os.truncate(path, path.stat().st_size // 2),
        lambda path: os.truncate(path, 0),
        lambda path: shutil.rmtree(path.parent.parent, ignore_errors=True),
        flip_a_byte,
    ],
)
def test_a_damaged_cache_is_rebuilt(analyst, model, orders, damage):
    model.will_reply(plan(TOTAL))
    settle(orders)
    analyst.ask("Total?", [orders])
    settle(*entries(analyst))
    for kind in [*entries(analyst), *entries(analyst, "plans")]:
        damage(kind)
    assert analyst.ask("Total?", [orders]).result.rows == [["10.25"]]


def test_forgetting_a_file_removes_its_tables_and_plans_even_once_it_is_deleted(analyst, model, orders, write):
    model.will_reply(plan(TOTAL))
    analyst.ask("Total?", [orders])
    orders.write_text("amount\n1\n")
    analyst.ask("Total?", [orders])
    analyst.inspect([write("other.csv", "a\n1\n")])
    orders.unlink()
    analyst.forget(orders)
    assert [len(entries(analyst, kind)) for kind in ("tables", "plans", "refs")] == [1, 0, 1]


def test_forgetting_a_file_while_it_is_read_leaves_nothing(analyst, model):
    release, loads = asyncio.Event(), []

    async def load():
        loads.append(await release.wait())
        return b"amount\n7"

    async def main():
        assert (await analyst.with_options(deadline=0.01).ask_async("Total?", file)).error.code == "timeout"
        asyncio.get_running_loop().call_soon(release.set)
        await analyst.forget_async(file)

    file = File("orders.csv", key="k", version=1, load=load)
    analyst.run(main())
    assert entries(analyst) == []
    analyst.inspect(file)
    assert len(loads) == 2  # a read that was still under way would have been shared


def test_the_cache_stays_within_its_bound(analyst, tmp_path):
    bounded = analyst.with_options(cache_dir=tmp_path / "small", cache_bytes=40_000)
    for number in range(40):
        assert bounded.sql(TOTAL, [File("orders.csv", f"amount\n{number}\n".encode())]).rows == [[str(number)]]
        assert sum(entry.stat().st_size for entry in entries(bounded)) <= 40_000
    assert 1 < len(entries(bounded)) < 40


def test_failed_questions_keep_the_bound_too(analyst, model, tmp_path):
    model.will_reply(plan("", cannot_answer="No such column."))
    bounded = analyst.with_options(cache_dir=tmp_path / "small", cache_bytes=20_000)
    for number in range(30):
        bounded.ask("Profit?", [File("orders.csv", f"amount\n{number}\n".encode())])
    assert sum(entry.stat().st_size for entry in entries(bounded)) <= 20_000


def test_a_file_larger_than_the_cache_is_still_answered(analyst, orders, tmp_path):
    assert analyst.with_options(cache_dir=tmp_path / "tiny", cache_bytes=1).sql(TOTAL, [orders]).rows == [["10.25"]]


def test_entries_expire_a_day_after_their_last_use_and_other_files_stay(analyst, orders):
    analyst.inspect([orders])
    stranger = analyst.settings.cache_dir / "tables" / "thesis.txt"
    stranger.write_text("mine")
    for path in entries(analyst):
        os.utime(path, (time.time() - 90_000,) * 2)
    with Analyst(cache_dir=analyst.settings.cache_dir) as later:
        assert later.cache_contents()[1]["tables"] == 0
    assert entries(analyst) == [stranger]


@pytest.mark.parametrize("settings", [{"persist": False}, {"cache_dir": "/dev/null/unwritable"}])
def test_without_a_lasting_cache_nothing_is_left_behind(orders, settings):
    with Analyst(**settings) as analyst:
        assert analyst.sql(TOTAL, [orders]).rows == [["10.25"]]
        folder, held = analyst.cache_contents()
    assert (held["tables"], folder.exists()) == (1, False)


def test_a_full_disk_is_a_clear_error_and_leaves_no_partial_entry(orders, write, tmp_path):
    """A limit on file size, which workers inherit, fails a write as a full disk does."""
    big = write("big.csv", "amount\n" + "\n".join(map(str, range(50_000))))
    script = f"""
import resource, tablehit
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
analyst = tablehit.Analyst(cache_dir={str(tmp_path / "cache")!r})
try:
    analyst.inspect({str(big)!r})
except tablehit.TablehitError as error:
    print(error.code)
print(analyst.sql({TOTAL!r}, {str(orders)!r}).rows)
"""
    assert subprocess.check_output([sys.executable, "-B", "-c", script], text=True) == "write_failed\n[['10.25']]\n"
    assert len(list((tmp_path / "cache/tables").iterdir())) == 1


def test_what_another_process_read_is_not_read_again(analyst, orders):
    settle(orders)
    command = [sys.executable, "-m", "tablehit", "inspect", orders, "--cache-dir", analyst.settings.cache_dir]
    subprocess.run(command, check=True, capture_output=True)
    steps = []
    assert analyst.with_options(progress=steps.append).sql(TOTAL, orders).rows == [["10.25"]]
    assert [step.stage for step in steps] == ["querying"]


def test_a_cache_that_is_cleared_between_the_read_and_the_query_costs_only_time(analyst, orders):
    stages = []

    def clear_before_the_query(step):
        stages.append(step.stage)
        if step.stage == "querying":
            Cache(analyst.settings.cache_dir, 1, 1).clear()

    assert analyst.with_options(progress=clear_before_the_query).sql(TOTAL, orders).rows == [["10.25"]]
    assert stages == ["reading", "querying", "reading"]


def test_text_that_needs_no_cleaning_is_stored_once_and_keeps_its_rows(analyst, write):
    notes = [f"remark {number} {'x' * 500}" if number % 7 else "" for number in range(200)]
    rows = "".join(f"{number},{note}\n" for number, note in enumerate(notes))
    path = write("orders.csv", f"Order export\nOffice 3\nquantity,note\n{rows}Total,\n")
    result = analyst.sql("SELECT _row, note FROM orders__rows WHERE _kind = 'data' ORDER BY quantity", path, limit=200)
    assert result.rows == [[str(number + 4), note or None] for number, note in enumerate(notes)]
    assert analyst.sql("SELECT note FROM orders", path, limit=200).rows == [[note or None] for note in notes]
    assert entries(analyst)[0].stat().st_size < 1.2 * path.stat().st_size


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells one process of another's tables.")
def test_a_replica_does_not_evict_a_table_that_is_in_use(analyst, model, orders):
    held = []
    with Analyst(cache_dir=analyst.settings.cache_dir, cache_bytes=1) as replica:
        model.will_reply(lambda _: held.append(replica.cache_contents()[1]["tables"]) or plan(""))
        analyst.ask("Total?", [orders])
        assert (held, replica.cache_contents()[1]["tables"]) == ([1], 0)
