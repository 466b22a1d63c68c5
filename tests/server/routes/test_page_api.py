"""The routes that the page is a client of."""

import io
import json
import re
import threading

import httpx2
import openpyxl
import pytest
from starlette.testclient import TestClient

from scripted import plan
from tablehit import Access, Collection
from tablehit.server.app import create_app
from tablehit.server.settings import ServerSettings

BY_REGION = "SELECT region, sum(amount) AS total FROM orders GROUP BY 1"
ADMIN = {"Authorization": "Bearer for-admins"}


def events(lines):
    for line in lines:
        if line.startswith("event: "):
            yield line.removeprefix("event: "), json.loads(next(lines).removeprefix("data: "))


def test_stages_arrive_while_the_model_works_and_the_answer_comes_with_its_view(server, model):
    seen = threading.Event()
    model.will_reply(lambda _: seen.wait(60) and plan(BY_REGION, assumptions=["All statuses."]))
    with server.stream("POST", "/v1/ask/stream", json={"question": "Streamed?", "files": ["orders.csv"]}) as reply:
        stream = events(reply.iter_lines())
        assert "planning" in (data["stage"] for _, data in stream)
        seen.set()
        *_, (name, answer) = stream
    [table] = answer["view"]["tables"]
    assert (name, table["rows"], table["numeric"]) == ("answer", [["上海", "10.00"], ["广州", "0.30"]], [1])
    assert (table["chart"]["mark"]["type"], answer["view"]["assumptions"]) == ("bar", ["All statuses."])
    assert "| 广州 | 0.30 |" in answer["view"]["text"]


def test_a_stream_ends_in_an_error_event_or_an_answer_with_no_view(server, model):
    def last(*files):
        reply = server.post("/v1/ask/stream", json={"question": "Hello?", "files": files})
        return list(events(reply.iter_lines()))[-1]

    model.will_reply(plan(""))
    assert (last("../secret.csv")[0], last("../secret.csv")[1]["error"]["code"]) == ("error", "path_refused")
    assert last("orders.csv")[1]["view"] is None
    assert server.post("/v1/ask/stream", json={"files": ["orders.csv"]}).status_code == 400


def test_a_querys_view_has_no_chart_of_one_figure_or_of_a_cut_result(server):
    def view(sql, **more):
        return server.post("/v1/sql?view=true", json={"sql": sql, "files": ["orders.csv"], **more}).json()["view"]

    assert view("SELECT count(*) FROM orders")["tables"][0]["chart"] is None
    cut = view("SELECT region, amount FROM orders", limit=2)
    assert (cut["tables"][0]["chart"], "Download" in cut["caveats"][0]) == (None, True)


def test_every_response_has_the_policy_and_no_data_is_kept_by_the_browser(guarded):
    for path, caching in [("/docs", "no-cache"), ("/v1/status", "no-store"), ("/v1/nothing", "no-store")]:
        headers = guarded.get(path).headers
        assert (headers["content-security-policy"].startswith("default-src 'none'"), "unsafe" in str(headers)) == (
            True,
            False,
        )
        assert headers["cache-control"] == caching


def test_the_api_docs_load_only_the_servers_own_files_and_need_no_key(guarded):
    def get(path):
        return httpx2.get(f"{guarded.url}/{path}", trust_env=False)

    links = re.findall(r'(?:src|href)="(?!data:)([^"]+)', get("docs").text)
    assert [get(link).status_code for link in links] == [200] * 3
    assert [get(path).status_code for path in ("docs/%2e%2e/settings.py", "v1/status")] == [404, 401]


@pytest.fixture
def drive(write):
    return write("drive/claims.csv", "person,amount\nann,5\nbea,7001\n").parent


@pytest.fixture
def local(warm_analyst, drive, tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temp"))
    analyst = warm_analyst.with_options(access=lambda user, _: Access(where={"person": [user["id"]]}))
    app = create_app(analyst, Collection(drive), ServerSettings.load(key="k", admin_key="for-admins"))
    with TestClient(app, "http://localhost", headers={"Authorization": "Bearer k", "Tablehit-User": "ann"}) as client:
        yield client


def test_the_status_says_what_the_caller_may_do(local):
    asker, admin = (local.get("/v1/status", headers=headers).json() for headers in ({}, ADMIN))
    assert asker["root_name"] == "drive"
    assert (asker["user"], asker["access"], asker["model"], asker["knowledge"]) == ({"id": "ann"}, True, None, False)
    assert [(status["is_admin"], status["may_add_files"]) for status in (asker, admin)] == [
        (False, False),
        (True, True),
    ]


def test_an_export_holds_the_askers_rows_and_leaves_nothing_behind(local, tmp_path):
    reply = local.post("/v1/export", json={"sql": "FROM claims", "format": "xlsx"})
    assert list(openpyxl.load_workbook(io.BytesIO(reply.content)).active.values) == [("person", "amount"), ("ann", 5)]
    assert reply.headers["content-disposition"] == 'attachment; filename="result.xlsx"'
    assert local.post("/v1/export", json={"sql": "SELECT nope FROM claims"}).status_code == 400
    assert list((tmp_path / "temp").glob("tablehit-export-*")) == []


def test_an_admin_adds_a_file_that_can_be_queried_at_once_and_replaces_none(local, drive, tmp_path):
    def add(name, folder="", headers=ADMIN):
        sent = {"file": (name, "person,litres\nann,7\n")}
        return local.post("/v1/collection/files", params={"folder": folder}, files=sent, headers=headers)

    (drive / "door").symlink_to(tmp_path)
    local.post("/v1/sql", json={"sql": "FROM claims"})
    assert add("../fuel.csv", "cars/2026").json() == {"path": "cars/2026/fuel.csv"}
    assert local.post("/v1/sql", json={"sql": "SELECT litres FROM fuel"}).json()["rows"] == [["7"]]
    refused = [add("a.csv", headers={}), add("claims.csv"), add("a.sh"), add("a.csv", ".."), add("a.csv", "door")]
    assert [reply.status_code for reply in refused] == [403, 409, 400, 403, 403]
    assert sorted(path.name for path in drive.iterdir()) == ["cars", "claims.csv", "door"]
    assert "7001" in (drive / "claims.csv").read_text()


def test_every_route_is_documented_and_behind_the_key_host_and_origin(local, project):
    page = (project / "docs/http.md").read_text("utf-8")
    routes = [
        (method, path) for path, methods in local.get("/openapi.json").json()["paths"].items() for method in methods
    ]
    assert len(routes) > 20
    for method, path in routes:
        assert re.sub(r"{\w+_id}", "{id}", path) in page
        refused = [{"Host": "evil.example"}, {"Origin": "https://evil.example"}, {"Authorization": ""}]
        statuses = [local.request(method, path, headers=headers).status_code for headers in refused]
        assert statuses == [421, 403, {"/healthz": 200, "/retrieval": 403}.get(path, 401)], path
