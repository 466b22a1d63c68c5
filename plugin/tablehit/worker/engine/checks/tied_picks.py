"""Points out an aggregate that picks one of several values which tie."""

from collections.abc import Iterator
from functools import partial

from tablehit.common.notes import Note
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.sums.find import Sum
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, build

_EXTREMES = dict.fromkeys(("arg_max", "argmax", "max_by"), "max") | dict.fromkeys(
    ("arg_min", "argmin", "min_by"), "min"
)


def tied_picks(query: BoundQuery) -> Iterator[Probe]:
    """Find `arg_max`, `arg_min` and `mode` where another value is as good as the one given.

    >>> print_notes("SELECT arg_max(name, n) FROM t", t={"name": ["a", "b", "c"], "n": [5, 5, 1]})
    Several values tie in arg_max, which gives only one of them.
    """
    for block in query.blocks:
        for call in block.aggregates if block.is_select else ():
            if _picks_one(call):
                pick = Sum(block, call.copy(), call.arguments[0], [])
                yield partial(_probe, pick, build.compare(_score_at(1, call), "=", _score_at(2, call)), query.session)


def _picks_one(call: Expression) -> bool:
    count = len(call.arguments)
    return (call.function == "mode" and count == 1) or (call.function in _EXTREMES and count == 2)


def _score_at(rank: int, call: Expression) -> Expression:
    """Return the score of the best value (1) or the next (2), for a call that picks one."""
    given, plain = [each.copy() for each in call.arguments], build.unordered(call)
    if call.function == "mode":
        counts = build.call("list_reverse_sort", build.call("map_values", build.instead(plain, "histogram", *given)))
        return build.call("list_extract", counts, build.number(rank))
    value, score = given
    pairs = build.instead(plain, _EXTREMES[call.function], build.struct(score=score, value=value), build.number(2))
    best = build.restricted(pairs, build.all_of(build.not_null(score), build.not_null(value)), distinct=True)
    return build.call("struct_extract", build.call("list_extract", best, build.number(rank)), build.text("score"))


def _probe(pick: Sum, is_tied: Expression, session: Session) -> Iterator[Note]:
    if pick.groups_where(is_tied, build.number(1), session):
        yield Note(f"Several values tie in {pick.call.function}, which gives only one of them.", code="tied_pick")
