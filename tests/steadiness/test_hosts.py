"""No worker outlives its host, however the host ends."""

import os
import subprocess
import sys

import pytest

from steadiness.processes import RUNAWAY, is_gone, is_working, until, workers_of

BUSY = f"threading.Thread(target=analyst.sql, args=[{RUNAWAY!r}, path], daemon=True).start()"
FORK = "os.fork() or (sys.stdin.read(), os._exit(0))"
"""The fork holds the worker's pipe open until the test is over."""


@pytest.mark.parametrize(
    ("meanwhile", "ending"),
    [
        ("", "kill"),
        ("", "sys.exit()"),
        (BUSY, "kill"),
        (BUSY, "sys.exit()"),
        (BUSY, "os._exit(0)"),
        pytest.param(FORK, "kill", marks=pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")),
    ],
    ids=["idle, killed", "idle, unclosed", "busy, killed", "busy, unclosed", "busy, no cleanup", "forked, killed"],
)
def test_a_worker_ends_with_its_host(orders, meanwhile, ending):
    script = f"""
import os, sys, threading, tablehit
analyst, path = tablehit.Analyst(query_timeout=600), {str(orders)!r}
analyst.inspect(path)
{meanwhile}
print("ready", flush=True)
input()
{ending}
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        assert host.stdout.readline().strip() == b"ready"
        (worker,) = workers_of(host.pid)
        try:
            assert meanwhile != BUSY or is_working(worker)
            if ending == "kill":
                host.kill()
            else:
                os.write(host.stdin.fileno(), b"\n")
            assert until(lambda: is_gone(worker))
        finally:
            host.kill()
            if not is_gone(worker):
                worker.kill()
