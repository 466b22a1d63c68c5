"""A figure's unit and scale, and what arithmetic makes of them. Whatever is not certain is dropped."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from tablehit.common.name_words import words
from tablehit.worker.currencies import are_different, currency_of, scale_text
from tablehit.worker.engine.binding.scopes import Origin

FRACTION = "%"
"""The unit of a figure in which 0.25 is 25%."""
PERCENT = "percent"
"""The unit of a figure in which 25 is 25%."""

_NAMES_OF_SCALES = {
    10**3: r"\b(thousands?|k|000s?|tsd)\b|千(?![克米瓦万])",
    10**4: r"(?<![百千])[万萬](?!亿)",
    10**6: r"\b(millions?|mn|mio)\b|百[万萬]",
    10**8: r"(?<![万十百千])[亿億]",
    10**9: r"\b(billions?|bn)\b",
}
_NAMES_A_PERCENTAGE = re.compile(r"%|percent|\b(pct|share)\b|百分|占比")

_NAMES_A_COUNT = re.compile(
    r"\b(qty|quantity|count|units|items|pieces|pcs|shares|nights|headcount|menge|anzahl)\b|[数數]量|[件笔人]数"
)

ONE = Fraction(1)

Kind = Literal["constant", "count", "ratio", "product", "untraced", "other"]


@dataclass(frozen=True)
class Measure:
    """What is known about the values of an expression."""

    unit: str | None = None
    scale: Fraction | None = ONE
    """What to multiply by for full units. `None` if a scaled column went in and the outcome is not certain."""
    is_stated: bool = False
    """Whether the scale goes back to one that a file states, and not just to a `/ 1000` in the query."""
    factor: Fraction = ONE
    """The product of the other literals that it was multiplied by. Each may be a rate, or a change of unit."""
    kind: Kind = "other"
    """A `ratio` is of two figures in one unit, and a `product` of any two. A `constant` has its value in `factor`.

    What is `untraced` may come from any column of the query, or from none.
    """
    columns: frozenset[Origin] = frozenset()
    """The columns with a unit or scale that went into it."""

    @property
    def is_money(self) -> bool:
        return currency_of(self.unit) is not None

    @property
    def divides_across_scales(self) -> bool:
        """Whether it is a quotient that a stated scale has put out by a power of ten."""
        is_off = self.scale is not None and (self.scale < 1 or (self.kind == "ratio" and self.scale != 1))
        return self.is_stated and is_off and self.scale != self.factor

    def __str__(self) -> str:
        """Name the scale and the unit, as in `thousands of USD`."""
        return scale_text(int(self.scale), self.unit) if self.scale and self.scale > 1 else self.unit or "full units"


PLAIN = Measure()
COUNT = Measure(kind="count")


def constant(value: Fraction) -> Measure:
    return Measure(factor=value, kind="constant")


def of_column(origin: Origin) -> Measure:
    """Return the measure that the reader found for a column."""
    if origin.column.type == "timestamp":  # its unit is a zone, which each of its cells shows
        return PLAIN
    unit, scale = origin.column.unit, origin.column.scale
    kind: Kind = "count" if not unit and is_count(origin.column.name) else "other"
    return Measure(unit, Fraction(scale), scale != 1, ONE, kind, frozenset([origin] if unit or scale != 1 else []))


def is_count(name: str | None) -> bool:
    """Return whether a column's name says that it counts things."""
    return bool(_NAMES_A_COUNT.search(" ".join(words(name or ""))))


def unknown(parts: list[Measure]) -> Measure:
    """Return the measure of some function of figures, about which nothing is known."""
    if scaled := [part for part in parts if part.is_stated and part.scale != 1]:
        kind: Kind = "untraced" if all(part.kind == "untraced" for part in scaled) else "other"
        return Measure(None, None, True, ONE, kind, _columns(parts))
    return Measure(columns=_columns(parts))


def common(parts: list[Measure]) -> Measure:
    """Return the measure of figures that are added, or that stand in for one another."""
    figures = [part for part in parts if part.kind != "constant"]
    if len(figures) < 2:
        return figures[0] if figures else PLAIN
    first = figures[0]
    if any(part.scale != first.scale for part in figures):
        return unknown(figures)
    if any(part.factor != first.factor for part in figures):
        return common([replace(settle(part), is_stated=part.is_stated) for part in figures])
    return replace(
        first,
        unit=first.unit if all(part.unit == first.unit for part in figures) else None,
        is_stated=any(part.is_stated for part in figures),
        kind=first.kind if all(part.kind == first.kind for part in figures) else "other",
        columns=_columns(figures),
    )


