"""What all adapters share, through LangChain's."""

import asyncio
import copy
import json
import pickle
from pathlib import Path

import openai
import pytest
from langchain_core.documents import Document

from scripted import plan
from tablehit import Collection, TablehitError
from tablehit.integrations.langchain import TablehitCompressor

QUESTION = "Paid revenue by region?"


def chunks(*metadata):
    return [Document("a fragment", metadata=one) for one in metadata]


@pytest.fixture
def compress(analyst, uploads, either):
    def run(documents, files=uploads, **fields):
        compressor = TablehitCompressor(files=files, analyst=analyst, **fields)
        return either(compressor.compress_documents, compressor.acompress_documents)(documents, QUESTION)

    return run


def test_a_path_may_be_absolute_or_relative_to_the_working_directory_or_the_folder(compress, uploads, model):
    for source in (uploads / "orders.csv", "uploads/orders.csv", "./uploads/orders.csv", "orders.csv"):
        answer, _ = compress(chunks({"source": source}))
        assert "| 广州 | 0.25 |" in answer.page_content
        assert (answer.metadata["status"], answer.metadata["source"]) == ("answered", "orders.csv")
        assert str(uploads.parent) not in repr(answer) + model.prompt()


def test_a_file_outside_the_folder_is_not_read_nor_swapped_for_its_namesake(compress, write, uploads, model):
    outside = write("private/orders.csv", "region,amount,status\nx,1,paid\n")
    (uploads / "link.csv").symlink_to(outside)
    for source in (str(outside), "private/orders.csv", "../private/orders.csv", "link.csv"):
        answer, _ = compress(chunks({"source": source}))
        assert answer.metadata["error_code"] == "file_not_found"
        assert "private" not in repr(answer)
    assert model.requests == []


def test_two_files_of_one_name_are_both_analysed(compress, write, model):
    paths = [write(f"uploads/{year}/sales.csv", f"amount\n{year}\n") for year in (2023, 2024)]
    model.will_reply(plan("SELECT (SELECT sum(amount) FROM sales) + (SELECT sum(amount) FROM sales_2) AS total"))
    answer = compress(chunks(*({"source": str(path)} for path in paths * 2)))[0]
    assert "4047" in answer.page_content.replace(",", "")
    assert answer.metadata["files"] == "2023/sales.csv, 2024/sales.csv"


def test_a_base_name_finds_its_file_in_a_subfolder_unless_that_would_be_a_guess(compress, write, uploads):
    (uploads / "k1").mkdir()
    (uploads / "orders.csv").rename(uploads / "k1/orders.csv")
    assert "0.25" in compress(chunks({"filename": "orders.csv"}))[0].page_content
    write("uploads/orders.csv", "region,amount,status\nx,1,paid\n")
    assert "2 files have this name" in compress(chunks({"filename": "orders.csv"}))[0].page_content
    assert "0.25" in compress(chunks({"filename": "orders.csv", "knowledge_id": "k1"}))[0].page_content


ORIGIN = {"mimetype": "text/csv", "binary_hash": 7, "filename": "orders.csv"}


@pytest.mark.parametrize(
    "metadata",
    [
        {"origin": ORIGIN},
        {"dl_meta": {"origin": ORIGIN}},
        {"dl_meta": {"text": "a", "meta": {"origin": ORIGIN}}},
        {"source": "https://example.com/get?id=4", "dl_meta": json.dumps({"origin": ORIGIN})},
        {"file id": "1x", "file path": "uploads/2026/orders.csv"},
        {"file id": "1x", "file path": "2026/orders.csv"},
        {"source": "https://drive.google.com/file/d/1x/view", "full_path": "My Drive/uploads/2026/orders.csv"},
        {"source": "https://drive.google.com/file/d/1x/view", "title": "orders.csv"},
        {"source": "sharepoint.com", "file_name": "orders.csv"},
    ],
)
def test_a_file_is_found_wherever_its_loader_recorded_it(compress, uploads, metadata, monkeypatch):
    (uploads / "2026").mkdir()
    (uploads / "orders.csv").rename(uploads / "2026/orders.csv")
    monkeypatch.chdir(uploads.parent.parent)
    assert "| 广州 | 0.25 |" in compress(chunks(metadata))[0].page_content


def test_another_drive_folder_or_a_pages_title_does_not_choose_a_file(compress, model):
    assert compress(chunks({"file path": "private/orders.csv"}))[0].metadata["error_code"] == "file_not_found"
    assert compress(page := chunks({"source": "https://example.com/a", "title": "orders.csv"})) == page
    assert model.requests == []


def test_a_function_is_asked_once_for_each_file_and_sees_the_metadata(compress, uploads):
    seen = []

    async def fetch(hit, chat):
        seen.append((hit.knowledge_id, hit.knowledge_filename, hit.metadata["tenant"], chat.query))
        return (uploads / hit.knowledge_filename).read_bytes()

    answer = compress(chunks(*[{"source": "s3://bucket/orders.csv", "tenant": 7}] * 3), files=fetch)[0]
    assert seen == [("s3://bucket/orders.csv", "orders.csv", 7, QUESTION)]
    assert "0.25" in answer.page_content
    assert "bucket" not in repr(answer)


