"""Rewrites that make a float behave as its 15 significant digits do: 0.3 / 0.1 is 3, and 1.005 rounds up."""

import re
from functools import partial

from tablehit.worker.engine.exact.averages import Fraction, as_fraction
from tablehit.worker.engine.exact.infer_types import INTEGER_CASTS, ROUNDINGS
from tablehit.worker.engine.exact.number_types import FLOAT, Type
from tablehit.worker.engine.exact.recasting import recast
from tablehit.worker.engine.exact.rewriter import Rewriter, as_float
from tablehit.worker.engine.exact.scales import membership
from tablehit.worker.engine.tree import Expression, build
from tablehit.worker.engine.tree.functions import is_aggregate

FLOAT_DIGITS = 15
_EXACT_POWERS = 22
"""A float holds the powers of ten up to this one exactly."""

_PLACEHOLDERS = {
    "printf": re.compile(r"%%|%[-+ #,0-9]*(?:\.(\d+)f|[.\d]*[a-zA-Z])"),
    "format": re.compile(r"\{\{|\{(?::[^{}.]*(?:\.(\d+)f|[^{}]*))?\}"),
}
_FLOAT_FIELD = re.compile(r"%[-+ #,.\d]*[efg]|:[^{}]*[efg]\}", re.IGNORECASE)


def _digits(value: Expression) -> Expression:
    return build.call("tablehit_digits", value)


def _round(value: Expression, kind: Type | None, places: int, types: Rewriter) -> None:
    name = "tablehit_round" if kind == FLOAT else "round"
    types.wrap(value, lambda inner: build.call(name, inner, build.number(places)))


def divide_exactly(node: Expression, types: Rewriter) -> None:
    """Divide exact numbers as whole ones, so that the quotient is the nearest float and equal quotients are equal.

    >>> before_and_after("count(DISTINCT x / n)", x=["0.30", "0.10"], n=[3, 1])
    2 -> 1
    """
    sides = node.arguments if node.function == "/" else []
    plain = [side.without_cast if side.cast_type[0] == "double" else side for side in sides]
    fractions = [as_fraction(side, types) for side in plain]
    left, right = fractions if len(fractions) == 2 else (None, None)
    if not (left and right and (scale := max(left.scale, right.scale)) <= FLOAT_DIGITS):
        return
    for side, own, other in ((sides[0], left, right), (sides[1], right, left)):
        if scale or left.rows or right.rows:
            types.wrap(side, partial(_whole, own, scale, other.rows), FLOAT)


def _whole(fraction: Fraction, scale: int, factor: Expression | None, written: Expression) -> Expression:
    """Return one side of a quotient as a whole float, after both are multiplied by a power of ten and by any counts."""
    value = as_float(fraction.total if fraction.rows else written)
    if scale:
        value = build.call("round", build.call("*", value, build.number(f"1e{scale}")))
    return build.call("*", value, build.call("greatest", factor, build.number(1))) if factor else value


def subtract_before_dividing(node: Expression, types: Rewriter) -> Type | None:
    """Compute `new / old - 1` as `(new - old) / old`. Subtracting last would magnify the quotient's error.

    >>> before_and_after("x / 1000 - 1", x=[1005])
    0.004999999999999893 -> 0.005
    """
    sides = node.arguments if node.function == "-" else []
    quotient = next((side for side in sides if side.function == "/"), None)
    constant = next((side for side in sides if side.integer), None)
    if not (quotient and constant and types.known(quotient) == FLOAT):
        return None
    top, bottom = map(as_float, quotient.arguments)
    may_be_a_key = types.block and types.block.has_groups and not any(map(is_aggregate, quotient.walk()))
    if may_be_a_key or any(part.function in ("/", "random") for part in bottom.walk()):  # the divisor is written twice
        return None
    terms = [top if side is quotient else build.call("*", constant, bottom) for side in sides]
    node.become(build.call("/", build.call("-", *terms), bottom))
    return FLOAT


def steady_sums(node: Expression, types: Rewriter) -> None:
    """Add floats with compensation, since a plain sum drifts with the number of rows and their order.

    >>> before_and_after("sum(x / 10)", x=[1] * 1000)
    99.9999999999986 -> 100
    """
    name, given = node.function, node.arguments
    if name in ("sum", "avg", "mean") and len(given) == 1 and types.known(given[0]) == FLOAT:
        node.become(build.instead(node, "fsum" if name == "sum" else "favg", *given))


