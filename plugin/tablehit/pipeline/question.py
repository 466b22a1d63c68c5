"""From a chat and its hits to the question that the Analyst is asked."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PureWindowsPath

from tablehit.collection.collection import Collection, FilesOrCollection
from tablehit.files import is_data_file
from tablehit.pipeline.chat import DATA_ANALYSIS_MATCH, ChatContext, SearchResult
from tablehit.pipeline.find_files import DESCRIPTION_CHUNKS, RetrievedFile, retrieved_files
from tablehit.planning.question import Passage, Question


def question_for(
    chat: ChatContext, collection: Collection, *, passages: bool = True, retrieved: list[RetrievedFile] | None = None
) -> Question:
    """Return the chat's question about a whole collection, in which its hits only propose tables.

    `retrieved` are the data files to propose, if not all those among the hits.
    """
    retrieved = retrieved_files(chat.merge_result) if retrieved is None else retrieved
    return replace(
        _question(chat, collection, passages),
        proposed=[found.hits[0].recorded_paths()[0] for found in retrieved],
        descriptions=[(found.name, hit.content) for found in retrieved for hit in found.descriptions],
    )


def question_on_fetched(chat: ChatContext, retrieved: list[RetrievedFile], *, passages: bool) -> Question:
    """Return the chat's question about only the files that were fetched for its hits."""
    fetched = [found for found in retrieved if found.files]
    return replace(
        _question(chat, list(dict.fromkeys(file for found in fetched for file in found.files)), passages),
        descriptions=[(found.files[0].name, hit.content) for found in fetched for hit in found.descriptions],
        missing={found.name: found.failure.code for found in retrieved if found.failure},
        failure=None if fetched else retrieved[0].failure,
    )


def _question(chat: ChatContext, files: FilesOrCollection, passages: bool) -> Question:
    texts = list(_passages(chat.merge_result)) if passages else []
    return Question(chat.query, files, chat.history, chat.hints, passages=texts, retrieved=True)


def _passages(hits: list[SearchResult]) -> Iterator[Passage]:
    """Yield the text hits, best first. A table's chunk is none: it holds some rows, and would pass for all of them."""
    for hit in sorted(hits, key=lambda hit: -(hit.score or 0)):
        if hit.match_type != DATA_ANALYSIS_MATCH and not is_table_chunk(hit):
            yield Passage(hit.content, _file_name(hit) or hit.knowledge_title)


def _file_name(hit: SearchResult) -> str:
    return PureWindowsPath(hit.knowledge_filename.strip().partition("?")[0]).name  # a URL's query may be a secret


def is_table_chunk(hit: SearchResult) -> bool:
    """Return whether a hit is a chunk of a data file. Where its loader recorded no file, its text has to tell."""
    name = _file_name(hit)
    if is_data_file(name) or is_data_file(hit.knowledge_filename.strip()) or hit.chunk_type in DESCRIPTION_CHUNKS:
        return True
    if "row" in (hit.metadata or ()):  # as LangChain's loaders of CSV and Google Sheets mark theirs
        return True
    return "." not in name and (is_data_file(hit.knowledge_title.strip()) or _looks_like_rows(hit.content))


def _looks_like_rows(text: str) -> bool:
    """Return whether nearly all of a text's lines have the same number of fields, and end in no full stop."""
    lines = [line for line in text.splitlines() if line.strip()]
    fields = Counter(len(re.findall("[,;\t]", line)) for line in lines if not line.rstrip().endswith("."))
    return any(count and same >= max(2, 0.8 * len(lines)) for count, same in fields.items())
