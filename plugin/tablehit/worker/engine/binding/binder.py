"""Splits a query into blocks and binds each name to what it refers to.

It follows DuckDB's rules for the ordinary cases and leaves the rest unbound: nothing here guesses.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from tablehit.worker.engine.binding.resolve import Preference, item_outputs, resolve
from tablehit.worker.engine.binding.scopes import Block, Field, FromItem, Origin
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.tree import Cte, Expression, QueryNode, SortKey, TableRef, build, fingerprint, fold
from tablehit.worker.engine.tree.functions import is_aggregate
from tablehit.worker.engine.tree.queries import subquery_of


@dataclass(frozen=True)
class _Scope:
    """What a block can see from where it stands."""

    outer: Block | None = None
    with_clauses: tuple[list[Cte], ...] = ()
    ctes: dict[str, "_VisibleCte"] = field(default_factory=dict)


@dataclass
class _VisibleCte:
    """A CTE, which is bound when it is first read."""

    definition: Cte | None
    """`None` for a recursive CTE as seen from inside itself."""
    scope: _Scope
    block: Block | None = None


def bind(query: QueryNode, tables: dict[str, Relation]) -> list[Block]:
    """Return the blocks that a query's result depends on, each after those it reads. The last is the query itself."""
    binder = _Binder(tables)
    binder.query(query, _Scope())
    return binder.blocks


class _Binder:
    def __init__(self, tables: dict[str, Relation]) -> None:
        self._tables = tables
        self.blocks: list[Block] = []

    def query(self, node: QueryNode, scope: _Scope) -> Block:
        block = Block(node, scope.outer, scope.with_clauses)
        entries = node.ctes
        for count, cte in enumerate(entries, 1):
            ctes = scope.ctes | {fold(cte.name): _VisibleCte(cte, scope)}
            scope = _Scope(scope.outer, (*block.ctes, entries[:count]), ctes)
        if node.kind == "select":
            self._select(block, scope)
        elif node.kind == "recursive_cte":
            anchor, step = node.branches
            itself = replace(scope, ctes=scope.ctes | {fold(node.recursive_name): _VisibleCte(None, scope)})
            block.branches = [self.query(anchor, scope), self.query(step, itself)]
            block.complete = False
        else:
            _sort_by_position(node)
            block.branches = [self.query(branch, scope) for branch in node.branches]
            _unite_branches(block)
        self.blocks.append(block)
        return block

    def _select(self, block: Block, scope: _Scope) -> None:
        node = block.node
        assert node.from_table
        self._from(node.from_table, block, scope)
        block.roots += node.group_keys  # rewritten first, though they may use select aliases
        for item in node.items:
            self._roots([item], block, scope, "columns")
            block.fields += item_outputs(item, block)
        for key in node.group_keys:
            self._expression(key, block, scope, "columns")
        self._roots([node.where], block, scope, "columns")
        self._roots([node.having, node.qualify], block, scope, "either")
        for root in node.modifier_expressions:
            if root.kind != "star" or root.has_pattern:  # not ORDER BY ALL
                self._roots([root], block, scope, "aliases" if root.kind == "column" else "either")

    def _from(self, node: TableRef, block: Block, scope: _Scope) -> None:
        if node.kind == "join":
            self._join(node, block, scope)
            return
        if node.kind == "empty":
            return
        from_item, beside = FromItem(node, node.alias or node.name, block), replace(scope, outer=block)
        if node.kind == "table":
            self._table(from_item, scope)
        elif node.query and node.kind == "subquery":
            _read_block(from_item, self.query(node.query, beside), node.column_aliases)
        elif node.query:
            block.opaque.append(self.query(node.query, beside))
            block.opaque[-1].sealed = True
        elif node.kind == "pivot":
            pivot = Block(build.select([]), block, scope.with_clauses, pivot=node, complete=False, sealed=True)
            self._from(node.inputs[0], pivot, scope)
            self._roots(node.expressions, pivot, scope, "columns")
            self.blocks.append(pivot)
            block.opaque.append(pivot)
        else:
            self._roots(node.expressions, block, scope, "columns")
        block.from_items.append(from_item)

    def _table(self, from_item: FromItem, scope: _Scope) -> None:
        """Bind a name in FROM to a CTE or else to a table."""
        name, aliases = from_item.node.name, from_item.node.column_aliases
        cte = scope.ctes.get(fold(name))
        if cte is None:
            relation = from_item.relation = self._tables[name]
            from_item.fields = [Field(each.name, from_item, Origin(relation, each)) for each in relation.columns]
            from_item.complete = True
            _rename(from_item, aliases)
        elif cte.definition:
            cte.block = cte.block or self.query(cte.definition.query, cte.scope)
            _read_block(from_item, cte.block, aliases + cte.definition.column_aliases[len(aliases) :])

    def _join(self, node: TableRef, block: Block, scope: _Scope) -> None:
        start = len(block.from_items)
        self._from(node.inputs[0], block, scope)
        middle = len(block.from_items)
        self._from(node.inputs[1], block, scope)
        left, right = (
            {fold(column.name or ""): column for from_item in side for column in reversed(from_item.fields)}
            for side in (block.from_items[start:middle][::-1], block.from_items[middle:])
        )
        shared = left.keys() & right.keys() if node.is_natural else map(fold, node.using)
        block.joined += [(left[name], right[name]) for name in shared if name in left and name in right]
        tables_only = all(each.relation for each in block.from_items[start:])  # their hidden names never coincide
        block.sealed |= (node.is_natural and not tables_only) or bool(node.alias)
        self._roots([node.condition], block, scope, "columns")
        if node.join_type in ("semi", "anti"):
            for from_item in block.from_items[middle:]:
                from_item.visible = False

    def _roots(self, roots: Iterable[Expression | None], block: Block, scope: _Scope, prefer: Preference) -> None:
        for root in filter(None, roots):
            block.roots.append(root)
            self._expression(root, block, scope, prefer)

    def _expression(
        self, node: Expression, block: Block, scope: _Scope, prefer: Preference, local: dict[str, Field] | None = None
    ) -> None:
        """Bind an expression and those inside it. `local` holds the parameters of the lambdas around it."""
        block.nodes.append(node)
        if node.kind == "column":
            node.binding = (local or {}).get(fold(node.path[0])) or resolve(node.path, block, prefer)
        elif node.kind == "subquery":
            node.binding = self.query(subquery_of(node), replace(scope, outer=block))
        elif node.kind == "lambda":
            local = (local or {}) | {fold(name): Field(name) for name in node.lambda_parameters}
        elif node.receiver:  # `amount.avg()` is `avg(amount)`
            node.become(build.unchained(node))
        elif node.kind in ("star", "position"):
            block.sealed |= not (node.is_plain_star and node in block.node.items)
        for operand in node.operands:
            self._expression(operand, block, scope, "columns" if is_aggregate(node) else prefer, local)


