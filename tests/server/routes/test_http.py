import pytest

from scripted import error, plan

PAID = "SELECT sum(amount) AS paid FROM orders WHERE status = 'paid'"


def analyze(server, query, *hits):
    return server.post("/v1/analyze", json={"query": query, "merge_result": hits}).json()["merge_result"]


def test_sql_returns_what_the_library_does(server, warm_analyst, root):
    reply = server.sql(PAID, "orders.csv").json()
    assert reply["rows"] == [["0.30"]]
    assert reply == warm_analyst.sql(PAID, [root / "orders.csv"]).model_dump(mode="json")


def test_inspect_takes_reading_options(server):
    file = {"path": "orders.csv", "options": {"types": {"amount": "text"}}}
    [table] = server.post("/v1/inspect", json={"files": [file]}).json()["tables"]
    assert (table["file"], table["row_count"], table["columns"][1]["type"]) == ("orders.csv", 3, "text")


def test_ask_answers_with_the_hints_given(server, model):
    model.will_reply(plan(PAID))
    body = {"question": "Revenue?", "files": ["orders.csv"], "hints": "Revenue means paid amount."}
    answer = server.post("/v1/ask", json=body).json()
    assert (answer["status"], answer["result"]["rows"]) == ("answered", [["0.30"]])
    assert "Revenue means paid amount." in model.prompt()


def test_a_failed_question_is_a_counted_result_that_shows_no_key(server, model):
    model.will_reply(error(401, "Incorrect key: the-model-key"))
    counter = 'tablehit_answers_total{code="model_rejected",status="failed"}'
    before = server.metric(counter)
    reply = server.post("/v1/ask", json={"question": "With a bad key?", "files": ["orders.csv"]})
    assert (reply.status_code, reply.json()["error"]["code"]) == (200, "model_rejected")
    assert "the-model-key" not in reply.text
    assert server.metric(counter) == before + 1


def test_analyze_appends_the_answer_and_returns_the_rest_as_sent(server, model):
    model.will_reply(plan(PAID))
    sheet = {"id": "c1", "score": 1, "knowledge_id": "k1", "knowledge_filename": "orders.csv", "metadata": None}
    kept = [sheet | {"sub_chunk_id": None, "seq": 2**70, "own": {"a": [1.5]}}, {"knowledge_filename": "a.pdf"}]
    chat = {"query": "Paid?", "tenant": 7, "merge_result": [*kept, sheet | {"chunk_type": "table_summary"}]}
    reply = server.post("/v1/analyze", json=chat).json()
    hit = reply["merge_result"].pop()
    assert repr(reply) == repr(chat | {"merge_result": kept})
    assert (hit["id"], hit["match_type"], hit["score"], hit["metadata"]["status"]) == ("analysis_k1", 9, 1, "answered")
    assert "0.30" in hit["content"]


@pytest.mark.parametrize("hits", [{}, {"merge_result": None}, {"merge_result": [{"knowledge_filename": "a.pdf"}]}])
def test_a_chat_with_no_data_file_comes_back_unchanged_with_no_model_call(server, model, hits):
    calls, chat = len(model.requests), {"query": "Hello", **hits}
    assert server.post("/v1/analyze", json=chat).json() == chat
    assert len(model.requests) == calls


def test_analyze_looks_in_the_knowledge_ids_folder_first(server, model):
    model.will_reply(plan("SELECT sum(amount) * 111 FROM orders"))
    assert "777" in analyze(server, "Scaled?", {"knowledge_id": "k7", "knowledge_filename": "orders.csv"})[1]["content"]


@pytest.mark.parametrize("name", ["../secret.csv", "link.csv", "{outside}/secret.csv", "notes.txt", "a\0.csv"])
def test_no_path_or_link_leaves_the_roots_data_files(server, root, name):
    reply = server.sql("SELECT * FROM secret", name.format(outside=root.parent))
    assert (reply.status_code, reply.json()["error"]["code"]) == (403, "path_refused")


@pytest.mark.parametrize(("folder", "name"), [("..", "secret.csv"), ("", "../secret.csv"), ("", "link.csv")])
def test_no_hit_leads_out_of_the_root(server, folder, name):
    hit = analyze(server, "The pin?", {"knowledge_id": folder, "knowledge_filename": name})[1]
    assert (hit["metadata"]["status"], hit["metadata"]["error_code"]) == ("failed", "file_not_found")


