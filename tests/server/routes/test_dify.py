import pytest

from scripted import plan


def retrieve(server, knowledge_id, query):
    settings = {"retrieval_setting": {"top_k": 2, "score_threshold": 0.5}, "metadata_condition": None}
    return server.post("/retrieval", json={"knowledge_id": knowledge_id, "query": query, **settings})


def test_a_file_gives_one_record_with_the_answer(guarded, model):
    sql = "SELECT sum(amount) FROM orders"
    model.will_reply(plan(sql))
    [record] = retrieve(guarded, "orders.csv", "Everything?").json()["records"]
    assert ("10.30" in record["content"], record["score"], record["title"]) == (True, 1.0, "orders.csv")
    assert {"status": "answered", "sql": sql, "rows": '[["10.30"]]'}.items() <= record["metadata"].items()


def test_a_folders_files_are_analysed_together(guarded, model):
    model.will_reply(plan("SELECT n * 100 + m FROM jan, apr"))
    [record] = retrieve(guarded, "year", "Both months?").json()["records"]
    assert "104" in record["content"]
    assert record["title"] == "year/jan.csv, year/q2/apr.csv"


def test_a_folder_over_the_limit_is_refused_and_not_answered_in_part(guarded):
    reply = retrieve(guarded, ".", "All of it?")
    assert reply.status_code == 422
    assert "max_files" in reply.json()["error_msg"]


def test_a_failure_is_a_record_that_says_why(guarded, model):
    model.will_reply(plan("", cannot_answer="There are no costs here."))
    [record] = retrieve(guarded, "orders.csv", "Profit?").json()["records"]
    assert record["metadata"]["status"] == "failed"
    assert "There are no costs here." in record["content"]


@pytest.mark.parametrize("name", ["orders.csv", "nothing"])
def test_nothing_to_compute_gives_no_records(guarded, model, name):
    model.will_reply(plan(""))
    assert retrieve(guarded, name, "Good morning").json() == {"records": []}


def test_both_forms_of_difys_probe_pass_with_no_model_call(guarded, model):
    calls = len(model.requests)
    for reply in (guarded.post("/retrieval"), retrieve(guarded, "", "")):
        assert (reply.status_code, reply.json()) == (200, {"records": []})
    assert len(model.requests) == calls


@pytest.mark.parametrize(("authorization", "code"), [("", 1001), ("Token x", 1001), ("Bearer wrong", 1002)])
def test_a_bad_key_gets_the_403_that_keeps_dify_from_saving_it(guarded, authorization, code):
    reply = guarded.post("/retrieval", headers={"Authorization": authorization})
    assert (reply.status_code, reply.json()["error_code"]) == (403, code)


@pytest.mark.parametrize(
    "name", ["gone.csv", "gone", "..", "../secret.csv", "link.csv", "notes.txt", "x" * 300 + ".csv"]
)
def test_what_is_not_data_under_the_root_is_an_unknown_knowledge_base(guarded, root, name):
    reply = retrieve(guarded, name, "The pin?")
    assert (reply.status_code, reply.json()["error_code"]) == (404, 2001)
    assert str(root.parent) not in reply.text