def _sort_by_position(union: QueryNode) -> None:
    """Turn a set operation's sort keys into positions.

    DuckDB finds such a key among the sides' select items by its text, which a rewrite would change.
    """
    if union.has("order") and union.set_operator != "union by name":
        union.update(order=[_by_position(key, union) for key in union.order])


def _by_position(key: SortKey, union: QueryNode) -> SortKey:
    wanted = fingerprint(key.expression)
    for branch in union.branches if key.expression.kind not in ("constant", "column") else ():
        written = [fingerprint(item) for item in branch.items]
        if wanted in written and not any(item.contains("star") for item in branch.items):
            return key._replace(expression=build.number(written.index(wanted) + 1))
    return key


def _read_block(from_item: FromItem, block: Block, aliases: list[str]) -> None:
    """Give a FROM item the columns of the subquery or CTE that it reads."""
    from_item.block, from_item.complete = block, block.complete
    block.readers.append(from_item)
    if block.complete or not aliases:
        from_item.fields = [Field(output.name, from_item, inputs=[output]) for output in block.fields]
        _rename(from_item, aliases)


def _rename(from_item: FromItem, aliases: list[str]) -> None:
    for column, alias in zip(from_item.fields, aliases, strict=False):
        column.name = alias


def _unite_branches(block: Block) -> None:
    """Give a set operation its columns, matching those of its sides by position or by name."""
    block.complete = all(branch.complete for branch in block.branches)
    by_name = block.node.set_operator == "union by name"
    united: dict[object, Field] = {}
    for branch in block.branches if block.complete else ():
        for position, output in enumerate(branch.fields):
            key = (fold(output.name) if output.name else output) if by_name else position
            united.setdefault(key, Field(output.name)).inputs.append(output)
    block.fields = list(united.values())
    if by_name and any(output.name is None for output in block.fields):
        block.fields, block.complete = [], False