def test_documents_that_need_no_analysis_come_back_as_they_were(compress, model):
    others = chunks({"source": "manual.pdf"}, {}, {"source": 3}, {"file_path": "a.pdf", "source": "orders.csv"})
    assert compress(others) == others
    assert compress([]) == model.requests == []
    model.will_reply(plan(""))
    assert compress(rows := chunks({"source": "orders.csv"})) == rows


def test_the_answer_goes_first_and_replaces_descriptions_and_an_earlier_answer(compress):
    documents = chunks({"source": "a.pdf"}, {"source": "orders.csv", "chunk_type": "table_summary"})
    documents += chunks({"source": "orders.csv"})
    once = compress(documents)
    assert [id(document) for document in once[1:]] == [id(documents[0]), id(documents[2])]
    assert [(found.id, found.page_content) for found in compress(once)] == [
        (found.id, found.page_content) for found in once
    ]
    assert len(documents) == 3


def test_history_and_hints_reach_the_model(compress, model):
    history = [("human", "About 2024."), {"role": "assistant", "content": "Go on."}, {"Query": "And tea?"}]
    compress(chunks({"source": "orders.csv"}), history=lambda: history, hints={"Revenue": "the amount"})
    assert all(words in model.prompt() for words in ("About 2024.", "Go on.", "And tea?", "Revenue: the amount"))


def test_history_follows_the_hosts_list_and_a_copy_has_its_own(analyst, uploads, model):
    async def stored():
        return [("human", "Another chat.")]

    compressor = TablehitCompressor(uploads, analyst, history=(messages := []))
    messages.append(("human", "Said later."))
    asyncio.run(compressor.with_history(stored).acompress_documents(chunks({"source": "orders.csv"}), QUESTION))
    compressor.compress_documents(chunks({"source": "orders.csv"}), QUESTION)
    assert [("Another chat." in p, "Said later." in p) for p in map(model.prompt, (0, 1))] == [(1, 0), (0, 1)]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"files": ["a.csv"]}, "files must be"),
        ({"analyst": "gpt"}, "analyst must be"),
        ({"analyst": {"modle": "x"}}, "modle"),
        ({"history": ["hello"]}, "history must"),
    ],
)
def test_a_wrong_argument_says_so(fields, words):
    with pytest.raises(TablehitError, match=words):
        TablehitCompressor(**{"files": "uploads"} | fields).compress_documents([], QUESTION)


def test_a_pickle_holds_no_secret_and_works_with_the_environments_key(analyst, uploads, model, monkeypatch, caplog):
    secretive = analyst.with_options(api_key="sk-secret", extra_body={"key": "sk-secret"})
    for given in (secretive, {"model": "scripted", "base_url": model.url, "api_key": "sk-secret", "persist": False}):
        compressor = TablehitCompressor(Path("uploads"), given, history=[("human", "sk-secret")])
        saved = pickle.dumps(compressor)
        assert b"sk-secret" not in saved
        assert "sk-secret" not in repr(compressor) + compressor.model_dump_json()
    assert "TABLEHIT_EXTRA_BODY" in caplog.text
    monkeypatch.setenv("TABLEHIT_API_KEY", "sk-loaded")
    loaded = copy.deepcopy(pickle.loads(saved))
    assert "0.25" in loaded.compress_documents(chunks({"source": "orders.csv"}), QUESTION)[0].page_content
    assert model.headers[-1]["authorization"] == "Bearer sk-loaded"


def test_an_analyst_that_would_load_as_another_refuses_to_be_saved(analyst, model):
    own_client = analyst.with_options(client=openai.OpenAI(base_url=model.url, api_key="sk-secret"))
    for given in (own_client, analyst.with_options(base_url=model.url.replace("//", "//user:secret@"))):
        with pytest.raises(TablehitError, match="cannot be saved"):
            pickle.dumps(TablehitCompressor("uploads", given))


def test_a_collection_answers_from_files_that_were_not_retrieved(compress, uploads, write, model):
    write("uploads/old/costs.csv", "shop,cost\nOslo,7\n")
    model.will_reply(plan("SELECT sum(cost) FROM costs"))
    policy = Document("Costs exclude tax.", metadata={"source": str(uploads / "policy.pdf")})
    documents = [policy, *chunks({"source": str(uploads / "orders.csv")})]
    answer, *others = compress(documents, files=Collection(uploads))
    assert (answer.metadata["rows"], answer.metadata["source"], others) == ('[["7"]]', "old/costs.csv", documents)
    assert ("Costs exclude tax." in model.prompt(), str(uploads.parent) in model.prompt()) == (True, False)


def test_a_collection_that_cannot_be_made_again_refuses_to_be_saved(uploads):
    for collection in (Collection(), Collection(uploads, options=lambda path: None)):
        with pytest.raises(TablehitError, match="cannot be saved"):
            pickle.dumps(TablehitCompressor(collection))
