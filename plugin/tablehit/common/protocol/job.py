"""What all jobs have in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypedDict, TypeVar

RequestT = TypeVar("RequestT", bound=Mapping[str, object])
ReplyT = TypeVar("ReplyT", bound=Mapping[str, object])


@dataclass(frozen=True)
class JobType(Generic[RequestT, ReplyT]):
    """A job's name, tied to the types of its request and reply so that mypy checks both the caller and the handler.

    Both travel as JSON, so a tuple arrives as a list.
    """

    name: str


class Empty(TypedDict):
    """The request or reply of a job that has nothing to say."""


class StaleEntryError(Exception):
    """A cache entry that a job needs is gone or damaged; `args[0]` is its path. The host reads the file again."""


HELLO = JobType[Empty, Empty]("hello")
"""Does nothing, so its reply shows that a new worker is ready."""
WARM_UP = JobType[Empty, Empty]("warm_up")
"""Loads what a first query needs. A worker gives itself this job as it starts."""
