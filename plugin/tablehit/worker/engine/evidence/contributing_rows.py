"""Counts the values that fed each aggregate, in the same scan as the query itself."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from tablehit.worker.engine.binding.scopes import Block, Field, Source
from tablehit.worker.engine.evidence.default_zeros import from_cells, is_zero, varies, without_zero
from tablehit.worker.engine.evidence.hidden_columns import Hidden
from tablehit.worker.engine.output.paging import Page
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.functions import COUNTS, SUMS, is_aggregate, names
from tablehit.worker.engine.tree.nodes import Node, arguments, fingerprint, function_name, operands, order_keys, walk

_KEEP_NULLS = names("list array_agg first last arbitrary json_group_array")


class _Feed(NamedTuple):
    path: tuple[Source, ...]
    call: Node
    added: bool
    """Whether it reaches the result only by being added, subtracted or rounded."""
    zeroed: bool
    """Whether a 0 stands in for it where it has no values."""


class _Counted(NamedTuple):
    rider: int
    about: dict[str, Any]


class Contributions:
    def __init__(self, root: Block, hidden: Hidden) -> None:
        self._columns: dict[int, _Counted] = {}
        for position, output in enumerate(root.fields if root.complete else ()):
            feeds = list(_feeds(output, root, ()))
            if not feeds or any(node["class"] == "STAR" for feed in feeds for node in walk(feed.call)):
                continue
            feed, count, about = _counted(feeds, hidden)
            if (rider := hidden.ride(hidden.lift(feed.path, count))) is not None:
                self._columns[position] = _Counted(rider, about)
        per_group = self._columns and root.is_grouped and not (root.has_subtotals or root.unnests)
        self._group_rows = hidden.ride(build.call("count_star")) if per_group else None

    def evidence(self, page: Page) -> dict[str, Any]:
        uses = Counter(page.columns)
        named = {page.columns[at]: counted for at, counted in self._columns.items() if uses[page.columns[at]] == 1}
        return {
            "contributing_rows": {name: [n or 0 for n in page.rider(it.rider)] for name, it in named.items()},
            "aggregates": {name: counted.about for name, counted in named.items()},
            "group_rows": None if self._group_rows is None else page.rider(self._group_rows),
        }


def _feeds(
    value: Node | Field, block: Block, path: tuple[Source, ...], added: bool = True, zeroed: bool = False
) -> Iterator[_Feed]:
    """The aggregates that a value is computed from, in its own block or in the subqueries that it reads."""
    if isinstance(value, Node):
        if is_aggregate(value):
            yield _Feed(path, value, added, zeroed)
        elif value.field:
            yield from _feeds(value.field, block, path, added, zeroed)
        elif value["class"] != "WINDOW":
            fills = value["type"] == "OPERATOR_COALESCE" and is_zero(value["children"][-1])
            adds = fills or value["class"] == "CAST" or function_name(value) in ("+", "-", "round")
            for part in operands(value):
                yield from _feeds(part, block, path, added and adds, zeroed or fills)
    elif value.source:
        if value.source.block and not block.is_grouped:
            yield from _feeds(value.inputs[0], value.source.block, (*path, value.source), added, zeroed)
    elif block.is_select and (inner := value.expression or value.passed):
        yield from _feeds(inner, block, path, added, zeroed)


def _counted(feeds: list[_Feed], hidden: Hidden) -> tuple[_Feed, Node | None, dict[str, Any]]:
    """The aggregate to count for, if all that have values agree on which. `sum(a) / sum(b)` has no one count."""
    valued = [feed for feed in feeds if _values(feed.call)] or feeds
    first = valued[0]
    if len({(feed.path, fingerprint([_values(feed.call), feed.call.get("filter")])) for feed in valued}) == 1:
        return first, _count(first.call, hidden), _about(first)
    return first, _count_of_balance(feeds, hidden), {"function": "sum", "column": None}


def _count_of_balance(feeds: list[_Feed], hidden: Hidden) -> Node | None:
    """`coalesce(sum(a), 0) - coalesce(sum(b), 0)` is 0 over blanks, so it gets the rows that fed either sum."""
    if not all(feed.added and feed.path == feeds[0].path and function_name(feed.call) in SUMS for feed in feeds):
        return None
    tests = []
    for feed in feeds:
        for value in arguments(feed.call):
            real = from_cells(value, hidden)
            if not (real or feed.zeroed):
                return None
            tests.append(build.all_of(feed.call.get("filter"), build.not_null(value), real))
    return build.call("count_star", where=build.any_of(*tests))


def _values(call: Node) -> list[Node]:
    given = [argument for argument in arguments(call) if varies(argument)]
    if function_name(call) in SUMS:
        given = [without_zero(value) for value in given]
    return given or order_keys(call)


def _count(call: Node, hidden: Hidden) -> Node:
    name = function_name(call)
    values = [] if name in _KEEP_NULLS else _values(call)
    if len(values) == 1 and _never_null(values[0]):
        values = []  # shares the count of the group's rows
    where = build.all_of(call.get("filter"), *map(build.not_null, values[1:]))
    count = build.call("count" if values else "count_star", *values[:1], where=where)
    real = from_cells(values[0], hidden) if len(values) == 1 and name not in COUNTS else None
    if real is None:
        return count
    cells = build.call("count", values[0], where=build.all_of(where, real))
    if name in SUMS:
        return cells
    # Zeros do move an average or a minimum, so they count unless there is nothing else.
    return build.case([(build.compare(cells, "EQUAL", build.number(0)), build.number(0))], count)


def _never_null(value: Node) -> bool:
    field = value.field
    if not (field and field.base and field.source and len(field.source.owner.sources) == 1):
        return False
    relation, column = field.base
    return not (column.null_count or relation.data[column.name].null_count)


def _about(feed: _Feed) -> dict[str, Any]:
    values, name = _values(feed.call), function_name(feed.call)
    plain = len(values) == 1 and not (feed.path or feed.call.get("filter") or name in _KEEP_NULLS)
    origin = values[0].field.origin if plain and values[0].field else None
    return {"function": "count" if name in COUNTS else name, "column": origin.column.name if origin else None}
