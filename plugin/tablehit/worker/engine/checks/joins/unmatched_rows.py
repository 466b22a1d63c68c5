"""Points out rows that find no match in a join, above all where their key is only written differently."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

from tablehit.common.notes import Note
from tablehit.common.text import counted
from tablehit.worker.engine.binding.scopes import Field, FromItem, Origin, fields_in
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.joins.links import Key, Link, has_no_repeats, join_links, membership_links
from tablehit.worker.engine.checks.rows import MOST_EXAMPLES, is_of_rows, nodes_behind, shortened
from tablehit.worker.engine.session import Row, Session
from tablehit.worker.engine.tree import Expression, QueryNode, build, quote
from tablehit.worker.engine.tree.functions import COUNTS, SUMS
from tablehit.worker.engine.tree.serialize import dump

_NEAR_KEYS = f"""
    SELECT a.k, min(b.k), count(*) OVER ()
    FROM (SELECT DISTINCT k::VARCHAR AS k FROM ({{ones}})) a
    JOIN (SELECT DISTINCT k::VARCHAR AS k FROM ({{others}})) b ON match_key(a.k) = match_key(b.k) AND a.k <> b.k
    WHERE NOT EXISTS (FROM ({{all_others}}) x WHERE x.k::VARCHAR = a.k)
       OR NOT EXISTS (FROM ({{all_ones}}) x WHERE x.k::VARCHAR = b.k)
    GROUP BY 1 ORDER BY 1 LIMIT {MOST_EXAMPLES}
"""
"""Pairs of keys that are written differently, one of which has no exact match at all, and how many there are."""

_MISSING_KEYS = f"""
    SELECT sum(n), sum(n) FILTER (lost), coalesce(sum(n) FILTER (k IS NULL), 0),
           min(k::VARCHAR, {MOST_EXAMPLES}) FILTER (lost)
    FROM (
        SELECT k, n, NOT EXISTS (
            FROM (SELECT DISTINCT k FROM ({{all_others}})) x WHERE compared(x.k) = compared(a.k)
        ) AS lost
        FROM (SELECT k, count(*) AS n FROM ({{ones}}) GROUP BY 1) a
    ) HAVING bool_or(lost)
"""
"""How many rows there are, how many the other table has no key for, how many of those are blank, and their keys."""


def unmatched_rows(query: BoundQuery) -> Iterator[Probe]:
    """Find keys that match but for case, spacing, punctuation or zeros, and rows whose key the other table lacks.

    >>> sales = {"client": ["ACME", "Acme", "Bolt", "Bolt", "Cord"], "amount": [1, 2, 3, 4, 5]}
    >>> print_notes("SELECT sum(amount) FROM sales JOIN c USING (client)", sales=sales, c={"client": ["Acme", "Bolt"]})
    suspicion: 1 value of sales.client would match c.client but for case, spacing, punctuation or zeros: "ACME / Acme".
    suspicion: The join drops 1 of 5 rows of sales, whose client is not in c: "Cord".
    """
    for block in query.blocks:
        for link in [*join_links(block), *membership_links(block)]:
            left, right = (_Side.of(key, link, query) for key in (link.left, link.right))
            if left and right and left.origin != right.origin:
                yield partial(_probe, link, left, right, query.session)


class _Side:
    """One side of a link, with the queries that give its keys. Make it before the query is rewritten."""

    def __init__(self, key: Key, link: Link, query: BoundQuery, sources: list[tuple[Origin, Expression]]) -> None:
        self.key, self._session, self._sources = key, query.session, sources
        self.origin = sources[0][0]
        self.name = f"{self.origin.relation.name}.{self.origin.column.name}"
        self.is_bare = len(sources) == 1 and sources[0][1].kind == "column"
        self.filters = [test for test in _where(key) if _tests_only(test, key, link)]
        calls = [call for block in query.blocks for call in block.aggregates + block.windows]
        added = (part for call in calls if call.function in SUMS | COUNTS for part in nodes_behind(call))
        self.is_added = any(isinstance(part, Field) and part.base and _is_read_by(part, key) for part in added)
        """Whether the query sums or counts values of its table."""

    @classmethod
    def of(cls, key: Key, link: Link, query: BoundQuery) -> "_Side | None":
        """Return the side, if its key can be traced to the tables."""
        sources = _traced(key.value, key.field)
        return cls(key, link, query, sources) if sources else None

    @property
    def is_whole(self) -> bool:
        """Whether it takes every row of its table."""
        return self.key.from_item.relation is not None and not self.filters

    @cached_property
    def all_keys(self) -> str:
        """SQL for `k`, the key of every row of its tables, whatever the query leaves out."""
        selects = [
            f"{self._sql(build.select([made.copy('k')]))} FROM {quote(t.name)}" for (t, _), made in self._sources
        ]
        return " UNION ALL ".join(selects)

    @cached_property
    def own_keys(self) -> str:
        """SQL for `k`, the key of each row that the query brings to the join."""
        from_item = self.key.from_item
        items, where = [self.key.value.copy("k")], build.all_of(*self.filters)
        alone = build.select(items, from_table=from_item.node, where=where, ctes=from_item.owner.node.ctes)
        return self._sql(replace(from_item.owner, node=alone).variant())

    def _sql(self, query: QueryNode) -> str:
        return self._session.to_sql(dump(query))


def _where(key: Key) -> list[Expression]:
    where = key.from_item.owner.node.where
    return where.conjuncts if where else []


def _tests_only(test: Expression, key: Key, link: Link) -> bool:
    """Return whether a condition picks among the rows of one side, and is not about the match itself."""
    fields = fields_in(test)
    is_own = bool(fields) and all(key.from_item in (f.from_item, *(i.from_item for i in f.inputs)) for f in fields)
    is_about_match = any(part is link.within for part in test.walk()) or (
        test.contains("is_null") and not _is_never_padded(key, link)
    )
    return is_own and not is_about_match


def _is_never_padded(key: Key, link: Link) -> bool:
    """Return whether the join never fills this side with nulls for a row of the other."""
    return not link.keeps(link.right if key is link.left else link.left)


def _is_read_by(field: Field, key: Key) -> bool:
    return any(isinstance(part, Field) and part.from_item is field.from_item for part in nodes_behind(key.field))


def _traced(value: Expression, field: Field) -> list[tuple[Origin, Expression]]:
    """Return each table column that a value of one field is made from, with the value in terms of that column."""
    if field.base:
        inner = [(field.base, build.column(field.base.column.name))]
    elif field.expression:
        used = set(fields_in(field.expression))
        is_simple = len(used) == 1 and is_of_rows(field.expression) and not field.expression.contains("subquery")
        inner = _traced(field.expression, used.pop()) if is_simple else []
    else:
        branches = [_traced(build.column("k"), each) for each in field.inputs]
        inner = [source for branch in branches for source in branch] if all(branches) else []
    return [(origin, value.substitute(partial(_for_columns, made))) for origin, made in inner]


def _for_columns(made: Expression, part: Expression) -> Expression | None:
    return made if part.kind == "column" else None


def _probe(link: Link, left: _Side, right: _Side, session: Session) -> Iterator[Note]:
    types = {side.origin.column.type for side in (left, right)}
    near = _ask(_NEAR_KEYS, left, right, session) if types == {"text"} else []
    if near:
        yield _near_note(left, right, near)
    is_loose = bool(near) or ("text" in types and len(types) > 1)  # 007 and 7 may be compared as numbers
    for own, other in ((left, right), (right, left)) if link.kind in ("inner", "left", "right") else ():
        if _expects_match(own, other, link, session):
            question = _MISSING_KEYS.replace("compared(", "match_key(" if is_loose else "(")
            for counts in _ask(question, own, other, session):
                yield _missing_note(own, other, link, *counts)


def _ask(question: str, one: _Side, other: _Side, session: Session) -> list[Row]:
    """Ask a question of the two whole tables, once, and then of the query's own rows only if it found something."""

    def ask(ones: str, others: str) -> list[Row]:
        sql = question.format(ones=ones, others=others, all_ones=one.all_keys, all_others=other.all_keys)
        return session.side_query(sql) or []

    if one.is_bare and other.is_bare:
        whole = one.origin.relation.fact(
            (question, one.origin, other.origin), lambda: ask(one.all_keys, other.all_keys)
        )
        if not whole or (one.is_whole and (other.is_whole or "{others}" not in question)):
            return whole
    return ask(one.own_keys, other.own_keys)


