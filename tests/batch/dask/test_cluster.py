"""On a real scheduler with worker processes, all on loopback."""

import json
import os
import pickle
import subprocess
import sys
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tablehit import TablehitError

pytest.importorskip("distributed")
from tablehit.batch.dask import cluster as clusters
from tablehit.batch.dask.placement import Placement

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def kill(process):
    """Return once it is gone, so that it cannot pass on the reply that is being written."""
    process.kill()
    process.wait()


@pytest.fixture
def cluster(bench, tmp_path_factory):
    """Each worker has its own key, cache and folder."""
    with ExitStack() as stack:

        def start(*arguments, **environment):
            folder = tmp_path_factory.mktemp("dask")
            environment |= {"TABLEHIT_CACHE_DIR": str(folder / "cache"), "DASK_TEMPORARY_DIRECTORY": str(folder)}
            command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
            process = subprocess.Popen(command, cwd=folder, env=os.environ | environment, stderr=subprocess.DEVNULL)
            stack.callback(kill, process)
            return process

        card = bench.folder / "scheduler.json"
        scheduler = start("scheduler", "--port", 0, "--scheduler-file", card)
        workers = {
            key: start("worker", "--scheduler-file", card, "--no-nanny", "--nthreads", 1, TABLEHIT_API_KEY=key)
            for key in ("key-a", "key-b")
        }
        bench.until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        with clusters.distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield SimpleNamespace(address=address, workers=workers, scheduler=scheduler)


def test_a_run_spreads_over_workers_with_their_own_keys_and_outlives_one_of_them(bench, cluster, orders, monkeypatch):
    sent, both_busy, struck = [], threading.Event(), threading.Lock()
    run = clusters.Cluster._run
    monkeypatch.setattr(clusters.Cluster, "_run", lambda *given: sent.append(pickle.dumps(given[1])) or run(*given))

    def keys():
        return [headers["authorization"].removeprefix("Bearer ") for headers in bench.model.headers]

    def reply(body):
        if len(set(keys())) == 2:
            both_busy.set()
        both_busy.wait(60)
        if bench.number(body) == 12 and struck.acquire(blocking=False):
            kill(cluster.workers[keys()[0]])
        return bench.adding_after_a_repair(body)

    bench.model.will_reply(reply)
    bench.ask(*range(24), bench.line(24, files="gone.csv"))
    summary = bench.run({"api_key": "callers-key"}, scheduler=cluster.address, concurrency=8)
    assert bench.answers() == bench.right(*range(24)) | {"q24": "file_not_found"}
    assert (set(keys()), summary.new_calls) == ({"key-a", "key-b"}, 48)
    assert cluster.workers[keys()[0]].poll() is not None
    assert not any(secret in task for task in sent for secret in (b"callers-key", orders.parent.name.encode()))
    assert bench.run({"answer_rows": 5}).new_calls == 0  # the replies came home


def test_workers_open_a_collection_themselves(bench, cluster, write, orders):
    write("drive/orders.csv", orders.read_bytes())
    bench.ask({"id": "q1", "question": "Orders: Add 1.", "collection": "drive"})
    bench.run(scheduler=cluster.address)
    assert bench.answers() == bench.right(1)


def test_a_file_lost_with_its_only_worker_is_sent_again_and_a_lost_scheduler_stops_the_run(bench, cluster, monkeypatch):
    def reply(body):
        if len(bench.model.requests) == 2:
            kill(cluster.workers[bench.model.headers[0]["authorization"].removeprefix("Bearer ")])
        if bench.number(body) == 4:
            kill(cluster.scheduler)
        return bench.adding(body)

    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 3)
    bench.model.will_reply(reply)
    bench.ask(*range(8))
    with pytest.raises(TablehitError, match="scheduler was lost"):
        bench.run(scheduler=cluster.address, concurrency=1)
    assert bench.answers() == bench.right(*range(4))


def test_an_address_that_is_none_is_a_clear_error(bench):
    bench.ask(1)
    with pytest.raises(TablehitError, match="cannot be reached"):
        bench.run(scheduler="nonsense://127.0.0.1")


def test_questions_about_one_file_stay_on_one_worker_until_it_has_more_than_its_share():
    placement = Placement()
    with ExitStack() as held:
        chosen = [held.enter_context(placement.placed("a.csv", "xyz")) for _ in range(30)]
    assert len(set(chosen[:4])) == 1
    assert [chosen.count(worker) for worker in "xyz"] == [10, 10, 10]
