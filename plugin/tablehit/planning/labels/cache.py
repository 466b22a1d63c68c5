"""Labels that the model gave, kept so that no text is judged twice."""

import hashlib
from collections.abc import Iterable
from itertools import islice
from typing import Any

from tablehit.common.protocol.query import Judging
from tablehit.planning.labels.batches import LABELS, Labels, messages_for
from tablehit.storage.cache import digest
from tablehit.storage.file_set import FileSet

MOST_KEPT = 100_000
"""For one instruction. The oldest go first."""


class LabelCache:
    """The cache's record for one instruction, model and server. It holds each text's hash, and never the text.

    It outlives a change to a file, so that only new rows cost calls. Forgetting any file that used it removes it.
    """

    def __init__(self, file_set: FileSet, judging: Judging, server: str) -> None:
        self._file_set, settings = file_set, file_set.settings
        self._key = digest(LABELS.request(settings, messages_for([], judging, settings)), server)

    def get(self, texts: Iterable[str]) -> Labels:
        """Return the labels of those texts that have one."""
        kept = self._read().get("labels", {})
        return {text: kept[key] for text in texts if (key := _hash(text)) in kept}

    def put(self, labels: Labels) -> None:
        """Add labels to the record, and tie it to the files in hand."""
        record = self._read()
        kept = record.get("labels", {}) | {_hash(text): label for text, label in labels.items()}
        newest = dict(islice(kept.items(), max(0, len(kept) - MOST_KEPT), None))
        if newest:
            self._file_set.remember("labels", self._key, {"hashes": record.get("hashes", []), "labels": newest})

    def _read(self) -> dict[str, Any]:
        return self._file_set.loader.cache.get("labels", self._key) or {}


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
