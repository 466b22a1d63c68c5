"""Real `tablehit serve` processes on loopback, shared by the tests."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx2
import pytest

from scripted import ScriptedModel

ORDERS = "region,amount,status\n广州,0.10,paid\n广州,0.20,paid\n上海,10.00,pending\n"
KEY = "the-server-key"


def _wait_for(condition):
    give_up = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < give_up, "It never happened."
        time.sleep(0.02)
    return value


class Server(httpx2.Client):
    """A server process, and a client that has its key."""

    def __init__(self, home, root, model, flags=(), **settings):
        self.cache, self.uploads, self.log = home / "cache", home / "uploads", home / "log"
        self.key = settings.get("key")
        environment = {f"TABLEHIT_SERVER_{name.upper()}": str(value) for name, value in settings.items()}
        environment |= {"TABLEHIT_SERVER_UPLOAD_DIR": str(self.uploads), "TABLEHIT_API_KEY": "the-model-key"}
        command = ["serve", "--root", root, "--port", "0", "--cache-dir", self.cache, "--query-timeout", "600"]
        command += ["--model", "scripted", "--base-url", model.url, "--deadline", "600", "--set", "max_files=3", *flags]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "tablehit", *command], env=os.environ | environment, stderr=log
            )
        _wait_for(lambda: "Serving on" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        self.url = re.search(r"http://\S+", self.log.read_text())[0]
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        super().__init__(base_url=self.url, headers=headers, timeout=60, trust_env=False)

    def sql(self, sql, *files):
        return self.post("/v1/sql", json={"sql": sql, "files": files})

    def upload(self, name, content):
        return self.post("/v1/files", files={"file": (name, content)})

    def metric(self, name):
        found = re.search(rf"^{re.escape(name)} (\S+)$", self.get("/metrics").text, re.MULTILINE)
        return float(found[1]) if found else 0

    @contextmanager
    def begun(self, path, body, *, unsent=0, **headers):
        """A request whose connection is closed when the block ends."""
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        sent = {"host": "localhost", "content-type": "application/json", "content-length": len(data) + unsent}
        sent |= {"accept": "application/json", "authorization": f"Bearer {self.key}"}
        sent |= {name.replace("_", "-"): value for name, value in headers.items()}
        head = "".join(f"{name}: {value}\r\n" for name, value in sent.items())
        with socket.create_connection(("127.0.0.1", self.base_url.port), timeout=60) as connection:
            connection.sendall(f"POST {path} HTTP/1.1\r\n{head}\r\n".encode() + data)
            yield connection

    def stop(self):
        self.close()
        self.process.terminate()
        return self.process.wait(60)


@pytest.fixture(scope="session")
def wait_for():
    return _wait_for


@pytest.fixture(scope="session")
def root(tmp_path_factory, project):
    """The sample data and a few more files, with a link to one that lies outside."""
    root = shutil.copytree(project / "sample_data", tmp_path_factory.mktemp("served") / "sample_data")
    files = {"orders.csv": ORDERS, "k7/orders.csv": "amount\n7\n", "notes.txt": "a\n1\n", "empty.csv": ""}
    files |= {"year/jan.csv": "n\n1\n", "year/q2/apr.csv": "m\n4\n", "../secret.csv": "pin\n9731\n"}
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, encoding="utf-8")
    (root / "link.csv").symlink_to(root.parent / "secret.csv")
    (root / "nothing").mkdir()
    return root


@pytest.fixture(scope="session")
def model():
    """One for all the servers. They cache plans, so each test asks a question of its own."""
    server = ScriptedModel()
    yield server
    server.close()


@pytest.fixture(scope="session")
def start(_own_environment, tmp_path_factory, root, model):
    started = []

    def start(home=None, root=root, **settings):
        started.append(Server(home or tmp_path_factory.mktemp("server"), root, model, **settings))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture(scope="session")
def server(start):
    return start()


@pytest.fixture(scope="session")
def guarded(start):
    """With a key, and limits that are easy to reach."""
    names = {"allowed_hosts": "data.example, other.example:81", "allowed_origins": "https://app.example"}
    uploads = {"max_upload_bytes": 1000, "max_stored_bytes": 2500, "max_uploads": 3}
    return start(key=KEY, max_requests=2, max_body_bytes=2000, **names, **uploads)
