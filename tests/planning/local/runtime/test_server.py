"""The process that serves the embedded model. All but the failures run the real default model."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import openai
import psutil
import pytest

from tablehit import Analyst, TablehitError
from tablehit.planning.local.runtime import server as server_module
from tablehit.planning.local.runtime.server import LocalServer
from tablehit.settings import Settings


def model_processes(parent=None):
    children = psutil.Process(parent).children()
    alive = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in alive if "tablehit.planning.local.runtime.child" in child.cmdline()]


@pytest.fixture
def local():
    servers = []

    def local(name="", folder=None, progress=lambda step: None):
        servers.append(LocalServer(name, folder or Settings().model_dir, progress))
        return servers[-1]

    yield local
    for server in servers:
        server.close()


@pytest.fixture
def broken_hub(monkeypatch):
    """A hub that refuses every request, and lists those it got."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(403)

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.05,), daemon=True).start()
        yield lambda: monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}") or asked
        hub.shutdown()


def test_the_default_model_answers_a_question_exactly_and_quietly(orders, capfd):
    with Analyst(model="local", deadline=900) as analyst:
        answer = analyst.ask("What is the total amount of paid orders in each region?", [orders])
    assert answer.status == "answered", answer.error
    assert dict(answer.result.rows) == {"广州": "0.25", "上海": None}
    assert capfd.readouterr() == ("", "")
    assert not model_processes()


def test_callers_share_one_private_server_that_restarts_without_the_hub(local, broken_hub, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    server = local()
    with ThreadPoolExecutor() as pool:
        ((base_url, key),) = set(pool.map(lambda _: server.start(), range(3)))
    (process,) = model_processes()
    assert "sk-secret" not in process.environ().values()
    assert key not in " ".join(process.cmdline())
    assert {c.laddr.ip for c in process.net_connections() if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    with pytest.raises(openai.AuthenticationError):
        openai.OpenAI(base_url=base_url, api_key="wrong").chat.completions.create(model="", messages=[])

    asked = broken_hub()
    process.kill()
    process.wait()
    base_url, key = server.start()
    assert openai.OpenAI(base_url=base_url, api_key=key).models.list().data
    assert not asked


def test_the_server_ends_when_its_host_is_killed():
    script = (
        "from tablehit.planning.local.runtime.server import LocalServer; from tablehit.settings import Settings\n"
        "server = LocalServer('', Settings().model_dir, lambda step: None); server.start(); print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        host.stdout.readline()
        (process,) = model_processes(host.pid)
        host.kill()
    _, alive = psutil.wait_procs([process], timeout=10)
    assert not alive or process.status() == psutil.STATUS_ZOMBIE


def test_closing_ends_a_start_that_waits_for_another_process(local, tmp_path):
    from filelock import FileLock

    waiting = threading.Event()
    server = local("owner/model", tmp_path, lambda step: waiting.set())
    with FileLock(tmp_path / "owner--model.lock"), ThreadPoolExecutor() as pool:
        starting = pool.submit(server.start)
        assert waiting.wait(60)
        server.close()
        with pytest.raises(TablehitError, match="closed"):
            starting.result(10)
    assert not model_processes()


@pytest.mark.parametrize(
    ("name", "code", "remedy"),
    [
        ("absent.gguf", "invalid_settings", "Check the path"),
        ("not a name", "invalid_settings", "OWNER/REPOSITORY"),
        ("damaged.gguf", "model_unavailable", "name another model"),
        ("owner/model", "model_unavailable", "HF_ENDPOINT"),
    ],
)
def test_a_model_that_cannot_be_had_names_the_remedy(local, broken_hub, tmp_path, monkeypatch, name, code, remedy):
    broken_hub()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "damaged.gguf").write_bytes(b"GGUF" + os.urandom(3))
    with pytest.raises(TablehitError, match=remedy) as raised:
        local(name, tmp_path / "models").start()
    assert raised.value.code == code
    assert not list(tmp_path.glob("models/*.gguf")) + model_processes()


def test_a_missing_extra_gives_the_install_command(local, monkeypatch):
    monkeypatch.setattr(server_module, "find_spec", lambda name: None)
    with pytest.raises(TablehitError, match=r"pip install '\.\[local\]'") as raised:
        local().start()
    assert raised.value.code == "no_model"
