"""Works out a query's blocks and what its names refer to.

It follows DuckDB's rules for the ordinary cases and leaves the rest unresolved: nothing here guesses.
"""

from dataclasses import dataclass, field, replace

from tablehit.worker.engine.binding.resolve import Names, outputs, resolve
from tablehit.worker.engine.binding.scopes import Block, Field, Origin, Source
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.functions import is_aggregate
from tablehit.worker.engine.tree.nodes import (
    Node,
    arguments,
    expressions,
    fingerprint,
    fold,
    function_name,
    modifier,
    operands,
    walk,
)

_SCHEMAS = ("main", "system", "pg_catalog")


@dataclass(frozen=True)
class _Context:
    outer: Block | None = None
    layers: tuple[list[Node], ...] = ()
    ctes: dict[str, "_Cte"] = field(default_factory=dict)


@dataclass
class _Cte:
    definition: Node | None
    """`None` for a recursive CTE as seen from inside itself."""
    context: _Context
    block: Block | None = None


def bind(query: Node, tables: dict[str, Relation]) -> list[Block]:
    """The blocks that the result depends on, each after those it reads. The last is the query itself."""
    binder = _Binder(tables)
    binder.query(query, _Context())
    return binder.blocks


class _Binder:
    def __init__(self, tables: dict[str, Relation]) -> None:
        self._tables = tables
        self.blocks: list[Block] = []

    def query(self, node: Node, context: _Context) -> Block:
        block = Block(node, context.outer, context.layers)
        entries = node["cte_map"].get("map", [])
        for count, entry in enumerate(entries, 1):
            ctes = context.ctes | {fold(entry["key"]): _Cte(entry["value"], context)}
            context = _Context(context.outer, (*block.ctes, entries[:count]), ctes)
        if block.is_select:
            self._select(block, context)
        elif node["type"] == "RECURSIVE_CTE_NODE":
            itself = replace(context, ctes=context.ctes | {fold(node["cte_name"]): _Cte(None, context)})
            block.branches = [self.query(node["left"], context), self.query(node["right"], itself)]
            block.complete = False
        else:
            _sort_by_position(node)
            block.branches = [self.query(child, context) for child in node["children"]]
            _unite(block)
        self.blocks.append(block)
        return block

    def _select(self, block: Block, context: _Context) -> None:
        node = block.node
        self._from(node["from_table"], block, context)
        block.roots += node.get("group_expressions", ())  # rewritten first, though they may use select aliases
        for item in node["select_list"]:
            self._roots(item, block, context, "columns")
            block.fields += outputs(item, block)
        for key in block.node.get("group_expressions", ()):
            self._expression(key, block, context, "columns")
        self._roots(node.get("where_clause"), block, context, "columns")
        self._roots([node.get("having"), node.get("qualify")], block, context, "either")
        for root in expressions(node.get("modifiers")):
            if not (root["class"] == "STAR" and not root.get("expr")):  # ORDER BY ALL
                self._roots(root, block, context, "aliases" if root["class"] == "COLUMN_REF" else "either")

    def _from(self, node: Node, block: Block, context: _Context) -> None:
        kind, beside = node["type"], replace(context, outer=block)
        if kind == "JOIN":
            self._join(node, block, context)
            return
        if kind == "EMPTY":
            return
        source = Source(node, node.get("alias") or node.get("table_name", ""), block)
        renames = node.get("column_name_alias", [])
        if kind == "BASE_TABLE" and (cte := context.ctes.get(fold(node["table_name"]))):
            if cte.definition:
                cte.block = cte.block or self.query(cte.definition["query_node"], cte.context)
                _read(source, cte.block, renames + cte.definition.get("aliases", [])[len(renames) :])
        elif kind == "BASE_TABLE":
            source.relation, source.complete = self._tables[node["table_name"]], True
            for column in source.relation.columns:
                source.fields.append(Field(column.name, source, Origin(source.relation, column)))
            _rename(source, renames)
        elif kind == "SUBQUERY":
            _read(source, self.query(node["subquery"]["node"], beside), renames)
        elif kind == "SHOW_REF":
            self.query(node["query"], beside).sealed = True
        elif kind == "PIVOT":
            pivot = Block(node, block, context.layers, complete=False, sealed=True)
            self._from(node["source"], pivot, context)
            self._roots([node.get("aggregates"), node.get("pivots")], pivot, context, "columns")
            self.blocks.append(pivot)
        else:
            self._roots([node.get("function"), node.get("values")], block, context, "columns")
        block.sources.append(source)

    def _join(self, node: Node, block: Block, context: _Context) -> None:
        start = len(block.sources)
        self._from(node["left"], block, context)
        middle = len(block.sources)
        self._from(node["right"], block, context)
        left, right = (
            {fold(column.name or ""): column for source in side for column in reversed(source.fields)}
            for side in (block.sources[start:middle][::-1], block.sources[middle:])
        )
        natural = node.get("ref_type") == "NATURAL"
        shared = left.keys() & right.keys() if natural else map(fold, node.get("using_columns", ()))
        block.joined += [(left[name], right[name]) for name in shared if name in left and name in right]
        tables_only = all(source.relation for source in block.sources[start:])  # their hidden names never coincide
        block.sealed |= (natural and not tables_only) or bool(node.get("alias"))
        self._roots(node.get("condition"), block, context, "columns")
        if node.get("join_type") in ("SEMI", "ANTI"):
            for source in block.sources[middle:]:
                source.visible = False

    def _roots(self, value: object, block: Block, context: _Context, names: Names) -> None:
        for root in expressions(value):
            block.roots.append(root)
            self._expression(root, block, context, names)

    def _expression(
        self, node: Node, block: Block, context: _Context, names: Names, local: dict[str, Field] | None = None
    ) -> None:
        block.nodes.append(node)
        kind = node["class"]
        if kind == "COLUMN_REF":
            path = node["column_names"]
            node.field = (local or {}).get(fold(path[0])) or resolve(path, block, names)
        elif kind == "SUBQUERY":
            node.block = self.query(node["subquery"]["node"], replace(context, outer=block))
        elif kind == "LAMBDA" and node.get("syntax_type") == "LAMBDA_KEYWORD":
            parameters = [part["column_names"][0] for part in arguments(node["lhs"]) or [node["lhs"]]]
            local = (local or {}) | {fold(name): Field(name) for name in parameters}
        elif kind == "FUNCTION":
            _unchain(node)
        elif kind in ("STAR", "POSITIONAL_REFERENCE"):
            plain = kind == "STAR" and not node.get("columns")
            block.sealed |= not (plain and any(node is item for item in block.node.get("select_list", ())))
        for operand in operands(node):
            self._expression(operand, block, context, "columns" if is_aggregate(node) else names, local)


