"""Rewrites that keep sums, products, averages and medians of exact numbers exact."""

import re
from decimal import Decimal
from typing import NamedTuple

from tablehit.worker.engine.exact.infer_types import SINGLE_FLOATS, infer
from tablehit.worker.engine.exact.number_types import BIGINT_DIGITS, FLOAT, MAX_DIGITS, Type
from tablehit.worker.engine.exact.rewriter import Precision, Rewriter
from tablehit.worker.engine.tree import Expression, build

AVERAGE_PLACES = 12


def as_float(node: Expression) -> Expression:
    return build.cast(node, "DOUBLE")


def exact_average(node: Expression, types: Rewriter) -> Type | None:
    """Compute `avg` of exact numbers as their exact sum over their count, where DuckDB gives a float.

    >>> before_and_after("avg(x)", x=["100000000000000.01", "100000000000000.04"])
    100000000000000.03 -> 100000000000000.025
    """
    if node.function not in ("avg", "mean") or len(given := node.arguments) != 1:
        return None
    kind = types.ask(given[0])
    if not kind or not kind.is_exact:
        return None
    if not _can_be_exact(types):
        return FLOAT
    return _mean(node, build.instead(node, "sum", *given), build.instead(node, "count", *given), kind.scale)


def scale_average(node: Expression, types: Rewriter) -> Type | None:
    """Multiply or divide an average before it is rounded, since the rounding would be magnified.

    >>> before_and_after("avg(x) * 3", x=[1, 0, 0])
    1.0 -> 1
    """
    name, given = node.function, node.arguments
    fractions = [_fraction(side, types) for side in given] if name in ("*", "/") and len(given) == 2 else []
    if not any(fractions):
        return None
    kinds = [types.ask(side) for side in given]
    if name == "/" or FLOAT in kinds:
        for side, fraction in zip(given, fractions, strict=True):
            if fraction:
                types.wrap(side, fraction.as_float, FLOAT)
        return None
    factors = [
        fraction or _Fraction(side, build.number(1), kind.scale)
        for side, fraction, kind in zip(given, fractions, kinds, strict=True)
        if kind and kind.is_exact
    ]
    if len(factors) < 2 or (scale := factors[0].scale + factors[1].scale) >= MAX_DIGITS:
        return None
    left, right = factors
    total = build.call("*", build.cast(left.total, "DECIMAL", MAX_DIGITS, left.scale), right.total)
    return _mean(node, total, build.call("*", left.rows, right.rows), scale)


class _Fraction(NamedTuple):
    total: Expression
    rows: Expression
    scale: int

    def as_float(self, _: Expression) -> Expression:
        return build.call("/", self.total, build.call("greatest", self.rows, build.number(1)))


def _fraction(value: Expression, types: Rewriter) -> _Fraction | None:
    """Return an exact average before its rounding, also under a minus sign or with 0 in place of none."""
    name, given = value.function, value.operands
    if name == "tablehit_mean":
        total, rows, *_ = value.arguments
        return _Fraction(total, rows, kind.scale) if (kind := types.known(total)) else None
    negates = name == "-" and len(given) == 1
    fills = value.kind == "coalesce" and len(given) == 2 and given[1].is_zero
    if not (negates or fills) or not (inner := _fraction(given[0], types)):
        return None
    return inner._replace(
        total=build.call("-", inner.total) if negates else build.coalesce(inner.total, build.number(0))
    )


def _mean(node: Expression, total: Expression, count: Expression, scale: int) -> Type:
    places = max(AVERAGE_PLACES, scale)
    node.become(build.call("tablehit_mean", total, count, build.number(f"0.{'0' * places}1"), build.number(places)))
    return Type("decimal", MAX_DIGITS, places, padded=True)


def exact_median(node: Expression, types: Rewriter) -> Type | None:
    """Compute a median as half the sum of the middle values, where DuckDB keeps to its input's scale.

    >>> before_and_after("median(x)", x=["1.10", "1.15"])
    1.12 -> 1.125
    """
    name, given = node.function, node.arguments
    if name in ("list_median", "list_mad") and given:
        types.wrap(given[0], lambda items: build.call("tablehit_floats", items))
    if name not in ("median", "quantile_cont", "mad") or not given:
        return None
    if name == "quantile_cont" and len(given) == 1:  # WITHIN GROUP (ORDER BY value)
        given = node.order_keys[:1] + given
    value, kind = given[0], types.ask(given[0])
    is_middle = name == "median" or Decimal(given[-1].number or 0) == Decimal("0.5")
    if kind and kind.is_exact and is_middle and _can_be_exact(types):
        plain = build.unordered(node)
        low, high = (build.instead(plain, "quantile_disc", value, build.number(at)) for at in ("0.5", "-0.5"))
        both = build.call("+", build.cast(low, "DECIMAL", MAX_DIGITS, kind.scale), high)
        node.become(build.call("*", both, build.number("0.5")))
        return Type("decimal", MAX_DIGITS, kind.scale + 1, padded=True)
    if kind is None or kind.kind == "decimal":
        types.wrap(value, lambda inner: build.call("/", inner, build.number(1)), FLOAT)
    return None


def _can_be_exact(types: Rewriter) -> bool:
    """Return whether an average or median can be exact here. It needs two aggregates, and a PIVOT takes one."""
    types.floated |= types.precision == Precision.FLOAT
    return types.precision < Precision.FLOAT and not (types.block and types.block.pivot)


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
        types.wrap(given[0], as_float)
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
