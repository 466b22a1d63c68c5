"""The command as a process: closed streams, signals, and what it leaves behind."""

import os
import signal
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell and signals")

TABLEHIT = [sys.executable, "-m", "tablehit"]


@pytest.fixture
def waiting(orders, model, tmp_path):
    """A command that has read its file into a temporary cache, and waits for the model."""
    model.will_reply(model.stall)
    (tmp_path / "temp").mkdir()
    flags = ["-m", "m", "--base-url", model.url, "--set", "persist=false"]
    with subprocess.Popen([*TABLEHIT, "ask", "Total?", orders, *flags], env=in_temp(tmp_path)) as process:
        while not model.requests and process.poll() is None:
            time.sleep(0.02)
        assert list((tmp_path / "temp").glob("*/tables/*"))
        yield process
        process.kill()


def in_temp(folder):
    return os.environ | {"TMPDIR": str(folder / "temp")}


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 143)])
def test_a_command_that_is_told_to_end_leaves_no_cells_behind(waiting, tmp_path, name, status):
    if signal.getsignal(getattr(signal, name)) == signal.SIG_IGN:
        pytest.skip("the tests were started with this signal ignored")
    waiting.send_signal(getattr(signal, name))
    assert (waiting.wait(), list((tmp_path / "temp").iterdir())) == (status, [])


def test_the_temporary_cache_of_a_killed_process_is_removed_by_the_next_and_a_live_ones_is_not(
    waiting, orders, tmp_path
):
    def left_after_another_command():
        subprocess.check_output([*TABLEHIT, "inspect", orders, "--set", "persist=false"], env=in_temp(tmp_path))
        return len(list((tmp_path / "temp").iterdir()))

    assert left_after_another_command() == 1
    waiting.kill()
    waiting.wait()
    assert left_after_another_command() == 0


@pytest.mark.parametrize(("closing", "printed"), [(">&-", False), ("2>&-", True)])
def test_a_closed_stream_does_not_fail_a_query(orders, closing, printed):
    command = ["sh", "-c", f'"$@" {closing}', "sh", *TABLEHIT, "sql", "SELECT sum(amount) FROM orders", orders]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, "10.25" in done.stdout, done.stderr) == (0, printed, "")
