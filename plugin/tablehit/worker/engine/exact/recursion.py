"""Keeps a recursive CTE from rounding at every step."""

from collections import Counter

from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.exact.number_types import FLOAT, MAX_DIGITS, Type
from tablehit.worker.engine.exact.recasting import Cast, describe, with_casts
from tablehit.worker.engine.exact.rewriter import Rewriter, as_float
from tablehit.worker.engine.tree import build

MOST_WIDENINGS = 2
"""A column whose places still grow after this many does so at every step, and no decimal can hold it."""


def widen_anchor(block: Block, types: Rewriter) -> None:
    """Give the first rows of a recursive CTE types that hold the later ones, which DuckDB casts to those types.

    >>> growth = "WITH RECURSIVE g(n, v) AS (SELECT 0, 1 UNION ALL SELECT n + 1, v * 1.1 FROM g WHERE n < 3)"
    >>> before_and_after(f"{growth} SELECT max(v) FROM g")
    1 -> 1.331
    """
    anchor, step = block.branches
    columns = describe(anchor, types) or []
    names, kinds = [name for name, _ in columns], [kind for _, kind in columns]
    items = step.node.items if len(step.node.items) == len(columns) else []
    widenings: Counter[int] = Counter()
    changed = True
    while changed:
        # A float is cast too, since a rewrite may make it a decimal or an integer.
        casts = [_cast_to(kind) if widenings[at] or kind == FLOAT else None for at, kind in enumerate(kinds)]
        block.node.update(branches=[with_casts(anchor.node, names, casts), step.node])
        changed = False
        for at, item in enumerate(items):
            later = types.probe(item) if kinds[at].is_exact and not item.contains("star") else None
            if later and (later == FLOAT or later.scale > kinds[at].scale):
                widenings[at] += 1
                kinds[at], changed = FLOAT if widenings[at] > MOST_WIDENINGS else later, True


def _cast_to(kind: Type) -> Cast:
    return as_float if kind == FLOAT else lambda value: build.cast(value, "DECIMAL", MAX_DIGITS, kind.scale)
