"""Walks a query's expressions from the inside out, so that each rewrite knows the types of its operands."""

import re
from collections.abc import Callable, Hashable, Sequence
from enum import IntEnum

import duckdb

from tablehit.worker.engine.binding.scopes import Block, Field, block_of, field_of
from tablehit.worker.engine.exact.infer_types import infer
from tablehit.worker.engine.exact.number_types import FLOAT, OTHER, Type, common, from_arrow, from_name
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, QueryNode, build, fingerprint
from tablehit.worker.engine.tree.functions import AGGREGATES, names

Rewrite = Callable[[Expression, "Rewriter"], Type | None]
"""Changes an expression in place if it applies. Returns the new type if that cannot be inferred."""

_ARITHMETIC = names("+ - * / // %")
_TAKE_ANY_NUMBER = AGGREGATES | names("abs round floor ceil ceiling trunc sign greatest least if nullif || concat")
_MARK = "tablehit type: "


class Precision(IntEnum):
    """How many digits arithmetic gets. A query that overflows is tried again with the next."""

    USUAL = 0
    WIDE = 1
    """Sums and products have 38 digits."""
    SHORT = 2
    """Averages have fewer places too."""
    FLOAT = 3


def as_float(value: Expression) -> Expression:
    return build.cast(value, "DOUBLE")


class Rewriter:
    """Applies rewrites to the blocks of one query, and tells them the types of its expressions.

    The values of the `unfollowed` expressions go where their types cannot be followed, so none may be a stand-in.
    """

    def __init__(
        self,
        session: Session,
        root: QueryNode,
        precision: Precision,
        rewrites: Sequence[Rewrite],
        unfollowed: set[Expression],
    ) -> None:
        self.session, self._root, self._rewrites, self._unfollowed = session, root, rewrites, unfollowed
        self._types: dict[Expression, Type | None] = {}
        self._probed: dict[Hashable, Type | None] = {}
        self.precision = precision
        self.block: Block | None = None
        """The block being rewritten."""
        self.narrow = False
        """Whether the expression in hand feeds something that takes only small integers, such as a date."""
        self.floated = False
        """Whether an exact number was made a float for want of digits."""

    @property
    def missed_a_type(self) -> bool:
        """Whether DuckDB could not say the type of some expression, which then kept DuckDB's own arithmetic."""
        return None in self._probed.values()

    def rewrite(self, block: Block) -> None:
        """Rewrite a block's expressions. The blocks that it reads must come first."""
        self.block = block
        for root in block.roots:
            self._visit(root, narrow=False)

    def known(self, node: Expression) -> Type | None:
        """Return the type of an expression, if it is known without asking DuckDB."""
        if node in self._types:
            return self._types[node]
        if field := field_of(node):
            return self.of_field(field)
        if block := block_of(node):
            return OTHER if node.subquery_kind != "scalar" else self.of_field(block.fields[0]) if block.fields else None
        return infer(node, self.known)

    def of_field(self, field: Field, ask: bool = False) -> Type | None:
        """Return the type of a column, asking DuckDB if need be only when `ask` is set."""
        if field.base:
            relation, column = field.base
            return from_arrow(relation.data.schema.field(column.name).type)
        if field.expression is not None:
            self._visit(field.expression, narrow=False)
            return self.ask(field.expression) if ask else self.known(field.expression)
        return common([self.of_field(inner, ask) for inner in field.inputs]) if field.inputs else None

    def ask(self, node: Expression) -> Type | None:
        """Return the type of an expression, asking DuckDB if need be. `COLUMNS(...)` has several, and gives `None`."""
        if self.known(node) is None and not node.contains("star"):
            key = (self.block, fingerprint(node))  # a select item that repeats a GROUP BY key cannot be probed itself
            if key not in self._probed:
                self._probed[key] = self.probe(node)
            self._types[node] = self._probed[key]
        return self.known(node)

    def wrap(self, node: Expression, around: Callable[[Expression], Expression], result: Type | None = None) -> None:
        """Put an expression inside another, where it stands."""
        inner = node.copy()
        self._types[inner] = self.known(node)
        node.become(around(inner))
        self._types[node] = result or infer(node, self.known)

    def to_float(self, node: Expression) -> None:
        """Cast a number to a float, where it stands."""
        self.round_to_sure(node)
        self.wrap(node, as_float, FLOAT)

    def round_to_sure(self, *nodes: Expression) -> None:
        """Round those of some numbers that are averages, or sums of them, to the places that are sure in all."""
        rounded = {node: (kind, kind.rounding) for node in nodes if (kind := self.known(node)) and kind.rounding}
        places = min((rounding.sure for _, rounding in rounded.values()), default=0)
        for node, (kind, rounding) in rounded.items():
            if places < kind.scale:
                result = kind._replace(scale=places, rounding=rounding._replace(sure=places))
                self.wrap(node, lambda inner: build.call("round", inner, build.number(places)), result)

    def _visit(self, node: Expression, narrow: bool) -> None:
        if node in self._types:
            return
        name = node.function
        inside = narrow if name in _ARITHMETIC else bool(name) and name not in _TAKE_ANY_NUMBER
        for operand in node.operands:
            self._visit(operand, inside)
            inside |= name == "round" or (name in ("+", "-") and self.known(operand) == OTHER)
        result = None
        if node.kind not in ("column", "constant"):
            for rewrite in self._rewrites:
                self.narrow = narrow
                result = rewrite(node, self) or result
        kind = self._types[node] = result or self.known(node)
        if kind and kind.stands_in and node in self._unfollowed:
            self.to_float(node)

    def probe(self, node: Expression) -> Type | None:
        """Find a type by making DuckDB's binder fail at this very node with a message that names it. Nothing is run."""
        original = node.copy()
        key = build.call("concat", build.text(_MARK), build.call("typeof", original))
        node.become(build.call("struct_extract", build.struct(only=build.number(0)), key))
        try:
            self.session.bind(self.session.compile(self._root))
        except duckdb.Error as error:
            if found := re.search(f'key "{_MARK}(.*)"', str(error)):
                return from_name(found[1])
        finally:
            node.become(original)
        return None
