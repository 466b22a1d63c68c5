"""Gives rewritten select items back the names that DuckDB would have made from their text."""

from collections.abc import Iterable

from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, Node, QueryNode, TableRef, build
from tablehit.worker.engine.tree.serialize import dump


class ColumnNames:
    """Remembers every select item that has no alias, before anything is changed."""

    def __init__(self, query: QueryNode, session: Session) -> None:
        self._session = session
        self._written = {
            item: (_dumped(item), item.path[-1] if item.path else "")
            for node in query.descendants()
            for item in _named_by_text(node)
            if not (item.alias or item.contains("star"))
        }

    def restore(self, block: Block) -> None:
        """Give each of a block's items that has changed its first name as an alias."""
        self._restore(_named_by_text(block.pivot or block.node))

    def restore_all(self) -> None:
        """Give every item that has changed its first name as an alias."""
        self._restore(reversed(self._written))

    def _restore(self, items: Iterable[Expression]) -> None:
        for item in items:
            before, name = self._written.get(item, ("", ""))
            if before and not item.alias and before != _dumped(item):
                item.alias = name or self._session.to_sql(before).removeprefix("SELECT ")


def _named_by_text(node: Node) -> list[Expression]:
    """Return the expressions whose text names a column. A PIVOT with one aggregate leaves it out of its names."""
    if isinstance(node, TableRef) and len(node.aggregates) > 1:
        return node.aggregates
    return node.items if isinstance(node, QueryNode) else []


def _dumped(item: Expression) -> str:
    return dump(build.select([item]))
