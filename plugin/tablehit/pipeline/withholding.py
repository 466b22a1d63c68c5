"""Taking out of a chat's hits what its asker may not see. The retriever knows nothing of the access rule."""

from collections.abc import Container

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.pipeline.chat import DATA_ANALYSIS_MATCH, ChatContext
from tablehit.pipeline.find_files import RetrievedFile
from tablehit.pipeline.question import is_table_chunk


async def withhold(
    analyst: Analyst, chat: ChatContext, retrieved: list[RetrievedFile], collection: Collection | None
) -> tuple[ChatContext, list[RetrievedFile]]:
    """Return the chat with only the chunks of files that are seen whole, and the files that are seen at all.

    Without a collection, the files must have been fetched. The chunks of one that could not be are dropped too.
    """
    names = [_names_for_the_rule(found, collection) for found in retrieved]
    asked = list(dict.fromkeys(name for own in names for name in own))
    reach = dict(zip(asked, await analyst.reach_async(asked, analyst.user, collection), strict=True))
    visible, quotable = [], set()
    for found, own in zip(retrieved, names, strict=True):
        if not found.failure and all(reach[name] == "whole" for name in own):
            first = found.hits[0].recorded_paths()  # hits that share an id may still name different files
            quotable |= {id(hit) for hit in found.hits if hit.recorded_paths() == first}
        found.may_quote = quotable.issuperset(map(id, found.hits))
        if any(reach[name] != "none" for name in own):
            found.files = [file for file in found.files if reach[file.access_name] != "none"]
            visible.append(found)
    return without_table_chunks(chat, but=quotable), visible


def without_table_chunks(chat: ChatContext, but: Container[int] = ()) -> ChatContext:
    """Return the chat without earlier analyses, and without any table's chunks but those whose `id()` is in `but`."""
    kept = [
        hit
        for hit in chat.merge_result
        if id(hit) in but or not (hit.match_type == DATA_ANALYSIS_MATCH or is_table_chunk(hit))
    ]
    return chat if len(kept) == len(chat.merge_result) else chat.model_copy(update={"merge_result": kept})


def _names_for_the_rule(found: RetrievedFile, collection: Collection | None) -> list[str]:
    paths = found.hits[0].recorded_paths()
    return paths[:1] if collection else [file.access_name for file in found.files] or paths[-1:]
