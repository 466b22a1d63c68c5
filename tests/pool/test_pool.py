import asyncio
import gc
import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from scripted import plan
from steadiness.processes import RUNAWAY, is_gone, is_working, until, workers_of
from tablehit import Analyst, TablehitError
from tablehit.common.protocol.wire import send

TOTAL = "SELECT sum(amount) FROM orders"


@pytest.fixture
def own(orders):
    """An Analyst of this test's own, and its one warm worker."""
    others = workers_of()
    with Analyst() as analyst:
        analyst.sql(TOTAL, [orders])
        (worker,) = workers_of() - others
        yield analyst, worker
    assert until(lambda: workers_of() <= others)


def test_a_query_that_ignores_interrupts_is_killed_and_the_next_one_works(own, orders):
    analyst, worker = own
    worker.suspend()  # as deaf as any native code can be
    with pytest.raises(TablehitError, match="query_timeout") as raised:
        analyst.with_options(query_timeout=0.2).sql(RUNAWAY, [orders])
    assert raised.value.code == "timeout"
    assert until(lambda: is_gone(worker))
    assert analyst.sql(TOTAL, [orders]).rows == [["10.25"]]


def test_a_query_cannot_take_more_memory_than_its_cap(own, orders):
    analyst = own[0].with_options(worker_memory=400 << 20, query_timeout=60)
    with pytest.raises(TablehitError) as raised:
        analyst.sql("SELECT length(repeat(status, 200000000)) FROM orders", [orders])
    assert raised.value.code == "limit_exceeded"
    assert analyst.sql(TOTAL, [orders]).rows == [["10.25"]]


def test_memory_that_a_large_read_left_behind_does_not_count_against_the_query(own, write):
    rows = "".join(f"order number {n},{n}.25\n" for n in range(600_000))
    analyst = own[0].with_options(worker_memory=400 << 20)
    result = analyst.sql("SELECT count(DISTINCT amount) FROM orders", [write("orders.csv", f"id,amount\n{rows}")])
    assert result.rows == [["600000"]]


def test_runaway_queries_do_not_hold_up_others_and_cancelling_stops_them(own, orders):
    analyst, worker = own

    async def main():
        patient = analyst.with_options(query_timeout=600)
        runaways = [asyncio.create_task(patient.sql_async(RUNAWAY, [orders])) for _ in range(3)]
        await asyncio.to_thread(is_working, worker)
        assert (await analyst.sql_async(TOTAL, [orders])).rows == [["10.25"]]
        assert not any(task.done() for task in runaways)

    asyncio.run(main())  # which cancels what is left
    assert until(lambda: is_gone(worker))


def test_a_worker_killed_while_idle_is_replaced(own, orders):
    analyst, worker = own
    worker.kill()
    assert analyst.sql(TOTAL, [orders]).rows == [["10.25"]]


def test_a_job_whose_worker_is_killed_goes_to_another(own, orders, monkeypatch):
    analyst, worker = own
    doomed = [worker]

    def send_and_kill(*message):
        send(*message)
        if doomed:
            doomed.pop().kill()

    worker.suspend()
    monkeypatch.setattr("tablehit.pool.process.send", send_and_kill)
    assert (analyst.sql(TOTAL, [orders]).rows, doomed) == ([["10.25"]], [])


def test_closing_ends_work_in_progress(own, orders, caplog):
    analyst, worker = own
    with ThreadPoolExecutor() as threads:
        running = threads.submit(analyst.sql, RUNAWAY, [orders])
        assert is_working(worker)
        analyst.close()
        assert "closed" in str(running.exception(30))
    gc.collect()
    assert not caplog.records


def test_no_worker_is_held_during_a_model_call(model, orders):
    with Analyst(workers=1, model="scripted", base_url=model.url) as analyst:
        model.will_reply(lambda _: plan(TOTAL if analyst.sql(TOTAL, [orders]).rows else ""))
        assert analyst.ask("Total?", [orders]).result.rows == [["10.25"]]


def test_a_broken_installation_is_an_error_and_not_a_wait(monkeypatch, orders, write):
    monkeypatch.syspath_prepend(write("broken/duckdb.py", "raise ImportError(name='duckdb')").parent)
    with Analyst(persist=False) as analyst, pytest.raises(TablehitError, match="duckdb") as raised:
        analyst.inspect([orders, write("b.csv", "a\n1\n"), write("c.csv", "a\n2\n")])
    assert raised.value.code == "worker_failed"


def test_an_old_pyarrow_is_named_and_no_file_is_blamed(monkeypatch, orders, write):
    monkeypatch.syspath_prepend(write("old/pyarrow.py", "__version__ = '21.0.0'").parent)
    with Analyst(persist=False) as analyst, pytest.raises(TablehitError, match=r"pyarrow 21\.0\.0 is too old"):
        analyst.inspect(orders)


