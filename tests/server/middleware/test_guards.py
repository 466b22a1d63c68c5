import socket
from contextlib import ExitStack, suppress
from typing import get_args

import httpx2
import psutil
import pytest
from starlette.testclient import TestClient

from scripted import plan
from tablehit import TablehitError
from tablehit.errors import ErrorCode
from tablehit.server.app import create_app
from tablehit.server.errors import STATUSES, RefusalCode
from tablehit.server.listening import serve, settings_for
from tablehit.server.settings import ServerSettings

ENDLESS = "SELECT max(hash(a.order_id, b.order_id, c.order_id, d.order_id)) FROM sales a, sales b, sales c, sales d"
QUERY = {"sql": ENDLESS, "files": ["sales.csv"]}
CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "sql", "arguments": QUERY}}


def cpu_seconds(server):
    used = {}
    for worker in psutil.Process(server.process.pid).children():
        with suppress(psutil.NoSuchProcess):
            used[worker] = worker.cpu_times().user
    return used


def test_every_error_code_has_a_status():
    assert set(STATUSES) == {*get_args(ErrorCode), *get_args(RefusalCode)}


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [found.laddr.ip for found in sockets if found.status == psutil.CONN_LISTEN] == ["127.0.0.1"]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "0", "192.0.2.1", "localhost.example"])
def test_any_other_address_refuses_to_start_without_a_key(warm_analyst, root, monkeypatch, host):
    monkeypatch.setattr(socket.socket, "bind", lambda *_: pytest.fail("It tried to listen."))
    monkeypatch.setenv("TABLEHIT_SERVER_KEY", "")
    with pytest.raises(TablehitError, match="TABLEHIT_SERVER_KEY"):
        serve(warm_analyst, root, host, 0, ServerSettings.load())


@pytest.mark.parametrize(("names", "status"), [("", 200), ("data.example", 421)])
def test_with_a_key_another_address_answers_to_any_name_unless_some_are_set(warm_analyst, root, names, status):
    settings = settings_for("0.0.0.0", ServerSettings.load(key="k", allowed_hosts=names))
    with TestClient(create_app(warm_analyst, root, settings)) as in_process:
        assert in_process.get("/healthz", headers={"Host": "tablehit:8000"}).status_code == status


def test_a_port_in_use_is_a_clear_error(warm_analyst, root, server):
    with pytest.raises(TablehitError, match=r"in use.*--port"):
        serve(warm_analyst, root, "localhost", server.base_url.port, ServerSettings.load())


@pytest.mark.parametrize("given", [{"key": "hush hush"}, {"allowed_origins": "*"}, {"allowed_hosts": "http://a"}])
def test_a_bad_setting_is_named_without_its_value(given):
    with pytest.raises(TablehitError, match=next(iter(given))) as raised:
        ServerSettings.load(**given)
    assert "hush" not in raised.value.message


@pytest.mark.parametrize("path", ["/healthz", "/v1/sql", "/mcp"])
@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "evil.example", 421),
        ("Host", "localhost.evil.example:8000", 421),
        ("Origin", "https://evil.example", 403),
        ("Origin", "http://127.0.0.1.evil.example", 403),
        ("Origin", "null", 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(server, path, header, value, status):
    assert server.post(path, json={}, headers={header: value}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "LOCALHOST"}, 200),
        ({"Host": "[::1]:8000", "Origin": "http://localhost:6274"}, 200),
        ({"Host": "data.example:443", "Origin": "https://data.example:443"}, 200),
        ({"Host": "other.example:81"}, 200),
        ({"Host": "other.example:82"}, 421),
    ],
)
def test_loopback_and_listed_names_pass(guarded, headers, status):
    assert guarded.get("/v1/files", headers=headers).status_code == status


def test_a_listed_origin_can_call_from_a_browser(guarded):
    origin = {"Origin": "https://app.example"}
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    for reply in (
        guarded.options("/v1/sql", headers=origin | asking | {"Authorization": ""}),
        guarded.get("/v1/files", headers=origin),
    ):
        assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (200, "https://app.example")


@pytest.mark.parametrize("authorization", [b"", b"Bearer", b"Bearer wrong", b"Basic the-server-key", b"Bearer \xff"])
@pytest.mark.parametrize("path", ["/v1/sql", "/v1/files", "/mcp", "/metrics"])
def test_a_key_once_set_is_required(guarded, path, authorization):
    reply = guarded.post(path, json={}, headers={"Authorization": authorization})
    assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
    assert guarded.key not in reply.text


def test_health_and_docs_need_no_key(guarded):
    paths = ["/healthz", "/docs", "/openapi.json"]
    assert [httpx2.get(guarded.url + path, trust_env=False).status_code for path in paths] == [200] * 3


@pytest.mark.parametrize("path", ["/v1/analyze", "/v1/sql", "/mcp"])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_over_the_limit_is_refused_whether_or_not_it_is_declared(guarded, path, chunked):
    content = iter([b" " * 1500] * 2) if chunked else b" " * 3000
    reply = guarded.post(path, content=content, headers={"Content-Type": "application/json"})
    assert (reply.status_code, reply.json()["error"]["code"]) == (413, "body_too_large")


def test_a_full_queue_refuses_until_its_clients_leave(guarded, model, wait_for):
    model.will_reply(model.stall)
    calls = len(model.requests)
    with ExitStack() as clients:
        for question in ("First?", "Second?"):
            clients.enter_context(guarded.begun("/v1/ask", {"question": question, "files": ["orders.csv"]}))
        wait_for(lambda: len(model.requests) == calls + 2)
        reply = guarded.sql("SELECT count(*) FROM orders", "orders.csv")
        assert (reply.status_code, reply.headers["retry-after"], reply.json()["error"]["code"]) == (429, "1", "busy")
        assert guarded.get("/healthz").status_code == 200
    wait_for(lambda: guarded.metric('tablehit_requests_total{route="/v1/ask",status="499"}') == 2)
    assert guarded.sql("SELECT count(*) FROM orders", "orders.csv").json()["rows"] == [["3"]]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/sql", QUERY),
        ("/v1/analyze", {"query": "Endless?", "merge_result": [{"knowledge_filename": "sales.csv"}]}),
        ("/v1/ask/stream", {"question": "Without end?", "files": ["sales.csv"]}),
        ("/mcp", CALL),
    ],
)
def test_a_client_that_disconnects_stops_its_query(server, model, wait_for, path, body):
    model.will_reply(plan(ENDLESS))
    assert server.sql("SELECT count(*) FROM sales", "sales.csv").status_code == 200
    before = cpu_seconds(server)
    with server.begun(path, body):  # only the query takes a worker past what starting one costs
        busy, *_ = wait_for(
            lambda: [w for w, now in cpu_seconds(server).items() if now > max(before.get(w, 0), 1) + 0.5]
        )
    wait_for(lambda: not busy.is_running() or busy.status() == psutil.STATUS_ZOMBIE)
    assert "ERROR" not in server.log.read_text()


def test_a_fault_shows_its_type_and_nothing_else(warm_analyst, root, caplog):
    def fault():
        raise KeyError(f"{root}/hush")

    app = create_app(warm_analyst, root, ServerSettings.load())
    app.get("/fault")(fault)
    with TestClient(app, base_url="http://localhost") as in_process:
        reply = in_process.get("/fault")
    assert (reply.status_code, reply.json()["error"]["code"]) == (500, "internal")
    assert "KeyError" in caplog.text
    assert "hush" not in reply.text + caplog.text
