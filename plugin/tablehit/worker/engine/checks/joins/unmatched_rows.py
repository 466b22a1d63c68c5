"""Points out rows that find no match in a join, above all where their key is only written differently."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from tablehit.common.notes import Note
from tablehit.common.text import counted
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.joins.links import Link, join_links, membership_links
from tablehit.worker.engine.checks.joins.sides import Side, side_of
from tablehit.worker.engine.checks.rows import MOST_EXAMPLES, shortened
from tablehit.worker.engine.session import Row, Session
from tablehit.worker.profile.near_misses import fuller_names

MOST_MISSING = 100
"""How many missing keys are looked for under a fuller or shorter name."""
LARGE_SHARE = 0.2
"""To lose this much of a table is suspect even where the query wants only a part of it."""

_JOINING = ("inner", "left", "right")


class _Missing(NamedTuple):
    """The rows of one side whose key the other table lacks."""

    total: int
    """All the side's rows."""
    lost: int
    blank: int
    keys: list[str] | None


def unmatched_rows(query: BoundQuery) -> Iterator[Probe]:
    """Find keys that match but for case, spacing, punctuation or zeros, and rows whose key the other table lacks.

    >>> sales = {"client": ["ACME", "Acme", "Bolt", "Bolt", "Cord"], "amount": [1, 2, 3, 4, 5]}
    >>> print_notes("SELECT sum(amount) FROM sales JOIN c USING (client)", sales=sales, c={"client": ["Acme", "Bolt"]})
    suspicion: Values of sales.client would match c.client but for case, spacing, punctuation or zeros: "ACME / Acme".
    suspicion: The join drops 1 of 5 rows of sales, whose client is not in c: "Cord".
    """
    for block in query.blocks:
        for link in [*join_links(block), *membership_links(block)]:
            left, right = (side_of(key, link, query) for key in (link.left, link.right))
            if left and right and left.origin != right.origin:
                yield partial(_probe, link, left, right, query.session)


def _probe(link: Link, left: Side, right: Side, session: Session) -> Iterator[Note]:
    types = {side.origin.column.type for side in (left, right)}
    is_loose = "text" in types and len(types) > 1  # 007 and 7 may be one number
    if types == {"text"} and not (left.is_loose and right.is_loose):
        anywhere, here = _ask(partial(_near_keys, left, right), left, session)
        is_loose = bool(anywhere)
        if anywhere is None:
            text = f"{left.name} and {right.name} could not be checked for keys that are written differently."
            yield Note(text, code="unchecked_join", table=left.origin.relation.name)
        elif near := anywhere if here is None else here:
            yield _pairs_note(left, right, "but for case, spacing, punctuation or zeros", near, "near_keys")
    if link.kind not in _JOINING and left.has_many_keys and right.has_many_keys:
        return  # so many are codes, not names
    for own, other in ((left, right), (right, left)):
        if own.is_lookup and not other.is_lookup:  # a sale needs its product, but a product needs no sale
            continue
        for row in _ask(partial(_missing_keys, own, other, is_loose), own, session)[1] or ():
            missing = _Missing(*row)
            if missing.lost == missing.blank and own.origin.relation is other.origin.relation:
                continue  # the top of a hierarchy has no parent
            if names := _similar_names(missing, other, session) if "text" in types else []:
                yield _pairs_note(own, other, "under a fuller or shorter name", names, "similar_keys")
            elif _has_nothing_in_common(missing, own, other, link) or _expects_match(own, other, link):
                yield _missing_note(own, other, link, missing)
            if missing.lost == missing.total:
                return  # the other side would say the same


def _ask(question: Callable[[bool], str], side: Side, session: Session) -> tuple[list[Row] | None, list[Row] | None]:
    """Return the answer for the whole tables, which is kept, and for the query's own rows if that found something."""
    whole = question(True)
    found = side.origin.relation.fact(whole, lambda: session.side_query(whole))
    return found, found if not found or (own := question(False)) == whole else session.side_query(own)


def _near_keys(one: Side, other: Side, is_whole: bool) -> str:
    """Return SQL for pairs of keys that are written differently, one of which has no exact match at all.

    Of very many keys it takes a twentieth, picked by their endings: a habit of spelling shows in those too.
    """
    sample = "WHERE hash(lower(right(shown, 2))) % 20 = 0" if one.has_many_keys or other.has_many_keys else ""
    all_ones, all_others = (f"FROM ({side.all_keys}) {sample}" for side in (one, other))
    ones, others = (f"FROM ({side.all_keys if is_whole else side.own_keys}) {sample}" for side in (one, other))
    return f"""
        SELECT a.shown, min(b.shown)
        FROM ({ones}) a JOIN ({others}) b ON match_key(a.k) = match_key(b.k) AND a.k::VARCHAR <> b.k::VARCHAR
        WHERE NOT EXISTS (FROM ({all_others}) x WHERE x.k::VARCHAR = a.k::VARCHAR)
           OR NOT EXISTS (FROM ({all_ones}) x WHERE x.k::VARCHAR = b.k::VARCHAR)
        GROUP BY 1 ORDER BY 1 LIMIT {MOST_EXAMPLES}
    """


