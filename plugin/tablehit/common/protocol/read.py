"""The jobs that put a file's tables into the cache, count them, and let go of them."""

from typing import Any, TypedDict

from tablehit.common.protocol.job import Empty, JobType


class ReadMethod(TypedDict):
    """All that decides how a file's bytes are read."""

    suffix: str
    options: dict[str, Any]
    """The fields of a `ReadOptions`."""
    limits: dict[str, int]
    """The fields of a `ReadLimits`."""


class ReadRequest(TypedDict):
    path: str | None
    """Where the file is. With none, its content is the job's bytes."""
    sha256: str | None
    """The hash of those bytes, if the host already has it."""
    method: ReadMethod
    variant: str
    """A digest of `method` and of the reader's version, which ends the entry's name."""
    folder: str
    """Where the entry goes."""


class ReadReply(TypedDict):
    sha256: str
    stamp: list[int] | None
    """The stamp that the file had with this content, unless it was changed too recently for that to be trusted."""
    written: int
    """The bytes added to the cache."""


class UnmapRequest(TypedDict):
    prefixes: list[str]
    """How the names of the entries start."""


class CountReply(TypedDict):
    files: int
    """How many files the job has, if all those of a series count as one."""


READ = JobType[ReadRequest, ReadReply]("read")
UNMAP = JobType[UnmapRequest, Empty]("unmap")
COUNT_FILES = JobType[Empty, CountReply]("count_files")
