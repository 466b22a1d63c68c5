import re
import stat

import pytest

from scripted import plan
from tablehit import TablehitError
from tablehit.server.settings import ServerSettings
from tablehit.server.uploads import Uploads


def cached(server):
    return {path for kind in ("tables", "plans") for path in (server.cache / kind).glob("*")}


@pytest.fixture
def upload(server):
    """Its name is also that of a file under the root."""
    uploaded = server.upload("orders.csv", "amount\n1.25\n41.00\n").json()["id"]
    yield uploaded
    server.delete(f"/v1/files/{uploaded}")


@pytest.mark.parametrize("name", ["门店 销售.CSV", "../../门店 销售.CSV"])
def test_an_upload_keeps_its_name_for_its_tables(server, name):
    reply = server.upload(name, "n\n2\n3\n")
    kept = reply.json()
    assert (reply.status_code, kept["name"], kept["bytes"]) == (201, "门店 销售.CSV", 6)
    assert re.fullmatch(r"upload_[0-9a-f]{32}\.csv", kept["id"])
    result = server.sql('SELECT sum(n) FROM "门店 销售"', kept["id"]).json()
    assert (result["rows"], result["sources"][0]["file"]) == ([["5"]], "门店 销售.CSV")


def test_an_upload_is_private_and_never_listed(server, upload):
    assert "upload_" not in server.get("/v1/files").text
    assert {stat.S_IMODE(path.stat().st_mode) for path in server.uploads.rglob("*")} == {0o700, 0o600}


def test_uploads_of_one_name_are_told_apart_without_the_servers_folders(server, upload):
    other = server.upload("orders.csv", "amount\n9\n").json()["id"]
    reply = server.post("/v1/inspect", json={"files": [upload, other]})
    assert [table["row_count"] for table in reply.json()["tables"]] == [2, 1]
    assert "tablehit-upload" not in reply.text


def test_an_upload_serves_the_plugin_and_dify(server, model, upload):
    model.will_reply(plan("SELECT sum(amount) FROM orders"))
    for hit in ({"knowledge_id": upload, "knowledge_filename": "orders.csv"}, {"knowledge_filename": upload}):
        reply = server.post("/v1/analyze", json={"query": "Uploaded total?", "merge_result": [hit]})
        assert "42.25" in reply.json()["merge_result"][1]["content"]
    reply = server.post("/retrieval", json={"query": "Uploaded total?", "knowledge_id": upload})
    assert "42.25" in reply.json()["records"][0]["content"]


def test_deleting_an_upload_forgets_its_tables_and_plans(server, model):
    model.will_reply(plan("SELECT sum(n) FROM doomed"))
    before, stored = cached(server), set(server.uploads.glob("*"))
    upload = server.upload("doomed.csv", "n\n5150\n").json()["id"]
    assert server.post("/v1/ask", json={"question": "Sum?", "files": [upload]}).json()["status"] == "answered"
    assert {path.parent.name for path in cached(server) - before} == {"tables", "plans"}
    assert server.delete(f"/v1/files/{upload}").status_code == 204
    assert (cached(server), set(server.uploads.glob("*"))) == (before, stored)
    assert server.sql("SELECT * FROM doomed", upload).status_code == 404
    assert server.delete(f"/v1/files/{upload}").status_code == 404


def test_a_deleted_upload_is_not_answered_from_its_namesake_under_the_root(server, upload):
    server.delete(f"/v1/files/{upload}")
    chat = {"query": "Total?", "merge_result": [{"knowledge_id": upload, "knowledge_filename": "orders.csv"}]}
    assert server.post("/v1/analyze", json=chat).json()["merge_result"][1]["metadata"]["error_code"] == "file_not_found"


def test_a_file_under_the_root_cannot_be_deleted(server, root):
    assert server.delete("/v1/files/orders.csv").status_code == 404
    assert (root / "orders.csv").exists()


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        ({"files": {"file": ("run.sh", "a\n1\n")}}, 400),
        ({"files": {"file": ("a" * 300 + ".csv", "a\n1\n")}}, 400),
        ({"files": {"other": ("a.csv", "a\n1\n")}}, 400),
        ({"files": [("file", ("a.csv", "a\n1\n"))] * 2}, 400),
        ({"content": "torn", "headers": {"Content-Type": "multipart/form-data; boundary=b"}}, 400),
        ({"json": {"file": "a.csv"}}, 415),
        ({"files": {"file": ("a.csv", "")}}, 422),
        ({"files": {"file": ("a.csv", "1" * 1001)}}, 413),
        ({"files": {"file": ("a.csv", "1" * 50_000)}}, 413),
    ],
)
def test_a_bad_upload_is_refused_and_leaves_nothing(guarded, sent, status):
    reply = guarded.post("/v1/files", **sent)
    assert (reply.status_code, list(reply.json())) == (status, ["error"])
    assert (guarded.metric("tablehit_upload_bytes"), list(guarded.uploads.glob("*"))) == (0, [])


@pytest.mark.parametrize(("size", "fitting"), [(1000, 2), (1, 3)])
def test_uploads_are_bounded_in_bytes_and_in_number(guarded, size, fitting):
    *kept, refused = [guarded.upload("a.csv", "1" * size) for _ in range(fitting + 1)]
    assert (refused.status_code, refused.json()["error"]["code"]) == (507, "uploads_full")
    assert [guarded.delete(f"/v1/files/{reply.json()['id']}").status_code for reply in kept] == [204] * fitting


def test_an_upload_holds_room_while_it_arrives_and_frees_it_if_its_client_leaves(guarded, wait_for):
    with guarded.begun("/v1/files", b"--b\r\n", unsent=895, content_type="multipart/form-data; boundary=b"):
        wait_for(lambda: guarded.metric("tablehit_upload_bytes") == 900)
    wait_for(lambda: guarded.metric("tablehit_upload_bytes") == 0)
    assert "ERROR" not in guarded.log.read_text()


def test_uploads_are_never_kept_under_the_root(warm_analyst, root):
    with pytest.raises(TablehitError, match="outside the root"):
        Uploads(warm_analyst, ServerSettings.load(upload_dir=root / "year"), root)
