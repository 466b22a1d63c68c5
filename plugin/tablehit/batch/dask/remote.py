"""What a Dask worker does with a question, and what travels there and back."""

import os
import pickle
import re
import threading
from dataclasses import dataclass
from functools import cache, lru_cache, partial

from distributed import secede

from tablehit.analyst import Analyst
from tablehit.batch.inputs.items import QuestionFields
from tablehit.batch.relay import Pending, RecordingRelay, UsedReply, try_question
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError
from tablehit.files import File
from tablehit.options import ReadOptions
from tablehit.results import AskResult
from tablehit.settings import Settings

_PER_MACHINE_SETTINGS = {
    "api_key",
    "cache_dir",
    "cache_bytes",
    "cache_seconds",
    "model_dir",
    "access_file",
    "audit_dir",
    "audit_days",
    "workers",
    "worker_memory",
}
_USER_INFO = re.compile(r"(?<=://)[^/]*@")

_starting = threading.Lock()
_analyst = cache(Analyst)
_unpickle = lru_cache(maxsize=16)(pickle.loads)
"""Gives the same object each time, by which the Analyst finds the index that it holds."""


@dataclass(frozen=True)
class RemoteTask:
    """One try at a question. It holds no path of a data file and no key; the files' bytes travel beside it."""

    settings: Json
    asked: QuestionFields
    files: list[tuple[str, str, ReadOptions]]
    """Each file's name, SHA-256 and reading options."""
    collection: bytes | None
    """A pickled `Collection`, in place of the files."""
    replies: dict[str, Json]
    calls: int


def portable_settings(settings: Settings) -> Json:
    """Return the settings that workers take from the caller. Where it names no model or server, theirs stand."""
    values = settings.model_dump(exclude=_PER_MACHINE_SETTINGS)
    values["base_url"] = settings.base_url and _USER_INFO.sub("", settings.base_url)
    for name in ("model", "base_url", "prompts_dir"):
        if not values[name]:
            del values[name]
    if settings.persist:
        del values["persist"]
    return values


def run_task(task: RemoteTask, *contents: bytes) -> tuple[AskResult | Pending, list[UsedReply]]:
    """Try a question on a Dask worker, and return its outcome with the replies that it used."""
    # The thread only waits, so Dask may start more questions than the worker has threads.
    secede()  # type: ignore[no-untyped-call]
    analyst = _analyst_for(task.settings)
    files = [
        File(name, key=sha256, version=sha256, load=partial(bytes, data), options=options)
        for (name, sha256, options), data in zip(task.files, contents, strict=True)
    ]
    if collection := task.collection and _unpickle(task.collection):
        analyst.index(collection)  # so that the question's deadline need not cover a first indexing
    relay = RecordingRelay(task.replies, task.calls, lambda _: None)
    return analyst.run(try_question(analyst, task.asked, collection or files, relay)), relay.used


def _analyst_for(given: Json) -> Analyst:
    """Return this worker's Analyst under the caller's settings.

    The worker's key follows the caller's `base_url` only if the worker has not tied it to another server.
    """
    with _starting:
        analyst = _analyst()
    settings = dict(given)
    if "prompts_dir" in settings and not settings["prompts_dir"].is_dir():
        raise TablehitError("invalid_settings", f"A worker has no folder {settings['prompts_dir']} (prompts_dir).")
    if (knowledge := settings.get("knowledge_file")) and not knowledge.is_file():
        raise TablehitError("invalid_settings", f"A worker has no file {knowledge} (knowledge_file).")
    if not analyst.settings.base_url:
        own = os.environ.get("OPENAI_BASE_URL")
        if own == settings.get("base_url"):
            settings.pop("base_url", None)
        elif not own:
            settings["api_key"] = analyst.settings.api_key
    return analyst.with_options(**settings)