def _expects_match(own: _Side, other: _Side, link: Link, session: Session) -> bool:
    """Return whether each row of a side should find a match, as a sale does its product. A product needs no sale."""
    if link.keeps(own.key) and any(other.key.field.from_item in _tested_for_null(test) for test in _where(own.key)):
        return False  # the query asks for the rows without one
    is_lookup, looks_up = (has_no_repeats([side.origin], session) for side in (own, other))
    if is_lookup != looks_up:
        return looks_up
    sizes = [side.origin.relation.data.num_rows for side in (own, other)]
    counts_rows = own.key.from_item.owner.calls("count_star") and sizes[0] > sizes[1]
    return own.is_added or (counts_rows and not other.is_added)


def _tested_for_null(test: Expression) -> list[FromItem | None]:
    return [field.from_item for part in test.walk() if part.kind == "is_null" for field in fields_in(part)]


def _near_note(left: _Side, right: _Side, found: list[Row]) -> Note:
    return Note(
        f"{counted(found[0][2], 'value')} of {left.name} would match {right.name} "
        "but for case, spacing, punctuation or zeros.",
        (left.origin.column.name,),
        tuple(f"{shortened(one)} / {shortened(other)}" for one, other, _ in found),
        code="near_keys",
        severity="suspicion",
        advice="If they are the same keys, compare match_key(a) = match_key(b).",
        table=left.origin.relation.name,
    )


def _missing_note(
    own: _Side, other: _Side, link: Link, total: int, lost: int, blank: int, keys: list[str] | None
) -> Note:
    """Describe the rows without a match. They are suspect if they fall out of a total that is meant to cover all."""
    (relation, column), inner = own.origin, own.key.from_item.block
    rows = f"{lost:,} of {counted(total, 'group' if inner and not inner.keeps_rows else 'row')} of {relation.name}"
    lacking = f"not in {other.origin.relation.name}"
    why = f"whose {column.name} is {'blank' if blank == lost else f'blank or {lacking}' if blank else lacking}"
    is_dropped = not link.keeps(own.key)
    is_total = own.is_added or own.key.from_item.owner.calls("count_star")
    is_suspect = is_dropped and is_total and other.is_whole and 2 * lost < total
    return Note(
        f"The join drops {rows}, {why}." if is_dropped else f"The join finds no match for {rows}, {why}.",
        (column.name,),
        tuple(map(shortened, keys or ())),
        code="unmatched_rows",
        severity="suspicion" if is_suspect else "caveat",
        advice="If those rows belong in the answer, keep them with a LEFT JOIN." if is_dropped else "",
        table=relation.name,
    )
