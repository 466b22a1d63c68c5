"""A figure with its unit and scale, so that it is still true when quoted alone."""

import re
import unicodedata
from decimal import Context, Decimal

_SCALE_WORDS = {10**3: "thousand", 10**6: "million", 10**9: "billion", 10**12: "trillion"}
_NUMBER = re.compile(r"(-?)(\d+(?:\.\d+)?(?:e[+-]?\d{1,3})?)", re.IGNORECASE)
_ALL_DIGITS = Context(prec=100)


def with_unit(cell: str, unit: str | None, scale: int | None = 1) -> str:
    """Return a result's cell with its scale and unit. Its digits are kept, and words stay as they are.

    >>> with_unit("3259", "USD", 1000), with_unit("-12.50", "€"), with_unit("8.2", "元", 10_000)
    ('3259 thousand USD', '-€12.50', '8.2 × 10,000 元')
    >>> with_unit("0.255", "%"), with_unit("25.5", "percent"), with_unit("2024", None)
    ('25.5%', '25.5%', '2024')
    """
    scale = scale or 1
    if (not unit and scale == 1) or not (number := _NUMBER.fullmatch(cell)):
        return cell
    if unit == "%":
        return f"{Decimal(cell).scaleb(2, _ALL_DIGITS):f}%"
    if unit == "percent":
        return f"{cell}%"
    sign, figure = number.groups()
    if unit and unicodedata.category(unit[-1]) == "Sc":  # a currency's sign, as in $ or R$
        return f"{sign}{unit}{figure} {unit_name(None, scale)}".rstrip()
    return f"{cell} {unit_name(unit, scale)}"


def unit_name(unit: str | None, scale: int) -> str:
    """Return a unit with its scale, such as `thousand USD`."""
    scale_name = "" if scale == 1 else _SCALE_WORDS.get(scale, f"× {scale:,}")
    return f"{scale_name} {unit or ''}".strip()
