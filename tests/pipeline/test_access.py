"""With an access rule, the hits hold nothing of a file that the asker may not see whole."""

import asyncio
import json

import pytest

from scripted import error, plan
from tablehit import Access, ChatContext, Collection, DataAnalysisPlugin, EventManager, EventType, SearchResult

ANN = {"id": "ann", "department": "Sales"}
TOTAL = "SELECT sum(amount) FROM claims"


def rule(user, name):
    if name.startswith("hr/"):
        return False
    return Access(where={"department": [user["department"]]}) if name == "claims.csv" else True


def hit(name, content, **fields):
    return SearchResult(
        **{"id": content, "content": content, "knowledge_id": name, "knowledge_filename": name} | fields
    )


HITS = [
    hit("claims.csv", "Legal,7001"),
    hit("claims.csv", "Legal claims 7001", chunk_type="table_summary"),
    hit("hr/payroll.csv", "Bea,7002"),
    hit("rates.csv", "car,3"),
    hit("policy.pdf", "Claims are net."),
    hit("", "Bea,7002\nCal,7003"),
]
SEEN = ["car,3", "Claims are net."]


@pytest.fixture
def drive(write):
    write("drive/hr/payroll.csv", "person,salary\nBea,7002\n")
    write("drive/rates.csv", "kind,rate\ncar,3\n")
    return write("drive/claims.csv", "department,amount\nSales,5\nSales,6\nLegal,7001\n").parent


@pytest.fixture(params=["collection", "folder", "function"])
def ask(request, analyst, drive, model):
    """Returns the texts of the hits that are left, and the analysis. Nothing withheld may come out."""
    sources = {"collection": Collection(drive), "folder": drive, "function": lambda h, _: drive / h.knowledge_filename}

    def ask(user=ANN, hits=HITS, query="Total claims?", **options):
        events = EventManager()
        DataAnalysisPlugin(events, analyst.with_options(**{"access": rule} | options), sources[request.param])
        chat = ChatContext(query=query, merge_result=hits, user=user)
        asyncio.run(events.trigger_async(EventType.DATA_ANALYSIS, chat))
        analysis = next((found for found in chat.merge_result if found.match_type == 9), None)
        shown = [found.content for found in chat.merge_result] + [
            analysis and analysis.model_dump(exclude={"metadata"})
        ]
        said = json.dumps([shown, analysis and analysis.metadata | {"answer_id": ""}, model.requests])
        assert [word for word in ("7001", "7002", "7012", "Legal", "payroll") if word in said] == []
        return [found.content for found in chat.merge_result if found is not analysis], analysis

    return ask


def test_the_answer_covers_the_askers_rows_and_says_so(ask, model):
    model.will_reply(plan(TOTAL))
    left, analysis = ask()
    assert (left, analysis.metadata["rows"], analysis.id) == (SEEN, '[["11"]]', "analysis_claims.csv")
    assert "asker" in analysis.content
    assert (len(analysis.metadata["answer_id"]) > 8, analysis.metadata["model_calls"]) == (True, "1")
    assert (analysis.metadata["prompt_tokens"], analysis.metadata["completion_tokens"]) == ("100", "20")


@pytest.mark.parametrize(
    ("reply", "options"),
    [(plan(""), {}), (error(401, "No."), {}), (plan(TOTAL), {"enabled": False}), (plan(TOTAL), {"query": " "})],
)
def test_chunks_are_dropped_whatever_becomes_of_the_question(ask, model, reply, options):
    model.will_reply(reply)
    assert ask(**options)[0] == SEEN


def test_a_fault_keeps_no_tables_chunk(ask, model, write):
    model.will_reply(plan(TOTAL))
    left, analysis = ask(prompts_dir=write("own/hit.j2", "{{ nothing }}").parent)
    assert (left, analysis.metadata["status"]) == (["Claims are net."], "failed")


def test_a_user_may_be_just_an_id(ask, model):
    model.will_reply(plan(TOTAL))
    _, analysis = ask("Sales", access=lambda user, name: rule({"department": user}, name))
    assert analysis.metadata["rows"] == '[["11"]]'


def test_with_no_user_nothing_is_shown_and_the_hit_says_why(ask, model):
    left, analysis = ask(None)
    assert (left, analysis.metadata["error_code"], model.requests) == (["Claims are net."], "access_denied", [])


def test_a_rule_that_raises_withholds_the_file(ask):
    assert ask({"id": "a guest"})[0] == SEEN


@pytest.mark.parametrize("name", ["public/../hr/payroll.csv", "payroll.csv"])
def test_no_other_name_for_a_withheld_file_gets_past_the_rule(ask, model, name):
    hits = [hit(name, "Bea,7002", knowledge_id="hr"), hit("rates.csv", "car,3")]
    if name == "payroll.csv":  # nor does sharing an id with a file that is seen whole
        hits = [hit("rates.csv", "car,3"), hit(name, "Bea,7002", knowledge_id="rates.csv")]
    assert ask(hits=hits)[0] == ["car,3"]
