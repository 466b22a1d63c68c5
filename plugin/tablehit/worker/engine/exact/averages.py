"""Rewrites that compute averages and medians of exact numbers as decimals, where DuckDB gives floats.

An average gets many more places than a result shows, so that it is rounded once, at the end.
"""

import math
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from tablehit.worker.engine.binding.lineage import column_paths, origins
from tablehit.worker.engine.binding.scopes import Origin
from tablehit.worker.engine.exact.number_types import AVERAGE_PLACES, FLOAT, MAX_DIGITS, Rounding, Type
from tablehit.worker.engine.exact.rewriter import Precision, Rewriter
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, build, quote

MEAN = "tablehit_mean"
USUAL_PLACES = 22
"""Enough for a float's digits in the share of one row among millions, and it leaves 15 digits for the total."""
MOST_PLACES = 34
SPARE_PLACES = 18
"""Beyond those of the values, where there is room for them."""


class Fraction(NamedTuple):
    """An exact number as `total / rows`, before any rounding."""

    total: Expression
    rows: Expression | None
    """`None` for 1."""
    scale: int
    """That of the total."""


def exact_average(node: Expression, types: Rewriter) -> Type | None:
    """Compute `avg` as the exact sum over the count.

    >>> before_and_after("avg(x)", x=["100000000000000.01", "100000000000000.04"])
    100000000000000.03 -> 100000000000000.025
    """
    if node.function not in ("avg", "mean") or len(given := node.arguments) != 1:
        return None
    kind = types.ask(given[0])
    if not kind or not kind.is_exact:
        return None
    if _is_in_pivot(types):
        return FLOAT
    total, rows = build.instead(node, "sum", *given), build.instead(node, "count", *given)
    return _divide(node, total, rows, kind.added_up(), types) or FLOAT


def multiply_average(node: Expression, types: Rewriter) -> Type | None:
    """Multiply an average's total before it is divided, so that the product too is rounded once.

    >>> before_and_after("avg(x) * 1000000000", x=[1, 0, 0])
    333333333.3333333 -> 333333333.333333333333
    """
    sides = node.arguments if node.function == "*" else []
    if not any((kind := types.known(side)) and kind.rounding for side in sides):
        return None
    left, right = (as_fraction(side, types) if types.ask(side) else None for side in sides)
    if not (left and right) or (scale := left.scale + right.scale) >= MAX_DIGITS:
        return None
    total = build.call("*", build.cast(left.total, "DECIMAL", MAX_DIGITS, left.scale), right.total)
    first, *second = filter(None, (left.rows, right.rows))
    rows = build.call("*", first, *second) if second else first
    return _divide(node, total, rows, Type("decimal", MAX_DIGITS, scale), types)


def as_fraction(value: Expression, types: Rewriter) -> Fraction | None:
    """Return an exact number as it is, or an average before its rounding, also negated or with 0 for none."""
    kind, given = types.known(value), value.operands
    if not (kind and kind.is_exact):
        return None
    if not kind.rounding:
        return Fraction(value.copy(), None, kind.scale)
    if value.function == MEAN:
        total = types.known(given[0])
        return Fraction(given[0], given[1], total.scale) if total and not total.rounding else None
    negates = value.function == "-" and len(given) == 1
    fills = value.kind == "coalesce" and len(given) == 2 and given[1].is_zero
    if not (negates or fills) or not (inner := as_fraction(given[0], types)):
        return None
    zero = build.number(0)
    return inner._replace(total=build.call("-", inner.total) if negates else build.coalesce(inner.total, zero))


def _divide(node: Expression, total: Expression, rows: Expression, kind: Type, types: Rewriter) -> Type | None:
    """Make a node the quotient of a total, whose values have this type, and a count. `None` if it has no room."""
    places = kind.scale if kind.rounding else _places(total, kind.scale, types)
    if places is None or types.precision == Precision.FLOAT:
        types.floated = True
        return None
    node.become(build.call(MEAN, total, rows, build.number(f"0.{'0' * places}1"), build.number(places)))
    rounding = kind.rounding or Rounding(places, max(AVERAGE_PLACES, kind.scale))
    return Type("decimal", MAX_DIGITS, places, padded=True, stands_in=True, rounding=rounding)


def _places(total: Expression, scale: int, types: Rewriter) -> int | None:
    """Return the places for an average of values of some scale, or `None` if 38 digits leave too few."""
    if types.precision >= Precision.SHORT:
        places = AVERAGE_PLACES
    elif scale + SPARE_PLACES <= USUAL_PLACES:
        places = USUAL_PLACES
    else:  # the values may be tiny, or merely long
        columns = {origin for path in column_paths(total) for origin in origins(path.field)}
        sizes = [each.relation.fact(("size", each.column), partial(_size, each, types.session)) for each in columns]
        room = MAX_DIGITS - 1 - max(sizes, default=MAX_DIGITS)
        places = max(USUAL_PLACES, min(scale + SPARE_PLACES, room, MOST_PLACES))
    return places if places >= scale + 4 else None


def _size(origin: Origin, session: Session) -> int:
    """Return how many digits a total of a column can have before the point."""
    sql = f"SELECT sum(abs({quote(origin.column.name)}::DOUBLE)) FROM {quote(origin.relation.name)}"
    rows = session.side_query(sql) if origin.column.type in ("integer", "decimal") else None
    return math.floor(math.log10(rows[0][0])) + 1 if rows and rows[0][0] else 0


def exact_median(node: Expression, types: Rewriter) -> Type | None:
    """Compute a median as half the sum of the middle values, where DuckDB keeps to its input's scale.

    Other quantiles that lie between two values are computed on floats, for the same reason.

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
    if kind and kind.is_exact and is_middle and not _is_in_pivot(types):
        if types.precision < Precision.FLOAT:
            plain = build.unordered(node)
            low, high = (build.instead(plain, "quantile_disc", value, build.number(at)) for at in ("0.5", "-0.5"))
            both = build.call("+", build.cast(low, "DECIMAL", MAX_DIGITS, kind.scale), high)
            node.become(build.call("*", both, build.number("0.5")))
            return Type("decimal", MAX_DIGITS, kind.scale + 1, True, True, kind.added_up().rounding)
        types.floated = True
    if kind is None or kind.kind == "decimal":
        types.wrap(value, lambda inner: build.call("/", inner, build.number(1)), FLOAT)
    return None


def _is_in_pivot(types: Rewriter) -> bool:
    """Return whether the node is a PIVOT's aggregate. That must be one call, and an average or median needs two."""
    return bool(types.block and types.block.pivot)
