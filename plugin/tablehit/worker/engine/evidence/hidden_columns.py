"""Extra columns that ride through a query for its evidence, and that no star or result ever shows."""

from collections.abc import Sequence

from tablehit.worker.engine.binding.lineage import is_union_all
from tablehit.worker.engine.binding.resolve import covered
from tablehit.worker.engine.binding.scopes import Block, Source
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.nodes import Node, expressions, fingerprint, whole_number


class Hidden:
    """Each method gives `None` where the column could change the result, and that evidence is then left out."""

    def __init__(self, session: Session, root: Block) -> None:
        self._session, self._root = session, root
        self._names: dict[object, str] = {}
        self.riders = 0
        """How many columns at the end of the result are hidden ones."""
        self._positions: dict[object, int] = {}

    def ride(self, expression: Node | None) -> int | None:
        """Adds a column to the result. Gives its position among the hidden ones."""
        if expression is None or not _can_extend(self._root):
            return None
        key = fingerprint(expression)
        if key not in self._positions:
            self._root.node["select_list"].append(Node(expression, alias=f"tablehit:rider:{self.riders}"))
            self._positions[key] = self.riders
            self.riders += 1
        return self._positions[key]

    def place(self, source: Source) -> Node | None:
        """What tells the rows of a source apart: for a table, their places in the file."""
        if source.relation is None:
            return self.lift([source], build.over_all("row_number"))
        if source.owner.sealed or len(source.node.get("column_name_alias", ())) > len(source.fields):
            return None
        if source not in self._names:
            name = self._name(source, [source])
            twin = self._session.twin(source.relation, name)
            source.node.update(alias=source.alias, table_name=twin, qualified_name=Node(path=[twin]))
        return build.column(source.alias, self._names[source])

    def lift(self, path: Sequence[Source], expression: Node | None, start: Block | None = None) -> Node | None:
        """Carries an expression out through subqueries. `path` leads from the outermost inwards.

        Given the block in which it `start`s, it passes a UNION ALL too, and is null in the rows of the other sides.
        """
        for source in reversed(path):
            inner = source.block
            if expression is None or inner is None or any(reader.owner.sealed for reader in inner.readers):
                return None
            holder = start if start in inner.branches and is_union_all(inner) else inner
            sides = [inner] if holder is inner else inner.branches
            if not all(map(_can_extend, sides)):
                return None
            key = (holder, fingerprint(expression))
            if key not in self._names:
                name = self._name(key, inner.readers)
                for side in sides:
                    side.node["select_list"].append(Node(expression if side is holder else build.null(), alias=name))
            expression, start = build.column(source.alias, self._names[key]), source.owner
        return expression

    def _name(self, key: object, sources: list[Source]) -> str:
        """A new name, which the stars over these sources leave out."""
        name = self._names[key] = f"tablehit:{len(self._names)}"
        for source in sources:
            for item in source.owner.node["select_list"]:
                if item["class"] == "STAR" and source in covered(source.owner, item.get("relation_name", "")):
                    item["exclude_list"] = list(dict.fromkeys([*item.get("exclude_list", ()), name]))
        return name


def _can_extend(block: Block) -> bool:
    """Not under DISTINCT, nor where a position that is out of range would come to mean the new column."""
    if not block.is_select or block.has("DISTINCT") or (block.groups_by_all and not block.aggregates):
        return False
    orders = [clause.get("orders") for clause in block.node.get("modifiers", ())]
    keys = expressions([orders, block.node.get("group_expressions")])
    return all((whole_number(key) or key.get("index", 0)) <= len(block.fields) for key in keys)
