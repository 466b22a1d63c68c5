import pytest
from langchain_classic.retrievers import ContextualCompressionRetriever
from langchain_classic.retrievers.document_compressors import DocumentCompressorPipeline
from langchain_community.document_loaders import CSVLoader
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_core.vectorstores import InMemoryVectorStore

from tablehit.integrations.langchain import TablehitCompressor, as_tools

QUESTION = "Paid revenue by region?"


@pytest.fixture
def retriever(uploads):
    rows = CSVLoader("uploads/orders.csv", encoding="utf-8").load()
    return InMemoryVectorStore.from_documents(rows, DeterministicFakeEmbedding(size=8)).as_retriever()


@pytest.fixture
def compressor(analyst, uploads):
    return TablehitCompressor(files=uploads, analyst=analyst)


def test_a_compression_retriever_gives_the_answer_first(retriever, compressor, either):
    for step in (compressor, DocumentCompressorPipeline(transformers=[compressor])):
        chain = ContextualCompressionRetriever(base_retriever=retriever, base_compressor=step)
        answer, *rest = either(chain.invoke, chain.ainvoke)(QUESTION)
        assert "| 广州 | 0.25 |" in answer.page_content
        assert answer.metadata["relevance_score"] == 1.0
        assert rest == retriever.invoke(QUESTION)


def test_a_wrapped_retriever_takes_the_chat_and_the_inner_ones_keywords(retriever, compressor, either, model):
    chain = compressor.wrap(retriever)
    history = [SystemMessage("Be brief."), HumanMessage([{"type": "text", "text": "About tea."}]), AIMessage("Go on.")]
    answer, _ = either(chain.invoke, chain.ainvoke)(QUESTION, history=history, k=1)
    assert "0.25" in answer.page_content
    assert [words in model.prompt() for words in ("Be brief.", "About tea.", "Go on.")] == [False, True, True]


def test_a_cell_in_source_does_not_choose_the_file(compressor, write, model):
    path = write("uploads/log.csv", "attachment,size\norders.csv,3\n")
    [row] = CSVLoader(path, source_column="attachment").load()
    assert compressor.compress_documents([row], QUESTION) == [row]
    assert model.requests == []
    row.metadata["file_path"] = str(path)
    assert compressor.compress_documents([row], QUESTION)[0].metadata["files"] == "log.csv"


def test_tools_have_the_toolboxs_specs(toolbox):
    assert [convert_to_openai_tool(tool) for tool in as_tools(toolbox, toolbox.tools)] == toolbox.specs(toolbox.tools)


def test_a_tool_call_gives_the_model_text_or_the_error(toolbox, either):
    [sql] = as_tools(toolbox, ["sql"])

    def call(query):
        arguments = {"files": ["orders.csv"], "sql": query}
        return either(sql.invoke, sql.ainvoke)({"type": "tool_call", "id": "1", "name": "sql", "args": arguments})

    good, bad = call("SELECT sum(amount) FROM orders"), call("SELECT sum(cost) FROM orders")
    assert "| 10.25 |" in good.content
    assert good.artifact["rows"] == [["10.25"]]
    assert (bad.status, "cost" in bad.content) == ("error", True)


def test_the_examples_in_the_manual_run(run_page):
    assert ["| 广州 | 0.25 |" in printed for printed in run_page("langchain.md")] == [True, True]
