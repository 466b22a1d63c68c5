"""The jobs that sum up a file's tables for a collection's index."""

from typing import Any, TypedDict

from tablehit.common.protocol.job import JobType
from tablehit.common.protocol.read import ReadMethod


class TableTerms(TypedDict):
    """What a table can be found by, apart from its file's path: distinct search terms, with spaces between them."""

    sheet: str
    title: str
    columns: str
    cells: str


class TableSummary(TypedDict):
    shape: dict[str, Any]
    """A `TableShape` with no file."""
    examples: dict[str, list[str]]
    """A few values that show what the table is about, by column."""
    doubts: list[str]
    """What the reader is unsure of, in words that quote no cell."""
    terms: TableTerms


class FileSummary(TypedDict):
    sha256: str
    tables: list[TableSummary] | None
    """None if the content is one that the host said it knows."""


class SmallFile(TypedDict):
    path: str
    method: ReadMethod
    known: list[str]
    """Hashes of contents that need not be read again."""


class SummarizeFilesRequest(TypedDict):
    files: list[SmallFile]
    share_values: bool


class SummarizeFilesReply(TypedDict):
    files: list[FileSummary | None]
    """None for a file that could not be read."""


class SummarizeEntryRequest(TypedDict):
    entry: str
    """The path of a cache entry."""
    share_values: bool


SUMMARIZE_FILES = JobType[SummarizeFilesRequest, SummarizeFilesReply]("summarize_files")
SUMMARIZE_ENTRY = JobType[SummarizeEntryRequest, FileSummary]("summarize_entry")