def test_workers_get_no_keys(monkeypatch, orders):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    others = workers_of()
    with Analyst() as analyst:
        analyst.inspect([orders])
        (worker,) = workers_of() - others
        assert "secret" not in worker.environ().values()


def test_a_huge_file_brings_a_spare_worker_for_what_comes_next(own, write, monkeypatch):
    analyst, _ = own
    monkeypatch.setattr("tablehit.storage.loader.HUGE_FILE", 10)
    before = workers_of()
    analyst.inspect(write("short.csv", "a\n1\n"))
    assert workers_of() == before
    assert analyst.sql("SELECT sum(a) FROM long", write("long.csv", "a\n" + "1\n" * 10)).rows == [["10"]]
    assert until(lambda: len(workers_of() - before) == 1)


def test_a_dropped_analyst_takes_its_workers_with_it(orders):
    others = workers_of()
    Analyst().inspect([orders])
    gc.collect()
    assert until(lambda: workers_of() <= others)


def test_a_busy_worker_does_not_outlive_a_killed_host(orders):
    script = f"""
import tablehit
analyst = tablehit.Analyst(query_timeout=600)
print(analyst.inspect({str(orders)!r}).tables[0].row_count, flush=True)
analyst.sql({RUNAWAY!r}, {str(orders)!r})
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as host:
        assert host.stdout.readline() == b"5\n"
        (worker,) = workers_of(host.pid)
        assert is_working(worker)
        host.kill()
    assert until(lambda: is_gone(worker))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_daemonic_fork_and_its_parent_both_go_on(own, orders):
    analyst, worker = own
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()

    def in_child():
        answers.put(analyst.sql(TOTAL, [orders]).rows)
        analyst.close()

    child = context.Process(target=in_child, daemon=True)
    child.start()
    child.join(60)
    assert (child.exitcode, answers.get()) == (0, [["10.25"]])
    assert analyst.sql(TOTAL, [orders]).rows == [["10.25"]]
    assert not is_gone(worker)


def test_a_worker_that_ran_out_of_memory_is_given_no_more_work(own, orders):
    analyst, worker = own
    greedy = "SELECT repeat(region || range, 40), count(*) FROM orders, range(100000000) GROUP BY 1 ORDER BY 2 LIMIT 1"
    with pytest.raises(TablehitError, match="memory"):
        analyst.with_options(worker_memory=400 << 20, query_timeout=120).sql(greedy, [orders])
    assert until(lambda: is_gone(worker))


def test_a_cancelled_job_that_ends_soon_keeps_its_worker(own, orders, monkeypatch):
    analyst, worker = own
    pool = analyst._resources.current().pool
    monkeypatch.setattr("tablehit.pool.pool._ABANDONED_SECONDS", 600)

    async def cancel_a_query():
        task = asyncio.create_task(analyst.sql_async(TOTAL, [orders]))
        await asyncio.to_thread(until, lambda: pool._busy)
        task.cancel()
        await asyncio.wait([task])

    worker.suspend()
    analyst.run(cancel_a_query())
    worker.resume()
    assert until(lambda: pool._idle)
    assert (analyst.sql("SELECT count(*) FROM orders", [orders]).rows, is_gone(worker)) == ([["5"]], False)


def test_a_quick_query_behind_many_slow_ones_gets_the_next_new_worker(orders):
    async def main(analyst, pool):
        slow = [asyncio.create_task(analyst.sql_async(RUNAWAY, [orders])) for _ in range(5)]
        while len(pool._waiting) < 4:
            await asyncio.sleep(0)
        try:
            return (await asyncio.wait_for(analyst.sql_async(TOTAL, [orders]), 60)).rows
        finally:
            for task in slow:
                task.cancel()

    with Analyst(workers=2, query_timeout=600) as analyst:
        analyst.sql(TOTAL, [orders])
        assert analyst.run(main(analyst, analyst._resources.current().pool)) == [["10.25"]]


@pytest.mark.parametrize("name", ["rows.csv", "rows.xlsx"])
def test_a_cancelled_export_leaves_nothing(own, orders, tmp_path, name):
    analyst, worker = own
    (folder := tmp_path / "out").mkdir()

    async def cancel_an_export():
        sql = "SELECT region, range AS a, range AS b, range AS c FROM orders, range(200000)"
        task = asyncio.create_task(analyst.export_async(sql, [orders], folder / name))
        await asyncio.to_thread(until, lambda: any(path.is_file() for path in folder.rglob("*")))
        worker.suspend()
        task.cancel()
        await asyncio.wait([task])

    analyst.run(cancel_an_export())
    assert until(lambda: is_gone(worker))
    assert list(folder.iterdir()) == []
