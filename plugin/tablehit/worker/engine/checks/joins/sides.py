"""One side of a join, with the SQL that gives its keys."""

from dataclasses import replace
from functools import cached_property, partial

from tablehit.worker.engine.binding.scopes import Field, FromItem, Origin, fields_in
from tablehit.worker.engine.checks.check import BoundQuery
from tablehit.worker.engine.checks.joins.links import Key, Link, are_unique, has_no_repeats, join_links
from tablehit.worker.engine.checks.rows import is_of_rows, nodes_behind, reference_to
from tablehit.worker.engine.tree import Expression, QueryNode, build, quote
from tablehit.worker.engine.tree.functions import COUNTS, SUMS
from tablehit.worker.engine.tree.serialize import dump

MANY_KEYS = 20_000

_Source = tuple[Origin, Expression]
"""A table's column, and the key that is made from it, in terms of a column called `cell`."""


class Side:
    """One side of a link. Make it before the query is rewritten.

    Its queries give a row for each distinct cell: the key `k` made from it, its text `shown` and its rows `n`.
    """

    def __init__(self, key: Key, link: Link, query: BoundQuery, sources: list[_Source]) -> None:
        self.key, self._session, self._sources = key, query.session, sources
        self.origin = sources[0][0]
        self.name = f"{self.origin.relation.name}.{self.origin.column.name}"
        self.is_loose = any(part.function == "match_key" for _, made in sources for part in made.walk())
        self.is_kept = link.keeps(key)
        """Whether the join keeps its rows that find no match."""

        block = key.from_item.owner
        tests = block.node.where.conjuncts if block.node.where else []
        is_padded = link.keeps(link.right if key is link.left else link.left)
        own = [
            test for test in tests if _reads_only(test, key) and all(part is not link.within for part in test.walk())
        ]
        self._filters = [test for test in own if not (is_padded and test.contains("is_null"))]
        self.is_tested_for_null = len(self._filters) < len(own)
        """Whether the query asks for the other side's rows that find no match in this one."""

        calls = (call for each in query.blocks for call in each.aggregates + each.windows)
        added = [part for call in calls if call.function in SUMS | COUNTS for part in nodes_behind(call)]
        factors = {part for product in filter(_multiplies_tables, added) for part in nodes_behind(product)}
        read = _tables_behind(key.field)
        self.is_added = any(
            isinstance(part, Field) and part.from_item in read and part not in factors for part in added
        )
        """Whether the query sums or counts values of its table, other than as a factor such as a price."""
        self.counts_rows = block.calls("count_star") or bool(factors)
        """Whether each joined row adds to a figure."""
        partner = (link.right if key is link.left else link.left).from_item
        pairs = (pair for each in join_links(block) for pair in each.both_ways)
        self._joined_by = [own for own, other in pairs if own.from_item is key.from_item and other.from_item is partner]

    @cached_property
    def is_lookup(self) -> bool:
        """Whether a key finds one of its rows at most, alone or with the other keys of the join."""
        several = len(self._joined_by) > 1 and self.key.from_item.relation is not None
        return has_no_repeats([self.origin], self._session) or (several and are_unique(self._joined_by, self._session))

    @property
    def is_whole(self) -> bool:
        """Whether it takes every row of its table."""
        return self.key.from_item.relation is not None and not self._filters

    @cached_property
    def has_many_keys(self) -> bool:
        """Whether its column has too many distinct values to compare them all loosely."""
        relation, column = self.origin
        if relation.data.num_rows <= MANY_KEYS:
            return False
        many = f"SELECT approx_count_distinct({quote(column.name)}) > {MANY_KEYS} FROM {quote(relation.name)}"
        return relation.fact(many, lambda: self._session.side_query(many) != [(False,)])

    @cached_property
    def all_keys(self) -> str:
        """SQL for the keys of its whole tables, whatever the query leaves out."""
        return " UNION ALL ".join(
            self._keys(made, f"SELECT {quote(column.name)} AS cell FROM {quote(relation.name)}")
            for (relation, column), made in self._sources
        )

    @cached_property
    def own_keys(self) -> str:
        """SQL for the keys of the rows that the query brings to the join."""
        if self.is_whole:
            return self.all_keys
        from_item, cell = self.key.from_item, reference_to(self.key.field).copy("cell")
        where = build.all_of(*self._filters)
        alone = build.select([cell], from_table=from_item.node, where=where, ctes=from_item.owner.node.ctes)
        made = self.key.value.substitute(partial(_for_columns, build.column("cell")))
        return self._keys(made, self._sql(replace(from_item.owner, node=alone).variant()))

    def _keys(self, made: Expression, cells: str) -> str:
        """Return the SQL that makes a key once for each distinct cell."""
        selected = "SELECT cell AS k" if made.kind == "column" else self._sql(build.select([made.copy("k")]))
        return f"{selected}, cell::VARCHAR AS shown, n FROM (SELECT cell, count(*) AS n FROM ({cells}) GROUP BY 1)"

    def _sql(self, query: QueryNode) -> str:
        return self._session.to_sql(dump(query))


def side_of(key: Key, link: Link, query: BoundQuery) -> Side | None:
    """Return one side of a link, if its key can be traced to the tables."""
    sources = _traced(key.value, key.field)
    return Side(key, link, query, sources) if sources else None


def _tables_behind(value: Expression | Field) -> set[FromItem | None]:
    return {part.from_item for part in nodes_behind(value) if isinstance(part, Field) and part.base}


def _multiplies_tables(value: Expression | Field) -> bool:
    return isinstance(value, Expression) and value.function in ("*", "/") and len(_tables_behind(value)) > 1


def _reads_only(test: Expression, key: Key) -> bool:
    """Return whether a condition reads one side alone. A column of USING belongs to both."""
    fields = fields_in(test)
    return bool(fields) and all(key.from_item in (each.from_item for each in (f, *f.inputs)) for f in fields)


def _traced(value: Expression, field: Field) -> list[_Source]:
    """Return each table column that a value of one field is made from, through subqueries and unions."""
    if field.base:
        inner = [(field.base, build.column("cell"))]
    elif field.expression:
        used = set(fields_in(field.expression))
        is_simple = len(used) == 1 and is_of_rows(field.expression) and not field.expression.contains("subquery")
        inner = _traced(field.expression, used.pop()) if is_simple else []
    else:
        branches = [_traced(build.column("cell"), each) for each in field.inputs]
        inner = [source for branch in branches for source in branch] if all(branches) else []
    return [(origin, value.substitute(partial(_for_columns, made))) for origin, made in inner]


def _for_columns(made: Expression, part: Expression) -> Expression | None:
    return made if part.kind == "column" else None
