"""Points out a column's name in single quotes, which SQL takes for text."""

from collections.abc import Iterator

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.checks.check import BoundQuery
from tablehit.worker.engine.evidence.default_zeros import reads_columns
from tablehit.worker.engine.tree import Expression, quote
from tablehit.worker.engine.tree.functions import TEXT_TESTS, is_aggregate


def name_in_single_quotes(query: BoundQuery) -> Iterator[Note]:
    """Find tests, aggregates and keys that read no column, but have a column's name as text.

    >>> print_notes("SELECT count(*) FROM t WHERE 'District' = 'North'", t={"District": ["North"]})
    proven: 'District' in single quotes is text that is the same in every row, and not the column.
    """
    branches = [branch for block in query.blocks for branch in block.branches]
    for block in query.blocks:
        if not any(node.text for node in block.nodes):
            continue
        columns = {(field.name or "").casefold(): field for item in block.from_items for field in item.fields}
        for value in _needing_a_column(block, is_branch=block in branches):
            named = [part.text for part in value.walk() if part.text and part.text.casefold() in columns]
            if named and not reads_columns(value) and not any(map(_is_date_function, value.walk())):
                field = columns[named[0].casefold()]
                yield Note(
                    f"'{named[0]}' in single quotes is text that is the same in every row, and not the column.",
                    (field.name or "",),
                    code="quoted_name",
                    severity="proven",
                    advice=f"Write {quote(field.name or '')}.",
                    table=field.origin.relation.name if field.origin else None,
                )


def _needing_a_column(block: Block, *, is_branch: bool) -> Iterator[Expression]:
    """Yield the expressions that make no sense as constants."""
    for node in block.nodes:
        if node.comparison or node.kind in ("is_null", "is_not_null") or node.function in TEXT_TESTS:
            yield from [] if any(map(is_aggregate, node.walk())) else [node]
        elif is_aggregate(node):
            yield from node.arguments[:1]
        elif node.kind == "window":
            yield from [*node.partitions, *(key.expression for key in node.window_order)]
    items = block.node.items
    for key in block.node.group_keys:
        item = items[key.integer - 1] if key.integer and key.integer <= len(items) else key
        if not (item.alias or is_branch):  # else it is a label of the query's own
            yield item


def _is_date_function(node: Expression) -> bool:
    """Return whether a call takes a word such as 'month' or 'year', which is often a column's name too."""
    return node.function.startswith(("date", "time")) or node.cast_type[0] == "interval"
