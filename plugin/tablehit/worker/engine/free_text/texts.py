"""Builds, for each look-up in a query, a query for the distinct texts that reach it.

That query applies every filter that does not itself wait for a label. It may find a text too many, never one too few.
"""

from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from tablehit.worker.engine.binding.lineage import single_table
from tablehit.worker.engine.binding.scopes import Block, Field, block_of, field_of, origin_of
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.free_text.calls import look_up_number
from tablehit.worker.engine.guard.duckdb_tree import refuse
from tablehit.worker.engine.output.stable_order import settle_limits
from tablehit.worker.engine.tree import Expression, QueryNode, SortKey, TableRef, build, fold
from tablehit.worker.engine.tree.functions import is_aggregate
from tablehit.worker.engine.tree.queries import WITHOUT_MODIFIERS

_TEXT = "tablehit:text"
_ADVICE = "Judge the column in a plain SELECT of its own, in a WITH clause, and use the result from there."


class Stage(IntEnum):
    """When a block needs a label. Each stage sees only what the labels of the one before let through."""

    FILTER = 0
    ROW = 1
    GROUP = 2


class LookUp(NamedTuple):
    """One place in a query where a text's label is looked up."""

    block: Block
    call: Expression
    criterion: int
    stage: Stage

    @property
    def text(self) -> Expression:
        return self.call.arguments[0]

    @property
    def column(self) -> str | None:
        """The table column that the text is, if it is one."""
        return origin.column.name if (origin := origin_of(self.text)) else None

    def waits_for(self, other: "LookUp") -> bool:
        """Return whether the texts that reach this look-up depend on another's labels."""
        if other.block is not self.block:
            return other.block in _blocks_within(self.block)
        return other.stage < self.stage or other.call in _parts(self.text)


def find_look_ups(blocks: list[Block]) -> list[LookUp]:
    """Return a query's look-ups, each after those that it waits for."""
    if any(block.is_sampled or block.calls("random") for block in blocks):
        refuse("ai_filter and ai_classify cannot be combined with random rows. Pick the rows with ORDER BY and LIMIT.")
    found: list[LookUp] = []
    for block in blocks:
        numbered = [(node, number) for node in block.nodes if (number := look_up_number(node)) is not None]
        own = [LookUp(block, call, number, _stage(call, block)) for call, number in numbered]
        found += sorted(own, key=lambda each: (each.stage, len(list(_parts(each.text)))))
    return found


def texts_query(look_up: LookUp, blocks: list[Block], hidden: HiddenColumns) -> QueryNode:
    """Return a query for a look-up's distinct texts that are not blank, in order. It changes the blocks in place."""
    block, text = look_up.block, look_up.text
    in_lambda = any(node.kind == "lambda" and look_up.call in node.walk() for node in block.nodes)
    is_correlated = _drop(_conditions(block), lambda test: _refers_outside(test, block))
    is_unreachable = in_lambda or not block.is_select or _refers_outside(text, block)
    if is_unreachable or (is_correlated and look_up.stage == Stage.GROUP):
        refuse(f"ai_filter and ai_classify cannot be used at this place. {_ADVICE}")
    is_limited = look_up.stage == Stage.ROW and not is_correlated and _limits_before_labels(block)
    settle_limits(blocks, hidden)
    if look_up.stage == Stage.GROUP:
        _drop([block.node.having], _needs_a_label)
        rows = block.variant(**WITHOUT_MODIFIERS | {"items": [*block.node.items, text.copy(_TEXT)], "qualify": None})
    elif is_limited:
        rows = block.variant(items=[*block.node.items, text.copy(_TEXT)])
    else:
        if look_up.stage == Stage.FILTER:
            _drop_waiting_filters(block)
        block, text = (block, text) if is_correlated else _outermost_filters(block, text, hidden)
        aliases = [item for item in block.node.items if item in _parts(text, within=block)]
        rows = block.over_matches([*aliases, text.copy()])
        rows = build.select([build.position(len(aliases) + 1).copy(_TEXT)], rows)
    value = build.cast(build.column(_TEXT), "VARCHAR")
    is_filled = build.call("regexp_matches", value, build.text(r"[^\s\pZ]"))
    return build.select([value.copy()], rows, distinct=True, where=is_filled, order=[SortKey(build.number(1))])


def _stage(call: Expression, block: Block) -> Stage:
    if any(is_aggregate(part) or part.kind == "window" for part in _parts(call.arguments[0], within=block)):
        return Stage.GROUP
    filters = any(call in _parts(condition) or _may_use_alias(condition, block) for condition in _conditions(block))
    return Stage.FILTER if filters else Stage.ROW


