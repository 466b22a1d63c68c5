"""Digests that tell whether a question is the one that was asked before."""

import hashlib
from functools import lru_cache
from pathlib import Path

from tablehit.batch.inputs.items import Item
from tablehit.common.file_stamp import stamp
from tablehit.options import ReadOptions
from tablehit.settings import Settings
from tablehit.storage.cache import digest

_ANSWER_SETTINGS = {
    "extra_body",
    "temperature",
    "repairs",
    "prompt_tokens",
    "share_values",
    "hidden_sheets",
    "answer_rows",
}
_DEFAULTS = vars(ReadOptions())


class Fingerprints:
    """Makes the digests of one run, hashing each file once."""

    def __init__(self, settings: Settings, user: object) -> None:
        self._most_bytes = settings.max_file_bytes
        self._sha256 = lru_cache(maxsize=4096)(_sha256)
        prompts = sorted(settings.prompts_dir.rglob("*.j2")) if settings.prompts_dir else []
        shaping = settings.model_dump(
            include=_ANSWER_SETTINGS | ({"planning_calls"} if settings.planning_calls else set())
        )
        team = {"knowledge": settings.knowledge_file, "access": settings.access_file}
        shaping |= {name: self.content(path) for name, path in team.items() if path} | ({"user": user} if user else {})
        self._settings = digest(shaping, [self.content(path) for path in prompts])

    def question(self, item: Item) -> str:
        """Return a digest of the question and its files' contents.

        It holds no folder and no file's date, so the questions and their files can move to another machine.
        """
        files = [
            [
                file.name,
                file.path and self.content(file.path),
                {k: v for k, v in vars(file.options).items() if v != _DEFAULTS[k]},
            ]
            for file in item.asked.data_files()
        ]
        return digest(item.id, item.asked.model_dump(exclude={"files", "collection"}, exclude_none=True), files)[:16]

    def inputs(self, question: str, collection: str | None) -> str:
        """Return a digest of a question's digest, the settings that shape its answer, and its collection's version.

        The version is no part of the question's own digest, so after a change to one file of a drive, a request that
        comes out the same is not paid for again.
        """
        return digest(question, self._settings, *filter(None, [collection]))[:32]

    def content(self, path: Path) -> str | None:
        """Return the file's SHA-256, or None for a file that the reader will refuse in its own words."""
        try:
            status = path.stat()
            return self._sha256(path, *stamp(status)) if path.is_file() and status.st_size <= self._most_bytes else None
        except (OSError, ValueError):
            return None


def _sha256(path: Path, *_stamp: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
