"""Takes turns with a worker: it finds texts, the model labels them, until the query has every label that it needs."""

from contextlib import nullcontext

from tablehit.common.protocol.query import (
    FIND_TEXTS,
    FindTextsRequest,
    Judging,
    LabelledTexts,
    UnlabelledTexts,
    may_judge_text,
)
from tablehit.common.text import counted
from tablehit.errors import TablehitError
from tablehit.planning.calls.model_calls import ModelCalls, side_by_side
from tablehit.planning.labels.batches import BATCH_TEXTS, Labels, label_batch, make_batches
from tablehit.planning.labels.cache import LabelCache
from tablehit.progress import Progress
from tablehit.storage.file_set import FileSet


async def label_texts(sql: str, file_set: FileSet, calls: ModelCalls) -> list[LabelledTexts]:
    """Return the labels that a query needs, to pass to `FileSet.query`. Most queries need none, and cost nothing."""
    labels: dict[tuple[object, ...], LabelledTexts] = {}
    most = calls.settings.max_model_calls * BATCH_TEXTS
    while may_judge_text(sql):
        query = file_set.query_fields(sql, labels=list(labels.values()))
        unlabelled = (await file_set.run(FIND_TEXTS, FindTextsRequest(query=query, most=most)))["unlabelled"]
        if not unlabelled:
            break
        for asked, found in zip(unlabelled, await _label_round(unlabelled, file_set, calls), strict=True):
            key = (asked["instruction"], *asked["labels"], asked["is_test"])
            labels.setdefault(key, {**_judging(asked), "found": {}})["found"].update(found)
    return list(labels.values())


async def _label_round(unlabelled: list[UnlabelledTexts], file_set: FileSet, calls: ModelCalls) -> list[Labels]:
    """Return the labels for each set of texts: from the cache, and from batches that are all sent side by side."""
    _check_allowed(calls)
    caches = [LabelCache(file_set, asked, calls.server) for asked in unlabelled]
    found = [cache.get(asked["texts"]) for cache, asked in zip(caches, unlabelled, strict=True)]
    batches = [
        (at, batch)
        for at, asked in enumerate(unlabelled)
        for batch in make_batches([text for text in asked["texts"] if text not in found[at]])
    ]
    texts = counted(sum(len(batch) for _, batch in batches), "distinct text")
    if len(batches) > calls.left:
        message = f"Judging {texts} takes {len(batches):,} model calls, and {calls.left:,} are left (max_model_calls)."
        raise TablehitError("limit_exceeded", f"{message} Filter the rows first.")

    async def label(at: int, batch: list[str]) -> None:
        found[at].update(await label_batch(batch, unlabelled[at], calls))

    if batches:
        file_set.progress(Progress("planning", f"Judging {texts}"))
    try:
        # The default deadline is sized for a plan, not for a reading of every row. One that the host set always holds.
        with nullcontext() if calls.settings.deadline else calls.deadline.paused():
            await side_by_side(label(at, batch) for at, batch in batches)
    finally:  # what was paid for is kept, whatever became of the other batches
        for cache, labels in zip(caches, found, strict=True):
            cache.put(labels)
    return found


def _check_allowed(calls: ModelCalls) -> None:
    if not calls.settings.share_values:
        message = "ai_filter and ai_classify would send cells to the model, which share_values=False forbids."
        raise TablehitError("sql_refused", message)
    if calls.settings.local_model is not None:
        raise TablehitError("sql_refused", "ai_filter and ai_classify need a larger model than the embedded one.")


def _judging(asked: Judging) -> Judging:
    return Judging(
        instruction=asked["instruction"], labels=asked["labels"], is_test=asked["is_test"], column=asked["column"]
    )