def round_floats(node: Expression, types: Rewriter) -> None:
    """Round a float as its 15 digits would be rounded.

    >>> before_and_after("round(2.01 / 2, 2)")
    1.0 -> 1.01
    """
    name, given = node.function, node.arguments
    if name not in ROUNDINGS or not given or types.ask(given[0]) != FLOAT:
        return
    if name != "round":
        types.wrap(given[0], _digits)
    elif len(given) == 1 or (len(given) == 2 and abs(given[1].integer or 0) <= _EXACT_POWERS):
        node.become(build.call("tablehit_round", given[0], given[1] if given[1:] else build.number(0)))


def cast_floats(node: Expression, types: Rewriter) -> None:
    """Round a float half away from zero when it is cast to an exact type.

    >>> before_and_after("(5 / 2)::INT")
    2 -> 3
    """
    name, sizes = node.cast_type
    if (name in INTEGER_CASTS or name == "decimal") and types.known(node.without_cast) == FLOAT:
        _round(node.without_cast, FLOAT, sizes[1] if sizes[1:] else 0, types)


def write_plainly(node: Expression, types: Rewriter) -> None:
    """Give a float or an average 15 digits when it becomes text, as it has in a result.

    >>> before_and_after("(0.1 / 1 + 0.2) || ' kg'")
    0.30000000000000004 kg -> 0.3 kg
    """
    if node.cast_type[0] in ("varchar", "text") or node.function in ("||", "concat", "concat_ws"):
        for value in node.operands:
            if (kind := types.known(value)) and (kind == FLOAT or kind.padded):
                types.wrap(value, _digits)


def compare_floats(node: Expression, types: Rewriter) -> None:
    """Compare floats by their 15 digits, also as a window's keys and in `count(DISTINCT x)`.

    >>> before_and_after("0.3 / 3 >= 0.1")
    false -> true
    """
    sides = node.operands if node.kind == "comparison" else []
    if any(types.known(side) == FLOAT for side in sides):
        for side in sides:
            types.wrap(side, _digits)
    for key in node.window_keys + (node.arguments if node.function == "count" and node.is_distinct else []):
        if types.known(key) == FLOAT:
            types.wrap(key, _digits)


def compare_members(node: Expression, types: Rewriter) -> None:
    """Compare floats and averages by their 15 digits in `x IN (SELECT y ...)` too.

    >>> before_and_after("0.1e0 + 0.2 IN (SELECT 0.3)")
    false -> true
    """
    sides = membership(node)
    if any((kind := types.of_field(side)) and (kind == FLOAT or kind.rounding) for side in sides):
        for side in sides:
            recast(side, _digits, types, FLOAT)


def round_before_formatting(node: Expression, types: Rewriter) -> None:
    """Round a number for `printf` or `format`, which would round its nearest binary fraction, or reject an integer.

    >>> before_and_after("printf('%.2f', 1.005)")
    1.00 -> 1.01
    """
    pattern, given = _PLACEHOLDERS.get(node.function), node.arguments
    template = given[0].text if pattern and given else None
    if not (pattern and template):
        return
    fields = [found for found in pattern.finditer(template) if found[0] not in ("%%", "{{")]
    in_order = len(fields) == len(given) - 1
    for at, value in enumerate(given[1:]):
        wants_float = _FLOAT_FIELD.search(fields[at][0] if in_order else template)
        if not (wants_float and (kind := types.ask(value))):
            continue
        if kind.kind == "integer" and (in_order or value.function == "trunc"):  # floor and ceil gave floats
            types.to_float(value)
        elif in_order and fields[at][1] and kind.is_number:
            _round(value, kind, int(fields[at][1]), types)


def divide_whole(node: Expression, types: Rewriter) -> Type | None:
    """Make `//` drop the fraction of any quotient. DuckDB does so only for two integers.

    >>> before_and_after("7.5 // 2")
    3.75 -> 3
    """
    kinds = [types.ask(side) for side in node.arguments] if node.function == "//" else []
    if not all(kind and kind.is_number for kind in kinds) or all(kind and kind.kind == "integer" for kind in kinds):
        return None
    node.become(build.call("trunc", _digits(node.copy())))
    return FLOAT