def _missing_keys(own: Side, other: Side, is_loose: bool, is_whole: bool) -> str:
    """Return SQL for a `_Missing`, if there are such rows. `is_loose` compares the keys by `match_key`."""
    same = "match_key(x.k) = match_key(a.k)" if is_loose else "x.k = a.k"
    return f"""
        SELECT sum(n), sum(n) FILTER (lost), coalesce(sum(n) FILTER (shown IS NULL), 0),
            min(shown, {MOST_MISSING}) FILTER (lost)
        FROM (
            SELECT shown, n, NOT EXISTS (FROM ({other.all_keys}) x WHERE {same}) AS lost
            FROM ({own.all_keys if is_whole else own.own_keys}) a
        ) HAVING bool_or(lost)
    """


def _similar_names(missing: _Missing, other: Side, session: Session) -> list[Row]:
    """Return missing keys with the one key that each may be short or long for, if the query takes that key."""
    if other.has_many_keys or not missing.keys:
        return []

    def names(keys: str) -> list[str]:
        return [name for (name,) in session.side_query(f"SELECT DISTINCT shown FROM ({keys}) WHERE shown <> ''") or ()]

    wanted = missing.keys
    pairs = other.origin.relation.fact(
        (other.all_keys, *wanted), lambda: [*fuller_names(wanted, names(other.all_keys))]
    )
    taken = set(names(other.own_keys)) if pairs and not other.is_whole else None
    return [pair for pair in pairs if taken is None or pair[1] in taken][:MOST_EXAMPLES]


def _has_nothing_in_common(missing: _Missing, own: Side, other: Side, link: Link) -> bool:
    """Return whether no row at all finds a match, as when the wrong columns are compared."""
    is_joined = link.kind in _JOINING and not own.is_kept
    is_other_table = own.is_whole and own.origin.relation is not other.origin.relation
    return missing.lost == missing.total > missing.blank and (is_joined or is_other_table)


def _expects_match(own: Side, other: Side, link: Link) -> bool:
    """Return whether each row of a side should find a match: it looks its key up, or its figures are added up."""
    if link.kind not in _JOINING or (own.is_kept and other.is_tested_for_null):
        return False
    is_longer = own.origin.relation.data.num_rows > other.origin.relation.data.num_rows
    return (
        (other.is_lookup and not own.is_lookup)
        or own.is_added
        or (own.counts_rows and is_longer and not other.is_added)
    )


def _pairs_note(one: Side, other: Side, how: str, pairs: list[Row], code: str) -> Note:
    mend = "compare match_key(a) = match_key(b)" if code == "near_keys" else "strip what differs, then use match_key"
    return Note(
        f"Values of {one.name} would match {other.name} {how}.",
        (one.origin.column.name,),
        tuple(" / ".join(map(shortened, pair)) for pair in pairs),
        code=code,
        severity="suspicion",
        advice=f"If they are the same keys, {mend}.",
        table=one.origin.relation.name,
    )


def _missing_note(own: Side, other: Side, link: Link, missing: _Missing) -> Note:
    """Describe the rows without a match. They are suspect if that is all of them, or if they fall out of a total."""
    total, lost, blank, keys = missing
    (relation, column), inner = own.origin, own.key.from_item.block
    rows = f"{lost:,} of {counted(total, 'group' if inner and not inner.keeps_rows else 'row')} of {relation.name}"
    lacking = f"not in {other.origin.relation.name}"
    why = f"whose {column.name} is {'blank' if blank == lost else f'blank or {lacking}' if blank else lacking}"
    is_dropped = link.kind in _JOINING and not own.is_kept
    is_short = is_dropped and (own.is_added or own.counts_rows) and (other.is_whole or lost >= LARGE_SHARE * total)
    is_astray = _has_nothing_in_common(missing, own, other, link)
    advice = "If those rows belong in the answer, keep them with a LEFT JOIN." if is_dropped else ""
    return Note(
        f"The join drops {rows}, {why}." if is_dropped else f"There is no match for {rows}, {why}.",
        (column.name,),
        tuple(map(shortened, (keys or ())[:MOST_EXAMPLES])),
        code="unmatched_rows",
        severity="suspicion" if is_short or is_astray else "caveat",
        advice="Check that the two columns hold the same kind of key." if is_astray else advice,
        table=relation.name,
    )
