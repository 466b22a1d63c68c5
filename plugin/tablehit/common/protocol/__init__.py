"""The messages between the host and its workers, as types.

Each job has a module here with its request, its reply and a `JobType` that ties both to its name. To add a job, write
those three, give it a handler in `worker/jobs.py`, and run it with `FileSet.run` or `Pool.run`.
"""

from typing import Any

from tablehit.common.protocol.job import JobType, StaleEntryError
from tablehit.common.protocol.memory import HUGE_FILE, USUAL_MEMORY

Json = dict[str, Any]
"""An object whose keys tablehit does not decide, such as a provider's body. A message has a `TypedDict` instead."""

__all__ = ["HUGE_FILE", "USUAL_MEMORY", "JobType", "Json", "StaleEntryError"]
