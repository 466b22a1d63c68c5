"""What the host and its workers agree on about a worker's memory."""

USUAL_MEMORY = 2 << 30
"""The default of `worker_memory`, for which a new worker opens its engine ahead of the first query."""
HUGE_FILE = 128 << 20
"""The size from which reading a file takes seconds, and leaves its worker holding too much memory to be kept."""
MEMORY_EXIT = 77
"""A worker's exit status when it passes its memory cap."""


def out_of_memory_message(cap: int) -> str:
    """Return the message for a job that passed its cap, the same whether the worker or its host noticed."""
    return f"The work did not fit in {cap >> 20:,} MiB of memory (worker_memory)."