def _may_use_alias(expression: Expression, block: Block) -> bool:
    """Return whether an expression has a name that the binder left open, and that is a select alias too."""
    aliases = {fold(item.alias) for item in block.node.items}
    return any(part.path and not field_of(part) and fold(part.path[-1]) in aliases for part in expression.walk())


def _outermost_filters(block: Block, text: Expression, hidden: HiddenColumns) -> tuple[Block, Expression]:
    """Carry a text out through subqueries that only pass rows on, so that the filters around them apply too."""
    while _only_passes_rows(block) and len(block.readers) == 1:
        [reader] = block.readers
        outer = reader.owner
        others = _blocks_within(outer) - _blocks_within(block) - {outer}
        waits = any(look_up_number(node) is not None for other in others for node in other.nodes)
        is_correlated = any(_refers_outside(condition, outer) for condition in _conditions(outer))
        if waits or is_correlated or not (outer.is_select and _has_only_inner_joins(outer)):
            break
        if not (exposed := hidden.expose([reader], text)):
            break
        block, text = outer, exposed
        _drop_waiting_filters(block)
    return block, text


def _only_passes_rows(block: Block) -> bool:
    return block.keeps_rows and block.complete and not (block.windows or block.has("limit", "qualify"))


def _limits_before_labels(block: Block) -> bool:
    """Return whether a block keeps the first rows of one table in an order that no label affects."""
    keys = [key.expression for key in block.node.order]
    is_plain = len(block.from_items) == 1 and single_table(block.from_items[0]) and not block.sealed
    if not (is_plain and block.keeps_rows and block.has("limit")) or block.windows:
        return False
    return not any(key.kind in ("constant", "star") or _needs_a_label(key) for key in keys)


def _drop_waiting_filters(block: Block) -> None:
    """Drop the filters that need a label. A looser outer join leaves fewer rows unmatched, so WHERE then goes too."""
    joins = [join.condition for join in _joins(block)]
    if _drop(joins, _needs_a_label) and not _has_only_inner_joins(block):
        block.node.update(where=None)
    _drop([block.node.where], _needs_a_label)


def _drop(conditions: Sequence[Expression | None], unwanted: Callable[[Expression], bool]) -> bool:
    """Make true each unwanted part that an AND joins. Returns whether there were any."""
    tests = [test for condition in conditions if condition for test in condition.conjuncts if unwanted(test)]
    for test in tests:
        test.become(build.not_null(build.number(1)))
    return bool(tests)


def _needs_a_label(expression: Expression) -> bool:
    """Return whether an expression holds a look-up, or a name that the binder left open and that may stand for one."""
    return any(look_up_number(part) is not None or (part.path and not field_of(part)) for part in _parts(expression))


def _refers_outside(expression: Expression, block: Block) -> bool:
    """Return whether an expression uses a column of a query around its block."""
    inside = _blocks_within(block)
    fields = filter(None, map(field_of, _parts(expression)))
    return any(field.from_item and field.from_item.owner not in inside for field in fields)


def _parts(value: Expression | Field, within: Block | None = None) -> Iterator[Expression]:
    """Yield all that a value is computed from, through aliases and subqueries, or only `within` one block."""
    if isinstance(value, Field):
        for inner in [value.expression] if value.expression else () if within else value.inputs:
            yield from _parts(inner, within)
        return
    for part in value.walk():
        yield part
        if field := field_of(part):
            yield from _parts(field, within)
        elif (subquery := block_of(part)) and not within:
            yield from (node for inner in _blocks_within(subquery) for node in inner.nodes)


def _blocks_within(block: Block) -> set[Block]:
    """Return a block and all those that it reads."""
    inner = [*block.branches, *(each.block for each in block.from_items), *map(block_of, block.nodes), *block.opaque]
    return {block}.union(*(_blocks_within(each) for each in inner if each))


def _joins(block: Block) -> list[TableRef]:
    tables = [block.node.from_table] if block.node.from_table else []
    for table in tables:
        tables += table.inputs if table.kind == "join" else []
    return [table for table in tables if table.kind == "join"]


def _conditions(block: Block) -> list[Expression]:
    return list(filter(None, [block.node.where, *(join.condition for join in _joins(block))]))


def _has_only_inner_joins(block: Block) -> bool:
    return all(join.join_type == "inner" and not join.pairs_by_order for join in _joins(block))
