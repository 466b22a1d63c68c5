"""What ends with time, or with the server."""

import asyncio
import subprocess
import sys
import time

import httpx2
import psutil
import pytest
from starlette.testclient import TestClient

from tablehit.server.app import create_app
from tablehit.server.settings import ServerSettings


def test_an_upload_expires_with_its_tables(analyst, root, tmp_path, wait_for):
    content = b"n\n8642\n"
    (tmp_path / "twin.csv").write_bytes(content)
    analyst.inspect(tmp_path / "twin.csv")  # the cache goes by content, so this stands in for a race with the expiry
    assert analyst.cache_contents()[1]["tables"] == 1
    settings = ServerSettings.load(upload_seconds=0.05, upload_dir=tmp_path / "uploads")
    with TestClient(create_app(analyst, root, settings), base_url="http://localhost") as in_process:
        upload = in_process.post("/v1/files", files={"file": ("brief.csv", content)}).json()["id"]
        wait_for(lambda: not any(settings.upload_dir.iterdir()))
        assert in_process.post("/v1/inspect", json={"files": [upload]}).status_code == 404
    assert analyst.cache_contents()[1]["tables"] == 0


@pytest.fixture(scope="module")
def successor(start, tmp_path_factory):
    """Started where a server that was killed left an upload."""
    home = tmp_path_factory.mktemp("server")
    (home / "uploads" / f"tablehit-upload-{int(time.time())}-left" / "upload").mkdir(parents=True)
    (home / "uploads" / "other").mkdir()
    return start(home)


def test_uploads_that_a_killed_server_left_still_expire(successor, wait_for):
    wait_for(lambda: not any(successor.uploads.glob("*-left")))
    assert (successor.uploads / "other").exists()


def test_a_body_that_stalls_loses_its_place(warm_analyst, root):
    async def stalling():
        yield b"{"
        await asyncio.Event().wait()

    async def statuses():
        app = create_app(warm_analyst, root, ServerSettings.load(body_timeout=0.01, max_requests=1))
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://localhost") as client:
            stalled = await client.post("/v1/sql", content=stalling(), headers={"Content-Type": "application/json"})
            return stalled.status_code, (await client.get("/v1/files")).status_code

    assert asyncio.run(statuses()) == (408, 200)


def test_sigterm_answers_waiting_clients_and_leaves_no_upload_table_or_worker(successor, model, wait_for):
    model.will_reply(model.stall)
    calls, upload = len(model.requests), successor.upload("last.csv", "n\n1\n").json()["id"]
    with successor.begun("/v1/ask", {"question": "The last?", "files": [upload]}) as connection:
        wait_for(lambda: len(model.requests) > calls)
        workers = psutil.Process(successor.process.pid).children()
        assert successor.stop() == 0
        assert connection.recv(12) == b"HTTP/1.1 503"
    assert [*successor.uploads.glob("tablehit-*"), *successor.cache.glob("tables/*")] == []
    assert (len(workers) > 0, psutil.wait_procs(workers, timeout=60)[1]) == (True, [])
    assert ".py" not in successor.log.read_text()


@pytest.mark.parametrize("command", ["serve", "mcp"])
def test_without_the_extra_a_command_says_how_to_install_it(root, command):
    program = "import sys; sys.modules.update(fastapi=None, mcp=None); from tablehit.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", program, command, "--root", root], capture_output=True, text=True)
    assert done.returncode != 0
    assert 'pip install ".[server]"' in done.stderr
