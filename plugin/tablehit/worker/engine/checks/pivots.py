"""A PIVOT's aggregates as those of a plain grouped query, which the checks on sums know how to question."""

from contextlib import suppress
from typing import Any

from tablehit.worker.engine.binding.binder import bind
from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.nodes import Node, fold, walk


def grouped_pivots(blocks: list[Block]) -> list[Block]:
    """One block for each PIVOT, with a group for each of its cells. They are copies, and no part of the query."""
    found = []
    for pivot in blocks:
        if pivot.node.get("aggregates") and (query := _grouped(pivot)):
            tables = {s.node["table_name"]: s.relation for block in blocks for s in block.sources if s.relation}
            with suppress(KeyError):  # it reads the recursive CTE that it is part of, and cannot run alone
                whole = _copy(Block(query, None, pivot.ctes).variant())
                found.append(_inside(bind(whole, tables)[-1], len(pivot.ctes)))
    return found


def _inside(block: Block, depth: int) -> Block:
    """The query within the WITH clauses that were put around it."""
    inner = block.sources[0].block if depth else None
    return _inside(inner, depth - 1) if inner else block


def _grouped(pivot: Block) -> Node | None:
    node = pivot.node
    if (rows := _row_keys(pivot)) is None:
        return None
    keys = rows + [key for spread in node["pivots"] for key in spread["pivot_expressions"]]
    return Node(
        build.select(node["aggregates"]),
        from_table=node["source"],
        where_clause=build.all_of(*map(_is_listed, node["pivots"])),
        group_expressions=keys,
        group_sets=[list(range(len(keys)))],
    )


def _row_keys(pivot: Block) -> list[Node] | None:
    """Without GROUP BY, it groups by every column that it does not use otherwise."""
    if named := pivot.node.get("groups"):
        return [build.column(name) for name in named]
    columns = [
        (source.alias, field.name or "") for source in pivot.sources if source.visible for field in source.fields
    ]
    if not all(source.complete for source in pivot.sources) or not all(name for _, name in columns):
        return None
    used = {fold(part["column_names"][-1]) for root in pivot.roots for part in walk(root) if "column_names" in part}
    return [build.column(alias, name) for alias, name in columns if fold(name) not in used]


def _is_listed(spread: Node) -> Node | None:
    """Holds in the rows that have one of the values after IN. Bare words among those stand for text."""
    keys, tests = spread["pivot_expressions"], []
    for entry in spread.get("entries", ()):
        words = [build.text(str(word.get("value", ""))) for word in entry.get("values", ())]
        values = words or [entry["star_expr"].bare()]
        tests.append(build.compare(_together(keys), "NOT_DISTINCT_FROM", _together(values)))
    return build.any_of(*tests)


def _together(values: list[Node]) -> Node:
    return build.call("row", *values) if values[1:] else values[0]


def _copy(value: Any) -> Any:
    """A deep copy that knows nothing of what its names were bound to."""
    if isinstance(value, Node):
        return Node({key: _copy(item) for key, item in value.items()})
    return [_copy(item) for item in value] if isinstance(value, list) else value
