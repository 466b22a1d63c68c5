"""What `index` and `search` return."""

from tablehit.results import Failure, Result


class IndexReport(Result):
    """What a collection holds, once its index is up to date."""

    files: int
    """The data files that were found, readable or not."""
    tables: int
    """A series counts as one."""
    series: dict[str, str]
    """What each series holds and lacks, by its table's name."""
    unread: dict[str, Failure]
    """Files that could not be read, and folders that could not be listed, by path."""
    updated: int
    """The files that were new or changed."""
    removed: int
    version: str
    """A digest of the files' paths and contents."""
    seconds: float


class Match(Result):
    """A table of a collection, or a whole series."""

    name: str
    """What SQL calls it."""
    files: list[str]
    """Paths within the collection."""
    description: str
    """One line: where it lies, its title, size and period, and its columns."""
    score: float = 0.0
    """Higher is better. Scores can be compared only within one search."""
    is_strong: bool = False
    """Whether it shares enough with the query to be worth showing to a model."""
