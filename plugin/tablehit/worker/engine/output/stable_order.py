"""Settles whatever order a query leaves open, so that it gives the same rows each time and pages never overlap."""

from tablehit.worker.engine.binding.lineage import is_union_all, single_table
from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.evidence.hidden_columns import Hidden
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.nodes import Node, modifier


def settle_order(block: Block, hidden: Hidden) -> None:
    if block.is_single_row or block.node["type"] == "RECURSIVE_CTE_NODE":
        return
    if clause := modifier(block.node, "ORDER"):
        if clause["orders"][0]["expression"]["class"] != "STAR":
            clause["orders"] += _tie_breakers(block, hidden)
    elif is_union_all(block):
        for branch in block.branches:
            settle_order(branch, hidden)
    elif _is_shuffled(block):
        keys = _window_order(block) + _tie_breakers(block, hidden) or [build.sort_key(build.star(columns=True))]
        block.node.setdefault("modifiers", []).insert(int(block.has("DISTINCT")), build.order_by(keys))
    elif len(block.sources) == 1 and (inner := block.sources[0].block):
        settle_order(inner, hidden)


def _is_shuffled(block: Block) -> bool:
    """Whether its rows come out of a hash table, in an order that differs from run to run."""
    distinct = modifier(block.node, "DISTINCT")
    if distinct and distinct.get("distinct_on_targets"):
        return False  # an order would also change which row of each is kept
    if block.unnests:
        return False  # the order of a list's items is the only one that means anything
    if distinct or block.branches or block.is_grouped or any(s.node.get("aggregates") for s in block.sources):
        return True
    if block.has("LIMIT") or any(source.block and source.block.has("ORDER") for source in block.sources):
        return False
    return len(block.sources) > 1 or bool(block.windows) or any(node.block for node in block.nodes)


def _window_order(block: Block) -> list[Node]:
    """People expect a ranking or a running total in its window's order."""
    for window in block.windows[:1] if not block.has("DISTINCT") else ():
        keys = [build.sort_key(key) for key in window.get("partitions", ())] + window.get("orders", [])
        return [key for key in keys if key["expression"]["class"] not in ("CONSTANT", "STAR")]
    return []


def _tie_breakers(block: Block, hidden: Hidden) -> list[Node]:
    """File order where the rows are a table's, and otherwise each column in turn."""
    paths = [single_table(source) for source in block.sources if source.visible] if block.keeps_rows else []
    places = [path and hidden.lift(path[:-1], hidden.place(path[-1])) for path in paths]
    keys = [place for place in places if place]
    if not (places and all(places)) and block.complete:
        keys += [build.number(position + 1) for position in range(len(block.fields))]
    return [build.sort_key(key) for key in keys]
