import json

import pytest
import xlsxwriter
from haystack import Pipeline
from haystack.components.agents import Agent
from haystack.components.converters import CSVToDocument, XLSXToDocument
from haystack.components.generators.chat import OpenAIChatGenerator
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
from haystack.dataclasses import ChatMessage
from haystack.document_stores.in_memory import InMemoryDocumentStore

from scripted import Http, completion, plan
from tablehit import Collection, TablehitError
from tablehit.files import Folder
from tablehit.integrations.haystack import TablehitAnalyzer, as_tools
from tablehit.tools import Toolbox

QUESTION = "Paid revenue by region?"


def pipeline_of(analyzer, converter=None, path="uploads/orders.csv"):
    store = InMemoryDocumentStore()
    store.write_documents((converter or CSVToDocument()).run([path])["documents"])
    pipeline = Pipeline()
    pipeline.add_component("retriever", InMemoryBM25Retriever(store))
    pipeline.add_component("tablehit", analyzer)
    pipeline.connect("retriever.documents", "tablehit.documents")
    return pipeline


def answer_of(pipeline):
    return pipeline.run({"query": QUESTION})["tablehit"]["documents"][0]


def test_a_pipeline_gives_the_answer_first_and_takes_the_chat(analyst, uploads, model, either):
    pipeline = pipeline_of(TablehitAnalyzer(files=uploads, analyst=analyst))
    history = [ChatMessage.from_user("About tea."), ChatMessage.from_assistant("Go on.")]
    result = either(pipeline.run, pipeline.run_async)({"query": QUESTION, "history": history})
    answer, fragment = result["tablehit"]["documents"]
    assert "| 广州 | 0.25 |" in answer.content
    assert (answer.score, json.loads(json.dumps(answer.meta))["status"]) == (1.0, "answered")
    assert fragment.content.startswith("region,amount")
    assert [words in model.prompt() for words in ("About tea.", "Go on.")] == [True, True]


def test_a_workbook_is_found_from_its_converters_metadata(analyst, uploads, model):
    with xlsxwriter.Workbook(uploads / "costs.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["revenue", 0.1, 0.2])
    model.will_reply(plan("SELECT sum(revenue) FROM costs"))
    pipeline = pipeline_of(TablehitAnalyzer(uploads, analyst), XLSXToDocument(), "uploads/costs.xlsx")
    assert "| 0.3 |" in answer_of(pipeline).content


def test_files_of_one_name_need_full_paths(analyst, uploads, write):
    write("uploads/old/orders.csv", "region,amount,status\nx,1,paid\n")
    assert answer_of(pipeline_of(TablehitAnalyzer(uploads, analyst))).meta["status"] == "failed"
    full = pipeline_of(TablehitAnalyzer(uploads, analyst), CSVToDocument(store_full_path=True))
    assert "0.25" in answer_of(full).content


def test_a_saved_pipeline_has_its_settings_and_no_key(analyst, uploads, model):
    tenant = analyst.with_options(api_key="sk-secret", share_values=False)
    pipeline = pipeline_of(TablehitAnalyzer(files=uploads, analyst=tenant, hints={"function": "a department"}))
    saved = pipeline.dumps()
    assert "sk-secret" not in saved
    loaded = Pipeline.loads(saved, allowed_modules=["tablehit.*"])
    assert loaded.dumps() == saved
    assert "0.25" in answer_of(loaded).content
    assert ("function: a department" in model.prompt(), "广州" in model.prompt()) == (True, False)


def test_a_saved_collection_keeps_its_folder_and_options_and_a_saved_folder_stays_one(analyst, uploads, model):
    part = Collection(uploads.parent, options={"layout": [{"header_rows": [1]}]}).within("uploads")
    saved = pipeline_of(TablehitAnalyzer(part, analyst, passages=False)).dumps()
    loaded = Pipeline.loads(saved, allowed_modules=["tablehit.*"])
    assert (loaded.dumps(), "folder: uploads/" in saved, "passages: false" in saved) == (saved, True, True)
    assert answer_of(loaded).meta["coverage"] == "collection"
    plain = Pipeline.loads(pipeline_of(TablehitAnalyzer(uploads, analyst)).dumps(), allowed_modules=["tablehit.*"])
    assert answer_of(plain).meta["coverage"] == "search"
    tools = as_tools(Toolbox(analyst, part))
    assert [tool.name for tool in type(tools).from_dict(tools.to_dict())] == ["search", "inspect", "sql", "ask"]


def test_a_function_is_saved_by_its_import_path(analyst, uploads, write, monkeypatch):
    module = write("code/own_storage.py", "def fetch(hit, chat):\n    return f'uploads/{hit.knowledge_filename}'\n")
    monkeypatch.syspath_prepend(module.parent)
    from own_storage import fetch

    pipeline = pipeline_of(TablehitAnalyzer(files=fetch, analyst=analyst))
    assert "0.25" in answer_of(Pipeline.loads(pipeline.dumps(), allowed_modules=["tablehit.*", "own_storage"])).content


def test_a_saved_agent_reads_results_and_errors_as_text(toolbox, model, monkeypatch, either):
    def calls(query):
        function = {"name": "sql", "arguments": json.dumps({"files": ["orders.csv"], "sql": query})}
        return Http(
            200, completion(None, "tool_calls", tool_calls=[{"id": "1", "type": "function", "function": function}])
        )

    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    pipeline = Pipeline()
    generator = OpenAIChatGenerator(model="scripted", api_base_url=model.url)
    pipeline.add_component("agent", Agent(chat_generator=generator, tools=as_tools(toolbox)))
    loaded = Pipeline.loads(pipeline.dumps(), allowed_modules=["tablehit.*"])
    model.will_reply(calls("SELECT sum(cost) FROM orders"), calls("SELECT sum(amount) FROM orders"), "Done.")
    either(loaded.run, loaded.run_async)({"messages": [ChatMessage.from_user("Total?")]})
    bad, good = (message["content"] for message in model.requests[-1]["messages"] if message["role"] == "tool")
    assert ("Error" in bad, "| 10.25 |" in good) == (True, True)
    assert model.requests[0]["tools"] == toolbox.specs()


def test_a_toolset_that_would_lose_its_folders_rules_refuses_to_be_saved(analyst, uploads):
    class Guarded(Folder):
        pass

    with pytest.raises(TablehitError, match="plain folder"):
        as_tools(Toolbox(analyst, Guarded(uploads))).to_dict()


def test_the_examples_in_the_manual_run(run_page):
    assert ["0.25" in printed for printed in run_page("haystack.md")] == [True, False, True]
