"""Walks a query's expressions from the inside out, so that each rewrite knows the types of its operands."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum

import duckdb

from tablehit.worker.engine.binding.scopes import Block, Field
from tablehit.worker.engine.exact.infer_types import infer
from tablehit.worker.engine.exact.number_types import OTHER, Type, common, from_arrow, from_name
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.functions import AGGREGATES, names
from tablehit.worker.engine.tree.nodes import Node, fingerprint, function_name, operands, walk

Rewrite = Callable[[Node, "Rewriter"], Type | None]
"""Changes a node in place if it applies. Gives the new type if that cannot be inferred."""

_ARITHMETIC = names("+ - * / // %")
_TAKE_ANY_NUMBER = AGGREGATES | names("abs round floor ceil ceiling trunc sign greatest least if nullif || concat")
_MARK = "tablehit type: "


class Room(IntEnum):
    """How much room numbers get. A query that overflows is tried again with more."""

    USUAL = 0
    WIDE = 1
    FLOAT = 2


class Rewriter:
    def __init__(self, session: Session, root: Node, room: Room, rewrites: Sequence[Rewrite]) -> None:
        self._session, self._root, self._rewrites = session, root, rewrites
        self._types: dict[int, tuple[Node, Type | None]] = {}  # holds the node, so that its id is not used again
        self._answers: dict[object, Type | None] = {}
        self.room = room
        self.block: Block | None = None
        self.narrow = False
        """Whether the expression in hand feeds something that takes only small integers, such as a date."""
        self.floated = False
        """Whether an exact number was made a float for want of digits."""

    def rewrite(self, block: Block) -> None:
        self.block = block
        for root in block.roots:
            self._visit(root, narrow=False)

    def known(self, node: Node) -> Type | None:
        """The type of an expression, if it is known without asking DuckDB."""
        if id(node) in self._types:
            return self._types[id(node)][1]
        if node.field:
            return self.of_field(node.field)
        if node.block:
            scalar = node["subquery_type"] == "SCALAR"
            return OTHER if not scalar else self.of_field(node.block.fields[0]) if node.block.fields else None
        return infer(node, self.known)

    def of_field(self, field: Field, ask: bool = False) -> Type | None:
        if field.base:
            relation, column = field.base
            return from_arrow(relation.data.schema.field(column.name).type)
        if field.expression is not None:
            self._visit(field.expression, narrow=False)
            return self.ask(field.expression) if ask else self.known(field.expression)
        return common([self.of_field(source, ask) for source in field.inputs]) if field.inputs else None

    def ask(self, node: Node) -> Type | None:
        """The type of an expression. Only COLUMNS(...), which has several, and invalid SQL give `None`."""
        if self.known(node) is None and not any(part["class"] == "STAR" for part in walk(node)):
            key = (self.block, fingerprint(node))  # a select item that repeats a GROUP BY key cannot be probed itself
            if key not in self._answers:
                self._answers[key] = self._probe(node)
            self._types[id(node)] = node, self._answers[key]
        return self.known(node)

    def wrap(self, node: Node, around: Callable[[Node], Node], result: Type | None = None) -> None:
        """Puts an expression inside another, where it stands."""
        inner = node.bare()
        self._types[id(inner)] = inner, self.known(node)
        node.become(around(inner))
        self._types[id(node)] = node, result or infer(node, self.known)

    def _visit(self, node: Node, narrow: bool) -> None:
        if id(node) in self._types:
            return
        name = function_name(node)
        inside = narrow if name in _ARITHMETIC else bool(name) and name not in _TAKE_ANY_NUMBER
        for operand in list(operands(node)):
            self._visit(operand, inside)
            inside |= name == "round" or (name in ("+", "-") and self.known(operand) == OTHER)
        result = None
        if node["class"] not in ("COLUMN_REF", "CONSTANT"):
            for rewrite in self._rewrites:
                self.narrow = narrow
                result = rewrite(node, self) or result
        self._types[id(node)] = node, result or self.known(node)

    def _probe(self, node: Node) -> Type | None:
        """Makes DuckDB's binder fail at this very node with a message that names its type. Nothing is run."""
        original = node.bare()
        kind = build.call("concat", build.text(_MARK), build.call("typeof", original))
        struct = Node(build.call("struct_pack"), arguments=[Node(name="only", expression=build.number(0))])
        node.become(build.call("struct_extract", struct, kind))
        try:
            self._session.bind(self._session.compile(self._root))
        except duckdb.Error as error:
            if found := re.search(f'key "{_MARK}(.*)"', str(error)):
                return from_name(found[1])
        finally:
            node.become(original)
        return None