def product(left: Measure, right: Measure) -> Measure:
    """Return the measure of `left * right`.

    A unit survives a count or a percentage, but no other factor: that may be an hourly rate, or a rate of exchange.
    """
    if left.kind == "constant":
        left, right = right, left
    if right.kind == "constant":
        return _times(left, right.factor, may_rescale=right.factor > 1)
    units = [one.unit for one, other in ((left, right), (right, left)) if _keeps_unit(other) and one.unit != FRACTION]
    return replace(_combined(left, right, 1, next(filter(None, units), None)), kind="product")


def quotient(left: Measure, right: Measure) -> Measure:
    """Return the measure of `left / right`."""
    if right.factor == 0:
        return PLAIN
    if right.kind == "constant":
        return _times(left, 1 / right.factor, may_rescale=True)
    result = _combined(left, right, -1, left.unit if _keeps_unit(right) else None)
    if left.unit != right.unit or (left.kind == "count") != (right.kind == "count"):
        return result
    return replace(result, unit=None, kind="ratio" if left.unit or left.kind == "count" else "other")


def settle(measure: Measure, name: str = "") -> Measure:
    """Return what can be claimed for a figure of this name: a whole scale or none, and no `factor` left open."""
    if measure.kind == "constant":
        return PLAIN
    factor, name = abs(measure.factor), " ".join([*words(name), "%" * ("%" in name)])
    unit, scale = measure.unit if factor == 1 else None, measure.scale
    is_share = measure.kind == "ratio" or measure.unit == FRACTION
    if factor == 100 and scale == 1 and (is_share or (not measure.unit and _NAMES_A_PERCENTAGE.search(name))):
        unit = PERCENT
    elif scale and factor and _names_scale(name, scale / factor):
        unit, scale = measure.unit, scale / factor
    elif measure.is_stated:
        if scale is None or scale.denominator != 1 or (scale != 1 and _may_hide_a_scale(factor, measure.kind)):
            unit, scale = None, None
    elif not (scale and scale.denominator == 1 and (scale == 1 or measure.is_money)):
        unit, scale = None, ONE  # grams / 1000 are kilograms, and not thousands of anything
    return replace(measure, unit=unit, scale=scale, factor=ONE, is_stated=measure.is_stated and scale != 1)


def differ_in_scale(one: Measure, other: Measure) -> bool:
    """Return whether a file states a scale for one of two figures, and no literal has brought the other to it."""
    if not (one.scale and other.scale and one.factor and other.factor and (one.is_stated or other.is_stated)):
        return False
    ratio = one.scale / other.scale
    rest = ratio / abs(one.factor / other.factor)  # a factor such as 1200 may hold the change of scale
    return "constant" not in (one.kind, other.kind) and ratio != 1 and not Fraction(1, 9) < rest < 9


def differ_in_currency(one: Measure, other: Measure) -> bool:
    """Return whether two figures are in different currencies, and no literal may have converted either."""
    return abs(one.factor) == abs(other.factor) and are_different([one.unit, other.unit])


def _keeps_unit(factor: Measure) -> bool:
    return factor.kind in ("count", "ratio") or factor.unit == FRACTION


def _names_scale(name: str, scale: Fraction) -> bool:
    return scale in _NAMES_OF_SCALES and bool(re.search(_NAMES_OF_SCALES[int(scale)], name))


def _is_power_of_ten(number: Fraction) -> bool:
    return bool(re.fullmatch("(1/)?10+", str(number)))


def _may_hide_a_scale(factor: Fraction, kind: Kind) -> bool:
    """Return whether a factor may be a change of scale. The `/ 100` of `amount * pct / 100` is not."""
    if kind == "ratio" or (factor and not Fraction(1, 1000) < factor < 1000):
        return True
    return _is_power_of_ten(factor) and not (kind == "product" and factor < 1)


def _times(measure: Measure, literal: Fraction, *, may_rescale: bool) -> Measure:
    """Multiply by a literal. `* 1000` and `/ 1000` change the scale, while `* 0.001` may as well be a fee."""
    is_scale = may_rescale and _is_power_of_ten(literal) and not Fraction(1, 1000) < literal < 1000
    if is_scale and measure.scale and measure.kind != "constant":
        return replace(measure, scale=measure.scale / literal)
    return replace(measure, factor=measure.factor * literal)


def _combined(left: Measure, right: Measure, power: int, unit: str | None) -> Measure:
    """Return the measure of `left * right ** power`."""
    scale = left.scale * right.scale**power if left.scale and right.scale else None
    is_stated = (left.is_stated or right.is_stated) and scale != 1
    return Measure(unit, scale, is_stated, left.factor * right.factor**power, columns=_columns([left, right]))


def _columns(parts: list[Measure]) -> frozenset[Origin]:
    return frozenset().union(*(part.columns for part in parts))
