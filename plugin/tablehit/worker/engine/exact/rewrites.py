"""Lists the rewrites in their order, and applies them to a query."""

from typing import NamedTuple

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.column_names import ColumnNames
from tablehit.worker.engine.exact import averages, codes, decimals, floats, instants, recursion, scales, stand_ins
from tablehit.worker.engine.exact.number_types import Type
from tablehit.worker.engine.exact.rewriter import Precision, Rewrite, Rewriter
from tablehit.worker.engine.session import Session

REWRITES: tuple[Rewrite, ...] = (
    # What was written, read as it was meant
    decimals.lossless_casts,
    decimals.keep_integers,
    decimals.unquote_numbers,
    codes.compare_codes,
    instants.subtract_instants,
    # Where a decimal that stands in for a float goes next
    averages.multiply_average,
    floats.divide_exactly,
    floats.compare_members,
    scales.align_alternatives,
    scales.align_default,
    scales.align_membership,
    stand_ins.restore_floats,
    stand_ins.drop_unsure_places,
    # Exact results
    decimals.widen_arithmetic,
    averages.exact_average,
    averages.exact_median,
    # Floats, as their 15 digits
    floats.subtract_before_dividing,
    floats.steady_sums,
    floats.divide_whole,
    floats.round_floats,
    floats.cast_floats,
    floats.write_plainly,
    floats.compare_floats,
    floats.round_before_formatting,
)

_FLOATED = Note(
    "A value needed more than 38 digits, so the largest figures are floats, right to 15 significant digits.",
    code="floated",
)
_PARTLY_AS_WRITTEN = Note(
    "Part of this query ran with DuckDB's own arithmetic, so averages, medians and rounding may not be exact.",
    code="inexact",
)
_AS_WRITTEN = Note(
    "This query ran with DuckDB's own arithmetic, so averages, medians and rounding may not be exact.",
    code="inexact",
)


class Exactness(NamedTuple):
    """What the rewrites leave for the result to show."""

    notes: list[Note]
    padded: dict[int, Type]
    """The result's columns whose scale is the engine's choice, by position."""


AS_WRITTEN = Exactness([_AS_WRITTEN], {})
"""For a query that runs without the rewrites."""


def make_exact(blocks: list[Block], names: ColumnNames, session: Session, precision: Precision) -> Exactness:
    """Rewrite a query's blocks in place."""
    root = blocks[-1]
    if any(node.kind == "try" for block in blocks for node in block.nodes):
        precision = max(precision, Precision.WIDE)  # TRY would hide an overflow
    rewriter = Rewriter(session, root.node, precision, REWRITES, stand_ins.unfollowed(blocks))
    for block in blocks:
        if block.node.kind == "recursive_cte":
            recursion.widen_anchor(block, rewriter)
    for block in blocks:
        if block.node.kind == "recursive_cte":
            recursion.widen_anchor(block, rewriter)  # again, since the rewrites may have given its step more places
        rewriter.rewrite(block)
        codes.join_codes(block, rewriter)
        scales.align_columns(block, rewriter)
        for changed in (block, *block.branches):
            names.restore(changed)  # at once, since a block further out may use these names
    types = map(rewriter.of_field, root.fields if root.complete else ())
    padded = {position: kind for position, kind in enumerate(types) if kind and kind.padded}
    return Exactness([_FLOATED] * rewriter.floated + [_PARTLY_AS_WRITTEN] * rewriter.missed_a_type, padded)
