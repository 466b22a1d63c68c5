"""Each framework's way of saying who asks."""

import pickle

import haystack
import pytest
from langchain_classic.retrievers import ContextualCompressionRetriever
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from llama_index.core.schema import NodeWithScore, TextNode

from scripted import plan
from tablehit import TablehitError
from tablehit.integrations.haystack import TablehitAnalyzer
from tablehit.integrations.langchain import TablehitCompressor, as_tools
from tablehit.integrations.llama_index import TablehitPostprocessor
from tablehit.tools import Toolbox

USER = {"id": "u7", "region": "上海"}
COUNT = "SELECT count(*) FROM orders"
CHUNK = {"source": "orders.csv"}
FOUND = RunnableLambda(lambda _: [Document("广州,0.10,paid", metadata=CHUNK)])


@pytest.fixture(autouse=True)
def _counting(uploads, model):
    model.will_reply(plan(COUNT))


def rows(documents):
    return [document.metadata.get("rows") for document in documents]


def test_langchain_takes_the_user_from_a_keyword_or_the_config(guarded, uploads, either):
    compressor = TablehitCompressor(uploads, guarded)
    retriever = compressor.wrap(FOUND)
    chain = RunnableLambda(str) | retriever
    classic = ContextualCompressionRetriever(base_compressor=compressor, base_retriever=FOUND)
    for runnable, given in [
        (retriever, {"user": USER}),
        (retriever, {"config": {"configurable": {"user": USER}}}),
        (chain, {"config": {"configurable": {"user": USER}}}),
        (classic, {"config": {"metadata": {"user": USER}}}),
    ]:
        assert rows(either(runnable.invoke, runnable.ainvoke)("How many?", **given)) == ['[["2"]]']
    assert [document.metadata["error_code"] for document in retriever.invoke("How many?")] == ["access_denied"]


def test_a_tool_acts_as_the_configs_user_and_a_model_cannot_name_one(guarded, uploads, either):
    [sql] = as_tools(Toolbox(guarded, uploads), ["sql"])
    call, config = {"sql": COUNT, "files": "orders.csv"}, {"configurable": {"user": USER}}
    assert "| 2 |" in either(sql.invoke, sql.ainvoke)(call, config)
    for name in ("user", "config"):
        assert "| 3 |" not in sql.invoke(
            call | {name: {"region": "广州", "configurable": {"user": {"region": "广州"}}}}
        )


def test_llama_index_takes_a_user_or_a_function_that_returns_one(guarded, uploads):
    nodes = [NodeWithScore(node=TextNode(text="广州,0.10,paid", metadata=CHUNK))]
    for postprocessor in (
        TablehitPostprocessor(uploads, guarded).for_user(USER),
        TablehitPostprocessor(uploads, guarded, user=lambda: USER),
    ):
        assert rows(postprocessor.postprocess_nodes(nodes, query_str="How many?")) == ['[["2"]]']


def test_haystack_takes_the_user_as_an_input_and_drops_chunks_with_no_answer_too(guarded, uploads, model):
    analyzer, chunk = TablehitAnalyzer(uploads, guarded), haystack.Document(content="广州,0.10,paid", meta=CHUNK)
    assert [found.meta["rows"] for found in analyzer.run("How many?", [chunk], user=USER)["documents"]] == ['[["2"]]']
    model.will_reply(plan(""))
    assert analyzer.run("Hello", [chunk], user=USER)["documents"] == []


def test_an_access_function_is_never_lost_by_saving(guarded, uploads):
    for analyst in (guarded, {"access": guarded.access}):
        with pytest.raises(TablehitError, match="access function"):
            pickle.dumps(TablehitCompressor(uploads, analyst))
