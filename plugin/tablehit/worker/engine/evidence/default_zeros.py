"""Tells the values that come from cells from the zeros that a query puts in for blanks."""

import re

from tablehit.worker.engine.binding.scopes import Field
from tablehit.worker.engine.evidence.hidden_columns import Hidden
from tablehit.worker.engine.exact.infer_types import alternatives, conditions
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.functions import is_aggregate, names
from tablehit.worker.engine.tree.nodes import Node, function_name, literal, operands, walk

_NEED_ALL = names("* / // abs round floor ceil trunc")
_REFERENCES = ("COLUMN_REF", "POSITIONAL_REFERENCE", "SUBQUERY", "STAR")


def varies(value: Node) -> bool:
    return any(node["class"] in _REFERENCES for node in walk(value))


def is_zero(value: Node) -> bool:
    constant = value["child"] if value["class"] == "CAST" else value
    return bool(re.fullmatch(r"[0.]+", literal(constant, "INTEGER", "NUMERIC") or ""))


def without_zero(value: Node) -> Node:
    """`x`, for `coalesce(x, 0)`."""
    given = value["children"] if value["type"] == "OPERATOR_COALESCE" else []
    return given[0] if len(given) == 2 and is_zero(given[1]) and varies(given[0]) else value


def from_cells(value: Node, hidden: Hidden) -> Node | None:
    """Holds where a value, if not null, has a cell behind it. `None` if it always has.

    The 0 of `coalesce(x, 0)` or `THEN x ELSE 0` stands for no value. `THEN 1 ELSE 0` counts, and is left alone.
    """
    if value.field:
        return _of_field(value.field, hidden)
    name = function_name(value)
    if choices := alternatives(value):
        return _of_choices(value, choices, hidden)
    if name in ("+", "-") or name in _NEED_ALL or value["class"] == "CAST":
        tests = [from_cells(part, hidden) for part in operands(value) if varies(part)]
        if name not in ("+", "-"):
            return build.all_of(*tests)
        return build.any_of(*tests) if all(tests) else None
    return None


def _of_choices(value: Node, choices: list[Node], hidden: Hidden) -> Node | None:
    inner = [from_cells(choice, hidden) for choice in choices]
    if not (any(inner) or (any(map(is_zero, choices)) and any(map(varies, choices)))):
        return None
    tests = [
        None if is_zero(choice) else build.all_of(build.not_null(choice), test)
        for choice, test in zip(choices, inner, strict=True)
    ]
    picks = conditions(value)
    # Of several choices, a later one may fail in the rows that do not need it, so they are tested in order.
    if picks is None or (value["type"] == "OPERATOR_COALESCE" and sum(map(bool, tests)) < 2):
        return build.any_of(*tests)
    *outcomes, otherwise = (test or build.null() for test in tests)
    return build.case(list(zip(picks, outcomes, strict=True)), otherwise)


def _of_field(field: Field, hidden: Hidden) -> Node | None:
    if field.expression is not None:
        return from_cells(field.expression.bare(), hidden)
    test = _of_field(field.passed, hidden) if field.passed else None
    if not (test and field.source and field.source.block):
        return test
    return hidden.lift([field.source], test) if field.source.block.keeps_rows or _is_of_groups(test) else None


def _is_of_groups(value: Node) -> bool:
    """Whether it reads columns only inside aggregates, so that selecting it leaves the groups as they are."""
    return is_aggregate(value) or (value["class"] not in _REFERENCES and all(map(_is_of_groups, operands(value))))
