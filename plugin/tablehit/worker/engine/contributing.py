"""Counts the values that fed each aggregate, in the same scan as the query itself."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from tablehit.worker.engine import build
from tablehit.worker.engine.blocks import Block, Field, Source
from tablehit.worker.engine.functions import COUNTS, is_aggregate, names
from tablehit.worker.engine.hidden import Hidden
from tablehit.worker.engine.inference import alternatives
from tablehit.worker.engine.paging import Page
from tablehit.worker.engine.tree import Node, arguments, fingerprint, function_name, literal, operands, walk

_KEEP_NULLS = names("list array_agg first last arbitrary json_group_array")


class _Feed(NamedTuple):
    path: tuple[Source, ...]
    call: Node


class _Counted(NamedTuple):
    rider: int
    about: dict[str, Any]


class Contributions:
    def __init__(self, root: Block, hidden: Hidden) -> None:
        self._columns: dict[int, _Counted] = {}
        for position, output in enumerate(root.fields if root.complete else ()):
            feed = _sole(list(_feeds(output, root, ())))
            rider = feed and hidden.ride(hidden.lift(feed.path, _count(feed.call)))
            if feed and rider is not None:
                self._columns[position] = _Counted(rider, _about(feed))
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


def _feeds(value: Node | Field, block: Block, path: tuple[Source, ...]) -> Iterator[_Feed]:
    """The aggregates that a value is computed from, in its own block or in the subqueries that it reads."""
    if isinstance(value, Node):
        if is_aggregate(value):
            yield _Feed(path, value)
        elif value["class"] != "WINDOW":
            for part in [value.field] if value.field else operands(value):
                yield from _feeds(part, block, path)
    elif value.source:
        if value.source.block and not block.is_grouped:
            yield from _feeds(value.inputs[0], value.source.block, (*path, value.source))
    elif block.is_select and (inner := value.expression or value.passed):
        yield from _feeds(inner, block, path)


def _sole(feeds: list[_Feed]) -> _Feed | None:
    """The aggregate to count for, if all that have values agree on which. `sum(a) / sum(b)` has no one count."""
    valued = [feed for feed in feeds if _values(feed.call)] or feeds
    if any(node["class"] == "STAR" for feed in valued for node in walk(feed.call)):
        return None
    kinds = {(feed.path, fingerprint([_values(feed.call), feed.call.get("filter")])) for feed in valued}
    return valued[0] if len(kinds) == 1 else None


def _values(call: Node) -> list[Node]:
    given = [argument for argument in arguments(call) if any(map(_varies, walk(argument)))]
    if function_name(call) == "sum":
        given = [_without_zeros(value) for value in given]
    return given or [key["expression"] for key in call["order_bys"].get("orders", ())]  # WITHIN GROUP


def _without_zeros(value: Node) -> Node:
    """The 0 of `coalesce(x, 0)` or `THEN x ELSE 0` stands for no value. `THEN 1 ELSE 0` counts, and is left alone."""
    *others, last = alternatives(value) or [value]
    is_zero = re.fullmatch(r"[0.]+", literal(last, "INTEGER", "NUMERIC") or "")
    if not (is_zero and any(_varies(part) for other in others for part in walk(other))):
        return value
    if value["class"] == "CASE":
        checks = [Node(check, then_expr=_without_zeros(check["then_expr"])) for check in value["case_checks"]]
        return Node(value, case_checks=checks, else_expr=build.null())
    if value["type"] == "OPERATOR_COALESCE":
        return Node(value, children=others) if others[1:] else others[0]
    return value


def _varies(node: Node) -> bool:
    return node["class"] in ("COLUMN_REF", "POSITIONAL_REFERENCE", "SUBQUERY", "STAR")


def _count(call: Node) -> Node:
    values = [] if function_name(call) in _KEEP_NULLS else _values(call)
    if len(values) == 1 and _never_null(values[0]):
        values = []  # shares the count of the group's rows
    where = build.all_of(call.get("filter"), *map(build.not_null, values[1:]))
    return build.call("count" if values else "count_star", *values[:1], where=where)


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
