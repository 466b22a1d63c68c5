"""Finds the texts that a query still needs labels for."""

from tablehit.common.protocol.query import UnlabelledTexts
from tablehit.errors import TablehitError
from tablehit.worker.engine.attempt import AttemptOptions
from tablehit.worker.engine.binding.binder import bind
from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.free_text.calls import Criterion, labels_for
from tablehit.worker.engine.free_text.texts import LookUp, find_look_ups, texts_query
from tablehit.worker.engine.query import Query
from tablehit.worker.engine.retries import run_with_retries
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree.serialize import dump

_MOST_BYTES = 64 << 20


def find_unlabelled(
    sql: str, criteria: list[Criterion], query: Query, session: Session, most: int
) -> list[UnlabelledTexts]:
    """Return the texts that reach the look-ups of `sql` and have no label in `query.labels`.

    A look-up that waits for another's labels is left for a later call. Refuses one that has over `most` texts.
    """
    if not criteria:
        return []
    look_ups = find_look_ups(_bind(sql, session))
    session.register(session.parse(sql))
    session.bind(sql)  # a query that cannot run must cost no model call
    waiting: list[LookUp] = []
    missing: dict[int, set[str]] = {}
    for position, look_up in enumerate(look_ups):
        if any(map(look_up.waits_for, waiting)):
            waiting.append(look_up)
            continue
        known = labels_for(criteria[look_up.criterion], query.labels)
        if texts := _texts(sql, position, query, session, most).difference(known["found"] if known else ()):
            waiting.append(look_up)
            missing.setdefault(look_up.criterion, set()).update(texts)
    return [
        _request(criteria[at], texts, [each for each in look_ups if each.criterion == at])
        for at, texts in missing.items()
    ]


def _bind(sql: str, session: Session) -> list[Block]:
    tree = session.parse(sql)
    return bind(tree, session.check(tree))


def _texts(sql: str, position: int, query: Query, session: Session, most: int) -> set[str]:
    """Return the texts of one look-up. Their query gets the same rewrites as any, so its filters mean the same."""
    blocks = _bind(sql, session)
    tree = texts_query(find_look_ups(blocks)[position], blocks, HiddenColumns(session, blocks[-1]))
    first = Query(sql=session.to_sql(dump(tree)), limit=most, max_result_bytes=_MOST_BYTES, as_of=query.as_of)
    result = run_with_retries(
        session.parse(first.sql), first.sql, first, session, AttemptOptions(evidence=False)
    ).result
    if result["truncated"]:
        message = (
            f"The query has {result['result_rows']:,} distinct texts for a model to judge, and the limit is {most:,}"
        )
        raise TablehitError("limit_exceeded", f"{message} (max_model_calls). Filter the rows first.")
    return {text for (text,) in result["rows"] if text}


def _request(criterion: Criterion, texts: set[str], look_ups: list[LookUp]) -> UnlabelledTexts:
    columns = {look_up.column for look_up in look_ups}
    return {
        "instruction": criterion.instruction,
        "labels": list(criterion.labels),
        "is_test": criterion.is_test,
        "column": columns.pop() if len(columns) == 1 else None,
        "texts": sorted(texts),
    }