def test_the_roots_files_are_listed(server):
    listed = server.get("/v1/files", params={"folder": "year", "limit": 1}).json()
    assert ([file["path"] for file in listed["files"]], listed["truncated"]) == (["year/jan.csv"], True)


@pytest.mark.parametrize(
    ("body", "status", "code", "said"),
    [
        ({"sql": "SELECT 1", "files": ["gone.csv"]}, 404, "file_not_found", "gone.csv"),
        ({"sql": "SELECT 1", "files": ["empty.csv"]}, 422, "file_empty", "empty.csv"),
        ({"sql": "DROP TABLE orders", "files": ["orders.csv"]}, 400, "sql_refused", ""),
        ({"sql": "SELECT nope FROM orders", "files": ["orders.csv"]}, 400, "sql_error", "nope"),
        ({"files": ["orders.csv"]}, 400, "invalid_argument", "sql"),
        ({"sql": "SELECT 1", "files": ["orders.csv"], "limit": -1}, 400, "invalid_argument", "limit"),
        ([], 400, "invalid_argument", "body"),
    ],
)
def test_a_failure_has_a_fitting_status_and_no_server_path(server, root, body, status, code, said):
    reply = server.post("/v1/sql", json=body)
    assert (reply.status_code, reply.json()["error"]["code"]) == (status, code)
    assert said in reply.json()["error"]["message"]
    assert str(root.parent.parent) not in reply.text


def test_an_error_shows_no_cell(server):
    reply = server.sql("SELECT CAST(region AS INTEGER) FROM orders", "orders.csv")
    assert reply.json()["error"]["code"] == "sql_error"
    assert "广州" not in reply.text


@pytest.mark.parametrize("body", [b"", b"{", b"\xff", rb'{"query": "a", "x": "\ud800"}', b'{"x": NaN}', b"[" * 9999])
def test_a_body_that_is_not_json_is_a_clear_error(server, body):
    reply = server.post("/v1/analyze", content=body, headers={"Content-Type": "application/json"})
    assert (reply.status_code, reply.json()["error"]["code"]) == (400, "invalid_argument")


def test_a_misdirected_request_is_told_what_to_change(server):
    replies = [server.post("/v1/sql", data={"sql": "SELECT 1"}), server.get("/v1/sql"), server.get("/v2")]
    assert [(reply.status_code, reply.json()["error"]["code"]) for reply in replies] == [
        (415, "wrong_content_type"),
        (405, "method_not_allowed"),
        (404, "no_such_route"),
    ]
    assert replies[1].headers["allow"] == "POST"


def test_openapi_describes_requests_results_and_the_key(guarded):
    spec = guarded.get("/openapi.json").json()
    operation = spec["paths"]["/v1/sql"]["post"]
    asked = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
    assert set(spec["components"]["schemas"][asked]["required"]) == {"sql", "files"}
    assert operation["responses"]["200"]["content"]["application/json"]["schema"]["$ref"].endswith("/SqlResultWithView")
    assert operation["security"] == [{"HTTPBearer": []}]
    assert {"/v1/analyze", "/v1/ask", "/v1/inspect", "/v1/files", "/retrieval", "/healthz"} <= set(spec["paths"])


def test_metrics_and_logs_name_routes_and_nothing_of_the_users(guarded, model, root, wait_for):
    model.will_reply(plan("SELECT region FROM orders"))
    guarded.post("/v1/ask?hush", json={"question": "hush?", "files": ["orders.csv"]})
    guarded.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"arguments": "hush"}})
    guarded.get("/hush")
    guarded.delete("/v1/files/hush")
    wait_for(lambda: "DELETE /v1/files/{upload_id} 404" in guarded.log.read_text())
    assert guarded.metric('tablehit_requests_total{route="/v1/ask",status="200"}') >= 1
    shown = guarded.get("/metrics").text + guarded.log.read_text()
    assert [word for word in ("hush", "广州", "orders", guarded.key, "the-model-key", str(root)) if word in shown] == []