def _unchain(call: Node) -> None:
    """`amount.avg()` as `avg(amount)`."""
    *receiver, _ = call["qualified_name"]["path"]
    if receiver and fold(receiver[0]) not in _SCHEMAS:
        rest = call.get("arguments", [])
        call.become(build.instead(call, function_name(call), build.column(*receiver)))
        call["arguments"] += rest


def _sort_by_position(union: Node) -> None:
    """A set operation finds a sort key among its sides' select items by its text, which a rewrite would change."""
    order = modifier(union, "ORDER")
    for key in order["orders"] if order and union["setop_type"] != "UNION_BY_NAME" else ():
        for items in (child.get("select_list", []) for child in union["children"]):
            written, wanted = [fingerprint(item) for item in items], fingerprint(key["expression"])
            starred = any(part["class"] == "STAR" for item in items for part in walk(item))
            if wanted in written and not starred and key["expression"]["class"] not in ("CONSTANT", "COLUMN_REF"):
                key["expression"] = build.number(written.index(wanted) + 1)


def _read(source: Source, block: Block, renames: list[str]) -> None:
    source.block, source.complete = block, block.complete
    block.readers.append(source)
    if block.complete or not renames:
        source.fields = [Field(output.name, source, inputs=[output]) for output in block.fields]
        _rename(source, renames)


def _rename(source: Source, names: list[str]) -> None:
    for column, name in zip(source.fields, names, strict=False):
        column.name = name


def _unite(block: Block) -> None:
    block.complete = all(branch.complete for branch in block.branches)
    by_name = block.node["setop_type"] == "UNION_BY_NAME"
    united: dict[object, Field] = {}
    for branch in block.branches if block.complete else ():
        for position, output in enumerate(branch.fields):
            key = (fold(output.name) if output.name else output) if by_name else position
            united.setdefault(key, Field(output.name)).inputs.append(output)
    block.fields = list(united.values())
    if by_name and any(output.name is None for output in block.fields):
        block.fields, block.complete = [], False
