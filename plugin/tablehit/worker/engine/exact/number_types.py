"""The types of numbers, as far as exact arithmetic needs them."""

import re
from typing import Literal, NamedTuple

import pyarrow as pa

MAX_DIGITS = 38
BIGINT_DIGITS = 19


class Type(NamedTuple):
    """The type of a value. All that are not numbers count as one, `other`."""

    kind: Literal["integer", "decimal", "float", "null", "other"]
    digits: int = 0
    """The most that a value can have. Past 38, it may overflow."""
    scale: int = 0
    padded: bool = False
    """Whether the scale is the engine's choice, so that zeros at the end say nothing."""

    @property
    def is_exact(self) -> bool:
        return self.kind in ("integer", "decimal")

    @property
    def is_number(self) -> bool:
        return self.is_exact or self.kind == "float"


FLOAT, NULL, OTHER = Type("float"), Type("null"), Type("other")
BIGINT = Type("integer", BIGINT_DIGITS)


def from_name(name: str) -> Type:
    """Return the type that DuckDB calls by this name."""
    if sizes := re.fullmatch(r"DECIMAL\((\d+), ?(\d+)\)", name):
        return Type("decimal", int(sizes[1]), int(sizes[2]))
    if re.fullmatch(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)", name):
        return Type("integer", MAX_DIGITS) if "HUGE" in name else BIGINT
    return FLOAT if name in ("DOUBLE", "FLOAT") else OTHER


def from_arrow(kind: pa.DataType) -> Type:
    """Return the type of a table's column."""
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    if pa.types.is_decimal(kind):
        return Type("decimal", kind.precision, kind.scale)
    return BIGINT if pa.types.is_integer(kind) else FLOAT if pa.types.is_floating(kind) else OTHER


def from_number(text: str) -> Type:
    """Return the type of a numeric constant."""
    whole, point, fraction = text.lstrip("+-").replace("_", "").partition(".")
    digits = len(whole + fraction)
    if "e" in text.lower() or digits > MAX_DIGITS:
        return FLOAT
    return Type("decimal" if point else "integer", digits, len(fraction))


def common(types: list[Type | None]) -> Type | None:
    """Return the type that holds values of all these, as in CASE or UNION."""
    known = [kind for kind in types if kind and kind != NULL]
    if None in types or len({kind.is_number for kind in known}) > 1:
        return None
    if not known or not known[0].is_number:
        return OTHER if known else NULL
    if FLOAT in known:
        return FLOAT
    scale = max(kind.scale for kind in known)
    whole = max(kind.digits - kind.scale for kind in known)
    decimal, padded = any(kind.kind == "decimal" for kind in known), any(kind.padded for kind in known)
    return Type("decimal" if decimal else "integer", whole + scale, scale, padded)
