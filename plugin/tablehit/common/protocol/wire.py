"""How a job and its outcome cross a pipe: as JSON and an optional run of bytes. Nothing is ever unpickled."""

import json
import struct
from collections.abc import Mapping, Sequence
from typing import IO, Any, NotRequired, TypedDict

from tablehit.common.restriction import AccessData
from tablehit.common.table_names import TableName
from tablehit.errors import ErrorCode

_SIZES = struct.Struct("<QQ")


class JobFile(TypedDict):
    """One of the files whose tables a job works on."""

    name: str
    entry: str
    """The path of its cache entry."""
    location: NotRequired[str]
    table_names: NotRequired[Sequence[TableName]]
    access: NotRequired[AccessData]
    """What the asker may see of it, if not all."""


class JobMessage(TypedDict):
    """What the host sends."""

    job: str
    """The name of a `JobType`."""
    request: Mapping[str, object]
    memory: NotRequired[int]
    """The worker's memory cap from now on."""
    next_memory: NotRequired[int | None]
    """The lower cap that later jobs will have, if this one's is raised."""
    files: NotRequired[Sequence[JobFile]]


class OutcomeMessage(TypedDict, total=False):
    """What the worker sends back. It has one of `reply`, `error` and `stale`."""

    reply: Mapping[str, object]
    error: tuple[ErrorCode, str, str | None]
    """The arguments of a `TablehitError`."""
    stale: str
    """The argument of a `StaleEntryError`."""
    spent: bool
    """Whether the worker should take no further job."""


def send(stream: IO[bytes], message: JobMessage | OutcomeMessage, blob: bytes = b"") -> None:
    """Write one message. `stream` is unbuffered, so that a forked host inherits no half-sent message to flush."""
    text = json.dumps(message, separators=(",", ":")).encode()
    for part in (_SIZES.pack(len(text), len(blob)) + text, blob):
        left = memoryview(part)
        while left:
            left = left[stream.write(left) :]


def receive(stream: IO[bytes]) -> tuple[Any, bytes]:
    """Read one message and its bytes. Raise `EOFError` if the other end has gone."""
    text_size, blob_size = _SIZES.unpack(_read_exactly(stream, _SIZES.size))
    return json.loads(_read_exactly(stream, text_size)), _read_exactly(stream, blob_size)


def _read_exactly(stream: IO[bytes], size: int) -> bytes:
    parts = []
    while size:
        part = stream.read(min(size, 1 << 20))
        if not part:
            raise EOFError
        parts.append(part)
        size -= len(part)
    return b"".join(parts)
