"""Rewrites that keep sums, products, averages and medians of exact numbers exact."""

import re
from decimal import Decimal
from typing import NamedTuple

from tablehit.worker.engine.evidence.default_zeros import is_zero
from tablehit.worker.engine.exact.infer_types import SINGLE_FLOATS, cast_target, infer
from tablehit.worker.engine.exact.number_types import BIGINT_DIGITS, FLOAT, MAX_DIGITS, Type
from tablehit.worker.engine.exact.rewriter import Rewriter, Room
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.nodes import Node, arguments, function_name, literal, operands, order_keys

AVERAGE_PLACES = 12


def as_float(node: Node) -> Node:
    return build.cast(node, "DOUBLE")


def is_comparison(node: Node) -> bool:
    return node["class"] in ("COMPARISON", "BETWEEN") or node["type"] in ("COMPARE_IN", "COMPARE_NOT_IN")


def exact_average(node: Node, types: Rewriter) -> Type | None:
    """`avg` gives a float. Divide the exact sum by the count instead."""
    if function_name(node) not in ("avg", "mean") or len(given := arguments(node)) != 1:
        return None
    kind = types.ask(given[0])
    if not kind or not kind.is_exact:
        return None
    if not _can_be_exact(types):
        return FLOAT
    return _mean(node, build.instead(node, "sum", *given), build.instead(node, "count", *given), kind.scale)


def scale_average(node: Node, types: Rewriter) -> Type | None:
    """Multiplying or dividing a rounded average would magnify its rounding: three times the average 1/3 is 1."""
    name, given = function_name(node), arguments(node)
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
    total: Node
    rows: Node
    scale: int

    def as_float(self, _: Node) -> Node:
        return build.call("/", self.total, build.call("greatest", self.rows, build.number(1)))


def _fraction(value: Node, types: Rewriter) -> _Fraction | None:
    """An exact average before its rounding, also under a minus sign or with 0 in place of none."""
    name, given = function_name(value), list(operands(value))
    if name == "tablehit_mean":
        total, rows, *_ = arguments(value)
        return _Fraction(total, rows, kind.scale) if (kind := types.known(total)) else None
    negates = name == "-" and len(given) == 1
    fills = value["type"] == "OPERATOR_COALESCE" and len(given) == 2 and is_zero(given[1])
    if not (negates or fills) or not (inner := _fraction(given[0], types)):
        return None
    zero = Node(value.bare(), children=[inner.total, build.number(0)])
    return inner._replace(total=build.call("-", inner.total) if negates else zero)


def _mean(node: Node, total: Node, count: Node, scale: int) -> Type:
    places = max(AVERAGE_PLACES, scale)
    node.become(build.call("tablehit_mean", total, count, build.number(f"0.{'0' * places}1"), build.number(places)))
    return Type("decimal", MAX_DIGITS, places, padded=True)


def exact_median(node: Node, types: Rewriter) -> Type | None:
    """DuckDB interpolates within its input's scale, so that the median of 0.10 and 0.15 is 0.12."""
    name, given = function_name(node), arguments(node)
    if name in ("list_median", "list_mad") and given:
        types.wrap(given[0], lambda items: build.call("tablehit_floats", items))
    if name not in ("median", "quantile_cont", "mad") or not given:
        return None
    if name == "quantile_cont" and len(given) == 1:  # WITHIN GROUP (ORDER BY value)
        given = order_keys(node)[:1] + given
    value, kind = given[0], types.ask(given[0])
    is_middle = name == "median" or Decimal(literal(given[-1], "NUMERIC") or 0) == Decimal("0.5")
    if kind and kind.is_exact and is_middle and _can_be_exact(types):
        low, high = (build.instead(node, "quantile_disc", value, build.number(at)) for at in ("0.5", "-0.5"))
        low["order_bys"] = high["order_bys"] = build.order_by([])
        both = build.call("+", build.cast(low, "DECIMAL", MAX_DIGITS, kind.scale), high)
        node.become(build.call("*", both, build.number("0.5")))
        return Type("decimal", MAX_DIGITS, kind.scale + 1, padded=True)
    if kind is None or kind.kind == "decimal":
        types.wrap(value, lambda inner: build.call("/", inner, build.number(1)), FLOAT)
    return None


def _can_be_exact(types: Rewriter) -> bool:
    """A PIVOT takes one aggregate for each value, and an exact average or median needs two."""
    types.floated |= types.room == Room.FLOAT
    return types.room < Room.FLOAT and not (types.block and types.block.node["type"] == "PIVOT")


def make_room(node: Node, types: Rewriter) -> Type | None:
    """After an overflow, gives arithmetic 38 digits; after another, floats where 38 may be too few."""
    name, given = function_name(node), arguments(node)
    if types.room == Room.USUAL or name not in ("*", "+", "-", "sum") or not given:
        return None
    kinds = [types.ask(operand) for operand in given]
    result, first = infer(node, types.known), kinds[0]
    if not (result and result.is_exact and first):
        return None
    needed = first.digits + 1 if name == "sum" else result.digits
    if types.room == Room.FLOAT and needed > MAX_DIGITS:
        types.floated = True
        types.wrap(given[0], as_float)
        return FLOAT
    if name == "sum" or (types.narrow and result.kind == "integer"):
        return None
    target = ("HUGEINT",) if first.kind == "integer" else ("DECIMAL", MAX_DIGITS, first.scale)
    types.wrap(given[0], lambda inner: build.cast(inner, *target), first)
    return result._replace(digits=max(result.digits, BIGINT_DIGITS + 1))


def lossless_casts(node: Node, types: Rewriter) -> Type | None:
    """A bare DECIMAL has three places and FLOAT has seven digits, which is never what their writer meant."""
    name, sizes = cast_target(node)
    if name in SINGLE_FLOATS:
        node["type_expr"] = as_float(node)["type_expr"]
    if name != "decimal" or sizes:
        return None
    kind = types.ask(node["child"])
    if kind == FLOAT:
        node["type_expr"] = as_float(node)["type_expr"]
        return FLOAT
    result = kind if kind and kind.is_exact else Type("decimal", scale=AVERAGE_PLACES, padded=True)
    node["type_expr"] = build.cast(node, "DECIMAL", MAX_DIGITS, result.scale)["type_expr"]
    return result._replace(kind="decimal", digits=MAX_DIGITS)


def keep_integers(node: Node, types: Rewriter) -> Type | None:
    """`floor` and `ceil` turn an integer into a float, and everything that it is then added to."""
    given = arguments(node) if function_name(node) in ("floor", "ceil", "ceiling") else []
    kind = types.ask(given[0]) if len(given) == 1 else None
    if not kind or kind.kind != "integer":
        return None
    node.become(build.instead(node, "trunc", *given))
    return kind


def unquote_numbers(node: Node, types: Rewriter) -> None:
    """In `quantity = '2.6'`, DuckDB would round the text to the column's type and match 3."""
    if not is_comparison(node):
        return
    sides = list(operands(node))
    quoted = [(side, text) for side in sides if re.fullmatch(r"-?\d*\.\d+", text := literal(side, "STRING") or "")]
    others = [side for side in sides if side["class"] != "CONSTANT"]
    if quoted and others and (kind := types.ask(others[0])) and kind.is_exact:
        for side, text in quoted:
            side.become(build.number(text))
