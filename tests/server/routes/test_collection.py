"""A server that was started with `--collection`, beside one that was not."""

import asyncio

import pytest
from mcp import Client

from scripted import plan

TOTAL = "SELECT sum(cost) FROM claims_2026_all"


@pytest.fixture(scope="module")
def indexed(start, tmp_path_factory, wait_for):
    """It has more months of claims than `max_files`."""
    root = tmp_path_factory.mktemp("drive")
    files = {f"travel/claims_2026-0{month}.csv": f"hotel,cost\nAstoria,{month}\n" for month in range(1, 6)}
    for name, content in (files | {"hr/salaries.csv": "person,salary\nAda,5150\n"}).items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(content)
    (root / "nothing").mkdir()
    server = start(root=root, flags=["--collection"])
    wait_for(lambda: "Indexed: 6 files, 2 tables" in server.log.read_text())
    return server


def test_analyze_finds_the_tables_and_passes_on_the_text_hits(indexed, model):
    model.will_reply(plan(TOTAL))
    hits = [{"knowledge_filename": "policy.pdf", "content": "Claims include tax."}]
    chat = {"query": "Cost of hotel claims?", "merge_result": hits, "history": [{"Query": "In Oslo?", "Answer": "No."}]}
    _, hit = indexed.post("/v1/analyze", json=chat | {"hints": ["Cost is gross."]}).json()["merge_result"]
    assert hit["metadata"]["rows"] == '[["15"]]'
    assert all(text in model.prompt() for text in ("Claims include tax.", "In Oslo?", "Cost is gross."))


def test_a_chat_may_have_no_hits_at_all(indexed, model):
    model.will_reply(plan(TOTAL))
    [hit] = indexed.post("/v1/analyze", json={"query": "All hotel claims?"}).json()["merge_result"]
    assert hit["metadata"]["status"] == "answered"


def test_a_hit_on_an_upload_is_answered_from_the_hits_files(indexed, model):
    model.will_reply(plan("SELECT n + salary FROM sent, salaries"))
    upload = indexed.upload("sent.csv", "n\n1\n").json()["id"]
    hits = [{"knowledge_id": upload, "knowledge_filename": "sent.csv"}, {"knowledge_filename": "hr/salaries.csv"}]
    hit = indexed.post("/v1/analyze", json={"query": "Both?", "merge_result": hits}).json()["merge_result"][-1]
    assert hit["metadata"]["rows"] == '[["5151"]]'


def test_search_ask_and_sql_need_no_files_over_http_or_mcp(indexed, model):
    async def over_mcp():
        async with Client(f"{indexed.url}/mcp") as client:
            return (await client.call_tool("search", {"query": "hotel"})).content[0].text

    model.will_reply(plan(TOTAL))
    assert indexed.post("/v1/search", json={"query": "hotel"}).json()["tables"][0]["name"] == "claims_2026_all"
    assert "claims_2026_all" in asyncio.run(over_mcp())
    assert indexed.post("/v1/sql", json={"sql": TOTAL}).json()["rows"] == [["15"]]
    assert indexed.post("/v1/ask", json={"question": "Hotels?"}).json()["result"]["rows"] == [["15"]]


def test_a_dify_folder_is_searched_within_that_folder(indexed, model):
    def retrieve(folder, query):
        return indexed.post("/retrieval", json={"knowledge_id": folder, "query": query})

    model.will_reply(plan(TOTAL))
    assert "| 15 |" in retrieve("travel", "酒店费用?").json()["records"][0]["content"]
    assert "salar" not in model.prompt()
    model.will_reply(plan("SELECT salary FROM salaries"))
    [record] = retrieve("travel", "Ada's salary?").json()["records"]
    assert (record["metadata"]["status"], "5150" in str(record) + model.prompt()) == ("failed", False)
    assert "5150" in retrieve(".", "Ada's salary?").json()["records"][0]["content"]
    assert [retrieve(name, "?").json()["error_code"] for name in ("gone", "..", "gone.csv")] == [2001] * 3
    assert retrieve("nothing", "Anything?").json() == {"records": []}


def test_without_the_flag_a_server_reaches_only_the_files_that_are_named(server, model):
    calls = len(model.requests)
    chat = {
        "query": "Amount of orders by region?",
        "merge_result": [{"knowledge_filename": "a.pdf", "content": "Hush."}],
    }
    assert (server.post("/v1/analyze", json=chat).json(), len(model.requests)) == (chat, calls)
    assert server.post("/v1/search", json={"query": "orders"}).status_code == 404
    assert server.post("/v1/sql", json={"sql": "FROM orders"}).status_code == 400
    model.will_reply(plan(""))
    chat["merge_result"].append({"knowledge_filename": "orders.csv"})
    server.post("/v1/analyze", json=chat)
    assert [word for word in ("Hush.", "customers") if word in model.prompt()] == []
