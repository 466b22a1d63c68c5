"""Finds the sums and averages in a query, and builds the side queries that ask about the rows that they add."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from tablehit.common.notes import Severity
from tablehit.worker.engine.binding.lineage import ColumnPath, column_paths
from tablehit.worker.engine.binding.scopes import Block, Field, field_of
from tablehit.worker.engine.checks.rows import results_with
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, build, fingerprint
from tablehit.worker.engine.tree.functions import SUMS

MOST_GROUPS = 50


class Sum(NamedTuple):
    """A call of `sum`, `avg` or another aggregate that every row moves."""

    block: Block
    call: Expression
    value: Expression
    """What it adds up."""
    columns: list[ColumnPath]
    """The columns that go into `value`."""

    @property
    def column_names(self) -> tuple[str, ...]:
        return column_names(self.columns)

    @property
    def is_window(self) -> bool:
        return self.call.kind == "window"

    @property
    def keys(self) -> list[Field]:
        """The columns that have one value in all the rows being added. A ROLLUP's do not."""
        where = self.block.node.where
        equated = (test.operands for test in (where.conjuncts if where else ()) if test.comparison == "=")
        fixed = [one for pair in equated for one, other in (pair, pair[::-1]) if _is_fixed(other, self.block)]
        keys = list(filter(None, map(field_of, fixed + self.call.partitions)))
        return keys if self.is_window or self.block.node.has_subtotals else keys + self.block.keys

    @property
    def is_nonzero(self) -> Expression:
        """A condition that is true in the rows that move the sum."""
        return build.compare(self.value, "<>", build.number(0))

    def count_of(self, expression: Expression, where: Expression | None, distinct: bool) -> Expression:
        """Return a `count(expression)` over those of the rows being added that meet a condition."""
        count = build.instead(build.unordered(self.call), "count", expression)
        return build.restricted(count, where, distinct=distinct)

    def varies(self, expression: Expression) -> Expression:
        """Return a condition that is true when an expression differs between the rows that move the sum."""
        return build.compare(self.count_of(expression, self.is_nonzero, distinct=True), ">", build.number(1))

    def groups_where(self, condition: Expression | None, item: Expression, session: Session) -> list[Any] | None:
        """Return an item for some of the groups, or window frames, in which a condition holds. `None` if that fails."""
        node = self.block.node
        if self.is_window:
            node = node.with_clauses(qualify=build.all_of(node.qualify, condition))
        else:
            node = node.with_clauses(having=build.all_of(node.having, condition), qualify=None)
        groups = results_with(replace(self.block, node=node), [item])
        found = session.side_query(build.select([build.star()], groups, distinct=True, limit=build.number(MOST_GROUPS)))
        return None if found is None else [value for (value,) in found]

    def mixtures(self, label: Expression, session: Session) -> list[list[str]] | None:
        """Return the sets of labels that meet in one sum, among the rows that move it. `None` if that fails."""
        text = build.cast(label, "VARCHAR")
        moving = build.all_of(self.is_nonzero, build.not_null(text))
        labels = build.restricted(build.instead(build.unordered(self.call), "list", text), moving, distinct=True)
        found = self.groups_where(self.varies(text), build.call("list_sort", labels), session)
        return found and sorted(found)

    def severity(self, is_certain: bool) -> Severity:
        """Return `proven` for a certain fault, unless an outer query may filter out the groups that have it."""
        return "proven" if is_certain and not _is_filtered_later(self.block) else "suspicion"


def _is_fixed(value: Expression, block: Block) -> bool:
    """Return whether a value is the same for all of a block's rows: a literal, or a column of an outer query."""
    field = field_of(value)
    return value.kind == "constant" or bool(field and field.from_item and field.from_item.owner is not block)


def _is_filtered_later(block: Block) -> bool:
    if block.is_single_row:
        return False
    return any(reader.owner.has("where") or _is_filtered_later(reader.owner) for reader in block.readers)


def column_names(columns: Iterable[ColumnPath]) -> tuple[str, ...]:
    """Return the names of some columns, each once."""
    return tuple(dict.fromkeys(column.field.name or "a column" for column in columns))


def distinct_sums(blocks: list[Block], functions: frozenset[str]) -> list[Sum]:
    """Find the calls of these functions. Of several that would be asked the same questions, one is kept."""
    found = {}
    for block in blocks:
        for call in block.aggregates + block.windows if block.is_select else ():
            for value in _aggregated(call)[:1] if call.function in functions else ():
                key = block, call.function in SUMS, fingerprint(build.instead(call, "sum", value))
                found[key] = Sum(block, call.copy(), value, list(column_paths(value)))
    return list(found.values())


def _aggregated(call: Expression) -> list[Expression]:
    given = call.arguments
    if call.function.startswith("quantile") and len(given) == 1:  # WITHIN GROUP (ORDER BY value)
        return call.order_keys
    return given
