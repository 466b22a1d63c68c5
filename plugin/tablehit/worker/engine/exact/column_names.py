"""Gives rewritten select items back the names that DuckDB would have made from their text."""

from typing import Any

from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.nodes import Node, walk
from tablehit.worker.engine.tree.serialize import dump


class Headings:
    def __init__(self, query: Node, session: Session) -> None:
        """Remembers every unnamed item, before anything is changed."""
        self._session = session
        self._written: dict[int, tuple[str, str | None]] = {}
        self._remember(query)

    def restore(self, block: Block) -> None:
        for item in _named_by_text(block.node):
            before, name = self._written.get(id(item), (None, None))
            if before and not item.get("alias") and before != _saved(item):
                item["alias"] = name or self._session.spell(before).removeprefix("SELECT ")

    def _remember(self, value: Any) -> None:
        if isinstance(value, Node):
            for item in _named_by_text(value):
                if not item.get("alias") and not any(part["class"] == "STAR" for part in walk(item)):
                    self._written[id(item)] = _saved(item), item.get("column_names", [None])[-1]
        for child in value.values() if isinstance(value, Node) else value:
            if isinstance(child, (list, Node)):
                self._remember(child)


def _named_by_text(node: Node) -> list[Node]:
    """A PIVOT with one aggregate leaves it out of its columns' names."""
    pivoted = node.get("aggregates", [])
    return list(node.get("select_list") or (pivoted if len(pivoted) > 1 else ()))


def _saved(item: Node) -> str:
    return dump(build.select([item]))
