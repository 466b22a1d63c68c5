"""Who asks, and who may change knowledge or read the record."""

import hashlib
import json

import pytest
from starlette.testclient import TestClient

from scripted import plan
from tablehit import Access, Collection, TablehitError
from tablehit.server.app import create_app
from tablehit.server.settings import ServerSettings

ANN = {"id": "ann", "department": "Sales"}
TOTAL = "SELECT sum(amount) FROM claims"
ADMIN = {"Authorization": "Bearer for-admins"}


def rule(user, name):
    return not name.startswith("hr/") and Access(where={"person": [user["id"]]})


@pytest.fixture
def serve(analyst, write, tmp_path, model):
    write("drive/hr/payroll.csv", "person,salary\nbea,7002\n")
    drive = write("drive/claims.csv", "person,amount\nann,5\nann,6\nbea,7001\n").parent
    model.will_reply(plan(TOTAL))

    def serve(options, **settings):
        settings = ServerSettings.load(**{"key": "for-asking", "admin_key": "for-admins"} | settings)
        app = create_app(analyst.with_options(**options), Collection(drive), settings)
        return TestClient(app, base_url="http://localhost", headers={"Authorization": "Bearer for-asking"})

    return serve


def test_a_caller_with_the_key_names_the_user_in_the_body_or_a_header(serve):
    header = {"Tablehit-User": json.dumps(ANN), "Accept": "application/json"}
    chunk = {"knowledge_filename": "claims.csv", "content": "bea,7001"}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "sql", "arguments": {"sql": TOTAL}}}
    with serve({"access": rule}) as server:
        assert server.post("/v1/sql", json={"sql": TOTAL, "user": ANN}).json()["rows"] == [["11"]]
        assert server.post("/v1/ask", json={"question": "Mine?", "user": ANN}).json()["result"]["rows"] == [["11"]]
        chat = server.post("/v1/analyze", json={"query": "Claims?", "user": ANN, "merge_result": [chunk]}).json()
        assert [hit["metadata"]["rows"] for hit in chat["merge_result"]] == ['[["11"]]']
        assert server.post("/mcp", json=call, headers=header).json()["result"]["structuredContent"]["rows"] == [["11"]]
        dify = server.post("/retrieval", json={"knowledge_id": ".", "query": "All?"}, headers=header)
        assert dify.json()["records"][0]["metadata"]["rows"] == '[["11"]]'
        assert server.get("/v1/files", headers=header).json()["files"] == [{"path": "claims.csv", "bytes": None}]
        assert server.post("/v1/search", json={"query": "salary payroll", "user": ANN}).json() == {"tables": []}
        metrics = server.get("/metrics").text
    assert 'tablehit_model_calls_total{purpose="sql_plan"} 3.0' in metrics
    assert 'tablehit_model_tokens_total{kind="prompt"} 300.0' in metrics


def test_an_upload_is_under_the_rule_and_leaves_the_cache_when_deleted(serve, analyst):
    content = b"person,n\nann,1\nbea,2\n"
    with serve({"access": rule}) as server:
        upload = server.post("/v1/files", files={"file": ("sent.csv", content)}).json()["id"]
        query = {"sql": "SELECT sum(n) FROM sent", "files": [upload], "user": ANN}
        assert server.post("/v1/sql", json=query).json()["rows"] == [["1"]]
        [entry] = analyst.settings.cache_dir.glob(f"tables/{hashlib.sha256(content).hexdigest()}*")
        assert server.delete(f"/v1/files/{upload}").status_code == 204
    assert not entry.exists()


def test_with_no_user_nothing_is_read_or_listed(serve):
    with serve({"access": rule}) as server:
        reply = server.post("/v1/sql", json={"sql": TOTAL, "files": ["claims.csv"]})
        assert (reply.status_code, reply.json()["error"]["code"]) == (403, "access_denied")
        assert server.get("/v1/files").json()["files"] == []


@pytest.mark.parametrize("settings", [{"key": None}, {"user_header": "X-Signed-In"}])
def test_without_the_key_or_behind_a_proxy_a_caller_cannot_name_a_user(serve, settings):
    with serve({"access": rule}, **settings) as server:
        replies = [
            server.post("/v1/sql", json={"sql": TOTAL, "user": ANN}),
            server.post("/v1/analyze", json={"query": "Claims?", "user": ANN}),
            server.post("/v1/sql", json={"sql": TOTAL}, headers={"Tablehit-User": "ann"}),
        ]
    assert {(reply.status_code, reply.json()["error"]["code"]) for reply in replies} == {(403, "user_refused")}


def test_a_sign_in_proxy_gives_the_user(serve):
    with serve({"access": rule}, user_header="X-Signed-In") as server:
        assert server.post("/v1/sql", json={"sql": TOTAL}, headers={"X-Signed-In": "ann"}).json()["rows"] == [["11"]]
        twice = [("X-Signed-In", "bea"), ("X-Signed-In", "ann")]
        assert server.post("/v1/sql", json={"sql": TOTAL}, headers=twice).status_code == 400


