"""Rewrites that keep the digits of exact numbers in sums, products, casts and comparisons."""

import re

from tablehit.worker.engine.exact.infer_types import SINGLE_FLOATS, infer
from tablehit.worker.engine.exact.number_types import AVERAGE_PLACES, BIGINT_DIGITS, FLOAT, MAX_DIGITS, Type
from tablehit.worker.engine.exact.rewriter import Precision, Rewriter
from tablehit.worker.engine.tree import Expression, build

_BARE_DECIMAL_PLACES = 3


def widen_arithmetic(node: Expression, types: Rewriter) -> Type | None:
    """After an overflow, give arithmetic 38 digits; after another, floats where 38 may be too few.

    >>> before_and_after("100000 * 100000")
    error -> 10000000000
    """
    name, given = node.function, node.arguments
    if types.precision == Precision.USUAL or name not in ("*", "+", "-", "sum") or not given:
        return None
    kinds = [types.ask(operand) for operand in given]
    result, first = infer(node, types.known), kinds[0]
    if not (result and result.is_exact and first):
        return None
    needed = first.digits + 1 if name == "sum" else result.digits
    if types.precision == Precision.FLOAT and needed > MAX_DIGITS:
        types.floated = True
        types.to_float(given[0])
        return FLOAT
    if name == "sum" or (types.narrow and result.kind == "integer"):
        return None
    target = ("HUGEINT",) if first.kind == "integer" else ("DECIMAL", MAX_DIGITS, first.scale)
    types.wrap(given[0], lambda inner: build.cast(inner, *target), first)
    return result._replace(digits=max(result.digits, BIGINT_DIGITS + 1))


def lossless_casts(node: Expression, types: Rewriter) -> Type | None:
    """Keep every digit in a cast to a bare DECIMAL, which has three places, or to FLOAT, which has seven digits.

    >>> before_and_after("1.23456::DECIMAL")
    1.235 -> 1.23456
    """
    name, sizes = node.cast_type
    if name in SINGLE_FLOATS:
        node.become(build.recast(node, "DOUBLE"))
    if name != "decimal" or sizes:
        return None
    kind = types.ask(node.without_cast)
    if kind == FLOAT:
        node.become(build.recast(node, "DOUBLE"))
        return FLOAT
    result = kind if kind and kind.is_exact else Type("decimal", scale=AVERAGE_PLACES, padded=True)
    if result.scale < _BARE_DECIMAL_PLACES:  # never fewer than DuckDB's, since other values may be cast to this type
        result = result._replace(scale=_BARE_DECIMAL_PLACES, padded=True)
    node.become(build.recast(node, "DECIMAL", MAX_DIGITS, result.scale))
    return result._replace(kind="decimal", digits=MAX_DIGITS)


def keep_integers(node: Expression, types: Rewriter) -> Type | None:
    """Keep `floor` and `ceil` of an integer an integer, where DuckDB gives a float.

    >>> before_and_after("floor(12345678901234567)")
    1.2345678901234568e+16 -> 12345678901234567
    """
    given = node.arguments if node.function in ("floor", "ceil", "ceiling") else []
    kind = types.ask(given[0]) if len(given) == 1 else None
    if not kind or kind.kind != "integer":
        return None
    node.become(build.instead(node, "trunc", *given))
    return kind


def unquote_numbers(node: Expression, types: Rewriter) -> None:
    """Compare an exact number with a quoted one as written, where DuckDB rounds the text to the number's type.

    >>> before_and_after("x = '2.6'", x=[3])
    true -> false
    """
    sides = node.operands if node.kind == "comparison" else []
    quoted = [(side, text) for side in sides if re.fullmatch(r"-?\d*\.\d+", text := side.text or "")]
    others = [side for side in sides if side.kind != "constant"]
    if quoted and others and (kind := types.ask(others[0])) and kind.is_exact:
        for side, text in quoted:
            side.become(build.number(text))
