"""Finds the keys by which a query matches the rows of one table with those of another."""

from collections.abc import Iterator
from typing import NamedTuple

from tablehit.worker.engine.binding.scopes import (
    Block,
    Field,
    FromItem,
    Origin,
    block_of,
    field_of,
    fields_in,
    origin_of,
)
from tablehit.worker.engine.checks.rows import is_of_rows, reference_to
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, TableRef, build, quote
from tablehit.worker.engine.tree.queries import JoinType
from tablehit.worker.engine.tree.serialize import dump


class Key(NamedTuple):
    """One side of an equality: a value made from one column of one FROM item."""

    value: Expression
    field: Field
    from_item: FromItem

    @property
    def is_bare(self) -> bool:
        """Whether it is the column itself."""
        return self.value.kind == "column"


class Link(NamedTuple):
    """An equality between the keys of two FROM items."""

    left: Key
    right: Key
    kind: JoinType
    """`semi` also stands for IN, EXISTS, EXCEPT and their like, which test for a match and join nothing."""
    within: Expression | None = None
    """The subquery that tests for the match."""

    @property
    def both_ways(self) -> tuple[tuple[Key, Key], tuple[Key, Key]]:
        return (self.left, self.right), (self.right, self.left)

    def keeps(self, key: Key) -> bool:
        """Return whether the join keeps the rows of this side that find no match."""
        return self.kind in ("full", "left" if key is self.left else "right")


def join_links(block: Block) -> list[Link]:
    """Find the equalities between a block's own FROM items, in ON, USING and WHERE."""
    joins = list(_joins_in(block.node.from_table))
    using = ((_bare_key(one), _bare_key(other)) for one, other in block.joined)
    pairs = [(one, other, False) for one, other in using if one and other]
    pairs += [(*keys, False) for join in joins for keys in _equated(join.condition)]
    pairs += [(*keys, True) for keys in _equated(block.node.where)]
    found = []
    for one, other, in_where in pairs:
        for join in joins:
            for left, right in ((one, other), (other, one)):
                if _holds(join.inputs[0], left) and _holds(join.inputs[1], right) and not join.pairs_by_order:
                    found.append(Link(left, right, "inner" if in_where else join.join_type or "other"))
    return found


def membership_links(block: Block) -> Iterator[Link]:
    """Yield the keys that a block looks for in a subquery, or in the other side of an EXCEPT or INTERSECT."""
    for node in block.nodes:
        if not (inner := block_of(node)):
            continue
        if node.subquery_comparison == "=" and len(inner.fields) == 1:
            sought, listed = _key(node.operands[0]), _selected_key(inner.fields[0])
            yield from [Link(sought, listed, "semi", node)] if sought and listed else []
        for one, other in _equated(inner.node.where):
            left, right = (other, one) if one.from_item.owner is inner else (one, other)
            if left.from_item.owner is block and right.from_item.owner is inner:
                yield Link(left, right, "semi", node)
    if block.node.set_operator in ("except", "intersect"):
        for field in (field for field in block.fields if len(field.inputs) == 2):
            sought, listed = map(_selected_key, field.inputs)
            yield from [Link(sought, listed, "semi")] if sought and listed else []


def are_unique(keys: list[Key], session: Session) -> bool:
    """Return whether no two rows of a FROM item agree in all these keys of it. False where that is not sure."""
    if not keys:
        return False
    relation = keys[0].from_item.relation
    if all(key.is_bare for key in keys):
        return _is_unique(keys[0].from_item, [key.field for key in keys], session)
    if relation is None:
        return False
    made = [key.value.substitute(_as_in_table) for key in keys]
    value = session.to_sql(dump(build.select([build.call("row", *made)])))
    repeats = f"{value} FROM {quote(relation.name)} GROUP BY 1 HAVING count(*) > 1 LIMIT 1"
    return relation.fact(repeats, lambda: session.side_query(repeats) == [])


def _as_in_table(part: Expression) -> Expression | None:
    return build.column(origin.column.name) if (origin := origin_of(part)) else None


def _is_unique(from_item: FromItem, fields: list[Field], session: Session) -> bool:
    if from_item.relation:
        return has_no_repeats([field.base for field in fields if field.base], session)
    block = from_item.block
    if block is None or not block.is_select:
        return False
    outputs = [field.inputs[0] for field in fields]
    given = {*outputs, *(output.passed for output in outputs)}
    if block.is_single_row:
        return True
    if block.is_grouped:
        keys = block.keys
        if block.node.groups_by_all:
            keys = [each for each in block.fields if each.expression is None or is_of_rows(each.expression)]
        is_plain = len(keys) >= len(block.node.group_keys) and not (block.node.has_subtotals or block.unnests)
        return is_plain and given >= set(keys)
    if block.has("distinct") and not block.node.distinct_on and block.complete and given >= set(block.fields):
        return True
    passed = [each for output in outputs if (each := output.passed) and each.from_item]
    return block.keeps_rows and len(block.from_items) == 1 and _is_unique(block.from_items[0], passed, session)


def has_no_repeats(columns: list[Origin], session: Session) -> bool:
    """Return whether no two rows of a table agree in these columns of it. Rows with a blank among them do not count."""
    if not columns:
        return False
    relation, names = columns[0].relation, sorted({quote(origin.column.name) for origin in columns})
    filled = " AND ".join(f"{name} IS NOT NULL" for name in names)
    repeats = f"FROM {quote(relation.name)} WHERE {filled} GROUP BY {', '.join(names)} HAVING count(*) > 1"
    return relation.fact(("unique", *names), lambda: session.side_query(f"SELECT 1 {repeats} LIMIT 1") == [])


def _joins_in(table: TableRef | None) -> Iterator[TableRef]:
    if table and table.kind == "join":
        yield table
        for side in table.inputs:
            yield from _joins_in(side)


def _holds(table: TableRef, key: Key) -> bool:
    return table is key.from_item.node or (table.kind == "join" and any(_holds(side, key) for side in table.inputs))


def _equated(condition: Expression | None) -> Iterator[tuple[Key, Key]]:
    for test in condition.conjuncts if condition else ():
        if test.comparison == "=":
            left, right = map(_key, test.operands)
            if left and right and left.from_item is not right.from_item:
                yield left, right


def _key(value: Expression) -> Key | None:
    fields = set(fields_in(value))
    if len(fields) != 1 or not is_of_rows(value) or value.contains("subquery"):
        return None
    [field] = fields
    if field.from_item is None and field.inputs and field is field_of(value):  # a column of an earlier USING
        return _bare_key(field.inputs[0])
    return Key(value, field, field.from_item) if field.from_item else None


def _bare_key(field: Field) -> Key | None:
    return Key(reference_to(field), field, field.from_item) if field.from_item else None


def _selected_key(output: Field) -> Key | None:
    return _key(output.expression) if output.expression else None
