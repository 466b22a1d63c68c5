"""Says so when a query's sums could not be checked."""

from collections.abc import Iterator

from tablehit.common.notes import Note
from tablehit.worker.engine.checks.check import BoundQuery
from tablehit.worker.engine.checks.sums.find import distinct_sums
from tablehit.worker.engine.tree.functions import ADDING


def unchecked_sums(query: BoundQuery) -> Iterator[Note]:
    """Report sums in a query that runs only without the hidden columns that the checks need.

    >>> print_notes("SELECT sum(coalesce(n, label::INT, 0)) FROM t", t={"n": [1], "label": ["x"]})
    The rows behind these sums could not be counted, nor checked for repeats or mixed currencies.
    """
    if not query.can_extend and distinct_sums(query.blocks, ADDING):
        text = "The rows behind these sums could not be counted, nor checked for repeats or mixed currencies."
        yield Note(text, code="unchecked_sums")