def test_with_no_rule_and_no_key_a_chats_user_only_passes_through(serve, model):
    with serve({}, key=None) as server:
        chat = server.post("/v1/analyze", json={"query": "Amount of claims?", "user": {"id": "hush"}}).json()
    assert (chat["user"], len(chat["merge_result"]), "hush" in model.prompt()) == ({"id": "hush"}, 1, False)


@pytest.mark.parametrize("settings", [{"key": "same", "admin_key": "same"}, {"admins": "ann"}])
def test_settings_that_would_make_every_caller_an_admin_or_none_are_refused(settings):
    with pytest.raises(TablehitError, match="admin"):
        ServerSettings.load(**settings)


ADMIN_ROUTES = [
    ("GET", "/v1/knowledge"),
    ("POST", "/v1/define"),
    ("POST", "/v1/confirm"),
    ("POST", "/v1/correct"),
    ("PUT", "/v1/knowledge/terms"),
    ("DELETE", "/v1/knowledge/terms?key=a"),
    ("GET", "/v1/audit"),
    ("GET", "/v1/audit/1"),
    ("POST", "/v1/audit/1/rerun"),
]


@pytest.mark.parametrize("settings", [{}, {"key": None, "admin_key": None}])
def test_a_caller_that_may_ask_can_neither_change_knowledge_nor_read_the_record(serve, tmp_path, settings):
    with serve({"knowledge_file": tmp_path / "k.yaml", "audit_dir": tmp_path / "audit"}, **settings) as server:
        replies = [server.request(method, path, json={"term": "a", "meaning": "b"}) for method, path in ADMIN_ROUTES]
    assert {reply.json()["error"]["code"] for reply in replies} == {"admin_needed"}
    assert not (tmp_path / "k.yaml").exists()


def test_an_admin_is_told_what_to_set_and_may_be_a_signed_in_user(serve):
    with serve({}, user_header="X-Signed-In", admins="Ann") as server:
        replies = [server.get(path, headers={"X-Signed-In": "ann"}) for path in ("/v1/knowledge", "/v1/audit")]
        assert [(reply.status_code, "TABLEHIT_" in reply.text) for reply in replies] == [(409, True)] * 2
        assert server.get("/v1/audit", headers={"X-Signed-In": "bea"}).status_code == 403


def test_what_an_admin_defines_confirms_and_corrects_shapes_later_hits(serve, tmp_path, model):
    def hit(question):
        return server.post("/v1/analyze", json={"query": question}).json()["merge_result"][-1]

    with serve({"knowledge_file": tmp_path / "k.yaml"}) as server:
        term = {"term": "outlay", "meaning": "The sum of all claims.", "sql": "sum(amount)", "table": "claims"}
        assert server.post("/v1/define", json=term, headers=ADMIN).status_code == 204
        assert "Definition of outlay: The sum of all claims." in hit("Outlay on claims?")["content"]
        confirmed = {"question": "Largest claim?", "sql": "SELECT max(amount) FROM claims"}
        assert server.post("/v1/confirm", json=confirmed, headers=ADMIN).json()["example_only"] is None
        answer = hit("Largest claim?")
        assert (answer["metadata"]["rows"], answer["metadata"]["model_calls"]) == ('[["7001"]]', "0")
        assert "confirmed" in answer["content"]
        correction = {"path": "claims.csv", "options": {"layout": [{"rows": [{"row": 4, "role": "total"}]}]}}
        assert server.post("/v1/correct", json=correction, headers=ADMIN).status_code == 204
        assert server.post("/v1/sql", json={"sql": TOTAL}).json()["rows"] == [["11"]]
        server.put("/v1/knowledge/tables", json={"key": "claims", "value": "One row a claim."}, headers=ADMIN)
        assert [server.delete("/v1/knowledge/terms?key=outlay", headers=ADMIN).status_code for _ in "ab"] == [204, 404]
        assert set(server.get("/v1/knowledge", headers=ADMIN).json()) == {"tables", "files", "confirmed"}


def test_a_hits_id_opens_its_record_even_if_no_file_was_read(serve, tmp_path):
    with serve({"audit_dir": tmp_path / "audit", "access": rule}) as server:
        chat = {"query": "Claims?", "merge_result": [{"knowledge_filename": "claims.csv"}]}
        refused, answered = (
            server.post("/v1/analyze", json=chat | more).json()["merge_result"][-1]["metadata"]["answer_id"]
            for more in ({}, {"user": ANN})
        )
        assert [record["id"] for record in server.get("/v1/audit?user=ann", headers=ADMIN).json()["records"]] == [
            answered
        ]
        assert server.get(f"/v1/audit/{refused}", headers=ADMIN).json()["status"] == "failed"
        assert server.post(f"/v1/audit/{answered}/rerun", headers=ADMIN).json()["same"] is True
