"""Counts the values that fed each aggregate, in the same scan as the query itself."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tablehit.common.protocol.evidence import AggregateData, EvidenceData
from tablehit.worker.engine.binding.scopes import Block, Field, FromItem, field_of, origin_of
from tablehit.worker.engine.evidence.default_zeros import (
    UncertainCountError,
    comes_from_cells,
    reads_columns,
    without_default_zero,
)
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.output.paging import Page
from tablehit.worker.engine.tree import Expression, build, fingerprint
from tablehit.worker.engine.tree.functions import COUNTS, SUMS, is_aggregate, names

_KEEP_NULLS = names("list array_agg first last arbitrary json_group_array")
_MOST_SUBQUERIES = 6
"""An aggregate is not looked for any deeper, since each step of a chain can double the ways to it."""


class _Input(NamedTuple):
    """An aggregate that a column of the result is computed from."""

    path: tuple[FromItem, ...]
    """The subqueries that lead down to it."""
    call: Expression
    added: bool
    """Whether it reaches the result only by being added, subtracted or rounded."""
    zeroed: bool
    """Whether a 0 stands in for it where it has no values."""


class _Counted(NamedTuple):
    output: int
    """The position of its count among the hidden columns."""
    description: AggregateData


class ContributingRows:
    """Counts, for each aggregate column of a result, the values behind each of its cells.

    >>> evidence_of("SELECT k, sum(n) AS n FROM t GROUP BY k", t={"k": [1, 1, 2], "n": [5, 6, None]}).contributing_rows
    {'n': [2, 0]}
    """

    def __init__(self, root: Block, hidden: HiddenColumns) -> None:
        self._columns: dict[int, _Counted] = {}
        for position, field in enumerate(root.fields if root.complete else ()):
            try:
                inputs = list(_inputs(field, root, ()))
                if not inputs or any(each.call.contains("star") for each in inputs):
                    continue
                chosen, count, description = _choose_count(inputs, hidden)
            except UncertainCountError:
                continue
            if (output := hidden.add_output(hidden.expose(chosen.path, count))) is not None:
                self._columns[position] = _Counted(output, description)
        per_group = self._columns and root.is_grouped and not (root.node.has_subtotals or root.unnests)
        self._group_rows = hidden.add_output(build.call("count_star")) if per_group else None

    def collect(self, page: Page) -> EvidenceData:
        """Return the counts as fields of `Evidence`. Columns that share a name are left out."""
        uses = Counter(page.columns)
        named = {page.columns[at]: counted for at, counted in self._columns.items() if uses[page.columns[at]] == 1}
        return {
            "contributing_rows": {name: [n or 0 for n in page.hidden_output(it.output)] for name, it in named.items()},
            "aggregates": {name: counted.description for name, counted in named.items()},
            "group_rows": None if self._group_rows is None else page.hidden_output(self._group_rows),
        }


def _inputs(
    value: Expression | Field, block: Block, path: tuple[FromItem, ...], added: bool = True, zeroed: bool = False
) -> Iterator[_Input]:
    """Yield the aggregates that a value is computed from, in its own block or in the subqueries that it reads.

    Raises if anything else goes into it, such as a plain column: the aggregates' count would not be that of the value.
    """
    if isinstance(value, Field):
        if value.from_item and value.from_item.block and not block.is_grouped and len(path) < _MOST_SUBQUERIES:
            yield from _inputs(value.inputs[0], value.from_item.block, (*path, value.from_item), added, zeroed)
        elif block.is_select and not value.from_item and (inner := value.expression or value.passed):
            yield from _inputs(inner, block, path, added, zeroed)
        else:
            raise UncertainCountError
    elif is_aggregate(value):
        yield _Input(path, value, added, zeroed)
    elif field := field_of(value):
        yield from _inputs(field, block, path, added, zeroed)
    elif value.kind in ("window", "subquery", "column", "position", "star"):
        raise UncertainCountError
    else:
        fills = value.kind == "coalesce" and value.operands[-1].is_zero
        if value.kind == "coalesce" and not (fills or reads_columns(value.operands[-1])):
            raise UncertainCountError
        adds = fills or value.kind == "cast" or value.function in ("+", "-", "round")
        parts = [list(_inputs(part, block, path, added and adds, zeroed or fills)) for part in value.operands]
        if value.function in ("+", "-") and _adds_to_a_default_zero(value, parts):
            raise UncertainCountError
        yield from (each for part in parts for each in part)


def _adds_to_a_default_zero(value: Expression, parts: list[list[_Input]]) -> bool:
    """Return whether a value such as `100 - coalesce(sum(x), 0)` is a true one even where the sum has no values."""
    has_zero = any(each.zeroed or _has_default_zero(each.call) for part in parts for each in part)
    stands_alone = (
        not operand.is_zero and not any(_values(each.call) for each in part)
        for operand, part in zip(value.operands, parts, strict=True)
    )
    return has_zero and any(stands_alone)


def _has_default_zero(call: Expression) -> bool:
    return any(choice.is_zero for part in call.walk() for choice in part.alternatives)


def _choose_count(inputs: list[_Input], hidden: HiddenColumns) -> tuple[_Input, Expression | None, AggregateData]:
    """Return the aggregate to count for, its count and its description.

    There is a count only if the aggregates that have values agree on which: `sum(a) / sum(b)` has none.
    """
    valued = [each for each in inputs if _values(each.call)] or inputs
    first = valued[0]
    if len({(each.path, fingerprint([_values(each.call), each.call.filter])) for each in valued}) == 1:
        return first, _count(first.call, hidden), _describe(first)
    return first, _count_of_balance(inputs, hidden), {"function": "sum", "column": None}


def _count_of_balance(inputs: list[_Input], hidden: HiddenColumns) -> Expression | None:
    """Count the rows that fed any sum of a `coalesce(sum(a), 0) - coalesce(sum(b), 0)`, which is 0 over blanks."""
    if not all(each.added and each.path == inputs[0].path and each.call.function in SUMS for each in inputs):
        return None
    tests = []
    for each in inputs:
        for value in each.call.arguments:
            from_cells = comes_from_cells(value, hidden)
            if not (from_cells or each.zeroed):
                return None
            tests.append(build.all_of(each.call.filter, build.not_null(value), from_cells))
    return build.call("count_star", where=build.any_of(*tests))


def _values(call: Expression) -> list[Expression]:
    given = [argument for argument in call.arguments if reads_columns(argument)]
    if call.function in SUMS:
        given = [without_default_zero(value) for value in given]
    return given or call.order_keys


def _count(call: Expression, hidden: HiddenColumns) -> Expression:
    """Return an aggregate that counts the values which another one takes in."""
    name = call.function
    values = [] if name in _KEEP_NULLS else _values(call)
    if len(values) == 1 and _never_null(values[0]):
        values = []  # shares the count of the group's rows
    where = build.all_of(call.filter, *map(build.not_null, values[1:]))
    count = build.call("count" if values else "count_star", *values[:1], where=where)
    from_cells = comes_from_cells(values[0], hidden) if len(values) == 1 and name not in COUNTS else None
    if from_cells is None:
        return count
    cells = build.call("count", values[0], where=build.all_of(where, from_cells))
    if name in SUMS:
        return cells
    # Zeros do move an average or a minimum, so they count unless there is nothing else.
    return build.case([(build.compare(cells, "=", build.number(0)), build.number(0))], count)


def _never_null(value: Expression) -> bool:
    field = field_of(value)
    if not (field and field.base and field.from_item and len(field.from_item.owner.from_items) == 1):
        return False
    relation, column = field.base
    return not (column.null_count or relation.data[column.name].null_count)


def _describe(aggregate: _Input) -> AggregateData:
    values, name = _values(aggregate.call), aggregate.call.function
    plain = len(values) == 1 and not (aggregate.path or aggregate.call.filter or name in _KEEP_NULLS)
    origin = origin_of(values[0]) if plain else None
    return {"function": "count" if name in COUNTS else name, "column": origin.column.name if origin else None}
