"""Adds columns to a query for its evidence and checks. No star and no result ever shows them."""

from collections.abc import Sequence

from tablehit.worker.engine.binding.resolve import covered
from tablehit.worker.engine.binding.scopes import Block, FromItem
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, build, fingerprint


class HiddenColumns:
    """The hidden columns of one query.

    Each method returns `None` where one more column could change the result, and that evidence is then left out.
    """

    def __init__(self, session: Session, root: Block) -> None:
        self._session, self._root = session, root
        self._names: dict[object, str] = {}
        self.output_count = 0
        """How many columns at the end of the result are hidden ones."""
        self._positions: dict[object, int] = {}

    def add_output(self, expression: Expression | None) -> int | None:
        """Add a column to the result, and return its position among the hidden ones."""
        if expression is None or not _can_extend(self._root):
            return None
        key = fingerprint(expression)
        if key not in self._positions:
            self._root.node.add_item(expression.copy(alias=f"tablehit:output:{self.output_count}"))
            self._positions[key] = self.output_count
            self.output_count += 1
        return self._positions[key]

    def row_id(self, from_item: FromItem) -> Expression | None:
        """Return an expression that tells the rows of a FROM item apart: for a table, their numbers in the file."""
        if from_item.relation is None:
            return self.expose([from_item], build.over_all("row_number"))
        if from_item.owner.sealed or len(from_item.node.column_aliases) > len(from_item.fields):
            return None
        if from_item not in self._names:
            name = self._new_name(from_item, [from_item])
            numbered = self._session.with_row_ids(from_item.relation, name)
            from_item.node.redirect(numbered)
        return build.column(from_item.alias, self._names[from_item])

    def expose(
        self, path: Sequence[FromItem], expression: Expression | None, start: Block | None = None
    ) -> Expression | None:
        """Select an expression in each subquery of a path, and return the column by which the outer query reads it.

        `path` leads from the outermost subquery inwards. Given the block in which the expression `start`s, it passes a
        UNION ALL too, and is null in the rows of the other sides.
        """
        for from_item in reversed(path):
            inner = from_item.block
            if expression is None or inner is None or any(reader.owner.sealed for reader in inner.readers):
                return None
            holder = start if start in inner.branches and inner.node.is_union_all else inner
            sides = [inner] if holder is inner else inner.branches
            if not all(map(_can_extend, sides)):
                return None
            key = (holder, fingerprint(expression))
            if key not in self._names:
                name = self._new_name(key, inner.readers)
                for side in sides:
                    side.node.add_item((expression if side is holder else build.null()).copy(alias=name))
            expression, start = build.column(from_item.alias, self._names[key]), from_item.owner
        return expression

    def _new_name(self, key: object, from_items: list[FromItem]) -> str:
        """Return a name for a hidden column, and exclude it from the stars over these FROM items."""
        name = self._names[key] = f"tablehit:{len(self._names)}"
        for from_item in from_items:
            for item in from_item.owner.node.items:
                if item.kind == "star" and from_item in covered(from_item.owner, item.star_table):
                    item.exclude(name)
        return name


def _can_extend(block: Block) -> bool:
    """Return whether a block can select one more column and keep its rows.

    It cannot under DISTINCT, nor where a position that is out of range would come to mean the new column.
    """
    if not block.is_select or block.has("distinct") or (block.node.groups_by_all and not block.aggregates):
        return False
    keys = [key.expression for key in block.node.order] + block.node.group_keys
    return all((key.integer or key.position or 0) <= len(block.fields) for key in keys)
