"""A message is JSON and an optional run of bytes. Nothing from a worker is ever unpickled."""

import json
import struct
from typing import IO, Any

Json = dict[str, Any]

USUAL_MEMORY = 2 << 30
HUGE_FILE = 128 << 20
"""Reading one takes seconds, and leaves its worker holding too much memory to be kept."""
MEMORY_EXIT = 77
"""A worker's exit status when it passes its memory cap."""

_SIZES = struct.Struct("<QQ")


class StaleEntryError(Exception):
    """A cache entry that a job needs is gone or damaged; `args[0]` is its path. The host reads the file again."""


def out_of_memory(cap: int) -> str:
    """The same words whether the worker notices it or its host does."""
    return f"The work did not fit in {cap >> 20:,} MiB of memory (worker_memory)."


def send(stream: IO[bytes], message: Json, blob: bytes = b"") -> None:
    """`stream` is unbuffered, so that a forked host inherits no half-sent message to flush."""
    text = json.dumps(message, separators=(",", ":")).encode()
    for part in (_SIZES.pack(len(text), len(blob)) + text, blob):
        left = memoryview(part)
        while left:
            left = left[stream.write(left) :]


def receive(stream: IO[bytes]) -> tuple[Json, bytes]:
    text_size, blob_size = _SIZES.unpack(_exactly(stream, _SIZES.size))
    return json.loads(_exactly(stream, text_size)), _exactly(stream, blob_size)


def _exactly(stream: IO[bytes], size: int) -> bytes:
    parts = []
    while size:
        part = stream.read(min(size, 1 << 20))
        if not part:
            raise EOFError
        parts.append(part)
        size -= len(part)
    return b"".join(parts)
