"""Tells the values that come from cells from the zeros that a query puts in for blanks."""

from typing import NamedTuple

from tablehit.worker.engine.binding.scopes import Field, field_of, fields_in
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.tree import Expression, build
from tablehit.worker.engine.tree.expressions import Kind
from tablehit.worker.engine.tree.functions import is_aggregate, names

_NEED_ALL = names("* / // abs round floor ceil trunc")
_REFERENCES: tuple[Kind, ...] = ("column", "position", "subquery", "star")


class UncertainCountError(Exception):
    """A 0 may be a true one or may stand for no value, so there is no count to give."""


class _Tracing(NamedTuple):
    hidden: HiddenColumns
    known: dict[Field, Expression | None]
    """The condition for each field met so far, since a chain of CTEs can reach one in countless ways."""


def reads_columns(value: Expression) -> bool:
    """Return whether an expression is more than a constant."""
    return value.contains(*_REFERENCES)


def without_default_zero(value: Expression) -> Expression:
    """Return `x` for `coalesce(x, 0)`, and any other expression as it is."""
    given = value.operands if value.kind == "coalesce" else []
    return given[0] if len(given) == 2 and given[1].is_zero and reads_columns(given[0]) else value


def comes_from_cells(value: Expression, hidden: HiddenColumns) -> Expression | None:
    """Return a SQL condition that is true when a value came from a cell, not from a default 0. `None` means always.

    The 0 of `coalesce(x, 0)` or `THEN x ELSE 0` stands for no value. `THEN 1 ELSE 0` counts, and is left alone.
    """
    return _of_value(value, _Tracing(hidden, {}))


def _of_value(value: Expression, tracing: _Tracing) -> Expression | None:
    if field := field_of(value):
        if field not in tracing.known:
            tracing.known[field] = _of_field(field, tracing)
        return test.copy() if (test := tracing.known[field]) else None
    name = value.function
    if choices := value.alternatives:
        return _of_choices(value, choices, tracing)
    if name in ("+", "-") or name in _NEED_ALL or value.kind == "cast":
        tests = [_of_value(part, tracing) for part in value.operands if not part.is_zero]
        if name not in ("+", "-"):
            return build.all_of(*tests)
        # A term that always has a value, such as the 1 of `1 - coalesce(x, 0)`, gives the whole one.
        return build.any_of(*tests) if all(tests) else None
    return None


def _of_choices(value: Expression, choices: list[Expression], tracing: _Tracing) -> Expression | None:
    inner = [_of_value(choice, tracing) for choice in choices]
    if not (any(inner) or (any(choice.is_zero for choice in choices) and any(map(reads_columns, choices)))):
        return None
    tests = [
        None if choice.is_zero else build.all_of(build.not_null(choice), test)
        for choice, test in zip(choices, inner, strict=True)
    ]
    picks = build.conditions(value)
    if value.kind != "coalesce" and (floor := _tested_values(picks or [], choices)):
        tests = [floor if choice.is_zero else test for choice, test in zip(choices, tests, strict=True)]
    # Of several choices, a later one may fail in the rows that do not need it, so they are tested in order.
    if picks is None or (value.kind == "coalesce" and sum(map(bool, tests)) < 2):
        return build.any_of(*tests)
    *outcomes, otherwise = (test or build.null() for test in tests)
    return build.case(list(zip(picks, outcomes, strict=True)), otherwise)


def _tested_values(picks: list[Expression], choices: list[Expression]) -> Expression | None:
    """Return a condition that is true when a CASE chose its 0 by the very cells that it would otherwise give.

    The 0 of `CASE WHEN hours > 40 THEN hours - 40 ELSE 0 END` is a true one, if there are hours.
    """
    given = {field for choice in choices for field in fields_in(choice)}
    tested = [part for pick in picks for part in pick.walk() if field_of(part)]
    own = [part for part in tested if field_of(part) in given]
    if own and len(own) < len(tested):
        raise UncertainCountError
    return build.all_of(*map(build.not_null, own))


def _of_field(field: Field, tracing: _Tracing) -> Expression | None:
    if field.expression is not None:
        return _of_value(field.expression.copy(), tracing)
    test = _of_field(field.passed, tracing) if field.passed else None
    if not (test and field.from_item and field.from_item.block):
        return test
    can_select = field.from_item.block.keeps_rows or _is_of_groups(test)
    return tracing.hidden.expose([field.from_item], test) if can_select else None


def _is_of_groups(value: Expression) -> bool:
    """Return whether it reads columns only inside aggregates, so that selecting it changes no group."""
    return is_aggregate(value) or (value.kind not in _REFERENCES and all(map(_is_of_groups, value.operands)))
