import json
import pickle

import pytest
from llama_index.core import MockEmbedding, SimpleDirectoryReader, VectorStoreIndex
from llama_index.core.llms import ChatMessage, MockLLM
from llama_index.core.memory import Memory
from llama_index.core.schema import MetadataMode, NodeWithScore
from llama_index.core.tools.calling import acall_tool, call_tool
from llama_index.readers.file import CSVReader

from tablehit.integrations.llama_index import TablehitPostprocessor, as_tools

QUESTION = "Paid revenue by region?"


@pytest.fixture
def nodes(uploads):
    return [NodeWithScore(node=node) for node in CSVReader().load_data(uploads / "orders.csv")]


def test_a_query_engine_shows_its_llm_the_answer_first_and_no_path_with_it(analyst, uploads, either):
    index = VectorStoreIndex.from_documents(SimpleDirectoryReader(uploads).load_data(), embed_model=MockEmbedding(8))
    postprocessor = TablehitPostprocessor(files=uploads, analyst=analyst)
    engine = index.as_query_engine(llm=MockLLM(), node_postprocessors=[postprocessor])
    response = either(engine.query, engine.aquery)(QUESTION)
    answer, fragment = response.source_nodes
    echoed_prompt = str(response)
    assert echoed_prompt.index("| 广州 | 0.25 |") < echoed_prompt.index(fragment.text)
    assert (answer.score, answer.metadata["status"]) == (1.0, "answered")
    assert answer.node.get_content(MetadataMode.LLM) == answer.text
    assert str(uploads) not in answer.model_dump_json()


def test_a_memory_gives_the_history_of_nodes_with_only_a_name(analyst, uploads, nodes, model, either):
    memory = Memory.from_defaults()
    postprocessor = TablehitPostprocessor(files=uploads, analyst=analyst, history=memory.get)
    memory.put_messages([ChatMessage("About tea."), ChatMessage("Go on.", role="assistant")])
    result = either(postprocessor.postprocess_nodes, postprocessor.apostprocess_nodes)(nodes, query_str=QUESTION)
    assert "0.25" in result[0].text
    assert [words in model.prompt() for words in ("About tea.", "Go on.")] == [True, True]


def test_with_no_query_the_nodes_pass_through(analyst, uploads, nodes, either):
    postprocessor = TablehitPostprocessor(files=uploads, analyst=analyst)
    assert either(postprocessor.postprocess_nodes, postprocessor.apostprocess_nodes)(nodes) == nodes


def test_it_survives_json_and_pickling_without_its_key(analyst, uploads, nodes):
    postprocessor = TablehitPostprocessor(files=uploads, analyst=analyst.with_options(api_key="sk-secret"))
    as_json, pickled = postprocessor.to_json(), pickle.dumps(postprocessor)
    assert b"sk-secret" not in as_json.encode() + pickled
    assert json.loads(as_json)["class_name"] == "TablehitPostprocessor"
    for each in (TablehitPostprocessor.from_json(as_json), pickle.loads(pickled), postprocessor):
        assert "0.25" in each.postprocess_nodes(nodes, query_str=QUESTION)[0].text


def test_tools_have_the_toolboxs_specs(toolbox):
    assert [tool.metadata.to_openai_tool() for tool in as_tools(toolbox, toolbox.tools)] == toolbox.specs(toolbox.tools)


def test_a_tool_call_gives_the_model_text_or_the_error(toolbox, either):
    inspect, sql, _ = as_tools(toolbox)
    call = either(call_tool, acall_tool)
    good = call(sql, {"files": ["orders.csv"], "sql": "SELECT sum(amount) FROM orders"})
    bad = call(sql, {"files": ["orders.csv"], "sql": "SELECT sum(cost) FROM orders"})
    assert "| 10.25 |" in good.content
    assert good.raw_output["rows"] == [["10.25"]]
    assert (bad.is_error, "cost" in bad.content) == (True, True)
    assert "5 rows" in call(inspect, {"files": ["orders.csv"]}).content


def test_the_examples_in_the_manual_run(run_page):
    assert ["| 广州 | 0.25 |" in printed for printed in run_page("llama-index.md")] == [True, True]
