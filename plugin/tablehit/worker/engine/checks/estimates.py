"""Points out a result that is only an estimate."""

from collections.abc import Iterator

from tablehit.common.notes import Note
from tablehit.worker.engine.checks.check import BoundQuery
from tablehit.worker.engine.tree.functions import APPROXIMATE


def estimates(query: BoundQuery) -> Iterator[Note]:
    """Find samples and approximate aggregates.

    >>> print_notes("SELECT sum(n) FROM t USING SAMPLE 1", t={"n": [1, 2]})
    The query reads a random sample of the rows, not all of them.
    """
    blocks = query.blocks
    if any(block.is_sampled for block in blocks):
        yield Note("The query reads a random sample of the rows, not all of them.", code="sampled")
    summarizes = any(from_item.node.kind == "summarize" for block in blocks for from_item in block.from_items)
    if summarizes or any(block.calls(*APPROXIMATE) for block in blocks):
        text = "Approximate counts and quantiles are estimates. count(DISTINCT x) and quantile_cont are not."
        yield Note(text, code="approximate")
